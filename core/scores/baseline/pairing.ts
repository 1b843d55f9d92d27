import type { GateTarget } from "../gates/settings.ts";
import { hasTag, type ScoreTable } from "../table.ts";
import type { Subject, Unpaired } from "./result.ts";

/** One case's position in each table. */
interface Match {
  before: number;
  after: number;
  isChanged: boolean;
}

/** Two tables of the same name, and the cases that have the same id in both. */
export interface Pairing {
  before: ScoreTable;
  after: ScoreTable;
  matches: Match[];
  unpaired: Unpaired[];
}

/** One case's value on each side. */
export interface Pair {
  id: string;
  before: number;
  after: number;
  positions: Match;
}

/** One metric of one variant, on both sides. */
export interface Column {
  pairing: Pairing;
  variant: string;
  target: GateTarget;
  subject: Subject;
  unchanged: Pair[];
  /** The cases whose judgments changed, or which lost the target's tag. */
  changed: Pair[];
  /** The ids of the cases that have a value on one side only. */
  unscored: string[];
  /** The ids of the cases that had no result in the baseline, and have one now. */
  revived: string[];
  /** How many of the baseline's cases have a value, and the ids of those that no longer do. */
  baselineCount: number;
  gone: string[];
}

export function pairCases(before: ScoreTable, after: ScoreTable): Pairing {
  const pairing: Pairing = { before, after, matches: [], unpaired: [] };
  const section = after.name;
  const waiting = new Map(before.cases.map(({ id }, position) => [id, position]));
  after.cases.forEach(({ id, digest }, position) => {
    const stored = waiting.get(id);
    if (stored === undefined) {
      pairing.unpaired.push({ section, id, reason: "added" });
      return;
    }
    waiting.delete(id);
    const isChanged = before.cases[stored].digest !== digest;
    if (isChanged) pairing.unpaired.push({ section, id, reason: "changed" });
    pairing.matches.push({ before: stored, after: position, isChanged });
  });
  for (const id of waiting.keys()) pairing.unpaired.push({ section, id, reason: "removed" });
  return pairing;
}

/** Today's tags choose the cases, so a baseline from before they were given still serves. */
export function pairColumn(pairing: Pairing, variant: string, target: GateTarget): Omit<Column, "subject"> {
  const stored = pairing.before.column(variant, target.metric);
  const current = pairing.after.column(variant, target.metric);
  const unchanged: Pair[] = [];
  const changed: Pair[] = [];
  const unscored: string[] = [];
  const revived: string[] = [];
  const wasEmpty = pairing.before.emptyCases?.(variant);
  const isEmpty = pairing.after.emptyCases?.(variant);
  const isPaired = new Uint8Array(stored.length);
  const isInTarget = pairing.before.cases.map((one) => hasTag(one, target.tag));
  for (const match of pairing.matches) {
    const today = pairing.after.cases[match.after];
    const isTagged = hasTag(today, target.tag);
    if (!isTagged && !isInTarget[match.before]) continue;
    // That zero may have been an outage, and the gain on it would hide a drop in the other cases.
    const isRevived = Boolean(wasEmpty?.has(today.id) && !isEmpty?.has(today.id));
    isInTarget[match.before] = !isRevived;
    if (isRevived) {
      revived.push(today.id);
      continue;
    }
    const pair = { id: today.id, before: stored[match.before], after: current[match.after], positions: match };
    if (Number.isNaN(pair.before) !== Number.isNaN(pair.after)) unscored.push(pair.id);
    if (Number.isNaN(pair.before) || Number.isNaN(pair.after)) continue;
    isPaired[match.before] = 1;
    if (isTagged && !match.isChanged) unchanged.push(pair);
    else changed.push(pair);
  }
  const scored = [...stored.keys()].filter((position) => isInTarget[position] && !Number.isNaN(stored[position]));
  const gone = scored.filter((position) => !isPaired[position]).map((position) => pairing.before.cases[position].id);
  return { pairing, variant, target, unchanged, changed, unscored, revived, baselineCount: scored.length, gone };
}

export function gapsOf(pairs: readonly Pair[]): Float64Array {
  return new Float64Array(pairs.map(({ before, after }) => after - before));
}

/** Why two tables of the same name cannot be compared, if they cannot. */
export function whyIncomparable(before: ScoreTable, after: ScoreTable): string | undefined {
  if (before.judge && after.judge && before.judge !== after.judge) {
    return `the judge was ${before.judge} and is now ${after.judge}. Store a new baseline`;
  }
  if (before.isCut) return "its lists were cut short. Store a whole result with --report";
  if (before.isUndecided) {
    return `some ${before.noun[1]} were undecided in that run, so a drop in them would be missed. ` +
      "Store the result of a complete run";
  }
  const shown = ({ settings }: ScoreTable, key: string): string => {
    const value = Reflect.get(settings, key);
    return JSON.stringify(Array.isArray(value) ? value.toSorted() : value) ?? "unset";
  };
  const differing = Object.keys({ ...before.settings, ...after.settings })
    .filter((key) => shown(before, key) !== shown(after, key))
    .map((key) => `${key} was ${shown(before, key)} and is now ${shown(after, key)}`);
  if (differing.length === 0) return undefined;
  return `scored with different settings: ${differing.join("; ")}. ${remedyFor(after)}`;
}

/** What to do when the baseline no longer fits today's cases. */
export function remedyFor({ rescoreAdvice, isUndecided }: ScoreTable): string {
  if (isUndecided) return "Run again, so that every case is decided";
  return rescoreAdvice ? `${rescoreAdvice}, or store a new baseline` : "Store a new baseline";
}
