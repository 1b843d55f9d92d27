import { InputError } from "../../../base/error.ts";
import { type FileSource, openFile } from "../../../input/source.ts";
import { StreamingCollector } from "./collector.ts";
import type { RecordLayout } from "./layout.ts";
import { Interleaved, type Placement } from "./placement.ts";
import type { Qrels } from "./qrels.ts";
import { Ranker, type RankerFindings } from "./ranker.ts";
import { RecordScanner } from "./record_scanner.ts";
import type { Purpose } from "./scanner.ts";
import { LF, type Window } from "./window.ts";

export const PIECE_BYTES = 4 * 1024 * 1024;
/** How far to look for the start of a query: first as far as is usual, then some 25,000 lines. */
const SEARCH_BYTES = [64 * 1024, 1024 * 1024];

/** A file to be read in pieces, each taken by whichever thread is free. */
export interface PiecesJob {
  source: FileSource;
  qrels: Qrels;
  layout: RecordLayout;
  purpose: Purpose;
  /** Where the records start, after any header. */
  start: number;
  size: number;
  placement: Placement;
  nextPiece: Int32Array;
}

export type PiecesOutcome = RankerFindings | "interleaved" | "failed";

/** Reads pieces until none is left. */
export function placePieces(
  job: PiecesJob,
  window: Window,
  onPiece?: (piece: number) => void,
): PiecesOutcome {
  using file = openFile(job.source);
  const pieces = Math.max(1, Math.floor(job.size / PIECE_BYTES));
  const ranker = new Ranker(job.qrels, job.placement, job.purpose);
  const collector = new StreamingCollector(ranker.place);
  const scanner = new RecordScanner(window, job.layout, job.purpose, collector);
  const boundary = (piece: number): number =>
    piece === 0 ? job.start : piece === pieces ? job.size : nextQueryStart(job, file, window, piece * PIECE_BYTES);
  try {
    for (let piece; (piece = Atomics.add(job.nextPiece, 0, 1)) < pieces;) {
      onPiece?.(piece);
      const start = boundary(piece), end = boundary(piece + 1);
      window.slideOverRange(file, start, end, () => scanner.scan());
      collector.finish();
    }
    return ranker.findings;
  } catch (error) {
    Atomics.store(job.nextPiece, 0, pieces);
    if (error instanceof Interleaved) return "interleaved";
    if (error instanceof InputError) return "failed";
    throw error;
  }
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
      scanner.readRecord();
      if (queriesEnded > 0) return offset + recordStart;
    }
  }
  throw window.error("no query begins near here.");
}
