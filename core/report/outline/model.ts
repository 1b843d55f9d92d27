import type { Block, RichCell, Span, TableBlock } from "../../base/blocks.ts";
import type { Reason, Tone } from "../../base/verdict.ts";
import type { TaskId } from "../../results/runs/row.ts";
import type { MetricInfo } from "../../scores/table.ts";
import type { Summary } from "../../results/runs/summary.ts";
import type { Result } from "../../suite/result.ts";
import type { History } from "../history/history.ts";

/** What a report's `data` may be. */
export type Reported = Result | Summary | History;

// All that the page says of a result, apart from its cases. It is made when a report is written, so that the report's
// script needs no schema or scorer. The viewer makes it in the browser.

export interface Outline {
  name: string;
  stamp: { label: string; tone?: Tone };
  reasons: Reason[];
  /** Which model to use, when nothing failed. */
  decisions?: Decision[];
  blocks: Filled[];
  sections: OutlineSection[];
}

export interface Decision {
  choice: string;
  why: string;
}

export interface OutlineSection {
  /** Links and reasons use `key`, and the URL uses `view`. */
  key: string;
  view: string;
  title: string;
  isFailing?: boolean;
  /** The metric that fails it. */
  failing?: string;
  /** Those that are folded come below the grid of cases. */
  blocks: Filled[];
  charts?: Chart[];
  metrics?: MetricInfo[];
  /** For each row, by `rowKey`, its values of `metrics`. */
  rowValues?: Record<string, (number | null)[]>;
}

/** Blocks whose tables hold their rows, so that they can be written as JSON. */
export type FilledTable = Omit<TableBlock, "rowAt"> & { rows: RichCell[][] };
export type Filled = (Exclude<Block, TableBlock> | FilledTable) & { under?: string };

export interface Chart {
  title: string;
  hint: string;
  /** What the ends of each axis stand for. */
  across: string[];
  up: string[];
  /** Positions run from 0 to 1. Points with a `label` are in the legend, and the others are joined by a line. */
  points: { x: number; y: number; interval?: Span; label?: string; title: string; tone?: Tone; isMarked?: boolean }[];
}

export function isFault({ kind }: Reason): boolean {
  return kind === "failure" || kind === "problem";
}

export function rowKey({ model, qid, repeat }: TaskId): string {
  return JSON.stringify([model, qid, repeat]);
}

/** How far along a scale a value lies, from 0 to 1. */
export function shareOf(value: number, [low, high]: readonly number[]): number {
  return high === low ? 0.5 : Math.min(1, Math.max(0, (value - low) / (high - low)));
}
