import { InputError } from "../../base/error.ts";
import type { RunContext } from "../../input/context.ts";
import { type Data, partOf, readData } from "../../input/data.ts";
import { isJson, parseJson } from "../../input/json.ts";
import { inMebibytes, LIMITS } from "../../input/limits.ts";
import { readLines } from "../../input/lines.ts";
import type { Source } from "../../input/source.ts";
import { decoded } from "./formats/fields.ts";
import { parseTraceText } from "./trace.ts";

/** The lines or list members of an export. JSONL is read a line at a time, so it may be larger than memory. */
export async function* itemsOf(source: Source, context: RunContext): AsyncGenerator<Data> {
  if (source.kind === "value") return yield* membersOf(await readData(source));
  let isLines: boolean | undefined;
  let document = "";
  for await (const { text: content, line } of readLines(source, { onProgress: context.onProgress })) {
    const isBlank = !/\S/.test(content);
    if (!isBlank) isLines ??= isJson(content);
    if (!isLines) document = withinLimit(`${document}${content}\n`, source);
    else if (!isBlank) yield* membersOf(lineData(parseJson(content, source.name, line), source, line));
  }
  if (!isLines) yield* membersOf(await parseTraceText(document, source));
}

export function lineData(value: unknown, source: Source, line: number): Data {
  return { source, format: "jsonl", value, placeOf: placeAt(source, line) };
}

/** Apart from `lineData`, so that keeping a place does not keep the line's value. */
function placeAt(source: Source, line: number): () => string {
  return () => `${source.name}:${line}`;
}

function membersOf(data: Data): Data[] {
  if (!Array.isArray(data.value)) return [data];
  return data.value.map((member, at) => ({ ...partOf(data, [at]), value: decoded(member) }));
}

export function withinLimit(text: string, source: Source): string {
  if (text.length <= LIMITS.documentBytes) return text;
  const limit = inMebibytes(LIMITS.documentBytes);
  throw new InputError(`${source.name}: one JSON value is larger than the limit of ${limit}. Export it as JSONL.`);
}
