import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { Buffer, isUtf8 } from "node:buffer";
import { InputError } from "../base/error.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { lineAt } from "./parsed.ts";
import { canBeReadTwice, type FileSource, openFile, type Source, type StdinSource, unreadable } from "./source.ts";
import { tableAsCsv, tableFormatOf } from "./tables/table.ts";
import { type OnWorkbook, type TableFile, tableOnDisk } from "./tables/table_file.ts";

const CHUNK_BYTES = 256 * 1024;
export const SAMPLE_BYTES = 64 * 1024;

/** Told how far a long read has come. `total` is unknown for a pipe. */
export type OnProgress = (progress: { name: string; done: number; total?: number }) => void;

type Chunks = AsyncGenerator<Uint8Array, void>;

/**
 * A source's content as UTF-8 without a BOM: unpacked if gzipped, and as CSV if it is an .xlsx or Parquet table.
 * A chunk is valid only until the next is asked for.
 */
export async function* readUtf8(source: Source, onProgress?: OnProgress, onWorkbook?: OnWorkbook): Chunks {
  if (source.kind === "text") return yield* encode([source.text.replace(/^\uFEFF/, "")]);
  if (source.kind === "value") return yield* encode([JSON.stringify(source.value)]);
  const stored = await peek(readStored(source, onProgress));
  const unpacked = isGzip(stored.first) ? await peek(gunzip(stored.chunks, source)) : stored;
  const format = tableFormatOf(unpacked.first);
  if (format) {
    // Tables are read from their end, so a pipe or a gzipped file must be held whole.
    using file = unpacked === stored && source.kind === "file" && canBeReadTwice(source) ? openFile(source) : undefined;
    if (file) await stored.close();
    const table = file ? tableOnDisk(file) : await tableInMemory(unpacked.chunks, source);
    return yield* encode(tableAsCsv(format, table, source.name, onWorkbook));
  }
  const encoding = getBOMEncoding(unpacked.first);
  const text = encoding ? await peek(encode(decode(unpacked.chunks, encoding, source))) : unpacked;
  if (!text.first.includes(0)) return yield* text.chunks;
  await text.close();
  throw new InputError(`${source.name}: binary data, or UTF-16 without a byte order mark. Save it as UTF-8 text.`);
}

/** Whether the bytes on disk are the text itself, so that a reader may start anywhere in the file. */
export function isPlainUtf8(start: Uint8Array): boolean {
  return !isGzip(start) && !getBOMEncoding(start) && !tableFormatOf(start);
}

export async function readText(source: Source): Promise<string> {
  const [{ text }] = await Array.fromAsync(cutUp(source, readUtf8(source), () => 0));
  return text;
}

/** Returns the last offset in a chunk at which the text may be cut, or 0. It is called on every chunk, in order. */
export type Cutter = (chunk: Uint8Array) => number;

export const atLineEnd: Cutter = (chunk) => chunk.lastIndexOf(0x0a) + 1;

/** The text between cuts. If the writer may have been killed (`mayBeTorn`), the last need not be valid UTF-8. */
export async function* cutUp(
  source: Source,
  chunks: AsyncIterable<Uint8Array>,
  cutter: Cutter,
  mayBeTorn = false,
): AsyncGenerator<{ text: string; line: number; isLast: boolean }> {
  let held: Uint8Array[] = [];
  let size = 0;
  let line = 1;
  const takeHeld = (fatal: boolean): string => {
    const bytes = Buffer.concat(held);
    held = [];
    size = 0;
    if (fatal && !isUtf8(bytes)) throw notUtf8(source, bytes, line);
    return bytes.toString();
  };
  for await (const chunk of chunks) {
    const cut = cutter(chunk);
    if (cut > 0) {
      held.push(chunk.subarray(0, cut));
      const text = takeHeld(true);
      yield { text, line, isLast: false };
      line += lineAt(text) - 1;
    }
    held.push(new Uint8Array(chunk.subarray(cut)));
    size += chunk.length - cut;
    checkSize(source, size);
  }
  yield { text: takeHeld(!mayBeTorn), line, isLast: true };
}

