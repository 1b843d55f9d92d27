import { Buffer } from "node:buffer";
import { accessSync, constants, existsSync, mkdirSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError } from "../../../core/base/error.ts";
import { isPlainUtf8 } from "../../../core/input/bytes.ts";
import { isJson } from "../../../core/input/json.ts";
import { readLines } from "../../../core/input/lines.ts";
import { pathSource, unreadable } from "../../../core/input/source.ts";
import { tableOnDisk } from "../../../core/input/tables/table_file.ts";
import { unwritable } from "../../../core/report/write.ts";

const FILE_NAME = /^replies_(\d+)_\w+\.jsonl$/;
/** Each line starts with its key, so that indexing parses no reply. */
const LINE_START = /^\{\s*"key":\s*("\w+")/;
/** Lines stay on disk. A replay asks for them in nearly their order, so they are read a block at a time. */
const BLOCK_BYTES = 2 ** 16;
let block: { path: string; start: number; bytes: Buffer } | undefined;

export interface Line {
  key: string;
  path: string;
  number: number;
  start: number;
  end: number;
  /** Held only for a file that is not plain UTF-8, whose bytes have other positions. */
  json?: string;
}

/** Each run appends to a file of its own and changes no other, so git branches never conflict. */
export function appender(folder: string): (key: string, json: string) => Line {
  // Fails before anything is paid for that could not be kept.
  writing(folder, () => {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  });
  const serial = String(serialOf(recordedFiles(folder).at(-1) ?? "") + 1).padStart(4, "0");
  let last: Line | undefined;
  return (key, json) => {
    const path = last?.path ?? join(folder, `replies_${serial}_${crypto.randomUUID().slice(-12)}.jsonl`);
    const { number = 0, end = 0 } = last ?? {};
    // A failed write may leave half a line, which nothing must follow.
    last = undefined;
    writing(path, () => Deno.writeTextFileSync(path, `${json}\n`, { append: true }));
    last = { key, path, number: number + 1, start: end, end: end + Buffer.byteLength(json) + 1 };
    return last;
  };
}

/** The last line for each key. */
export async function linesIn(files: readonly string[]): Promise<Map<string, Line>> {
  const lines = new Map<string, Line>();
  block = undefined;
  for (const path of files) {
    const canSeek = isPlainUtf8(bytesIn(path, 0, 8));
    let end = 0;
    for await (const { text, line: number, isUnterminated } of readLines(pathSource(path))) {
      const start = end;
      end += Buffer.byteLength(text) + 1;
      // A kill can cut the last line short. That reply is simply missing.
      if (text.trim() === "" || (isUnterminated && !isJson(text))) continue;
      const key = keyIn(text) ?? damaged({ path, number });
      const json = canSeek ? undefined : text;
      lines.set(key, { key, path, number, start, end, json });
    }
  }
  return lines;
}

export function jsonOf(line: Line): string {
  const { path, start, end } = line;
  if (line.json) return line.json;
  if (block?.path !== path || start < block.start || end > block.start + block.bytes.length) {
    // Replies are stored as they came, so the next may lie a little before this one.
    const from = Math.max(0, start - BLOCK_BYTES / 4);
    block = { path, start: from, bytes: Buffer.from(bytesIn(path, from, end + BLOCK_BYTES)) };
  }
  const json = block.bytes.toString("utf8", start - block.start, end - block.start);
  // The file may have been replaced since it was indexed.
  return keyIn(json) === line.key ? json : damaged(line);
}

export function damaged({ path, number }: Pick<Line, "path" | "number">): never {
  throw new InputError(
    `${path}:${number}: not a recorded reply that this version can read. Restore the file, or delete it and record again.`,
  );
}

/** Oldest first. */
export function recordedFiles(folder: string): string[] {
  try {
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => FILE_NAME.test(name)) : [];
    return names.sort().sort((a, b) => serialOf(a) - serialOf(b)).map((name) => join(folder, name));
  } catch (error) {
    throw unreadable(pathSource(folder), error);
  }
}

/** Parsed, because a slice would keep its whole line in memory. */
function keyIn(json: string): string | null {
  return JSON.parse(LINE_START.exec(json)?.[1] ?? "null");
}

function serialOf(file: string): number {
  return Number(FILE_NAME.exec(basename(file))?.[1] ?? 0);
}

function bytesIn(path: string, start: number, end: number): Uint8Array {
  try {
    using file = Deno.openSync(path);
    return tableOnDisk(file).read(start, end);
  } catch (error) {
    throw unreadable(pathSource(path), error);
  }
}

function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw unwritable(path, error);
  }
}
