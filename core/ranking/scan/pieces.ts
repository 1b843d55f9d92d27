import { InputError } from "../../base/error.ts";
import { type FileSource, openFile } from "../../input/source.ts";
import { Interleaved, StreamingCollector } from "./collector.ts";
import { BINS, Grouper, type Held, HoldingCollector } from "../records/holding.ts";
import type { RecordLayout } from "./layout.ts";
import type { Placement } from "./placement.ts";
import type { QrelsKeys } from "../records/qrels.ts";
import { Ranker, type RankerFindings } from "./ranker.ts";
import { RecordScanner } from "./record_scanner.ts";
import type { Purpose } from "./scanner.ts";
import { LF, Window } from "./window.ts";

const PIECE_BYTES = 4 * 1024 * 1024;
/** Keeps the window within the processor's cache. A longer record fails the threads, and one reader takes the file. */
const RECORD_BYTES = 48 * 1024;
/** How far to look for the start of a query: first as far as is usual, then some 25,000 lines. */
const SEARCH_BYTES = [64 * 1024, 256 * 1024, 1024 * 1024];

/** A file to be read in pieces by several threads. */
export interface PiecesJob {
  source: FileSource;
  qrels: QrelsKeys;
  layout: RecordLayout;
  purpose: Purpose;
  /** Where the records start, after any header. */
  start: number;
  size: number;
  placement: Placement;
  /** The next piece or bin, which is taken by whichever thread is free. */
  next: Int32Array;
}

/** What a thread can be asked to do. The first is all that a run needs if each query's rows are together. */
export interface Steps {
  place: { input: undefined; output: RankerFindings };
  hold: { input: { thread: number; threads: number }; output: Held };
  placeHeld: { input: Held[]; output: RankerFindings };
}

export interface PieceTask<Step extends keyof Steps = keyof Steps> {
  step: Step;
  job: PiecesJob;
  input: Steps[Step]["input"];
}

export type PieceOutcome<Step extends keyof Steps> = Steps[Step]["output"] | "interleaved" | "failed";

/** Told the share of the file that has been read. */
type OnShare = (share: number) => void;

const STEPS: {
  [Step in keyof Steps]: (task: PieceTask<Step>, window: Window, onShare?: OnShare) => Steps[Step]["output"];
} = { place, hold, placeHeld };

/** Past any piece or bin. */
const STOP = 2 ** 30;

export function perform<Step extends keyof Steps>(task: PieceTask<Step>, onShare?: OnShare): PieceOutcome<Step> {
  const window = new Window(task.job.source, RECORD_BYTES, 8 * RECORD_BYTES);
  try {
    return STEPS[task.step](task, window, onShare);
  } catch (error) {
    Atomics.store(task.job.next, 0, STOP);
    if (error instanceof Interleaved) return "interleaved";
    if (error instanceof InputError || error instanceof RangeError) return "failed";
    throw error;
  }
}

/** Reads and ranks pieces until none is left. */
function place({ job }: PieceTask<"place">, window: Window, onShare?: OnShare): RankerFindings {
  using file = openFile(job.source);
  const pieces = Math.max(1, Math.floor(job.size / PIECE_BYTES));
  const ranker = new Ranker(job.qrels, job.placement, job.purpose);
  const collector = new StreamingCollector(ranker.place);
  const scanner = new RecordScanner(window, job.layout, job.purpose, collector);
  for (let piece; (piece = Atomics.add(job.next, 0, 1)) < pieces;) {
    onShare?.(piece / pieces);
    const [start, end] = rangeOf(job, file, window, piece, pieces);
    window.slideOverRange(file, start, end, () => scanner.scan());
    collector.finish();
  }
  return ranker.findings;
}

/** Holds one stretch of the file, so that the threads' rows, one after another, are in the file's order. */
function hold({ job, input: { thread, threads } }: PieceTask<"hold">, window: Window, onShare?: OnShare): Held {
  using file = openFile(job.source);
  const collector = new HoldingCollector();
  const scanner = new RecordScanner(window, job.layout, job.purpose, collector);
  const [start, end] = rangeOf(job, file, window, thread, threads);
  window.slideOverRange(file, start, end, () => {
    onShare?.((file.seekSync(0, Deno.SeekMode.Current) - start) / (end - start));
    scanner.scan();
  });
  collector.finish();
  return collector.held;
}

/** Ranks bins until none is left. */
function placeHeld({ job, input }: PieceTask<"placeHeld">): RankerFindings {
  const ranker = new Ranker(job.qrels, job.placement, job.purpose);
  const grouper = new Grouper(input, ranker.place);
  for (let bin; (bin = Atomics.add(job.next, 0, 1)) < BINS;) grouper.deliver(bin);
  return ranker.findings;
}

/** Where one of so many parts of the file starts and ends. */
function rangeOf(job: PiecesJob, file: Deno.FsFile, window: Window, part: number, parts: number): number[] {
  return [part, part + 1].map((cut) => {
    if (cut === 0) return job.start;
    return cut === parts ? job.size : nextQueryStart(job, file, window, Math.floor(job.size * cut / parts));
  });
}

/**
 * Where the first new query after `offset` begins. A cut inside a quoted cell leaves the piece before it with an
 * unclosed quote, so a wrong boundary fails and is never trusted.
 */
function nextQueryStart(job: PiecesJob, file: Deno.FsFile, window: Window, offset: number): number {
  for (const length of SEARCH_BYTES) {
    let queriesEnded = 0;
    const scanner = new RecordScanner(window, job.layout, job.purpose, new StreamingCollector(() => queriesEnded++));
    window.peekAt(file, offset, length);
    window.at = window.bytes.indexOf(LF) + 1;
    for (const last = window.bytes.lastIndexOf(LF, window.end - 1); window.at < last;) {
      const recordStart = window.at;
      scanner.readNext();
      if (queriesEnded > 0) return offset + recordStart;
    }
  }
  throw window.error("no query begins near here.");
}
