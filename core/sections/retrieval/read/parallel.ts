import { isPlainUtf8, type OnProgress } from "../../../input/bytes.ts";
import { InputError } from "../../../base/error.ts";
import { LIMITS } from "../../../input/limits.ts";
import { type FileSource, openFile, type Source } from "../../../input/source.ts";
import { detectLayout } from "./detect.ts";
import { IdList } from "./ids.ts";
import type { Layout } from "./layout.ts";
import { PIECE_BYTES, type PiecesJob, type PiecesOutcome, placePieces } from "./pieces.ts";
import { emptyPlacement, Interleaved, type PlacedRun } from "./placement.ts";
import type { Qrels } from "./qrels.ts";
import { joined } from "./ranker.ts";
import { purposeFor } from "./scan.ts";
import type { Purpose } from "./scanner.ts";
import { Window } from "./window.ts";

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
  if (source.kind !== "file") return undefined;
  const size = Deno.statSync(source.path).size;
  const threads = Math.min(MAX_THREADS, navigator.hardwareConcurrency, Math.floor(size / BYTES_PER_THREAD));
  if (threads < 2) return undefined;
  const window = new Window(source);
  const head = headOf(window, source, orderBy);
  if (!head || head.layout.syntax === "nested" || ("isList" in head.layout.syntax && head.layout.syntax.isList)) {
    return undefined;
  }

  const job: PiecesJob = {
    source,
    qrels,
    layout: head.layout,
    purpose: purposeFor(head.layout, orderBy),
    start: head.start,
    size,
    placement: emptyPlacement(qrels),
    nextPiece: new Int32Array(new SharedArrayBuffer(4)),
  };
  const { WORKER_NAME, WORKER_URL } = await import("./pieces_worker.ts");
  const workers = Array.from(
    { length: threads - 1 },
    () => new Worker(WORKER_URL, { type: "module", name: WORKER_NAME }),
  );
  try {
    const theirs = workers.map((worker) => outcomeOf(worker, job));
    const onPiece = (piece: number): void =>
      onProgress?.({ name: source.name, done: piece * PIECE_BYTES, total: size });
    const mine = placePieces(job, window, onPiece);
    const outcomes = typeof mine === "string" ? [mine] : [mine, ...await Promise.all(theirs)];
    if (outcomes.includes("interleaved")) throw new Interleaved();
    if (outcomes.includes("failed")) return undefined;
    const parts = outcomes.filter((outcome) => typeof outcome !== "string");
    for (const { tops } of parts) tops.ids = IdList.revive(tops.ids);
    return { ...joined(job.placement, parts), format: head.layout.description };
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

function outcomeOf(worker: Worker, job: PiecesJob): Promise<PiecesOutcome> {
  return new Promise((resolve) => {
    worker.onmessage = (event) => resolve(event.data);
    worker.onerror = (event) => {
      event.preventDefault();
      resolve("failed");
    };
    worker.postMessage(job);
  });
}
