import { isPlainUtf8, type OnProgress } from "../../../input/bytes.ts";
import { InputError } from "../../../base/error.ts";
import { LIMITS } from "../../../input/limits.ts";
import { type FileSource, openFile, type Source } from "../../../input/source.ts";
import { detectLayout } from "./detect.ts";
import { IdList, sharedIntegers } from "./ids.ts";
import type { RecordLayout } from "./layout.ts";
import { type Outcome, perform, type PiecesJob, type Steps, type Task } from "./pieces.ts";
import { emptyPlacement, type PlacedRun } from "./placement.ts";
import type { Qrels } from "./qrels.ts";
import { joined } from "./ranker.ts";
import { purposeFor } from "./scan.ts";
import type { Purpose } from "./scanner.ts";
import { Window } from "./window.ts";

/** A thread costs about 40 ms and 20 MiB to start, so it must have this much to read, and there are few. */
const BYTES_PER_THREAD = 24 * 1024 * 1024;
const MAX_THREADS = 3;

type RunFile = Pick<PiecesJob, "source" | "layout" | "purpose" | "start" | "size">;

/** Reads one large run with a record per line, on several threads. */
export class ParallelReader implements Disposable {
  readonly #file: RunFile;
  readonly #window: Window;
  readonly #workers: Worker[];
  /** Settles if a worker dies. */
  readonly #failure = Promise.withResolvers<"failed">();

  /** Starts the threads, if the run is one that gains by them. Faults are left for the plain read to report. */
  static async start(source: Source, orderBy: Purpose): Promise<ParallelReader | undefined> {
    if (source.kind !== "file") return undefined;
    const size = Deno.statSync(source.path).size;
    const threads = Math.min(MAX_THREADS, navigator.hardwareConcurrency, Math.floor(size / BYTES_PER_THREAD));
    if (threads < 2) return undefined;
    const window = new Window(source);
    const layout = lineLayoutOf(window, source, orderBy);
    if (!layout) return undefined;
    const { WORKER_NAME: name, WORKER_URL } = await import("./pieces_worker.ts");
    const workers = Array.from({ length: threads - 1 }, () => new Worker(WORKER_URL, { type: "module", name }));
    const file = { source, layout, purpose: purposeFor(layout, orderBy), start: window.at, size };
    return new ParallelReader(file, window, workers);
  }

  private constructor(file: RunFile, window: Window, workers: Worker[]) {
    this.#file = file;
    this.#window = window;
    this.#workers = workers;
    for (const worker of workers) {
      worker.onerror = (event) => {
        event.preventDefault();
        this.#failure.resolve("failed");
      };
    }
  }

  /** Gives `undefined` when it meets a fault: a plain read then gives the result, or the fault with its line number. */
  async place(qrels: Qrels, onProgress?: OnProgress): Promise<PlacedRun | undefined> {
    const { queries, details, starts, keys } = qrels;
    const shared = { queries: queries.shared(), details, starts, keys: keys.shared() };
    const newJob = (): PiecesJob => ({
      ...this.#file,
      qrels: shared,
      placement: emptyPlacement(qrels),
      next: sharedIntegers(1),
    });
    let job = newJob();
    let parts = await this.#onAllThreads("place", job, () => undefined, onProgress);
    if (parts === "interleaved") {
      const threads = this.#workers.length + 1;
      job = newJob();
      const held = await this.#onAllThreads("hold", job, (thread) => ({ thread, threads }), onProgress);
      parts = typeof held === "string" ? held : await this.#onAllThreads("placeHeld", job, () => held);
    }
    if (typeof parts === "string") return undefined;
    for (const { tops } of parts) tops.ids = IdList.revive(tops.ids);
    return { ...joined(job.placement, parts), format: job.layout.description };
  }

  [Symbol.dispose](): void {
    for (const worker of this.#workers) worker.terminate();
    this.#failure.resolve("failed");
  }

  async #onAllThreads<Step extends keyof Steps>(
    step: Step,
    job: PiecesJob,
    inputFor: (thread: number) => Steps[Step]["input"],
    onProgress?: OnProgress,
  ): Promise<Steps[Step]["output"][] | "interleaved" | "failed"> {
    const { source: { name }, size } = job;
    const onShare = (share: number): void => onProgress?.({ name, done: Math.round(share * size), total: size });
    const theirs = this.#workers.map((worker, index) => outcomeOf(worker, { step, job, input: inputFor(index + 1) }));
    const mine = perform({ step, job, input: inputFor(0) }, this.#window, onShare);
    if (typeof mine === "string") return mine;
    const outcomes = [mine, await Promise.race([this.#failure.promise, Promise.all(theirs)])].flat();
    if (outcomes.includes("failed")) return "failed";
    return outcomes.includes("interleaved") ? "interleaved" : outcomes as Steps[Step]["output"][];
  }
}

/** The layout of a plain file that can be cut at any line. The window is left at its first record. */
function lineLayoutOf(window: Window, source: FileSource, purpose: Purpose): RecordLayout | undefined {
  try {
    using file = openFile(source);
    window.peekAt(file, 0, LIMITS.lineBytes);
    if (!isPlainUtf8(window.bytes)) return undefined;
    const layout = detectLayout(window, purpose);
    return layout.syntax === "nested" || ("isList" in layout.syntax && layout.syntax.isList) ? undefined : layout;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** The answer to an earlier step, which the main thread gave up without waiting, may still arrive. */
function outcomeOf<Step extends keyof Steps>(worker: Worker, task: Task<Step>): Promise<Outcome<Step>> {
  return new Promise((resolve) => {
    worker.onmessage = ({ data }) => {
      if (data.step === task.step) resolve(data.outcome);
    };
    worker.postMessage(task);
  });
}
