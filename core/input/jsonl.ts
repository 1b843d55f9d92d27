import { InputError } from "../base/error.ts";
import { type Data, type DataOptions, parseData, readData } from "./data.ts";
import { filledLines, parseJson } from "./json.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { readLineBatches } from "./lines.ts";
import type { Source } from "./source.ts";

/** Some lines of JSONL, each parsed when asked for, or a whole file of another format. */
export type Piece = { lines: (() => Data)[] } | { whole: Data };

/** As `readData`, but a file that is named and begins as JSONL comes in pieces, and is never all in memory. */
export async function* readPieces(source: Source, options: DataOptions): AsyncGenerator<Piece> {
  if (source.kind === "value" || !/\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(source.name)) {
    yield { whole: await readData(source, options) };
    return;
  }
  let isLines: boolean | undefined;
  let document = "";
  for await (const batch of readLineBatches(source)) {
    isLines ??= /^\{.*\}(?:\r|$)/.test(batch[0].text);
    if (isLines) {
      const filled = batch.flatMap(({ text, line }) => filledLines(text, line));
      yield {
        lines: filled.map(({ content, line }) => () => lineData(parseJson(content, source.name, line), source, line)),
      };
    } else {
      document = withinLimit(document + batch.map(({ text }) => `${text}\n`).join(""), source);
    }
  }
  if (!isLines) yield { whole: await parseData(document, source, options) };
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
