// The rules of a gate against a baseline, for every kind of case.
import { amountText, count, someOf } from "../../base/text.ts";
import { known, mean, NOISE, standardDeviation, Z_95 } from "../../stats/basics.ts";
import { DROP_ALPHA, testDrop } from "../../stats/paired.ts";
import type { DropGate } from "../gates/settings.ts";
import { hasTag, metricIn, type MetricInfo, scaleOf, valueOf } from "../table.ts";
import { LISTED_LOSSES, losingPairs } from "./losses.ts";
import { type Column, gapsOf, judgeChange, type Pair, statedPairs } from "./pairing.ts";
import type { Change, DropGateResult } from "./result.ts";

/** A gate with no tolerance fails when over this many cases broke for each one that was mended. */
const BROKEN_PER_MENDED = 3;

/** A judge may give no usable score now and then. Beyond this share, the cases with none could hide a drop. */
const MOST_UNSCORED = 0.1;

/** How often a suspect is asked again. It counts as broken when at most one of these repeats passes. */
export const FRESH_REPEATS = 5;

export const ACCEPT_CHANGES = "If that is meant, add --accept-changes (in the action, accept-changes: true)";

type Measured = Pick<DropGateResult, "change" | "pValue" | "tolerance">;

export function isDrop({ change, pValue, tolerance }: Measured): boolean {
  return tolerance === undefined ? pValue < DROP_ALPHA : -change > tolerance + NOISE;
}

export function metricOf({ pairing, target }: Pick<Column, "pairing" | "target">): MetricInfo {
  return metricIn(pairing.after, target.metric)!;
}

/** `change` is that of the column's stated pairs, of which there is at least one. */
export function applyDropGate(gate: DropGate, column: Column, change: Change, acceptChanges: boolean): DropGateResult {
  const { unchanged, edited, gone, pairing } = column;
  const { paired, pValue } = change;
  const outcome: DropGateResult = {
    ...column.subject,
    ...gate,
    paired,
    change: change.delta.mean,
    pValue,
    passed: true,
  };
  const error = (acceptChanges ? undefined : judgeChange(pairing, gate.metric)) ?? doubtOn(gate, column);
  if (error) return { ...outcome, passed: false, error };
  if (gate.isRise) return withRise(outcome, column, change, acceptChanges);
  if (gate.tolerance === undefined) outcome.power = change.power;

  // Unchanged cases come first. Gains on the baseline's version of edited cases may offset their losses.
  const own = unchanged.length > 0 ? faultIn(unchanged, gate, column, pValue) : undefined;
  const all = [...unchanged, ...edited, ...gone];
  if (all.length > unchanged.length) {
    const gaps = gapsOf(all);
    outcome.withChanged = { paired: all.length, change: mean(gaps), pValue: testDrop(gaps, 1).pValue };
  }
  if (own && (edited.length === 0 || faultIn([...unchanged, ...edited], gate, column))) {
    return { ...outcome, ...own, passed: false, lost: someCases(losingPairs(unchanged)) };
  }
  const inexcusable = edited.map(withoutEditsShare);
  const shared = losingPairs(inexcusable).length > 0 && faultIn([...unchanged, ...inexcusable], gate, column);
  if (shared) {
    return { ...outcome, ...shared, passed: false, lost: someCases(losingPairs([...unchanged, ...inexcusable])) };
  }
  if (acceptChanges && metricOf(column).isPassRate) {
    // Had the judge been reachable, these might have failed on the baseline's version too.
    const unproved = gone.map(withoutEditsShare);
    const lost = someCases(losingPairs(unproved));
    if (lost.count > 0 && faultIn([...unchanged, ...inexcusable, ...unproved], gate, column)) {
      const error = `${someOf(lost.ids, lost.count)} now failed, and could not be scored on the baseline's version. ` +
        "Run --live with a judge, or store a new baseline";
      return { ...outcome, passed: false, error, lost };
    }
  }
  if (acceptChanges || !outcome.withChanged || !faultIn(all, gate, column, outcome.withChanged.pValue)) return outcome;
  const blamed = losingPairs([...edited, ...gone]);
  if (blamed.length === 0) return outcome;
  const edits = someCases(blamed);
  const text = `it fails on the baseline's version of ${editsText(edits, column)}`;
  return { ...outcome, passed: false, error: text, edits, lost: edits };
}

