import type { GateTarget } from "../gates/settings.ts";
import { hasTag, metricIn, type ScoredCase, type ScoreTable } from "../table.ts";
import type { Subject, Unpaired } from "./result.ts";

/** One case's position in each table. */
interface Match {
  before: number;
  after: number;
  isChanged: boolean;
}

/** Two tables of the same name, and the cases that are the same one in both. */
export interface Pairing {
  before: ScoreTable;
  after: ScoreTable;
  matches: Match[];
  unpaired: Unpaired[];
}

/** What was found out about today's system beyond its own table. Each table knows a case by today's id. */
export interface FollowUps {
  /** Its scores on the baseline's version of the edited cases. */
  asBaseline?: ScoreTable[];
  /** Its scores on the fresh repeats of the suspects, also on the baseline's version. */
  askedAgain?: ScoreTable[];
  /** Edits count against the change only where today's version of the case shows the loss too. */
  acceptChanges?: boolean;
}

/** One case's value on each side. */
export interface Pair {
  id: string;
  before: number;
  after: number;
  /** The mean of its fresh repeats, if it was asked again. */
  again?: number;
  /** Of an edited case that is asked as before: its value on today's version. `after` is on the baseline's. */
  asEdited?: number;
  /** Absent for a case that is gone. */
  positions?: Match;
}

/** One metric of one variant, on both sides. */
export interface Column {
  pairing: Pairing;
  variant: string;
  target: GateTarget;
  subject: Subject;
  unchanged: Pair[];
  /** The cases that were edited or lost the target's tag, with today's score on the baseline's version. */
  edited: Pair[];
  /** The cases that are gone, or whose earlier version cannot be scored, at their worst. */
  gone: Pair[];
  /** The ids of the cases that have a value on one side only. */
  unscored: string[];
  /** How many of those had it in the baseline. */
  lostScores: number;
  /** The ids of the cases that had no result in the baseline, and have one now. */
  revived: string[];
}

/** Pairs by id, or else by input. A case with no id has its input for one. */
export function pairCases(before: ScoreTable, after: ScoreTable): Pairing {
  const pairing: Pairing = { before, after, matches: [], unpaired: [] };
  const section = after.name;
  const byId = new Map(before.cases.map(({ id }, position) => [id, position]));
  const waiting = new Set(before.cases.keys());
  let inputs: Set<string> | undefined;
  // After rows are renumbered, an id is another case's, and the input tells which is which.
  const found = after.cases.map((today) => {
    const position = byId.get(today.id);
    if (position === undefined || isAskedAlike(before.cases[position], today)) return position;
    inputs ??= new Set(before.cases.map(inputOf));
    return inputs.has(inputOf(today)) ? undefined : position;
  });
  // An id stands for a reworded case only if its old input has not moved to another id.
  const moved = new Set(after.cases.filter((_, at) => found[at] === undefined).map(inputOf));
  found.forEach((position, at) => {
    if (position === undefined) return;
    const was = before.cases[position];
    if (!isAskedAlike(was, after.cases[at]) && moved.has(inputOf(was))) found[at] = undefined;
    else waiting.delete(position);
  });
  const byInput = Map.groupBy(waiting, (position) => inputOf(before.cases[position]));
  after.cases.forEach((today, position) => {
    const stored = found[position] ?? byInput.get(inputOf(today))?.shift();
    if (stored === undefined) return void pairing.unpaired.push({ section, id: today.id, reason: "added" });
    waiting.delete(stored);
    const isChanged = before.cases[stored].digest !== today.digest || !isAskedAlike(before.cases[stored], today);
    if (isChanged) pairing.unpaired.push({ section, id: today.id, reason: "changed" });
    pairing.matches.push({ before: stored, after: position, isChanged });
  });
  for (const position of waiting) pairing.unpaired.push({ section, id: before.cases[position].id, reason: "removed" });
  return pairing;
}

function inputOf({ id, input }: ScoredCase): string {
  return (input || id).trim();
}

function isAskedAlike(a: ScoredCase, b: ScoredCase): boolean {
  return !a.input || !b.input || a.input.trim() === b.input.trim();
}

/** The edited cases that are asked as before, so that today's answers can be scored on their earlier version. */
export function editsIn({ before, after, matches }: Pairing): Map<string, string> {
  const changed = matches.filter(({ isChanged }) => isChanged);
  const cases = changed.map((match) => [after.cases[match.after], before.cases[match.before]]);
  return new Map(cases.filter(([now, was]) => isAskedAlike(now, was)).map(([now, was]) => [now.id, was.id]));
}

