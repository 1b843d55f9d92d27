import { readRange } from "../../input/bytes.ts";
import { InputError } from "../../input/error.ts";
import { LIMITS } from "../../input/limits.ts";
import type { FileSource } from "../../input/source.ts";
import type { RecordLayout } from "./layout.ts";
import type { Qrels } from "./qrels.ts";
import { Interleaved, type Placement, Ranker } from "./ranker.ts";
import { RecordScanner } from "./record_scanner.ts";
import { RowCollector } from "./rows.ts";
import type { Purpose } from "./scanner.ts";
import { LF, type Window } from "./window.ts";

export const PIECE_BYTES = 8 * 1024 * 1024;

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

export type PiecesOutcome = "done" | "interleaved" | "failed";

/** Reads pieces until none is left. */
export async function placePieces(
  job: PiecesJob,
  window: Window,
  onPiece?: (piece: number) => void,
): Promise<PiecesOutcome> {
  const pieces = Math.max(1, Math.floor(job.size / PIECE_BYTES));
  const collector = new RowCollector(new Ranker(job.qrels, job.placement, job.purpose === "score").place, false);
  const scanner = new RecordScanner(window, job.layout, job.purpose, collector);
  const boundary = (piece: number): Promise<number> | number =>
    piece === 0 ? job.start : piece === pieces ? job.size : nextQueryStart(job, window, piece * PIECE_BYTES);
  try {
    for (let piece; (piece = Atomics.add(job.nextPiece, 0, 1)) < pieces;) {
      onPiece?.(piece);
      const start = await boundary(piece), end = await boundary(piece + 1);
      await window.slideOver(readRange(job.source, start, end), () => scanner.scan());
      collector.finish();
    }
    return "done";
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
async function nextQueryStart(job: PiecesJob, window: Window, offset: number): Promise<number> {
  let lineStart = 0, found: number | undefined;
  const collector = new RowCollector(() => found ??= scanner.recordStart, false);
  const scanner = new RecordScanner(window, job.layout, job.purpose, collector);
  const sample = new Uint8Array(LIMITS.lineBytes);
  let filled = 0;
  for (const chunk of readRange(job.source, offset, offset + sample.length)) {
    sample.set(chunk, filled);
    filled += chunk.length;
  }
  lineStart = sample.indexOf(LF) + 1;
  await window.slideOver([sample.subarray(lineStart, sample.lastIndexOf(LF) + 1)], () => {
    while (found === undefined && window.at < window.end) {
      window.stop = window.at + 1;
      scanner.scan();
    }
  });
  if (found === undefined) throw window.error("no query begins near here.");
  return offset + lineStart + found;
}
