import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "../base/error.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { type FileSource, openFile, type Source, type StdinSource, unreadable } from "./source.ts";

const CHUNK_BYTES = 256 * 1024;

/** Told how far a long read has come. `total` is unknown for a pipe. */
export type OnProgress = (progress: { name: string; done: number; total?: number }) => void;

type Chunks = AsyncGenerator<Uint8Array, void>;

/** A source's content as UTF-8 without a BOM, unpacked if gzipped. A chunk is valid only until the next is asked for. */
export async function* readUtf8(source: Source, onProgress?: OnProgress): Chunks {
  if (source.kind === "text" || source.kind === "value") {
    const text = source.kind === "text" ? source.text.replace(/^\uFEFF/, "") : JSON.stringify(source.value);
    const bytes = new TextEncoder().encode(text);
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
    return;
  }
  const stored = await peek(readStored(source, onProgress));
  const unpacked = isGzip(stored.first) ? await peek(gunzip(stored.chunks, source)) : stored;
  const encoding = getBOMEncoding(unpacked.first);
  const text = encoding ? await peek(recode(unpacked.chunks, encoding, source)) : unpacked;
  for await (const chunk of text.chunks) {
    if (chunk === text.first && chunk.includes(0)) {
      throw new InputError(`${source.name}: binary data, or UTF-16 without a byte order mark. Save it as UTF-8 text.`);
    }
    yield chunk;
  }
}

/** Whether the bytes on disk are the text itself, so that a reader may start anywhere in the file. */
export function isPlainUtf8(start: Uint8Array): boolean {
  return !isGzip(start) && !getBOMEncoding(start);
}

export async function readText(source: Source): Promise<string> {
  const checkSize = (size: number): void => {
    if (size <= LIMITS.documentBytes) return;
    throw new InputError(`${source.name}: larger than the limit of ${inMebibytes(LIMITS.documentBytes)}. Split it.`);
  };
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of readUtf8(source, ({ total = 0 }) => checkSize(total))) {
    checkSize(size += chunk.length);
    chunks.push(chunk.slice());
  }
  const bytes = new Uint8Array(size);
  chunks.reduce((at, chunk) => (bytes.set(chunk, at), at + chunk.length), 0);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw notUtf8(source, bytes, 1);
  }
}

/** Points at the first invalid byte of `bytes`, which begin on `firstLine`. */
export function notUtf8(source: Source, bytes: Uint8Array, firstLine: number): InputError {
  const text = new TextDecoder().decode(bytes);
  const line = firstLine + text.slice(0, text.indexOf("\uFFFD")).split("\n").length - 1;
  return new InputError(`${source.name}:${line}: not valid UTF-8. Save the file as UTF-8 (in Excel, "CSV UTF-8").`);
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
