import { isRecord } from "../../../base/values.ts";
import { argumentsOf } from "../../call.ts";
import { type Fields, fieldsOf, keywordOf, membersIn, recordsOf } from "../fields.ts";
import type { CallLog } from "../log.ts";
import type { Dialect } from "./dialect.ts";

const FAILED = ["output-error", "output-denied", "error-text", "error-json", "execution-denied"];

export const vercel: Dialect = {
  name: "Vercel AI SDK",
  readPart(part, type, log) {
    const { toolCallId: id, toolName, toolInvocation } = part;
    const output = part.output ?? part.result;
    if (type === "step-start" || type === "start-step") log.startTurn();
    else if (isRecord(toolInvocation)) addStoredCall(toolInvocation.toolName, toolInvocation, log);
    else if (id === undefined) return false;
    else if ("state" in part) addStoredCall(toolName ?? type.replace(/^tool-/, ""), part, log);
    else if (type === "tool-call") {
      const call = log.add(toolName, argumentsOf(part.input ?? part.args), id);
      if (part.invalid) call.error = true;
    } else if (type === "tool-error" || type === "tool-output-denied") log.result(id, true);
    else if (type !== "tool-result") return false;
    else if (!part.preliminary) log.result(id, part.isError || isFailure(output), output);
    return true;
  },
};

/** A call in a UI message, which holds its own result. */
function addStoredCall(tool: unknown, part: Fields, log: CallLog): void {
  const call = log.add(tool, argumentsOf(part.input ?? part.args ?? part.rawInput));
  const output = part.output ?? part.result;
  log.settle(call, FAILED.includes(keywordOf(part.state)) || isFailure(output), output);
}

/** A tool that came from an MCP server reports its failure inside an ordinary result. */
function isFailure(output: unknown): boolean {
  const { type, isError, value } = fieldsOf(output);
  return FAILED.includes(keywordOf(type)) || isError === true || type === "json" && fieldsOf(value).isError === true;
}

/**
 * A UI message's parts, with the start of every step marked. One message spans many steps, so where nothing tells them
 * apart each call is its own. Version 4 keeps the calls twice: `toolInvocations` counts only where `parts` has none.
 */
export function vercelParts(message: Fields, parts: Fields[]): Fields[] {
  if (message.toolInvocations !== undefined && !parts.some((part) => part.toolInvocation)) {
    parts = recordsOf(message.toolInvocations).map((toolInvocation) => ({ toolInvocation }));
  }
  const isStoredCall = (part: Fields): unknown => part.toolInvocation ?? (part.toolCallId && part.state);
  if (!parts.some(isStoredCall) || parts.some(({ type }) => type === "step-start")) return parts;
  const stepOf = (part?: Fields): unknown => fieldsOf(part?.toolInvocation).step ?? NaN;
  return parts.flatMap((part, at) => stepOf(part) === stepOf(parts[at - 1]) ? [part] : [{ type: "step-start" }, part]);
}

export function isVercelStep(item: Fields): boolean {
  return "finishReason" in item && ("stepType" in item || Array.isArray(item.content)) && !("steps" in item);
}

/** A step as one message. Its calls go first: a quick tool's result may be recorded before the next call. */
export function vercelStepMessage(step: Fields): Fields {
  const parts = membersIn(step.content ?? [step.toolCalls, step.toolResults]);
  const isCall = (part: unknown): number => Number(fieldsOf(part).type === "tool-call");
  return { role: "assistant", text: step.text, content: parts.toSorted((a, b) => isCall(b) - isCall(a)) };
}
