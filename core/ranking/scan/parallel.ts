import { isPlainUtf8, type OnProgress } from "../../input/bytes.ts";
import { InputError } from "../../base/error.ts";
import { LIMITS } from "../../input/limits.ts";
import { canBeReadTwice, type FileSource, openFile, type Source } from "../../input/source.ts";
import { detectLayout } from "../records/detect.ts";
import { IdList, sharedIntegers } from "./ids.ts";
import type { RecordLayout } from "./layout.ts";
import { perform, type PiecesJob, type Steps } from "./pieces.ts";
import { emptyPlacement, type PlacedRun } from "./placement.ts";
import type { Qrels } from "../records/qrels.ts";
import { joined } from "./ranker.ts";
import { purposeFor } from "./scan.ts";
import type { Purpose } from "./scanner.ts";
import type { Threads } from "./threads.ts";
import { Window } from "./window.ts";

/** A thread costs about 40 ms and 20 MiB to start, so it must have this much to read, and there are few. */
const BYTES_PER_THREAD = 24 * 1024 * 1024;
const MAX_THREADS = 3;

/** How a file is to be shared out. */
interface Plan {
  source: FileSource;
  size: number;
  layout: RecordLayout;
  /** Where the records start, after any header. */
  start: number;
  /** How many threads read, with this one. */
  threadCount: number;
}

/** Starts the threads that a run will need, so that they are ready once the qrels are read. */
export async function prepareThreads(threads: Threads, source: Source, orderBy: Purpose): Promise<void> {
  const plan = planFor(source, orderBy);
  if (plan) await threads.take(plan.threadCount - 1);
}

/**
 * Reads a large run with a record per line on several threads. Gives `undefined` when that does not apply or meets
 * a fault: a plain read then gives the result, or the fault with its line number.
 */
export async function placeInParallel(
  threads: Threads,
  source: Source,
  qrels: Qrels,
  orderBy: Purpose,
  onProgress?: OnProgress,
): Promise<PlacedRun | undefined> {
  const plan = planFor(source, orderBy);
  if (!plan) return undefined;
  const { threadCount, ...file } = plan;
  const others = await threads.take(threadCount - 1);
  const { queries, details, starts, keys } = qrels;
  const work = { ...file, qrels: { queries, details, starts, keys }, purpose: purposeFor(file.layout, orderBy) };
  const onShare = (share: number): void =>
    onProgress?.({ name: source.name, done: Math.round(share * file.size), total: file.size });
  let job: PiecesJob;
  const onAllThreads = async <Step extends keyof Steps>(
    step: Step,
    inputFor: (thread: number) => Steps[Step]["input"],
  ): Promise<Steps[Step]["output"][] | "interleaved" | "failed"> => {
    job = { ...work, placement: emptyPlacement(qrels), next: sharedIntegers(1) };
    const theirs = others.map((thread, index) => thread.perform({ step, job, input: inputFor(index + 1) }));
    const mine = perform({ step, job, input: inputFor(0) }, onShare);
    if (typeof mine === "string") return mine;
    const outcomes = [mine, ...await Promise.all(theirs)];
    if (outcomes.includes("failed")) return "failed";
    return outcomes.includes("interleaved") ? "interleaved" : outcomes as Steps[Step]["output"][];
  };
  let parts = await onAllThreads("place", () => undefined);
  if (parts === "interleaved") {
    const held = await onAllThreads("hold", (thread) => ({ thread, threads: threadCount }));
    parts = typeof held === "string" ? held : await onAllThreads("placeHeld", () => held);
    // An idle thread collects no garbage, and would keep every row in memory.
    threads.stop();
  }
  if (typeof parts === "string") {
    threads.stop();
    return undefined;
  }
  for (const { tops } of parts) tops.ids = IdList.revive(tops.ids);
  return { ...joined(job!.placement, parts), format: file.layout.description };
}

function planFor(source: Source, purpose: Purpose): Plan | undefined {
  if (source.kind !== "file" || !canBeReadTwice(source)) return undefined;
  const size = Deno.statSync(source.path).size;
  const threadCount = Math.min(MAX_THREADS, navigator.hardwareConcurrency, Math.floor(size / BYTES_PER_THREAD));
  if (threadCount < 2) return undefined;
  try {
    using file = openFile(source);
    const window = new Window(source);
    window.peekAt(file, 0, LIMITS.lineBytes);
    if (!isPlainUtf8(window.bytes)) return undefined;
    const layout = detectLayout(window, purpose);
    if (layout.syntax === "nested" || ("isList" in layout.syntax && layout.syntax.isList)) return undefined;
    return { source, size, layout, start: window.at, threadCount };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