/** An edit can explain a loss on the baseline's version of a case, but not one that today's version shows too. */
export function withoutEditsShare(pair: Pair): Pair {
  const { before, after, asEdited = NaN } = pair;
  if (after >= before) return pair;
  return { ...pair, after: asEdited < before ? Math.max(after, asEdited) : before };
}

/** Why the values on either side cannot decide the gate. */
function doubtOn(gate: DropGate, column: Column): string | undefined {
  const { unchanged, edited, gone, lostScores, pairing: { before, after }, variant } = column;
  const todays = after.doubt?.(variant, gate);
  const mains = gate.isRise ? undefined : before.doubt?.(variant, gate);
  if (todays ?? mains) return todays ?? `in the baseline, ${mains}`;
  const scored = unchanged.length + edited.length + gone.length + lostScores;
  if (lostScores <= MOST_UNSCORED * scored) return undefined;
  const which = `${lostScores} of the ${scored} ${after.noun[1]}`;
  return `this run has no score for ${which} that the baseline scored. Run again, so that they have one`;
}

function withRise(outcome: DropGateResult, column: Column, stated: Change, acceptChanges: boolean): DropGateResult {
  const { tolerance, isShare, pValue } = outcome;
  const { unchanged, edited, gone, pairing, variant } = column;
  const gate = { ...outcome, before: stated.before, change: stated.after - stated.before };
  const isBeyond = (before: number, after: number): boolean =>
    after - before > tolerance! * (isShare ? before : 1) + NOISE;
  const hasRisen = tolerance === undefined ? pValue < DROP_ALPHA : isBeyond(stated.before, stated.after);
  if (hasRisen && unchanged.length + edited.length > 0) {
    const dearer = statedPairs(column).map((pair) => ({ ...pair, before: -pair.before, after: -pair.after }));
    return { ...gate, passed: false, lost: someCases(losingPairs(dearer)) };
  }

  if (acceptChanges || gone.length === 0) return gate;
  // A budget has no worst value to count a reworded or removed case at, so each side's whole set stands in.
  const [before, after] = [pairing.before, pairing.after].map((table) => valueOf(table, variant, gate));
  const isDearer = tolerance === undefined ? hasRisen || isSurelyHigher(column) : isBeyond(before, after);
  if (!isDearer) return gate;
  const edits = someCases(gone);
  const error = `it rose from ${amountText(before)} to ${amountText(after)} with ${editsText(edits, column)}`;
  return { ...gate, passed: false, error, edits, lost: edits };
}

/** A z-test of the two sides' means, which needs no pairs. */
function isSurelyHigher({ pairing, variant, target: { metric, tag } }: Column): boolean {
  const [before, after] = [pairing.before, pairing.after].map((table) =>
    known(table.column(variant, metric).filter((_, at) => hasTag(table.cases[at], tag)))
  );
  const errors = [before, after].map((values) => standardDeviation(values) / Math.sqrt(values.length));
  return mean(after) - mean(before) > Z_95 * Math.hypot(...errors) + NOISE;
}

function editsText(edits: { count: number; ids: string[] }, { pairing }: Column): string {
  const which = count(edits.count, ...pairing.after.noun).replace(" ", " edited or removed ");
  return `${which} (${someOf(edits.ids, edits.count)}). ${ACCEPT_CHANGES}`;
}

/** Why these pairs fail the gate, if they do. A plain drop needs no more words than the gate's own figures. */
function faultIn(
  pairs: readonly Pair[],
  { tolerance }: DropGate,
  column: Column,
  pValue = testDrop(gapsOf(pairs), 1).pValue,
): Pick<DropGateResult, "broken" | "emptied"> | undefined {
  const isBeyond = (loss: number): boolean => loss / pairs.length > (tolerance ?? 0) + NOISE;
  const emptied = emptiedPairs(column, pairs);
  // No gain makes up for a case that returns nothing.
  const lostResults = isBeyond(lossOn(emptied)) ? { emptied: someCases(emptied) } : undefined;
  const { broken, mended, isChance } = movesIn(pairs, column);
  const brokenCases = { ...lostResults, broken: { ...someCases(broken), mended: mended.length } };
  const hasDropped = isDrop({ change: mean(gapsOf(pairs)), pValue, tolerance });
  if (isChance && tolerance !== undefined && metricOf(column).isPassRate) {
    // The mean moves by chance, so it counts only when that cannot explain it.
    if (hasDropped && pValue < DROP_ALPHA) return { ...lostResults };
    return isBeyond(lossOn([...broken, ...mended])) ? brokenCases : lostResults;
  }
  if (hasDropped) return { ...lostResults };
  return tolerance === undefined && broken.length > BROKEN_PER_MENDED * mended.length && !lostResults
    ? brokenCases
    : lostResults;
}

