import { InputError } from "../../base/error.ts";
import { parseJson } from "../../input/json.ts";
import { LIMITS } from "../../input/limits.ts";
import { countKeys } from "../../base/values.ts";
import type { Finding } from "./check.ts";
import { excerpt } from "./excerpt.ts";

type ValueTest = (value: unknown) => Finding;

/** Tests the JSON that an output holds. `otherwise` is what holds of an output that is not JSON. */
export function onJson(output: string, unwrap: boolean, otherwise: Finding["holds"], test: ValueTest): Finding {
  const text = output.trim();
  const whole = strictJson(text);
  if ("value" in whole) return onParsed(text, whole.value, test);
  const blocks = fencedBlocks(text);
  if (blocks.length === 0) return notJson(text, whole.error, otherwise);
  if (blocks.length > 1) return unreadable(`${blocks.length} code fences, where one is wanted, in ${excerpt(text)}`);
  const inside = strictJson(blocks[0]);
  if (!("value" in inside)) return notJson(blocks[0], inside.error, otherwise);
  if (unwrap) return onParsed(blocks[0], inside.value, test);
  return unreadable(`the JSON is inside a code fence (\`\`\`). Set unwrap: true to accept it. ${excerpt(text)}`);
}

function onParsed(text: string, value: unknown, test: ValueTest): Finding {
  if (text.length > LIMITS.nesting && countKeys(value, LIMITS.nesting) === undefined) {
    return unreadable(`nested deeper than ${LIMITS.nesting} levels`);
  }
  try {
    if (/\d{16}/.test(text)) value = parseJson(text, "the output");
  } catch (error) {
    if (error instanceof InputError) return unreadable(error.message);
    throw error;
  }
  return test(value);
}

/** Unlike the files people write, an output may have no comments or trailing commas: a program will parse it. */
function strictJson(text: string): { value: unknown } | { error: Error } {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { error: error as Error };
  }
}

/** A fence inside a JSON string is followed by more of the string, and a closing one is not. */
function fencedBlocks(output: string): string[] {
  const blocks: string[] = [];
  const opening = /(?<!`)`{3,}(?:json\w*|[a-z]*(?=\s*\n))?/gi, closing = /(?<!`)`{3,}[ \t]*$/gm;
  while (opening.test(output)) {
    closing.lastIndex = opening.lastIndex;
    const end = closing.exec(output);
    blocks.push(output.slice(opening.lastIndex, end?.index).trim());
    if (!end) break;
    opening.lastIndex = closing.lastIndex;
  }
  return blocks;
}

function notJson(text: string, error: Error, holds: Finding["holds"]): Finding {
  const position = /position (\d+)/.exec(error.message)?.[1];
  return { holds, describe: () => `not valid JSON: ${excerpt(text, Number(position ?? 0))}` };
}

function unreadable(reason: string): Finding {
  return { holds: undefined, describe: () => reason };
}