export function checkSize(source: Source, size: number): void {
  if (size <= LIMITS.documentBytes) return;
  const limit = inMebibytes(LIMITS.documentBytes);
  throw new InputError(`${source.name}: larger than the limit of ${limit}. Split it, or save it as JSONL.`);
}

async function tableInMemory(chunks: Chunks, source: Source): Promise<TableFile> {
  const copies: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    checkSize(source, size);
    copies.push(chunk.slice());
  }
  const bytes = Buffer.concat(copies);
  return { size, read: (start, end) => new Uint8Array(bytes.subarray(start, end)) };
}

async function* encode(pieces: Iterable<string> | AsyncIterable<string>): Chunks {
  for await (const piece of pieces) {
    const bytes = new TextEncoder().encode(piece);
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
  }
}

/** Points at the first invalid byte of `bytes`, which begin on `firstLine`. */
export function notUtf8(source: Source, bytes: Uint8Array, firstLine: number): InputError {
  const text = new TextDecoder().decode(bytes);
  const invalidAt = text.indexOf("\uFFFD");
  const line = firstLine + lineAt(text, invalidAt) - 1;
  const remedy = invalidAt === text.length - 1
    ? "It ends inside a character: check that the file is complete, and saved as UTF-8."
    : 'Save the file as UTF-8 (in Excel, "CSV UTF-8").';
  return new InputError(`${source.name}:${line}: not valid UTF-8. ${remedy}`);
}

let wasStdinRead = false;

async function* readStored(source: FileSource | StdinSource, onProgress?: OnProgress): Chunks {
  if (source.kind === "stdin" && wasStdinRead) {
    throw new InputError("stdin can be read only once. Give the other inputs as files.");
  }
  wasStdinRead ||= source.kind === "stdin";
  using file = source.kind === "file" ? openFile(source) : undefined;
  const stat = file?.statSync();
  const total = stat?.isFile && stat.size > 0 ? stat.size : undefined;
  const buffer = new Uint8Array(Math.min(total ?? Infinity, CHUNK_BYTES));
  for (let done = 0; done !== total;) {
    let count: number | null;
    try {
      count = (file ?? Deno.stdin).readSync(buffer.subarray(0, (total ?? Infinity) - done));
    } catch (error) {
      throw unreadable(source, error);
    }
    if (!count) return;
    done += count;
    onProgress?.({ name: source.name, done, total });
    yield buffer.subarray(0, count);
  }
}

function isGzip(start: Uint8Array): boolean {
  return start[0] === 0x1f && start[1] === 0x8b;
}

/** Reads ahead to `SAMPLE_BYTES` or the end. `chunks` start from the beginning again. */
export async function peek(rest: Chunks): Promise<{ first: Uint8Array; chunks: Chunks; close(): Promise<void> }> {
  let first = new Uint8Array();
  while (first.length < SAMPLE_BYTES) {
    const { done, value } = await rest.next();
    if (done) break;
    first = new Uint8Array(Buffer.concat([first, value]));
  }
  async function* chunks(): Chunks {
    try {
      yield first;
      yield* rest;
    } finally {
      await rest.return();
    }
  }
  return { first, chunks: chunks(), close: async () => void await rest.return() };
}

async function* gunzip(packed: Chunks, source: Source): Chunks {
  const [{ createGunzip }, { pipeline }] = await Promise.all([import("node:zlib"), import("node:stream")]);
  async function* copies(): Chunks {
    for await (const chunk of packed) yield chunk.slice();
  }
  const stream = createGunzip({ chunkSize: CHUNK_BYTES });
  let size = 0;
  try {
    for await (const chunk of pipeline(copies(), stream, () => {})) {
      size += chunk.length;
      if (size > LIMITS.gzipFreeBytes && size > stream.bytesWritten * LIMITS.gzipExpansion) {
        throw new InputError(
          `${source.name}: the gzip data expands more than the limit of ${LIMITS.gzipExpansion} times. ` +
            "If it is genuine, unpack it first.",
        );
      }
      yield new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.length);
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${source.name}: the gzip data is cut short or damaged. Copy or create the file again.`);
  }
}

async function* decode(chunks: Chunks, encoding: string, source: Source): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  try {
    for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
    yield decoder.decode();
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${source.name}: not the ${encoding} that its byte order mark says. Save it again as UTF-8.`);
  }
}
