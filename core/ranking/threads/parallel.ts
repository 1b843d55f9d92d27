import type { Source } from "../../input/source.ts";
import type { Qrels } from "../records/qrels.ts";
import type { Held } from "../scan/holding.ts";
import { IdList, sharedIntegers } from "../scan/ids.ts";
import type { Layout } from "../scan/layout.ts";
import { largeFile, type Opened } from "../scan/opened.ts";
import { perform, type Setback, type Task } from "./pieces.ts";
import { emptyPlacement, type PlacedRun, type Placement } from "../scan/placement.ts";
import { joined, type RankerFindings } from "../scan/ranker.ts";
import type { Threads } from "./threads.ts";

/** A thread costs about 40 ms and 20 MiB to start, so it must have this much to read, and there are few. */
const BYTES_PER_THREAD = 24 * 1024 * 1024;
const MAX_THREADS = 3;

/** Starts the threads that a run will need, so that they are ready once the qrels are read. Most JSON needs none. */
export async function prepareThreads(threads: Threads, source: Source): Promise<void> {
  if (!largeFile(source)?.isJson) await threads.take(threadCountFor(source) - 1);
}

/**
 * Reads a large run with a record per line on several threads. Gives `undefined` when that does not apply or meets
 * a fault: a plain read then gives the result, or the fault with its line number.
 */
export async function placeInParallel(
  threads: Threads,
  { source, onProgress }: Opened,
  layout: Layout,
  qrels: Qrels,
): Promise<PlacedRun | undefined> {
  const threadCount = threadCountFor(source);
  if (source.kind !== "file" || threadCount < 2) return undefined;
  if (layout.syntax === "nested" || ("isList" in layout.syntax && layout.syntax.isList)) return undefined;
  const { size } = largeFile(source)!;
  const others = await threads.take(threadCount - 1);
  const { queries, details, starts, keys } = qrels;
  const work = { source, size, layout, threadCount, qrels: { queries, details, starts, keys } };
  const onShare = (share: number): void =>
    onProgress?.({ name: source.name, done: Math.round(share * size), total: size });
  let placement: Placement;

  const onAllThreads = async <Output>(step: Task["step"], held: Held[] = []): Promise<Output[] | Setback> => {
    placement = emptyPlacement(qrels);
    const task = { ...work, step, held, placement, next: sharedIntegers(1), thread: 0 };
    const theirs = others.map((other, index) => other({ ...task, thread: index + 1 }));
    const mine = perform(task, onShare);
    const outcomes = [mine, ...await Promise.all(theirs)];
    return (["failed", "interleaved"] as const).find((setback) => outcomes.includes(setback)) ?? outcomes as Output[];
  };

  let parts = await onAllThreads<RankerFindings>("place");
  if (parts === "interleaved") {
    const held = await onAllThreads<Held>("hold");
    parts = typeof held === "string" ? held : await onAllThreads("placeHeld", held);
    // An idle thread collects no garbage, and would keep every row in memory.
    threads.stop();
  }
  if (typeof parts === "string") return void threads.stop();
  for (const part of parts) part.tops = IdList.revive(part.tops);
  return joined(qrels, placement!, parts);
}

/** How many threads a file is worth, counting the main one. */
function threadCountFor(source: Source): number {
  const file = largeFile(source);
  const shares = file?.isPlain ? Math.floor(file.size / BYTES_PER_THREAD) : 0;
  return Math.max(1, Math.min(MAX_THREADS, navigator.hardwareConcurrency, shares));
}
