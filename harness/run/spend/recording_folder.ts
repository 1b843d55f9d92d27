import { Buffer } from "node:buffer";
import { accessSync, constants, createReadStream, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../../core/base/error.ts";
import { isJson } from "../../../core/input/json.ts";
import { pathSource, unreadable } from "../../../core/input/source.ts";
import { tableOnDisk } from "../../../core/input/table_file.ts";
import { unwritable } from "../../../core/report/write.ts";

const FILE_NAME = /^replies_(\d+)_\w+\.jsonl$/;
/** Each line starts with its key, so that indexing parses no reply. */
const LINE_START = /^\ufeff?\{\s*"key":\s*"(\w+)"/;
const LINE_START_BYTES = 100;
const NEWLINE = 10;
const BLOCK_BYTES = 65_536;

export interface Place {
  path: string;
  line: number;
  start: number;
  length: number;
}

/**
 * Lines of JSON by key. Each run appends to a file of its own and changes no other, so git branches never conflict.
 * Files are numbered, and the highest number wins. Lines stay on disk: only their places are kept.
 */
export class RecordingFolder {
  /** The files of earlier runs, oldest first. */
  readonly files: string[];
  readonly #places = new Map<string, Place>();
  #number: number;
  #block: { path: string; start: number; bytes: Buffer } | undefined;
  #end: Pick<Place, "path" | "line" | "start"> | undefined;

  constructor(readonly path: string) {
    const numbered = namesIn(path).filter((name) => FILE_NAME.test(name)).sort()
      .map((name) => ({ name, number: Number(FILE_NAME.exec(name)![1]) }))
      .sort((a, b) => a.number - b.number);
    this.files = numbered.map(({ name }) => join(path, name));
    this.#number = numbered.at(-1)?.number ?? 0;
  }

  /** Fails before anything is paid for that could not be kept. */
  prepareToWrite(): void {
    try {
      mkdirSync(this.path, { recursive: true });
      accessSync(this.path, constants.W_OK);
    } catch (error) {
      throw unwritable(this.path, error);
    }
  }

  /** Finds the lines of earlier runs. */
  async index(): Promise<void> {
    for (const path of this.files) {
      await this.#indexFile(path).catch((error) => {
        throw error instanceof InputError ? error : unreadable(pathSource(path), error);
      });
    }
  }

  find(key: string): Place | undefined {
    return this.#places.get(key);
  }

  *lines(): Generator<string> {
    for (const place of this.#places.values()) yield this.read(place);
  }

  /** Replies are mostly wanted in the order they came, so one read serves many. */
  read({ path, start, length }: Place): string {
    let block = this.#block;
    if (block?.path !== path || start < block.start || start + length > block.start + block.bytes.length) {
      const from = Math.max(0, start - BLOCK_BYTES / 4);
      try {
        using file = Deno.openSync(path);
        const { buffer } = tableOnDisk(file).read(from, start + length + BLOCK_BYTES);
        block = this.#block = { path, start: from, bytes: Buffer.from(buffer) };
      } catch (error) {
        throw unreadable(pathSource(path), error);
      }
    }
    return block.bytes.toString("utf8", start - block.start, start - block.start + length).replace(/^\ufeff/, "");
  }

  /** `json` is an object whose first field is `key`. Once this returns, it survives the process. */
  append(key: string, json: string): void {
    const end = this.#end ?? this.#newFile();
    // A failed write may leave half a line, which nothing must follow.
    this.#end = undefined;
    try {
      Deno.writeTextFileSync(end.path, `${json}\n`, { append: true });
    } catch (error) {
      throw unwritable(end.path, error);
    }
    const length = Buffer.byteLength(json);
    this.#places.set(key, { ...end, length });
    this.#end = { path: end.path, line: end.line + 1, start: end.start + length + 1 };
  }

  #newFile(): Pick<Place, "path" | "line" | "start"> {
    const name = `replies_${String(++this.#number).padStart(4, "0")}_${crypto.randomUUID().slice(-12)}.jsonl`;
    return { path: join(this.path, name), line: 1, start: 0 };
  }

  async #indexFile(path: string): Promise<void> {
    let line = 1;
    let start = 0;
    let pieces: Buffer[] = [];
    for await (const chunk of createReadStream(path, { highWaterMark: 16 * BLOCK_BYTES }) as AsyncIterable<Buffer>) {
      let from = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
        const rest = chunk.subarray(from, end);
        const bytes = pieces.length === 0 ? rest : Buffer.concat([...pieces, rest]);
        this.#enter(bytes, { path, line: line++, start, length: bytes.length });
        start += bytes.length + 1;
        from = end + 1;
        pieces = [];
      }
      pieces.push(chunk.subarray(from));
    }
    // A kill can cut the last line short. That reply is simply missing.
    const last = Buffer.concat(pieces);
    if (isJson(new TextDecoder().decode(last))) this.#enter(last, { path, line, start, length: last.length });
  }

  #enter(bytes: Buffer, place: Place): void {
    const beginning = bytes.toString("utf8", 0, LINE_START_BYTES);
    if (beginning.trim() === "") return;
    const key = LINE_START.exec(beginning)?.[1];
    if (key === undefined) throw damaged(place);
    this.#places.set(key, place);
  }
}

export function damaged({ path, line }: Place): InputError {
  return new InputError(
    `${path}:${line}: not a recorded reply that this version can read. Restore the file, or delete it and record again.`,
  );
}

function namesIn(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder) : [];
  } catch (error) {
    throw unreadable(pathSource(folder), error);
  }
}
