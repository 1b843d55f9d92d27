import { InputError } from "../base/error.ts";
import { type Data, type DataOptions, mapped, parseData, readData } from "./data.ts";
import { filledLines, isNamedJsonl, parseJson } from "./json.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { readLines } from "./lines.ts";
import { Mapper } from "./mapping.ts";
import type { Source } from "./source.ts";

/** One line of JSONL, which is parsed when asked for, or a whole file of another format. */
export type Piece = { line: () => Data } | { whole: Data };

/** As `readData`, but a file that is named and begins as JSONL comes a line at a time, and is never all in memory. */
export async function* readPieces(source: Source, options: DataOptions): AsyncGenerator<Piece> {
  if (source.kind === "value" || source.fields?.records || !isNamedJsonl(source.name)) {
    yield { whole: await readData(source, options) };
    return;
  }
  const mapper = new Mapper(source);
  let isLines: boolean | undefined;
  let document = "";
  for await (const { text, line: first } of readLines(source)) {
    isLines ??= /^\{.*\}(?:\r|$)/.test(text);
    if (!isLines) document = withinLimit(`${document}${text}\n`, source);
    else {
      for (const { content, line } of filledLines(text, first)) {
        yield { line: () => lineData(mapper.mapRecord(parseJson(content, source.name, line), false), source, line) };
      }
    }
  }
  if (isLines) mapper.finish();
  else yield { whole: mapped(await parseData(document, source, options)) };
}

export function lineData(value: unknown, source: Source, line: number): Data {
  return { source, format: "jsonl", value, placeOf: placeAt(source, line) };
}

/** Apart from `lineData`, so that keeping a place does not keep the line's value. */
function placeAt(source: Source, line: number): () => string {
  return () => `${source.name}:${line}`;
}

export function withinLimit(text: string, source: Source): string {
  if (text.length <= LIMITS.documentBytes) return text;
  const limit = inMebibytes(LIMITS.documentBytes);
  throw new InputError(`${source.name}: one JSON value is larger than the limit of ${limit}. Export it as JSONL.`);
}
