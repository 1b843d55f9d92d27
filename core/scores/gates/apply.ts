import * as z from "zod";
import { InputError, quote } from "../../base/error.ts";
import { nearest } from "../../base/suggest.ts";
import { someOf } from "../../base/text.ts";
import { NOISE } from "../../stats/basics.ts";
import { casesByTag } from "../slices.ts";
import { hasTag, meanOver, metricIn, type ScoreTable } from "../table.ts";
import { type Gate, gateName, type GateTarget } from "./settings.ts";

/** How many cases the reason for a failed gate names. */
export const NAMED_CASES = 3;

export const gateResult = z.object({
  metric: z.string(),
  tag: z.string().optional(),
  threshold: z.number(),
  actual: z.number(),
  passed: z.boolean(),
  /** For a gate that failed: the cases furthest below its threshold. */
  weakest: z.array(z.string()).optional(),
});

export type GateResult = z.infer<typeof gateResult>;

/** A gate on one variant. `actual` is NaN, and the gate not passed, when no case has a value. */
export function applyGate(gate: Gate, table: ScoreTable, variant: string): GateResult {
  const { metric, tag, threshold } = gate;
  const stated = tag === undefined ? table.stated?.(variant, metric) : undefined;
  const positions = tag === undefined ? undefined : casesByTag(table).get(tag) ?? [];
  const actual = stated ?? meanOver(table, variant, metric, table.column(variant, metric), positions).value;
  return { ...gate, actual, passed: actual >= threshold - NOISE };
}

/** Adds the weakest cases to a gate that failed. A table that is cut short may lack them. */
export function withWeakest(gate: GateResult, table: ScoreTable, variant: string): GateResult {
  if (gate.passed || table.isCut || table.cases.length < 2) return gate;
  const values = table.column(variant, gate.metric);
  const weakest = [...values.keys()]
    .filter((position) => values[position] < gate.threshold && hasTag(table.cases[position], gate.tag))
    .sort((a, b) => values[a] - values[b])
    .slice(0, NAMED_CASES);
  return { ...gate, weakest: weakest.map((position) => table.cases[position].id) };
}

/** The tables that a gate is about. Throws when there is none, since the gate would check nothing. */
export function tablesFor(gate: GateTarget, tables: readonly ScoreTable[]): ScoreTable[] {
  const measuring = tables.filter((table) => !table.takesNoGates && metricIn(table, gate.metric));
  if (measuring.length === 0) {
    const trials = /^pass\^(\d+)$/.exec(gate.metric)?.[1];
    const remedy = trials
      ? `It needs cases with at least ${trials} trials of every id.`
      : "Score the data again with that metric.";
    throw new InputError(`the gate ${quote(gate.metric)} has no value in this result. ${remedy}`);
  }
  const decided = measuring.filter(({ isUndecided }) => !isUndecided);
  if (gate.tag === undefined) return decided;
  if (measuring.some(({ isCut }) => isCut)) {
    throw new InputError(
      `the gate ${quote(gateName(gate))} needs every case, and this result is cut short. Run the suite.`,
    );
  }
  requireTag(gate, tagsIn(measuring));
  return decided.filter(({ cases }) => cases.some((one) => hasTag(one, gate.tag)));
}

export function tagsIn(tables: readonly ScoreTable[]): string[] {
  return tables.flatMap((table) => [...casesByTag(table).keys()]);
}

export function requireTag(gate: GateTarget, tags: readonly string[]): void {
  if (gate.tag === undefined || tags.includes(gate.tag)) return;
  const distinct = [...new Set(tags)];
  const near = nearest(gate.tag, distinct);
  const others = tags.length > 0
    ? `The tags are ${someOf(distinct, distinct.length, 20)}.`
    : "Give the cases tags or a category.";
  const remedy = near ? `Did you mean ${quote(near)}?` : others;
  throw new InputError(`the gate ${quote(gateName(gate))} names the unknown tag ${quote(gate.tag)}. ${remedy}`);
}

/**
 * A sheet may have both "legal" and "Legal", and a gate on one would pass over the cases of the other. It is no part
 * of `requireTag`, which a stored sweep's gates go through again whenever it is opened.
 */
export function requireOneSpelling(gate: GateTarget, tags: readonly string[]): void {
  if (gate.tag === undefined) return;
  const plain = (tag: string): string => tag.normalize("NFKC").toLowerCase().replace(/[\s_-]+/g, " ");
  const wanted = plain(gate.tag);
  const other = tags.find((tag) => tag !== gate.tag && plain(tag) === wanted);
  if (other === undefined) return;
  throw new InputError(
    `the gate ${quote(gateName(gate))} would leave out the cases tagged ${quote(other)}. ` +
      "Spell the tag one way, or give the two groups different names.",
  );
}