function lossOn(pairs: readonly Pair[]): number {
  return pairs.reduce((sum, { before, after }) => sum + before - after, 0);
}

/** The cases that went to the bottom of the scale, and those that left it. */
function movesIn(pairs: readonly Pair[], column: Column): { broken: Pair[]; mended: Pair[]; isChance: boolean } {
  const metric = metricOf(column);
  const { before, after } = column.pairing;
  const [low] = metric.range;
  const suspects = pairs.filter(({ again }) => again !== undefined);
  const isRepeated = before.isRepeated || after.isRepeated;
  if (isRepeated && metric.spansRepeats) return { broken: [], mended: [], isChance: false };
  const falls = (from: number, to: number, overRepeats = isRepeated): boolean =>
    overRepeats ? isUp(from, metric) && to <= low + scaleOf(metric) / FRESH_REPEATS + NOISE : from > low && to <= low;
  const broken = pairs.filter((pair) => {
    if (pair.again === undefined) return falls(pair.before, pair.after);
    return isSuspect(pair, metric) &&
      falls(metric.isPassRate ? pair.before : metric.range[1], pair.again, metric.isPassRate);
  });
  const mended = pairs.filter((pair) => falls(pair.after, pair.before));
  if (suspects.length === 0) return { broken, mended, isChance: false };

  // The baseline cannot be asked again, so mended cases count only if they clearly outnumber the suspects that
  // recovered.
  const confirmed = new Set(broken);
  const unlucky = suspects.filter((pair) => !confirmed.has(pair) && falls(pair.before, pair.after));
  const signs = Float64Array.from([...mended.map(() => -1), ...unlucky.map(() => 1)]);
  const isShown = signs.length > 0 && testDrop(signs, 1).pValue < DROP_ALPHA;
  return { broken, mended: isShown ? mended.slice(unlucky.length) : [], isChance: true };
}

function isUp(value: number, metric: MetricInfo): boolean {
  return value > metric.range[0] + scaleOf(metric) / 2;
}

/** Whether a case looks broken after one round. */
export function isSuspect({ before, after }: Pair, metric: MetricInfo): boolean {
  const [low] = metric.range;
  return metric.isPassRate ? isUp(before, metric) && after < before : before > low && after <= low;
}

function someCases(pairs: readonly Pair[]): { count: number; ids: string[] } {
  return { count: pairs.length, ids: pairs.slice(0, LISTED_LOSSES).map(({ id }) => id) };
}

/** The cases that scored in the baseline, and for which the system now returns nothing. */
function emptiedPairs({ pairing, variant, target }: Column, pairs: readonly Pair[]): Pair[] {
  // To a pass rate, an empty result is a failed case like any other.
  if (metricOf({ pairing, target }).isPassRate) return [];
  const empty = pairing.after.emptyCases?.(variant, target.metric);
  return losingPairs(pairs.filter(({ id, again }) => empty?.has(id) && !again));
}

/** Reports answers that differed and are now all one text, since an outage's apology passes every "not" check. */
export function collapse(answers: readonly (readonly (string | null | undefined)[])[]): string | undefined {
  const pairs = answers.filter(([before, after]) => before && after);
  const distinct = (side: number): number => new Set(pairs.map((pair) => pair[side])).size;
  if (distinct(0) < 2 || distinct(1) > 1) return undefined;
  return `the ${pairs.length} cases that have only "not" checks now all get one and the same answer, as in an outage. ` +
    "If that answer is meant, add a check for it";
}
