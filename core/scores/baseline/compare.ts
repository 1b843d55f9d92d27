import { InputError } from "../../base/error.ts";
import { count } from "../../base/text.ts";
import { differences, mean, NOISE } from "../../stats/basics.ts";
import { bootstrapIntervals } from "../../stats/bootstrap.ts";
import { DROP_ALPHA, testDrop } from "../../stats/paired.ts";
import { tablesFor } from "../gates/apply.ts";
import { type DropGate, gateName, type GateTarget, merged } from "../gates/settings.ts";
import { metricIn, scaleOf, type ScoreTable } from "../table.ts";
import { pairCases, type PairedScores, pairedScores, type Pairing } from "./pairing.ts";
import type { BaselineResult, DropGateResult } from "./result.ts";

const LOSSES = 10;

export const NOTHING_COMPARED: Readonly<BaselineResult> = {
  changes: [],
  losses: [],
  newlyFailing: [],
  unpaired: [],
  notCompared: [],
  gates: [],
};

/** One metric of one variant, on both sides. */
interface Column extends PairedScores {
  table: ScoreTable;
  variant: string;
  target: GateTarget;
}

type Change = BaselineResult["changes"][number];

/** Compares the tables of the same name, and applies the drop gates. `name` is the baseline's file. */
export function compareWithBaseline(
  stored: readonly ScoreTable[],
  now: readonly ScoreTable[],
  gates: readonly DropGate[],
  name: string,
): BaselineResult {
  const notCompared: string[] = [];
  const pairings = [...new Set([...now, ...stored].map((table) => table.name))].flatMap((section) => {
    const [before, after] = [stored, now].map((tables) => tables.find((table) => table.name === section));
    if (before && after) return pairCases(before, after, `${name}: ${section}`);
    notCompared.push(`${section}, which only ${before ? "the baseline" : "this run"} has.`);
    return [];
  });
  const columns = pairings.flatMap((pairing) => columnsOf(pairing, gates, notCompared));
  if (columns.length === 0) {
    const why = notCompared.join(" Nor ");
    throw new InputError(
      `${name}: the baseline shares nothing with this run. Not compared: ${why} Store a new baseline.`,
    );
  }
  const changes = changesOf(columns);
  const applied = gates.flatMap((gate) =>
    tablesFor(gate, now).flatMap((table) => {
      const gated = columns.filter((column) => column.table === table && gateName(column.target) === gateName(gate));
      if (gated.length > 0) return gated.map((column) => applyDropGate(gate, column, changes[columns.indexOf(column)]));
      const why = stored.some((before) => before.name === table.name && metricIn(before, gate.metric))
        ? "no query or case has the same id and judgments in both results"
        : "the baseline lacks it";
      throw new InputError(`${name}: cannot apply the drop gate on ${gateName(gate)}: ${why}. Store a new baseline.`);
    })
  );
  const byTable = [...Map.groupBy(columns, ({ table }) => table).values()];
  return {
    changes,
    losses: byTable.flatMap((members) => lossesOf(members, gates)),
    newlyFailing: byTable.flatMap(newlyFailing),
    unpaired: pairings.flatMap(({ unpaired }) => unpaired),
    notCompared,
    gates: applied,
  };
}

/** Every metric that both sides have, and each gated tag. Adds what it leaves out to `notCompared`. */
function columnsOf(pairing: Pairing, gates: readonly DropGate[], notCompared: string[]): Column[] {
  const { before, after: table, pairs } = pairing;
  if (pairs.length === 0) {
    notCompared.push(`${table.name}, which has no query or case with the same id and judgments in both.`);
    return [];
  }
  const tagged = table.takesNoGates ? [] : gates.filter(({ metric, tag }) => tag && metricIn(table, metric));
  const targets = merged<GateTarget>([], [
    ...table.metrics.map(({ name }) => ({ metric: name })),
    ...tagged.map(({ metric, tag }) => ({ metric, tag })),
  ]);
  const wanted = table.variants.flatMap((variant) => targets.map((target) => ({ table, variant, target })));
  const { shared = [], lacking = [] } = Object.groupBy(
    wanted,
    ({ variant, target }) =>
      before.variants.includes(variant) && metricIn(before, target.metric) ? "shared" : "lacking",
  );
  if (lacking.length > 0) {
    notCompared.push(`${[...new Set(lacking.map(labelOf))].join(", ")}, which the baseline lacks.`);
  }
  return shared.map((column) => ({ ...column, ...pairedScores(pairing, column.variant, column.target) }))
    .filter(({ ids }) => ids.length > 0);
}

function labelOf({ table, variant, target }: Omit<Column, keyof PairedScores>): string {
  return table.variants.length > 1 ? `${target.metric} of ${variant}` : target.metric;
}

function changesOf(columns: readonly Column[]): Change[] {
  const gaps = columns.map(({ after, before }) => differences(after, before));
  const intervals = bootstrapIntervals(gaps);
  return columns.map((column, index) => ({
    section: column.table.name,
    ...column.target,
    metric: labelOf(column),
    paired: column.ids.length,
    before: mean(column.before),
    after: mean(column.after),
    delta: intervals[index],
    ...testDrop(gaps[index], scaleOf(metricIn(column.table, column.target.metric)!)),
  }));
}

function isPassRate({ table, target }: Column): boolean {
  return target.tag === undefined && Boolean(metricIn(table, target.metric)!.isPassRate);
}

function newlyFailing(columns: readonly Column[]): BaselineResult["newlyFailing"] {
  const failing = columns.filter(isPassRate)
    .flatMap(({ ids, before, after }) => ids.filter((_, index) => before[index] === 1 && after[index] < 1));
  return [...new Set(failing)].map((id) => ({ section: columns[0].table.name, id }));
}

/** For a table whose cases do not pass or fail: those that lost most on the gated metrics, or else on its headline. */
function lossesOf(columns: readonly Column[], gates: readonly DropGate[]): BaselineResult["losses"] {
  if (columns.some(isPassRate)) return [];
  const { table } = columns[0];
  const gated = table.takesNoGates
    ? []
    : columns.filter(({ target }) => gates.some((gate) => gateName(gate) === gateName(target)));
  const headline = columns.find(({ target }) => target.metric === table.headline) ?? columns[0];
  const watched = gated.length > 0 ? gated : columns.filter(({ target }) => target === headline.target);
  return watched
    .flatMap((column) =>
      column.ids.map((id, index) => ({
        section: table.name,
        id,
        metric: labelOf(column),
        before: column.before[index],
        after: column.after[index],
      }))
    )
    .filter(({ before, after }) => before - after > NOISE)
    .sort((a, b) => (b.before - b.after) - (a.before - a.after))
    .slice(0, LOSSES);
}

function applyDropGate(gate: DropGate, column: Column, { delta, pValue, paired, power }: Change): DropGateResult {
  const { table, variant } = column;
  const outcome = {
    section: table.name,
    ...gate,
    ...table.variants.length > 1 && { variant },
    change: delta.mean,
    pValue,
  };
  if (gate.tolerance !== undefined) return { ...outcome, passed: -delta.mean <= gate.tolerance + NOISE };
  if (paired < power!.fewest) {
    const name = gateName(gate);
    throw new InputError(
      `a drop in ${name} can never be significant on ${count(paired, ...table.noun)} in both results: ` +
        `that takes ${power!.fewest}. Give a tolerance, as in --fail-on-drop ${name}=0.`,
    );
  }
  return { ...outcome, passed: pValue >= DROP_ALPHA, power };
}
