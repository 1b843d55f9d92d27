import { someOf } from "../../base/text.ts";
import { bootstrapIntervals, gapRange } from "../../stats/bootstrap.ts";
import { testDrop } from "../../stats/paired.ts";
import { EVERY_TAG, forEachTag, tablesFor } from "../gates/apply.ts";
import { type DropGate, gateName } from "../gates/settings.ts";
import { casesByTag, hasTag, metricIn, overall, scaleOf, type ScoreTable } from "../table.ts";
import { unjudgedCaveat } from "../unjudged.ts";
import { columnsOf, subjectName, subjectOf } from "./columns.ts";
import { ACCEPT_CHANGES, applyDropGate, collapse, isSuspect, metricOf, withoutEditsShare } from "./drop_gate.ts";
import { type GatedColumn, lossesOf, newlyFailing } from "./losses.ts";
import {
  type Column,
  type FollowUps,
  formerScorers,
  gapsOf,
  pairCases,
  pairColumn,
  type Pairing,
  statedPairs,
  whyIncomparable,
} from "./pairing.ts";
import type { BaselineReason, BaselineResult, Change, Unpaired } from "./result.ts";

/**
 * Compares the tables of the same name, and applies the drop gates. `name` is the baseline's file. It throws only for
 * a gate that today's tables cannot have: a baseline that does not serve gives a problem in the result.
 */
export function compareWithBaseline(
  stored: readonly ScoreTable[],
  now: readonly ScoreTable[],
  given: readonly DropGate[],
  name: string,
  followUps: FollowUps = {},
): BaselineResult {
  const { acceptChanges = false } = followUps;
  const gates = forEachTag(given, now);
  const pairings: Pairing[] = [];
  const notCompared: string[] = [];
  const reasons: BaselineReason[] = [];
  for (const section of new Set([...now, ...stored].map((table) => table.name))) {
    const [before, after] = [stored, now].map((tables) => tables.find((table) => table.name === section));
    const why = before && after && whyIncomparable(before, after, acceptChanges);
    if (why) reasons.push({ kind: "problem", text: `${name}: ${section}: ${why}`, section });
    else if (before && after) pairings.push(pairCases(before, after));
    else notCompared.push(`${section}, which only ${before ? "the baseline" : "this run"} has.`);
  }
  const columns = pairings.flatMap((pairing) => {
    const found = columnsOf(pairing, gates, now, followUps);
    notCompared.push(...found.notCompared);
    return found.columns;
  });
  const compared = columns.filter((column) => statedPairs(column).length > 0);

  if (compared.length === 0 && reasons.length === 0) {
    const why = notCompared.length > 0 ? ` Not compared: ${notCompared.join(" Nor ")}` : "";
    const text = `${name}: the baseline shares nothing with this run.${why} ${remedyFor(now[0])}`;
    reasons.push({ kind: "problem", text });
  }
  // One problem that explains the rest is enough.
  const isExplained = reasons.length > 0;

  const changes = changesOf(compared);
  const gated: GatedColumn[] = [];
  for (const gate of gates) {
    const isOfGate = ({ pairing, target }: Column): boolean =>
      !pairing.after.takesNoGates && gateName(target) === gateName(gate);
    const unapplied = unappliedReasons(gate, columns.filter(isOfGate), now, name, acceptChanges);
    if (!isExplained) reasons.push(...unapplied);
    const own = compared.filter(isOfGate);
    for (const column of own) {
      gated.push({ column, gate: applyDropGate(gate, column, changes[compared.indexOf(column)], acceptChanges) });
    }
    reasons.push(...unearned(gate, own));
  }

  const hasFailed = gated.some(({ gate }) => !gate.passed && !gate.error);
  if (!acceptChanges && !hasFailed && !isExplained) reasons.push(...departures(stored, now, given));
  if (gates.length > 0) reasons.push(...pairings.flatMap(collapses));
  reasons.push(...gated.flatMap(unjudgedReasons).slice(0, 1));

  const byTable = pairings.map((pairing) => {
    const own = columns.filter((column) => column.pairing === pairing);
    const ownGated = gated.filter(({ column }) => column.pairing === pairing);
    return { ...lossesOf(pairing.after, own, ownGated), unpaired: unpairedIn(pairing, own) };
  });
  return {
    changes,
    losses: byTable.flatMap(({ losses }) => losses),
    caseLosses: byTable.flatMap(({ caseLosses }) => caseLosses),
    fallen: byTable.flatMap(({ fallen }) => fallen),
    newlyFailing: newlyFailing(compared),
    unpaired: byTable.flatMap(({ unpaired }) => unpaired),
    notCompared,
    gates: gated.map(({ gate }) => gate),
    reasons: [...new Map(reasons.map((one) => [one.text, one])).values()],
    gatesDecideCases: true,
  };
}

