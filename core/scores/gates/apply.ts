import * as z from "zod";
import { InputError, quote } from "../../base/error.ts";
import { nearest } from "../../base/suggest.ts";
import { someOf } from "../../base/text.ts";
import { NOISE } from "../../stats/basics.ts";
import { casesByTag, hasTag, metricIn, type ScoreTable, valueOf } from "../table.ts";
import { fixedGate, type Gate, gateName, type GateTarget } from "./settings.ts";

/** How many cases the reason for a failed gate names. */
const NAMED_CASES = 10;

/** Stands for each tag, as in `recall@5:*`. */
export const EVERY_TAG = "*";

export const gateResult = fixedGate.extend({
  /** Present in a sweep, and with several targets. */
  profile: z.string().optional(),
  model: z.string().optional(),
  /** Whether any value could miss the threshold. Present where that differs from its being above 0. */
  couldFail: z.boolean().optional(),
  actual: z.number().min(-1).nullable(),
  passed: z.boolean(),
  /** Why the gate could not be decided. It has then not passed. */
  error: z.string().optional(),
  /** For a gate that failed: the cases furthest beyond its threshold, and how many are beyond it. */
  weakest: z.array(z.string()).optional(),
  beyond: z.number().optional(),
});

export type GateResult = z.infer<typeof gateResult>;

export function applyGate(gate: Gate, table: ScoreTable, variant: string): GateResult {
  const value = valueOf(table, variant, gate);
  const actual = Number.isNaN(value) ? null : value;
  const error = table.doubt?.(variant, gate) ?? (actual === null ? "no row has a value for it" : undefined);
  if (error) return { ...gate, actual, passed: false, error };
  const result: GateResult = { ...gate, actual, passed: shortfall(gate, value) <= NOISE };
  const couldFail = gate.threshold > metricIn(table, gate.metric)!.range[0];
  if (couldFail !== gate.threshold > 0) result.couldFail = couldFail;
  // A table that is cut short may lack the weakest.
  return result.passed || table.isCut ? result : { ...result, ...casesBeyond(gate, table, variant) };
}

/** How far a value is on the wrong side of a gate. */
export function shortfall({ threshold, isCeiling }: Gate, value: number): number {
  return isCeiling ? value - threshold : threshold - value;
}

/** Replaces each gate on every tag with one for each tag that has the metric, and no gate of its own. */
export function forEachTag<Item extends GateTarget>(gates: readonly Item[], tables: readonly ScoreTable[]): Item[] {
  return gates.flatMap((gate) => {
    if (gate.tag !== EVERY_TAG) return [gate];
    const tags = tables.filter((table) => !table.takesNoGates && metricIn(table, gate.metric)).flatMap((table) => {
      const columns = table.variants.map((variant) => table.column(variant, gate.metric));
      const hasValue = (position: number): boolean => columns.some((values) => !Number.isNaN(values[position]));
      return [...casesByTag(table)].filter(([, positions]) => positions.some(hasValue)).map(([tag]) => tag);
    });
    if (tags.length === 0) return [gate];
    const each = [...new Set(tags)].sort().map((tag) => ({ ...gate, tag }));
    return each.filter((one) => !gates.some((other) => gateName(other) === gateName(one)));
  });
}

function casesBeyond(gate: Gate, table: ScoreTable, variant: string): Pick<GateResult, "weakest" | "beyond"> {
  const values = table.column(variant, gate.metric);
  const beyond = [...values.keys()]
    .filter((position) => shortfall(gate, values[position]) > 0 && hasTag(table.cases[position], gate.tag))
    .sort((a, b) => shortfall(gate, values[b]) - shortfall(gate, values[a]));
  return { weakest: beyond.slice(0, NAMED_CASES).map((position) => table.cases[position].id), beyond: beyond.length };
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
  // A gate that is still on every tag found none with the metric.
  requireTag(gate, gate.tag === EVERY_TAG ? [] : tagsIn(measuring));
  return decided.filter(({ cases }) => cases.some((one) => hasTag(one, gate.tag)));
}

export function tagsIn(tables: readonly ScoreTable[]): string[] {
  return tables.flatMap((table) => [...casesByTag(table).keys()]);
}

export function requireTag(gate: GateTarget, tags: readonly string[]): void {
  if (gate.tag === undefined || tags.includes(gate.tag) || (gate.tag === EVERY_TAG && tags.length > 0)) return;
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
