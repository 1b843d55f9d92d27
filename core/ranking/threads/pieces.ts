import { InputError } from "../../base/error.ts";
import { type FileSource, openFile } from "../../input/source.ts";
import { Interleaved, StreamingCollector } from "../scan/collector.ts";
import { BINS, Grouper, type Held, HoldingCollector } from "../scan/holding.ts";
import type { RecordLayout } from "../scan/layout.ts";
import type { Placement } from "../scan/placement.ts";
import type { QrelsKeys } from "../records/qrels.ts";
import { Ranker, type RankerFindings } from "../scan/ranker.ts";
import { RecordScanner } from "../scan/record_scanner.ts";
import { LF, Window } from "../scan/window.ts";

const PIECE_BYTES = 4 * 1024 * 1024;
/** Keeps the window in the processor's cache. A longer record falls back to a single-threaded read. */
const RECORD_BYTES = 48 * 1024;
/** How far to look for the start of a query: first as far as is usual, then some 25,000 lines. */
const SEARCH_BYTES = [64 * 1024, 256 * 1024, 1024 * 1024];

/** One thread's work on a file. `place` is the only step if each query's rows are together. */
export interface Task {
  source: FileSource;
  size: number;
  layout: RecordLayout;
  /** How many threads read, counting the main one. */
  threadCount: number;
  step: keyof typeof STEPS;
  thread: number;
  qrels: QrelsKeys;
  placement: Placement;
  /** The next piece or bin, which is taken by whichever thread is free. */
  next: Int32Array;
  /** What every thread held in the step before. */
  held: Held[];
}

export type Setback = "interleaved" | "failed";

export type Outcome = RankerFindings | Held | Setback;

/** Told the share of the file that has been read. */
type OnShare = (share: number) => void;

const STEPS = { place, hold, placeHeld };

/** Past any piece or bin. */
const STOP = 2 ** 30;

export function perform(task: Task, onShare?: OnShare): Outcome {
  const window = new Window(task.source, RECORD_BYTES, 8 * RECORD_BYTES);
  try {
    return STEPS[task.step](task, window, onShare);
  } catch (error) {
    Atomics.store(task.next, 0, STOP);
    if (error instanceof Interleaved) return "interleaved";
    if (error instanceof InputError || error instanceof RangeError) return "failed";
    throw error;
  }
}

/** Reads and ranks pieces until none is left. */
function place(task: Task, window: Window, onShare?: OnShare): RankerFindings {
  using file = openFile(task.source);
  const pieces = Math.max(1, Math.floor(task.size / PIECE_BYTES));
  const ranker = new Ranker(task.qrels, task.placement, task.layout.purpose);
  const collector = new StreamingCollector(ranker.onQuery);
  const scanner = new RecordScanner(window, task.layout, collector);
  for (let piece; (piece = Atomics.add(task.next, 0, 1)) < pieces;) {
    onShare?.(piece / pieces);
    const [start, end] = rangeOf(task, file, window, piece, pieces);
    window.slideOverRange(file, start, end, () => scanner.scan());
    collector.finish();
  }
  return ranker.findings;
}

/** Holds one stretch of the file, so that the threads' rows, one after another, are in the file's order. */
function hold(task: Task, window: Window, onShare?: OnShare): Held {
  using file = openFile(task.source);
  const collector = new HoldingCollector();
  const scanner = new RecordScanner(window, task.layout, collector);
  const [start, end] = rangeOf(task, file, window, task.thread, task.threadCount);
  window.slideOverRange(file, start, end, () => {
    onShare?.((file.seekSync(0, Deno.SeekMode.Current) - start) / (end - start));
    scanner.scan();
  });
  collector.finish();
  return collector.held;
}

/** Ranks bins until none is left. */
function placeHeld(task: Task): RankerFindings {
  const ranker = new Ranker(task.qrels, task.placement, task.layout.purpose);
  const grouper = new Grouper(task.held, ranker.onQuery);
  for (let bin; (bin = Atomics.add(task.next, 0, 1)) < BINS;) grouper.deliver(bin);
  return ranker.findings;
}

/** The start and end offsets of one part of the file. */
function rangeOf(task: Task, file: Deno.FsFile, window: Window, part: number, parts: number): number[] {
  return [part, part + 1].map((cut) => {
    if (cut === 0) return task.layout.start?.at ?? 0;
    return cut === parts ? task.size : nextQueryStart(task, file, window, Math.floor(task.size * cut / parts));
  });
}

/**
 * Where the first new query after `offset` begins. A cut inside a quoted cell leaves the piece before it with an
 * unclosed quote, so a wrong boundary fails and is never trusted.
 */
function nextQueryStart(task: Task, file: Deno.FsFile, window: Window, offset: number): number {
  for (const length of SEARCH_BYTES) {
    let queriesEnded = 0;
    const scanner = new RecordScanner(window, task.layout, new StreamingCollector(() => queriesEnded++));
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