export function withoutBaseline(now: readonly ScoreTable[], gates: readonly DropGate[]): BaselineResult {
  // A mistaken tag should show on the first run, not the second.
  for (const gate of forEachTag(gates, now)) tablesFor(gate, now);
  const notCompared = [`${[...new Set(gates.map(gateName))].join(", ")}, because there is no baseline yet.`];
  return { ...emptyComparison(), notCompared };
}

export function emptyComparison(): BaselineResult {
  return { changes: [], losses: [], newlyFailing: [], unpaired: [], notCompared: [], gates: [] };
}

function changesOf(columns: readonly Column[]): Change[] {
  if (columns.length === 0) return [];
  const pairs = columns.map(statedPairs);
  const gaps = pairs.map(gapsOf);
  const ranges = columns.map((column, index) => {
    // A budget has no upper end, so its largest value stands in for one.
    const metric = metricOf(column);
    const most = (): number => pairs[index].reduce((most, { before }) => Math.max(most, before), 0) || 1;
    return gapRange(gaps[index], metric.isBudget ? most() : scaleOf(metric));
  });
  const intervals = bootstrapIntervals(gaps, ranges);
  return columns.map((column, index) => {
    const metric = metricOf(column);
    const over = (side: "before" | "after"): number =>
      overall(new Float64Array(pairs[index].map((pair) => pair[side])), metric);
    const test = metric.isBudget
      ? { pValue: testDrop(gaps[index].map((gap) => -gap), 1).pValue }
      : testDrop(gaps[index], scaleOf(metric));
    const { length: paired } = pairs[index];
    return {
      ...column.subject,
      paired,
      before: over("before"),
      after: over("after"),
      delta: intervals[index],
      ...test,
    };
  });
}

/** A drop gate proves nothing if every case has the lowest score on both sides. */
function unearned(gate: DropGate, columns: readonly Column[]): BaselineReason[] {
  const isAtBottom = (column: Column): boolean => {
    const [low] = metricOf(column).range;
    return [...column.unchanged, ...column.edited, ...column.gone].every(({ before, after }) =>
      Math.max(before, after) <= low
    );
  };
  if (gate.tag !== undefined || gate.isRise || columns.length === 0 || !columns.every(isAtBottom)) return [];
  const text =
    `no case scores on ${gate.metric} in the baseline or now, so its gate shows nothing. Check the cases and the system`;
  return [{ kind: "problem", text, metric: gate.metric }];
}

/** What was removed counts at its worst, so removing what a gate rested on needs --accept-changes. */
function departures(
  stored: readonly ScoreTable[],
  now: readonly ScoreTable[],
  gates: readonly DropGate[],
): BaselineReason[] {
  const gone = stored.filter(({ takesNoGates }) => !takesNoGates).flatMap((table) => {
    const today = now.find(({ name }) => name === table.name);
    const hadScored = (variant: string): boolean =>
      gates.some(({ metric, tag, isRise }) => {
        const [low] = metricIn(table, metric)?.range ?? [];
        if (isRise || low === undefined) return false;
        const isCovered = (at: number): boolean => tag === EVERY_TAG || hasTag(table.cases[at], tag);
        return table.column(variant, metric).some((value, at) => value > low && isCovered(at));
      });
    const left = table.variants.filter((variant) => !today?.variants.includes(variant) && hadScored(variant));
    if (!today) return left.length > 0 ? [table.name] : [];
    const scorers = formerScorers({ before: table, after: today })
      .filter((name) => gates.some(({ metric }) => metric === name || metricIn(table, metric)?.isPassRate))
      .map((name) => `the scorer ${name}${metricIn(today, name) ? " as it was" : ""}`);
    return [...left, ...scorers, ...formerTags(table, today, gates)];
  });
  if (gone.length === 0) return [];
  return [{
    kind: "problem",
    text: `only the baseline has ${someOf([...new Set(gone)])}, which counts at its worst. ${ACCEPT_CHANGES}`,
  }];
}

/** A gate on every tag is spelt out by today's, and so would pass over these. */
function formerTags(before: ScoreTable, after: ScoreTable, gates: readonly DropGate[]): string[] {
  const kept = casesByTag(after);
  const tags = forEachTag(gates.filter(({ tag }) => tag === EVERY_TAG), [before]).map(({ tag }) => tag!);
  return tags.filter((tag) => tag !== EVERY_TAG && !kept.has(tag)).map((tag) => `the tag ${tag}`);
}

