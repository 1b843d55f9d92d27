// The one shape in which the page and --explain show a case, whichever section or sweep it comes from.

import type { Tone } from "../../base/verdict.ts";
import type { Around } from "../../matching/around.ts";
import type { QueryEvidence } from "../../results/retrieval/result.ts";
import type { Fallen } from "../../scores/baseline/result.ts";
import type { MetricInfo } from "../../scores/table.ts";
import type { BootstrapSettings } from "../../stats/bootstrap.ts";
import type { Pair } from "../../stats/schema.ts";
import type { Outcome } from "../../trials/checked_calls.ts";

/** A section's cases, or a profile's. */
export interface Cases {
  /** The first is the target under test, or the best. */
  targets: string[];
  /** The target to compare with by default. */
  against?: string;
  /** The first ranks the targets. By default they are the section's. */
  metrics?: MetricInfo[];
  /** The lowest grade of a passage that is relevant. */
  level?: number;
  /** The targets' tests against each other, on the first metric. */
  pairs?: readonly Pair[];
  bootstrap?: BootstrapSettings;
  cases: ShownCase[];
  /** Above the number of `cases` when the result was cut short. */
  total: number;
  /** Reads a fall's `was`. */
  stored?(was: never): Partial<Answer>;
}

/** `failing` is the metric that fails the run. */
export type CaseSet = Cases & { metrics: MetricInfo[]; failing?: string };

export interface ShownCase {
  id: string;
  input?: string;
  tags?: readonly string[];
  notes?: string[];
  answers: Answer[];
  /** Where it is worse than in the stored baseline. */
  falls?: Fallen[];
}

/** One repeat of one target. */
export interface Answer {
  target: string;
  /** From 1. */
  repeat: number;
  /** Null when nothing was checked, or nothing decided. */
  passed: boolean | null;
  /** Unknown values are left out, or null. */
  values: Record<string, number | null | undefined>;
  /** What went wrong, beyond a failed check. */
  fault?: { text: string; tone: Tone };
  /** Extra values for the status filter. */
  statuses?: string[];
  why?(metric: string): string | undefined;
  /** Made on demand, as few of many answers are opened. A conversation has a part for each turn. */
  parts(): Part[];
}

export interface Part {
  /** Time, tokens and cost. */
  facts?: string[];
  title?: string;
  input?: string;
  /** Null when an answer was due and none came. */
  output?: string | null;
  passages?: QueryEvidence;
  checks?: Entry[];
  calls?: Outcome;
  extra?: string;
  steps?: Entry[];
}

/** A check, a score of the judge's, a passage or a message. */
export interface Entry {
  name?: string;
  badge?: string;
  tone?: Tone;
  remark?: string;
  text?: string;
  /** In place of the text: a snippet, and what surrounds it. */
  around?: Around;
  /** A line to draw above it. */
  divider?: string;
}

export const FORBIDDEN = { text: "forbidden call", tone: "bad" } as const;

/** Made once: the first search formats every answer, and `toLocaleString` would take most of its time. */
export const wholeNumber = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;

export const failedCall = (tool: string): string => `a call of ${tool} failed`;

export function checked(passed: boolean | null, text?: string, name?: string): Entry {
  if (passed === null) return { badge: "undecided", tone: "warning", name, text };
  return { badge: passed ? "✓ pass" : "✕ fail", tone: passed ? "good" : "bad", name, text };
}

/** The metric of that name, or else the one that fails, or else the first. */
export function metricOf({ metrics, failing }: CaseSet, name = failing): MetricInfo {
  return metrics.find((metric) => metric.name === name) ?? metrics[0];
}