/** Today's tags choose the cases too, so a baseline from before they were given still serves. */
export function pairColumn(
  pairing: Pairing,
  variant: string,
  target: GateTarget,
  followUps: FollowUps = {},
  subject: Subject = target,
): Column {
  const { before, after } = pairing;
  const stored = before.column(variant, target.metric);
  const { range: [worst], isBudget, isPassRate } = metricIn(before, target.metric)!;
  const current = after.column(variant, target.metric);
  const valuesIn = (tables: readonly ScoreTable[] = []): Map<string, number> => {
    const table = tables.find(({ name }) => name === after.name);
    if (!table?.variants.includes(variant) || !metricIn(table, target.metric)) return new Map();
    const values = table.column(variant, target.metric);
    return new Map(table.cases.flatMap(({ id }, at) => Number.isNaN(values[at]) ? [] : [[id, values[at]]]));
  };
  const asBaseline = valuesIn(followUps.asBaseline);
  const askedAgain = valuesIn(followUps.askedAgain);
  // A case that failed only such a scorer is not mended, and must offset none that broke.
  const former = isPassRate ? formerScorers(pairing) : [];
  const excused = former.length > 0 ? before.failedOnly?.(variant, former) : undefined;
  const wasEmpty = before.emptyCases?.(variant, target.metric);
  const isEmpty = after.emptyCases?.(variant, target.metric);
  const column: Column = {
    pairing,
    variant,
    target,
    subject,
    unchanged: [],
    edited: [],
    gone: [],
    unscored: [],
    lostScores: 0,
    revived: [],
  };
  const isMatched = new Uint8Array(stored.length);
  for (const positions of pairing.matches) {
    isMatched[positions.before] = 1;
    const was = before.cases[positions.before];
    const today = after.cases[positions.after];
    const isTagged = hasTag(today, target.tag);
    if (!isTagged && !hasTag(was, target.tag)) continue;
    const { id } = today;
    // What an answer cost does not depend on how it is checked.
    const isChanged = isBudget ? !isAskedAlike(was, today) : positions.isChanged;
    const value = isChanged ? asBaseline.get(id) ?? NaN : current[positions.after];
    const earlier = stored[positions.before];
    const pair: Pair = {
      id,
      before: excused?.has(was.id) && value > earlier ? value : earlier,
      after: value,
      again: askedAgain.get(id),
      positions,
    };
    if (isChanged && isTagged) pair.asEdited = current[positions.after];
    // An empty result in the baseline may have been an outage, and the gain on it would hide a drop elsewhere.
    if (wasEmpty?.has(was.id) && !isEmpty?.has(id)) column.revived.push(id);
    else if (Number.isNaN(pair.before)) {
      if (!Number.isNaN(value)) column.unscored.push(id);
    } else if (!Number.isNaN(value)) (isTagged && !isChanged ? column.unchanged : column.edited).push(pair);
    else if (isChanged) {
      const asEdited = isAskedAlike(was, today) ? pair.asEdited : undefined;
      column.gone.push({ ...pair, after: isBudget && pair.asEdited || worst, again: undefined, asEdited });
    } else {
      column.unscored.push(id);
      column.lostScores++;
    }
  }
  before.cases.forEach((was, position) => {
    if (isMatched[position] || !hasTag(was, target.tag) || Number.isNaN(stored[position])) return;
    column.gone.push({ id: was.id, before: stored[position], after: worst });
  });
  return column;
}

/** The baseline's scorers that are gone, or run another command. */
export function formerScorers({ before, after }: Pick<Pairing, "before" | "after">): string[] {
  return before.metrics.flatMap(({ name, scorer }) => {
    const now = metricIn(after, name)?.scorer;
    const isKept = now && now.command === (scorer?.command ?? now.command);
    return scorer && !isKept ? name : [];
  });
}

/** The pairs that a column's change is stated on: the unchanged ones, unless every case was edited. */
export function statedPairs({ unchanged, edited, gone }: Column): Pair[] {
  return [unchanged, edited].find((pairs) => pairs.length > 0) ?? gone.filter(({ positions }) => positions);
}

export function gapsOf(pairs: readonly Pair[]): Float64Array {
  return new Float64Array(pairs.map(({ before, after }) => after - before));
}

/** Why two tables of the same name cannot be compared, if they cannot. */
export function whyIncomparable(before: ScoreTable, after: ScoreTable, acceptChanges = false): string | undefined {
  if (before.isCut) return "its lists were cut short. Store a whole result with --report";
  if (before.isUndecided) {
    return `some ${before.noun[1]} were undecided in that run, so a drop in them would be missed. ` +
      "Store the result of a complete run";
  }
  // An accepted change of settings is compared all the same, so that it excuses no drop.
  if (acceptChanges || !before.settings) return undefined;
  const shown = ({ settings }: ScoreTable, key: string): string => {
    const value = Reflect.get(settings ?? {}, key);
    return JSON.stringify(Array.isArray(value) ? value.toSorted() : value) ?? "unset";
  };
  const differing = Object.keys({ ...before.settings, ...after.settings })
    .filter((key) => shown(before, key) !== shown(after, key))
    .map((key) => `${key} was ${shown(before, key)} and is now ${shown(after, key)}`);
  if (differing.length === 0) return undefined;
  return `scored with different settings: ${differing.join("; ")}. ${COMPARE_ANYWAY}`;
}

const COMPARE_ANYWAY = "Store a new baseline, or compare them all the same with --accept-changes";

/** Why the two sides' values of a metric do not mean the same, if another judge or rubric gave them. */
export function judgeChange({ before, after }: Pairing, metric: string): string | undefined {
  const [was, is] = [before, after].map((table) => metricIn(table, metric)?.judge);
  if (!was || !is || (was.id === is.id && was.rubric === is.rubric)) return undefined;
  const what = was.id === is.id
    ? "the rubric or the judge's settings changed"
    : `the judge was ${was.id} and is now ${is.id}`;
  return `${what}. ${COMPARE_ANYWAY}. A sweep can --rejudge its baseline`;
}
