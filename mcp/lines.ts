import { Buffer } from "node:buffer";

const LF = 0x0a;
const KEPT_BYTES = 256;

/** Of a line past the limit, only the ends are kept. */
export interface LongLine {
  head: string;
  tail: string;
}

/** The lines of a stream, without their line feeds. A line above `maxBytes` is not held in memory. */
export function readLines(stream: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array, void>;
export function readLines(stream: AsyncIterable<Uint8Array>, maxBytes: number): AsyncGenerator<Uint8Array | LongLine>;
export async function* readLines(
  stream: AsyncIterable<Uint8Array>,
  maxBytes = Infinity,
): AsyncGenerator<Uint8Array | LongLine, void> {
  let parts: Uint8Array[] = [];
  let size = 0;
  const add = (part: Uint8Array): void => {
    parts.push(part);
    if ((size += part.length) <= maxBytes) return;
    const all = Buffer.concat(parts);
    parts = [all.subarray(0, KEPT_BYTES), all.subarray(-KEPT_BYTES)];
  };
  const take = (): Uint8Array | LongLine => {
    const line = size > maxBytes ? { head: String(parts[0]), tail: String(parts[1]) } : Buffer.concat(parts);
    parts = [];
    size = 0;
    return line;
  };
  for await (const chunk of stream) {
    let start = 0;
    for (let end; (end = chunk.indexOf(LF, start)) >= 0; start = end + 1) {
      add(chunk.subarray(start, end));
      yield take();
    }
    if (start < chunk.length) add(chunk.subarray(start));
  }
  if (size > 0) yield take();
}
