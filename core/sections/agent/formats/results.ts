import { isRecord } from "../../../base/values.ts";
import { fieldsOf } from "./fields.ts";

/** What openai-agents, in Python and JavaScript, gives the model in place of an error that a tool raised. */
const RAISED = /^\s*An\serror\soccurred\swhile\s(?:running\sthe\stool|parsing\stool\sarguments)\./;

/** A tool's result as the text that it returned, out of the blocks or message around it. Other data is JSON. */
export function resultText(result: unknown): string {
  if (typeof result === "string") return result;
  const inner = wrappedIn(result);
  if (inner !== undefined) return resultText(inner);
  const isBlocks = Array.isArray(result) && result.some((block) => wrappedIn(block) !== undefined);
  return isBlocks ? result.map(resultText).join("\n") : JSON.stringify(result) ?? "";
}

function wrappedIn(result: unknown): unknown {
  if (!isRecord(result)) return undefined;
  if (result.type === "text" || result.type === "input_text") return result.text ?? result.value;
  if (result.type === "json") return result.value;
  if (result.type === "tool" || result.lc !== undefined) {
    return fieldsOf(result.kwargs ?? result.data ?? result).content;
  }
  if (Array.isArray(result.content)) return result.content;
  return Object.keys(result).length === 1 ? result.text ?? result.json ?? result.result ?? result.output : undefined;
}

export function isRaisedError(result: unknown): boolean {
  const text = typeof result === "string" ? result : fieldsOf(Array.isArray(result) ? result[0] : result).text;
  return typeof text === "string" && RAISED.test(text);
}
