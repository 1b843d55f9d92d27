import { InputError, quote } from "../../base/error.ts";
import type { GateTarget } from "../gates/settings.ts";
import { hasTag, type ScoreTable } from "../table.ts";
import type { BaselineResult } from "./result.ts";

/** Two tables of the same name, and the positions in each of the cases that they share. */
export interface Pairing {
  before: ScoreTable;
  after: ScoreTable;
  pairs: { before: number; after: number }[];
  unpaired: BaselineResult["unpaired"];
}

/** One metric of one variant, on the paired cases that have it. */
export interface PairedScores {
  ids: string[];
  before: Float64Array;
  after: Float64Array;
}

/** Pairs the cases whose judgments are unchanged, and lists the rest. `place` names the baseline in errors. */
export function pairCases(before: ScoreTable, after: ScoreTable, place: string): Pairing {
  requireComparable(before, after, place);
  const pairing: Pairing = { before, after, pairs: [], unpaired: [] };
  const section = after.name;
  const waiting = new Map(before.cases.map(({ id }, position) => [id, position]));
  after.cases.forEach(({ id, digest }, position) => {
    const stored = waiting.get(id);
    waiting.delete(id);
    if (stored === undefined) pairing.unpaired.push({ section, id, reason: "added" });
    else if (before.cases[stored].digest !== digest) pairing.unpaired.push({ section, id, reason: "changed" });
    else pairing.pairs.push({ before: stored, after: position });
  });
  for (const id of waiting.keys()) pairing.unpaired.push({ section, id, reason: "removed" });
  return pairing;
}

/** Today's tags choose the cases, so a baseline from before they were given still serves. */
export function pairedScores(pairing: Pairing, variant: string, { metric, tag }: GateTarget): PairedScores {
  const { cases } = pairing.after;
  const stored = pairing.before.column(variant, metric);
  const current = pairing.after.column(variant, metric);
  const pairs = pairing.pairs.filter(({ after }) => hasTag(cases[after], tag) && !Number.isNaN(current[after]));
  const before = Float64Array.from(pairs, (pair) => stored[pair.before]);
  if (before.includes(NaN)) {
    throw new InputError(
      `the baseline lacks ${quote(metric)} for some ${pairing.after.noun[1]}. Store a new baseline.`,
    );
  }
  return {
    ids: pairs.map(({ after }) => cases[after].id),
    before,
    after: Float64Array.from(pairs, (pair) => current[pair.after]),
  };
}

function requireComparable(before: ScoreTable, after: ScoreTable, place: string): void {
  if (before.isCut) throw new InputError(`${place}: its lists were cut short. Store a whole result with --report.`);
  const shown = ({ settings }: ScoreTable, key: string): string => {
    const value = Reflect.get(settings, key);
    return JSON.stringify(Array.isArray(value) ? value.toSorted() : value) ?? "unset";
  };
  const differing = Object.keys({ ...before.settings, ...after.settings })
    .filter((key) => shown(before, key) !== shown(after, key))
    .map((key) => `${key} was ${shown(before, key)} and is now ${shown(after, key)}`);
  if (differing.length === 0) return;
  throw new InputError(`${place}: scored with different settings: ${differing.join("; ")}. Store a new baseline.`);
}
