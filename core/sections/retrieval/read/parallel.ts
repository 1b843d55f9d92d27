import { isPlainUtf8, type OnProgress } from "../../../input/bytes.ts";
import { InputError } from "../../../base/error.ts";
import { LIMITS } from "../../../input/limits.ts";
import { canBeReadTwice, type FileSource, openFile, type Source } from "../../../input/source.ts";
import { detectLayout } from "./detect.ts";
import { IdList, sharedIntegers } from "./ids.ts";
import type { Layout } from "./layout.ts";
import { type Outcome, perform, type PiecesJob, pieceWindow, type Steps, type Task } from "./pieces.ts";
import { emptyPlacement, type PlacedRun } from "./placement.ts";
import type { Qrels } from "./qrels.ts";
import { joined } from "./ranker.ts";
import { purposeFor } from "./scan.ts";
import type { Purpose } from "./scanner.ts";
import type { Window } from "./window.ts";

/** A thread costs about 40 ms and 20 MiB to start, so it must have this much to read, and there are few. */
const BYTES_PER_THREAD = 24 * 1024 * 1024;
const MAX_THREADS = 3;

/**
 * Reads a large run with a record per line on several threads. Gives `undefined` when that does not apply or meets
 * a fault: a plain read then gives the result, or the fault with its line number.
 */
export async function placeInParallel(
  source: Source,
  qrels: Qrels,
  orderBy: Purpose,
  onProgress?: OnProgress,
): Promise<PlacedRun | undefined> {
  if (source.kind !== "file" || !canBeReadTwice(source)) return undefined;
  const size = Deno.statSync(source.path).size;
  const threads = Math.min(MAX_THREADS, navigator.hardwareConcurrency, Math.floor(size / BYTES_PER_THREAD));
  if (threads < 2) return undefined;
  const window = pieceWindow(source);
  const head = headOf(window, source, orderBy);
  if (!head || head.layout.syntax === "nested" || ("isList" in head.layout.syntax && head.layout.syntax.isList)) {
    return undefined;
  }

  const { WORKER_NAME, WORKER_URL } = await import("./pieces_worker.ts");
  const workers = Array.from(
    { length: threads - 1 },
    () => new Worker(WORKER_URL, { type: "module", name: WORKER_NAME }),
  );
  const { queries, details, starts, keys } = qrels;
  const file = {
    source,
    qrels: { queries: queries.shared(), details, starts, keys: keys.shared() },
    layout: head.layout,
    purpose: purposeFor(head.layout, orderBy),
    start: head.start,
    size,
  };
  const onShare = (share: number): void =>
    onProgress?.({ name: source.name, done: Math.round(share * size), total: size });
  let job: PiecesJob;
  const onAllThreads = async <Step extends keyof Steps>(
    step: Step,
    inputFor: (thread: number) => Steps[Step]["input"],
  ): Promise<Steps[Step]["output"][] | "interleaved" | "failed"> => {
    job = { ...file, placement: emptyPlacement(qrels), next: sharedIntegers(1) };
    const theirs = workers.map((worker, index) => outcomeOf(worker, { step, job, input: inputFor(index + 1) }));
    const mine = perform({ step, job, input: inputFor(0) }, window, onShare);
    if (typeof mine === "string") return mine;
    const outcomes = [mine, ...await Promise.all(theirs)];
    if (outcomes.includes("failed")) return "failed";
    return outcomes.includes("interleaved") ? "interleaved" : outcomes as Steps[Step]["output"][];
  };
  try {
    let parts = await onAllThreads("place", () => undefined);
    if (parts === "interleaved") {
      const held = await onAllThreads("hold", (thread) => ({ thread, threads }));
      parts = typeof held === "string" ? held : await onAllThreads("placeHeld", () => held);
    }
    if (typeof parts === "string") return undefined;
    for (const { tops } of parts) tops.ids = IdList.revive(tops.ids);
    return { ...joined(job!.placement, parts), format: head.layout.description };
  } finally {
    for (const worker of workers) worker.terminate();
  }
}

function headOf(window: Window, source: FileSource, purpose: Purpose): { layout: Layout; start: number } | undefined {
  using file = openFile(source);
  window.peekAt(file, 0, LIMITS.lineBytes);
  if (!isPlainUtf8(window.bytes)) return undefined;
  try {
    return { layout: detectLayout(window, purpose), start: window.at };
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
    worker.onerror = (event) => {
      event.preventDefault();
      resolve("failed");
    };
    worker.postMessage(task);
  });
}
