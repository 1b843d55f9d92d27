import type { RunContext } from "../input/context.ts";
import { type Data, partOf } from "../input/data.ts";
import { isJsonLine, parseJson } from "../input/json.ts";
import { lineData, withinLimit } from "../input/jsonl.ts";
import { readLines } from "../input/lines.ts";
import type { Source } from "../input/source.ts";
import { parseTraceText, readTraceData } from "./trace.ts";
import { decoded } from "./traces/fields.ts";

/** The lines or list members of an export. JSONL is read a line at a time, so it may be larger than memory. */
export async function* itemsOf(source: Source, context: RunContext): AsyncGenerator<Data> {
  if (source.kind === "value" || source.fields) return yield* membersOf(await readTraceData(source));
  let isLines: boolean | undefined;
  let document = "";
  for await (const { text: content, line } of readLines(source, { onProgress: context.onProgress })) {
    const isBlank = !/\S/.test(content);
    if (!isBlank) isLines ??= isJsonLine(content);
    if (!isLines) document = withinLimit(`${document}${content}\n`, source);
    else if (!isBlank) yield* membersOf(lineData(parseJson(content, source.name, line), source, line));
  }
  if (!isLines) yield* membersOf(await parseTraceText(document, source));
}

function membersOf(data: Data): Data[] {
  if (!Array.isArray(data.value)) return [data];
  return data.value.map((member, at) => ({ ...partOf(data, [at]), value: decoded(member) }));
}
