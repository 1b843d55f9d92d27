import { isPlainUtf8, type OnProgress, peek, readUtf8, SAMPLE_BYTES } from "../../input/bytes.ts";
import { canBeReadTwice, openFile, type Source } from "../../input/source.ts";
import type { OnWorkbook, WorkbookNotes } from "../../input/tables/table_file.ts";

/** A packed file of this size takes longer to unpack than a thread takes to start. */
const LARGE_BYTES = 8 * 1024 * 1024;

/** A source whose start has been seen, so that a reader can be chosen even for a pipe. */
export interface Opened extends AsyncDisposable {
  source: Source;
  onProgress?: OnProgress;
  sample: string;
  /** Whether the sample is all there is. */
  isWhole: boolean;
  workbook?: WorkbookNotes;
  /** All of it, from the start. */
  chunks: AsyncIterable<Uint8Array>;
}

export async function open(source: Source, onProgress?: OnProgress): Promise<Opened> {
  let workbook: WorkbookNotes | undefined;
  const onWorkbook: OnWorkbook = (notes) => workbook = notes;
  const read = largeFile(source)?.isPlain === false && navigator.hardwareConcurrency > 1
    ? (await import("../threads/unpack_worker.ts")).readUtf8Ahead
    : readUtf8;
  const { first, chunks, close } = await peek(read(source, onProgress, onWorkbook));
  const sample = new TextDecoder().decode(first.subarray(0, SAMPLE_BYTES));
  const isWhole = first.length < SAMPLE_BYTES;
  return { source, onProgress, sample, isWhole, workbook, chunks, [Symbol.asyncDispose]: close };
}

export function looksLikeJson(sample: string): boolean {
  return /^\s*(?:\/\/|\{|\[\s*[{["\d/])/.test(sample);
}

/** Describes a file that is large enough for another thread to help with. */
export function largeFile(source: Source): { size: number; isPlain: boolean; isJson: boolean } | undefined {
  if (source.kind !== "file" || !canBeReadTwice(source)) return undefined;
  using file = openFile(source);
  const { size } = file.statSync();
  if (size < LARGE_BYTES) return undefined;
  const start = new Uint8Array(SAMPLE_BYTES);
  file.readSync(start);
  return { size, isPlain: isPlainUtf8(start), isJson: looksLikeJson(new TextDecoder().decode(start)) };
}
