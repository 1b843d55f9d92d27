import { Buffer } from "node:buffer";
import { InputError } from "../base/error.ts";
import { notUtf8, type OnProgress, readUtf8 } from "./bytes.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import type { Source } from "./source.ts";

export interface Line {
  /** Without its line feed. */
  text: string;
  /** From 1. */
  line: number;
  /** True for the last line, which is empty when the file ends in a line feed. */
  isUnterminated: boolean;
}

export interface LineOptions {
  /** The writer may have been killed inside a character, so the last line need not be valid UTF-8. */
  mayBeTorn?: boolean;
  onProgress?: OnProgress;
}

const LINE_FEED = 0x0a;

/** A source a line at a time, so that it may be larger than memory. */
export async function* readLines(source: Source, options?: LineOptions): AsyncGenerator<Line> {
  for await (const lines of readLineBatches(source, options)) yield* lines;
}

/** The same lines in batches, as waiting for each costs more than parsing a short one. */
export async function* readLineBatches(
  source: Source,
  { mayBeTorn, onProgress }: LineOptions = {},
): AsyncGenerator<Line[]> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let line = 1;
  const decode = (bytes: Uint8Array): string => {
    try {
      return decoder.decode(bytes);
    } catch {
      throw notUtf8(source, bytes, line);
    }
  };
  // The pieces of a line that began in earlier chunks.
  let pieces: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of readUtf8(source, onProgress)) {
    const end = chunk.lastIndexOf(LINE_FEED);
    if (end >= 0) {
      const texts = decode(Buffer.concat([...pieces, chunk.subarray(0, end)])).split("\n");
      pieces = [];
      size = 0;
      yield texts.map((text) => ({ text: withoutBom(text), line: line++, isUnterminated: false }));
    }
    pieces.push(chunk.slice(end + 1));
    size += pieces.at(-1)!.length;
    if (size > LIMITS.documentBytes) {
      const limit = inMebibytes(LIMITS.documentBytes);
      throw new InputError(`${source.name}:${line}: longer than the limit of ${limit}. Write one record on each line.`);
    }
  }
  const rest = Buffer.concat(pieces);
  pieces = [];
  yield [{ text: mayBeTorn ? new TextDecoder().decode(rest) : decode(rest), line, isUnterminated: true }];
}

/** Each of several files that were joined may have had one. */
function withoutBom(text: string): string {
  return text.startsWith("\uFEFF") ? text.slice(1) : text;
}
