import { Buffer } from "node:buffer";
import { isPlainUtf8, type OnProgress, readUtf8 } from "../../input/bytes.ts";
import { canBeReadTwice, type FileSource, openFile, type Source } from "../../input/source.ts";
import type { OnWorkbook, WorkbookNotes } from "../../input/table_file.ts";

export const SAMPLE_BYTES = 64 * 1024;
/** A packed file of this size takes longer to unpack than a thread takes to start. */
const LARGE_PACKED_BYTES = 8 * 1024 * 1024;

/** A source whose start has been seen, so that a reader can be chosen even for a pipe. */
export interface Opened extends AsyncDisposable {
  source: Source;
  sample: string;
  workbook?: WorkbookNotes;
  /** All of it, from the start. */
  chunks: AsyncIterable<Uint8Array>;
}

export async function open(source: Source, onProgress?: OnProgress): Promise<Opened> {
  let workbook: WorkbookNotes | undefined;
  const onWorkbook: OnWorkbook = (notes) => workbook = notes;
  const rest = source.kind === "file" && isSlowToUnpack(source)
    ? (await import("./unpack_worker.ts")).readUtf8Ahead(source, onProgress, onWorkbook)
    : readUtf8(source, onProgress, onWorkbook);
  const head: Uint8Array[] = [];
  for (let size = 0; size < SAMPLE_BYTES;) {
    const { done, value } = await rest.next();
    if (done) break;
    head.push(new Uint8Array(value));
    size += value.length;
  }
  const close = async (): Promise<void> => void await rest.return();
  async function* chunks(): AsyncGenerator<Uint8Array> {
    try {
      yield* head;
      yield* rest;
    } finally {
      await close();
    }
  }
  const sample = new TextDecoder().decode(Buffer.concat(head).subarray(0, SAMPLE_BYTES));
  return { source, sample, workbook, chunks: chunks(), [Symbol.asyncDispose]: close };
}

function isSlowToUnpack(source: FileSource): boolean {
  if (navigator.hardwareConcurrency < 2 || !canBeReadTwice(source)) return false;
  using file = openFile(source);
  if (file.statSync().size < LARGE_PACKED_BYTES) return false;
  const start = new Uint8Array(SAMPLE_BYTES);
  file.readSync(start);
  return !isPlainUtf8(start);
}
