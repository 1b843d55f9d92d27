import { Buffer } from "node:buffer";
import { basename, dirname, join } from "node:path";
import { InputError } from "../../core/base/error.ts";
import { parseOwnJson } from "../../core/input/json.ts";
import { pathSource, unreadable } from "../../core/input/source.ts";
import { unwritable, writeAtomically } from "../../core/report/write.ts";
import { writeAll } from "../../core/report/write_all.ts";
import { inPlanOrder } from "../../core/results/runs/row_summary.ts";
import type { Baseline } from "../../core/results/runs/baseline/snapshot.ts";
import type { Plan } from "../../core/results/runs/plan.ts";
import { type Row, type TaskId, taskKey } from "../../core/results/runs/row.ts";
import { inPieces } from "../../core/results/runs/runs_reader.ts";

type Entry = TaskId & Pick<Row, "question_index"> & { start: number; length: number };

const decoder = new TextDecoder();

/** A runs file that this process alone writes. Rows stay on disk: only their positions are kept. */
export class RunsFile {
  readonly #entries = new Map<string, Entry>();
  #file: Deno.FsFile | undefined;
  #size = 0;
  readonly #lock: Deno.FsFile;
  readonly #lockPath: string;

  /** Claims a new name. Sweeps that start in the same second take the seconds after it. */
  static create(folder: string): RunsFile {
    for (let time = Temporal.Now.plainDateTimeISO();; time = time.add({ seconds: 1 })) {
      const stamp = time.toString({ smallestUnit: "second" }).replace(/[-:]/g, "").replace("T", "_");
      const path = join(folder, `runs_${stamp}.jsonl`);
      try {
        Deno.mkdirSync(folder, { recursive: true });
      } catch (error) {
        throw unwritable(folder, error);
      }
      try {
        Deno.openSync(path, { write: true, createNew: true }).close();
        return new RunsFile(path);
      } catch (error) {
        if (!(error instanceof Deno.errors.AlreadyExists)) throw unwritable(path, error);
      }
    }
  }

  /** Locks the file. The lock is on one beside it, as this one gets replaced, and it ends with the process. */
  constructor(readonly path: string) {
    let real: string | undefined;
    try {
      real = Deno.realPathSync(path);
      this.#lockPath = join(dirname(real), `.${basename(real)}.lock`);
      this.#lock = Deno.openSync(this.#lockPath, { write: true, create: true });
    } catch (error) {
      throw real ? unwritable(path, error) : unreadable(pathSource(path), error);
    }
    if (!this.#lock.tryLockSync(true)) {
      throw new InputError(`${path}: another sweep is writing it. Wait for that to end.`);
    }
  }

  /** Replaces the content, whole or not at all. Call it before the first `append`. */
  async start(rows: AsyncIterable<Row> | Row[]): Promise<void> {
    await writeAtomically(this.path, inPieces(this.#entered(rows)));
    this.#file = Deno.openSync(this.path, { read: true, write: true });
  }

  /** Once this returns, the row survives the process. It replaces any earlier one for its task. */
  append(row: Row): void {
    const file = this.#file!;
    const line = `${JSON.stringify(row)}\n`;
    try {
      file.seekSync(this.#size, Deno.SeekMode.Start);
      writeAll(file, line);
    } catch (error) {
      file.truncateSync(this.#size);
      throw unwritable(this.path, error);
    }
    this.#enter(row, Buffer.byteLength(line));
  }

  read(task: TaskId): Row | undefined {
    const entry = this.#entries.get(taskKey(task));
    return entry && parseOwnJson(this.#line(entry));
  }

  /**
   * Leaves one line for each task, in the order of the plan. Nothing can be appended after it. The last line keeps the
   * `baseline`, so that the file gives its verdict by itself.
   */
  async compact(plan: Plan, baseline?: Baseline): Promise<void> {
    const entries = [...this.#entries.values()].sort(inPlanOrder(plan));
    await writeAtomically(this.path, inPieces(this.#drained(entries, baseline)));
    this.#entries.clear();
  }

  [Symbol.dispose](): void {
    this.#close();
    this.#lock.close();
    try {
      Deno.removeSync(this.#lockPath);
    } catch {
      // An unlocked lock file is harmless.
    }
  }

  async *#entered(rows: AsyncIterable<Row> | Row[]): AsyncGenerator<string> {
    for await (const row of rows) {
      const line = JSON.stringify(row);
      this.#enter(row, Buffer.byteLength(line) + 1);
      yield line;
    }
  }

  #enter({ profile, model, qid, repeat, question_index }: Row, bytes: number): void {
    const entry = { profile, model, qid, repeat, question_index, start: this.#size, length: bytes - 1 };
    this.#entries.set(taskKey(entry), entry);
    this.#size += bytes;
  }

  *#drained(entries: readonly Entry[], baseline: Baseline | undefined): Generator<string> {
    for (const entry of entries) {
      const line = this.#line(entry);
      yield baseline && entry === entries.at(-1)
        ? `${line.slice(0, -1)},"baseline":${JSON.stringify(baseline)}}`
        : line;
    }
    // Windows cannot replace a file that is open.
    this.#close();
  }

  #line({ start, length }: Entry): string {
    const bytes = new Uint8Array(length);
    this.#file!.seekSync(start, Deno.SeekMode.Start);
    for (let filled = 0; filled < length;) {
      const count = this.#file!.readSync(bytes.subarray(filled));
      if (!count) throw new InputError(`${this.path}: something else cut it short while the sweep ran.`);
      filled += count;
    }
    return decoder.decode(bytes);
  }

  #close(): void {
    this.#file?.close();
    this.#file = undefined;
  }
}
