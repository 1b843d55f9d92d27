import { isFilled, isRecord } from "../../../base/values.ts";
import { type Arguments, argumentsOf } from "../../call.ts";
import { type Fields, saysError } from "../fields.ts";
import type { Dialect } from "./dialect.ts";

/** The fields of a built-in call that are not its input. */
const NOT_INPUT = ["id", "call_id", "type", "status", "outputs", "output", "results", "result", "error", "signature"];

/** Gemini's Interactions API and OpenAI's Agents SDK write the same items, under slightly other names. */
export const openAiResponses: Dialect = {
  name: "OpenAI Responses",
  readPart(item, type, log) {
    const id = item.call_id ?? item.callId;
    const failed = saysError(item.status) || item.is_error || isFilled(item.error);
    if (/_(?:call_output|result)$/.test(type) && id !== undefined) {
      log.result(id, failed, item.output ?? item.result);
      return true;
    }
    if (!type.endsWith("_call")) return false;
    const isBuiltIn = !/^(?:function|mcp|.*tool)_call$/.test(type);
    const call = log.add(
      isBuiltIn ? type.slice(0, -"_call".length) : item.name,
      inputOf(item, isBuiltIn),
      id ?? item.id,
    );
    log.settle(call, failed, item.output);
    // The provider ran it within the response, so what follows was decided after its result.
    if (!id && type !== "function_call") log.startTurn();
    return true;
  },
};

function inputOf(item: Fields, isBuiltIn: boolean): Arguments {
  if (item.type === "custom_tool_call") return { args: { input: item.input } };
  if ("arguments" in item || !isBuiltIn) return argumentsOf(item.arguments ?? item.args);
  if (isRecord(item.action)) return { args: item.action };
  const input = Object.entries(item).filter(([key, value]) => value !== null && !NOT_INPUT.includes(key));
  return input.length > 0 ? { args: Object.fromEntries(input) } : {};
}
