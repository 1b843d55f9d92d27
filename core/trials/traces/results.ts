import { isRecord } from "../../base/values.ts";
import { fieldsOf } from "./fields.ts";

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
