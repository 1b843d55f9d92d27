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
export async function* readLines(source: Source, { mayBeTorn, onProgress }: LineOptions = {}): AsyncGenerator<Line> {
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
    let from = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, from)) {
      const tail = chunk.subarray(from, end);
      const text = decode(size === 0 ? tail : Buffer.concat([...pieces, tail]));
      pieces = [];
      size = 0;
      yield { text, line, isUnterminated: false };
      line++;
      from = end + 1;
    }
    pieces.push(chunk.slice(from));
    size += chunk.length - from;
    if (size > LIMITS.documentBytes) {
      const limit = inMebibytes(LIMITS.documentBytes);
      throw new InputError(`${source.name}:${line}: longer than the limit of ${limit}. Write one record on each line.`);
    }
  }
  const rest = Buffer.concat(pieces);
  pieces = [];
  yield { text: mayBeTorn ? new TextDecoder().decode(rest) : decode(rest), line, isUnterminated: true };
}
