import { InputError } from "../../../base/error.ts";
import { inMebibytes, LIMITS } from "../../../input/limits.ts";

const MOST_FILES = 2000;

/** Matches a zip, which is how CI artifacts download, or a tar. */
// deno-lint-ignore no-control-regex
const IS_ARCHIVE = /^PK\x03\x04|\0ustar/;

/** Chromium lets a page on file:// read a dropped folder in no other way, and other browsers lack this one. */
type DroppedItem = DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemHandle> };

/** The files of a drop, with those inside its folders. It must be called before the event ends. */
export async function filesIn({ items, files }: DataTransfer): Promise<File[]> {
  const dropped: DroppedItem[] = [...items];
  if (!dropped.some((item) => item.webkitGetAsEntry()?.isDirectory)) return [...files];
  if (!dropped[0].getAsFileSystemHandle) {
    throw new InputError('Use "Choose a folder": this browser reads no dropped one.');
  }
  const handles = await Promise.all(dropped.map((item) => item.getAsFileSystemHandle!()));
  // The list grows as folders are read.
  for (const handle of handles) {
    if (handle instanceof FileSystemDirectoryHandle) handles.push(...await Array.fromAsync(handle.values()));
    if (handles.length > MOST_FILES) throw new InputError(`Over ${MOST_FILES} files. Drop only the results folder.`);
  }
  return await Promise.all(handles.filter((one) => one instanceof FileSystemFileHandle).map((one) => one.getFile()));
}

/** Gzip is told by its first bytes, as downloads are often renamed or unpacked on the way. */
export async function textOf(file: File): Promise<string> {
  const refusal = (why: string): InputError => new InputError(`${file.name}: ${why}`);
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const write = (chunk: Uint8Array<ArrayBuffer>): void => {
    size += chunk.length;
    if (size > LIMITS.documentBytes) throw refusal(`over ${inMebibytes(LIMITS.documentBytes)}. Use evalsmith report.`);
    chunks.push(chunk);
  };
  try {
    const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
    const isGzip = first === 0x1f && second === 0x8b;
    const bytes = isGzip ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
    await bytes.pipeTo(new WritableStream({ write }));
  } catch (error) {
    throw error instanceof InputError ? error : refusal("cannot read it. Check that it is a file, and complete.");
  }
  const whole = new Uint8Array(await new Blob(chunks).arrayBuffer());
  // PowerShell writes UTF-16, with a byte order mark.
  const text = new TextDecoder(whole[0] === 0xff ? "utf-16le" : whole[0] === 0xfe ? "utf-16be" : "utf-8").decode(whole);
  if (IS_ARCHIVE.test(text.slice(0, 300))) throw refusal("an archive. Unpack it, and drop what it holds.");
  return text;
}