function collapses({ before, after, matches }: Pairing): BaselineReason[] {
  return after.variants.filter((variant) => before.variants.includes(variant)).flatMap((variant): BaselineReason[] => {
    const was = before.unguardedAnswers?.(variant);
    const is = after.unguardedAnswers?.(variant);
    const text = was && is && collapse(matches.map((match) => [was[match.before], is[match.after]]));
    return text ? [{ kind: "problem", text, section: after.name }] : [];
  });
}

/** The cases that may have broken by chance, by variant. A live run asks them again. */
export function suspectsIn(
  pairing: Pairing,
  gates: readonly DropGate[],
  followUps: FollowUps = {},
): Map<string, Set<string>> {
  const { before, after } = pairing;
  const usable = forEachTag(gates, [after]).filter(({ metric, isRise }) =>
    !isRise && metricIn(before, metric) && metricIn(after, metric)
  );
  return new Map(
    after.variants.filter((variant) => before.variants.includes(variant)).map((variant) => {
      const columns = usable.map((gate) => pairColumn(pairing, variant, gate, followUps));
      const pairs = columns.flatMap((column) => {
        const edited = followUps.acceptChanges ? column.edited.map(withoutEditsShare) : column.edited;
        return [...column.unchanged, ...edited].filter((pair) => isSuspect(pair, metricOf(column)));
      });
      return [variant, new Set(pairs.map(({ id }) => id))];
    }),
  );
}

/**
 * Where a gate has nothing to compare. That is a problem, except for a variant or table that the baseline never
 * measured, such as a new model, while the gate still applies to another.
 */
function unappliedReasons(
  gate: DropGate,
  columns: readonly Column[],
  now: readonly ScoreTable[],
  name: string,
  acceptChanges: boolean,
): BaselineReason[] {
  const tables = tablesFor(gate, now);
  const isApplied = columns.some((column) => statedPairs(column).length > 0);
  return tables.flatMap((table) =>
    table.variants.flatMap((variant): BaselineReason[] => {
      const column = columns.find((one) => one.pairing.after === table && one.variant === variant);
      if (column && statedPairs(column).length > 0) return [];
      const subject = subjectName(subjectOf(table, variant, gate, now));
      const evidence = { section: table.name, metric: gate.metric };
      const problem = (why: string, remedy = remedyFor(table)): BaselineReason[] => {
        const text = `${name}: cannot apply the drop gate on ${subject}: ${why}. ${remedy}`;
        return [{ kind: "problem", text, ...evidence }];
      };
      const doubt = table.doubt?.(variant, gate);
      if (doubt) return [{ kind: "problem", text: `cannot decide the drop gate on ${subject}: ${doubt}`, ...evidence }];
      if (column?.gone.length || column?.unscored.length) {
        return problem(`no ${table.noun[0]} has the same id or input, and a score, in both results`);
      }
      if (column?.revived.length) return problem(`the baseline has no results for its ${table.noun[1]}`);
      if (!isApplied && !acceptChanges) {
        return problem("the baseline lacks it", "Store a new baseline, or add --accept-changes if the gate is new");
      }
      const values = table.column(variant, gate.metric);
      const isMeasured = table.cases.some((one, position) => hasTag(one, gate.tag) && !Number.isNaN(values[position]));
      return isMeasured ? [{ kind: "caveat", text: `${subject} has no baseline and is not gated`, ...evidence }] : [];
    })
  );
}

function remedyFor({ isUndecided }: ScoreTable): string {
  return isUndecided ? "Run again, so that every case is decided" : "Store a new baseline";
}

function unjudgedReasons({ column: { pairing }, gate }: GatedColumn): BaselineReason[] {
  const before = { name: "the baseline", judgedShare: pairing.before.judgedShare };
  const after = { name: "this run", judgedShare: pairing.after.judgedShare };
  const sentence = gate.passed ? undefined : unjudgedCaveat(before, after, -gate.change);
  if (!sentence) return [];
  return [{ kind: "caveat", text: sentence[0].toLowerCase() + sentence.slice(1, -1), section: pairing.after.name }];
}

/** Each case once, though it may lack a score in several columns. */
function unpairedIn({ unpaired, after }: Pairing, columns: readonly Column[]): Unpaired[] {
  const byId = new Map(unpaired.map((one) => [one.id, one]));
  const add = (ids: string[], reason: Unpaired["reason"]): void =>
    ids.forEach((id) => byId.getOrInsert(id, { section: after.name, id, reason }));
  add(columns.flatMap(({ revived }) => revived), "empty");
  add(columns.flatMap(({ unscored }) => unscored), "unscored");
  return [...byId.values()];
}
