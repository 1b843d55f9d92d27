import { InputError } from "../../input/error.ts";
import { parseJson } from "../../input/json.ts";
import { LIMITS } from "../../input/limits.ts";
import { countKeys } from "../../input/values.ts";
import type { Finding, Test } from "./check.ts";
import { excerpt } from "./excerpt.ts";

/** A test of the JSON that an output holds. */
export function onJson(unwrap: boolean, test: (value: unknown) => Finding): Test {
  const read = (text: string, parsed: unknown): Finding => {
    if (countKeys(parsed, LIMITS.nesting) === undefined) {
      return unreadable(`nested deeper than ${LIMITS.nesting} levels`);
    }
    if (!/\d{16}/.test(text)) return test(parsed);
    let exact: unknown;
    try {
      exact = parseJson(text, "the output");
    } catch (error) {
      if (error instanceof InputError) return unreadable(error.message);
      throw error;
    }
    return test(exact);
  };
  return (output) => {
    const whole = strictJson(output.trim());
    if ("value" in whole) return read(output.trim(), whole.value);
    const blocks = fencedBlocks(output);
    if (blocks.length === 0) return notJson(output.trim(), whole.error);
    if (blocks.length > 1) {
      return unreadable(`${blocks.length} code fences, where one JSON value is wanted, in ${excerpt(output)}`);
    }
    const inside = strictJson(blocks[0]);
    if (!("value" in inside)) return notJson(blocks[0], inside.error);
    if (unwrap) return read(blocks[0], inside.value);
    return unreadable(`the JSON is inside a code fence (\`\`\`). Set unwrap: true to accept it. ${excerpt(output)}`);
  };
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

function notJson(text: string, error: Error): Finding {
  const position = /position (\d+)/.exec(error.message)?.[1];
  return { holds: false, describe: () => `not valid JSON: ${excerpt(text, Number(position ?? 0))}` };
}

function unreadable(reason: string): Finding {
  return { holds: undefined, describe: () => reason };
}
