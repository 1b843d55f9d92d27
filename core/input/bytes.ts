import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "../base/error.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { canBeReadTwice, type FileSource, openFile, type Source, type StdinSource, unreadable } from "./source.ts";
import { tableAsCsv, type TableFormat, tableFormatOf } from "./table.ts";
import { type OnWorkbook, type TableFile, tableOnDisk, type WorkbookNotes } from "./table_file.ts";

const CHUNK_BYTES = 256 * 1024;

/** Told how far a long read has come. `total` is unknown for a pipe. */
export type OnProgress = (progress: { name: string; done: number; total?: number }) => void;

type Chunks = AsyncGenerator<Uint8Array, void>;

/**
 * A source's content as UTF-8 without a BOM: unpacked if gzipped, and as CSV if it is an .xlsx or Parquet table.
 * A chunk is valid only until the next is asked for.
 */
export async function* readUtf8(source: Source, onProgress?: OnProgress, onWorkbook?: OnWorkbook): Chunks {
  yield* (await open(source, onProgress, onWorkbook)).chunks;
}

async function open(
  source: Source,
  onProgress?: OnProgress,
  onWorkbook?: OnWorkbook,
): Promise<{ chunks: Chunks; isTable: boolean }> {
  if (source.kind === "text" || source.kind === "value") {
    const text = source.kind === "text" ? source.text.replace(/^\uFEFF/, "") : JSON.stringify(source.value);
    return { chunks: encode([text]), isTable: false };
  }
  const stored = await peek(readStored(source, onProgress));
  const unpacked = isGzip(stored.first) ? await peek(gunzip(stored.chunks, source)) : stored;
  const format = tableFormatOf(unpacked.first);
  if (format) {
    return { chunks: readTable(format, unpacked.chunks, source, unpacked === stored, onWorkbook), isTable: true };
  }
  const encoding = getBOMEncoding(unpacked.first);
  const text = encoding ? await peek(recode(unpacked.chunks, encoding, source)) : unpacked;
  if (text.first.includes(0)) {
    await discard(text.chunks);
    throw new InputError(`${source.name}: binary data, or UTF-16 without a byte order mark. Save it as UTF-8 text.`);
  }
  return { chunks: text.chunks, isTable: false };
}

/** Whether the bytes on disk are the text itself, so that a reader may start anywhere in the file. */
export function isPlainUtf8(start: Uint8Array): boolean {
  return !isGzip(start) && !getBOMEncoding(start) && !tableFormatOf(start);
}

export async function readText(source: Source): Promise<string> {
  return (await readDocument(source)).text;
}

/** A whole source. `isTable` says that the text is CSV made from an .xlsx or Parquet file. */
export async function readDocument(
  source: Source,
): Promise<{ text: string; isTable: boolean; workbook?: WorkbookNotes }> {
  let workbook: WorkbookNotes | undefined;
  const { chunks, isTable } = await open(
    source,
    ({ total = 0 }) => checkSize(source, total),
    (notes) => workbook = notes,
  );
  const bytes = await joined(chunks, source);
  try {
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes), isTable, workbook };
  } catch {
    throw notUtf8(source, bytes, 1);
  }
}

function checkSize(source: Source, size: number): void {
  if (size <= LIMITS.documentBytes) return;
  throw new InputError(`${source.name}: larger than the limit of ${inMebibytes(LIMITS.documentBytes)}. Split it.`);
}

async function joined(chunks: Chunks, source: Source): Promise<Uint8Array> {
  const copies: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    checkSize(source, size);
    copies.push(chunk.slice());
  }
  const bytes = new Uint8Array(size);
  let at = 0;
  for (const copy of copies) {
    bytes.set(copy, at);
    at += copy.length;
  }
  return bytes;
}

async function* encode(pieces: Iterable<string> | AsyncIterable<string>): Chunks {
  for await (const piece of pieces) {
    const bytes = new TextEncoder().encode(piece);
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
  }
}

/** Tables are read from their end, so a pipe or a gzipped file must be held whole. */
async function* readTable(
  format: TableFormat,
  chunks: Chunks,
  source: Source,
  isAsStored: boolean,
  onWorkbook?: OnWorkbook,
): Chunks {
  using file = isAsStored && source.kind === "file" && canBeReadTwice(source) ? openFile(source) : undefined;
  let table: TableFile;
  if (file) {
    await discard(chunks);
    table = tableOnDisk(file);
  } else {
    const bytes = await joined(chunks, source);
    table = { size: bytes.length, read: (start, end) => bytes.slice(start, end) };
  }
  yield* encode(tableAsCsv(format, table, source, CHUNK_BYTES, onWorkbook));
}

/** Closes the file behind `chunks`. A generator that has not started would skip its clean-up. */
async function discard(chunks: Chunks): Promise<void> {
  await chunks.next();
  await chunks.return();
}

/** Points at the first invalid byte of `bytes`, which begin on `firstLine`. */
export function notUtf8(source: Source, bytes: Uint8Array, firstLine: number): InputError {
  const text = new TextDecoder().decode(bytes);
  const invalidAt = text.indexOf("\uFFFD");
  const line = firstLine + text.slice(0, invalidAt).split("\n").length - 1;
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
  let done = 0;
  for (const chunk of readAll(file ?? Deno.stdin, source, total ?? Infinity)) {
    onProgress?.({ name: source.name, done: done += chunk.length, total });
    yield chunk;
  }
}

function* readAll(file: Pick<Deno.FsFile, "readSync">, source: Source, limit: number): Generator<Uint8Array, void> {
  const buffer = new Uint8Array(Math.min(limit, CHUNK_BYTES));
  for (let left = limit; left > 0;) {
    const wanted = Math.min(left, buffer.length);
    let filled = 0;
    try {
      // A pipe may deliver a byte at a time, and the first chunk must be long enough to recognise.
      for (let count; filled < wanted && (count = file.readSync(buffer.subarray(filled, wanted)));) filled += count;
    } catch (error) {
      throw unreadable(source, error);
    }
    if (filled > 0) yield buffer.subarray(0, filled);
    left = filled < wanted ? 0 : left - filled;
  }
}

function isGzip(start: Uint8Array): boolean {
  return start[0] === 0x1f && start[1] === 0x8b;
}

async function peek(rest: Chunks): Promise<{ first: Uint8Array; chunks: Chunks }> {
  const first = (await rest.next()).value ?? new Uint8Array();
  async function* chunks(): Chunks {
    try {
      yield first;
      yield* rest;
    } finally {
      await rest.return();
    }
  }
  return { first, chunks: chunks() };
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

async function* recode(chunks: Chunks, encoding: string, source: Source): Chunks {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const toUtf8 = (chunk?: Uint8Array): Uint8Array => {
    try {
      return new TextEncoder().encode(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      throw new InputError(
        `${source.name}: not the ${encoding} that its byte order mark says. Save it again as UTF-8.`,
      );
    }
  };
  for await (const chunk of chunks) yield toUtf8(chunk);
  yield toUtf8();
}
