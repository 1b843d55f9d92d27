import { quote } from "../../core/base/error.ts";
import { isRecord, typeName } from "../../core/base/values.ts";
import { parseJsonOrLines } from "../../core/input/json.ts";
import { unlessRefused } from "../../core/input/parsed.ts";
import { withoutOptionalEscapes } from "../../core/llm/secrets.ts";
import { isError } from "../../core/sections/prompts/outputs.ts";
import { Outage } from "../control/outage.ts";
import { partAt } from "./template.ts";

export interface ReplyFields {
  pick?: string;
  context?: string;
}

/** The value that a text spells as JSON or JSONL, or `undefined`. */
export function jsonIn(text: string): unknown {
  return unlessRefused(() => parseJsonOrLines(text, "the reply").value);
}

/** Some services and tools report a failure as a success, beside an empty result. */
export function errorIn(text: string): string | undefined {
  return /"(?:error|timed_out)/.test(text) ? errorOf(jsonIn(text)) : undefined;
}

export function errorOf(reply: unknown): string | undefined {
  if (!isRecord(reply)) return undefined;
  const error = [reply.error, reply.errors].find(isError);
  if (error !== undefined) return `the reply holds an error: ${JSON.stringify(error)}`;
  // Elasticsearch and OpenSearch then send whatever hits they have.
  if (reply.timed_out === true) return "the reply is partial: the search timed out";
  return Number(partAt(reply, "_shards.failed")) > 0 ? "the reply is partial: some shards failed" : undefined;
}

/** The output and context in a reply, which is tried as each of `texts` in turn. Throws `Outage` if there is none. */
export function pickFrom(texts: string[], { pick, context }: ReplyFields): { output: unknown; context?: unknown } {
  // A handler that returns nothing sends the JSON null, which is not the answer "null".
  if (texts[0].trim() === "null") return { output: null };
  if (pick === undefined && context === undefined) return { output: unescaped(texts[0]) };
  const values = texts.map(jsonIn).filter((value) => value !== undefined);
  if (values.length === 0) throw new Outage(`the reply is not JSON: ${quote(texts[0])}`);
  const at = (path: string): unknown => {
    const part = values.map((value) => partAt(value, path)).find((part) => part !== undefined);
    if (part !== undefined) return part;
    const [first] = values;
    const found = isRecord(first)
      ? `Its keys are: ${Object.keys(first).join(", ") || "none"}`
      : `It is a JSON ${typeName(first)}`;
    throw new Outage(`the reply has nothing at ${quote(path)}. ${found}`);
  };
  const output = pick === undefined ? unescaped(texts[0]) : at(pick);
  // Beside other fields, an error may be a part of the answer.
  const error = isRecord(output) && Object.keys(output).join() === "error" ? errorOf(output) : undefined;
  if (error) throw new Outage(error);
  return { output, context: context && at(context) };
}

/** The same JSON with its letters written out. As `can\u2019t`, a word would slip past every check on text. */
function unescaped(text: string): string {
  return text.includes("\\") && jsonIn(text) !== undefined ? withoutOptionalEscapes(text) : text;
}
