import { InputError, quote } from "../../base/error.ts";
import { headlineMetric } from "../../sections/retrieval/describe.ts";
import { count } from "../../base/text.ts";
import { differences, mean, NOISE } from "../../stats/basics.ts";
import { bootstrapIntervals, DEFAULT_BOOTSTRAP } from "../../stats/bootstrap.ts";
import { signFlipTest } from "../../stats/sign_flip.ts";
import { gateMetric, notMeasured } from "../../suite/gates.ts";
import type { Sections } from "../../suite/result.ts";
import type { DropGate } from "../gates/settings.ts";
import type { BaselineResult, DropGateResult } from "./result.ts";
import { type Pairable, pairable, SECTION_NAMES, type Unit } from "../../suite/baseline/units.ts";

const ALPHA = 0.05;
/** With fewer pairs, even a loss on every one has a p of 2^-n, above `ALPHA`. */
const FEWEST_PAIRS = Math.floor(-Math.log2(ALPHA)) + 1;
const LOSSES = 10;

export const NOTHING_COMPARED: Readonly<BaselineResult> = {
  changes: [],
  losses: [],
  newlyFailing: [],
  unpaired: [],
  notCompared: [],
  gates: [],
};

type UnitPair = { before: Unit; after: Unit };
type Change = BaselineResult["changes"][number];

/** Pairs the queries and cases whose judgments are unchanged, and lists the rest. `name` is the baseline's file. */
export function compareWithBaseline(
  stored: Sections,
  now: Sections,
  gates: readonly DropGate[],
  name: string,
): BaselineResult {
  const result: BaselineResult = structuredClone(NOTHING_COMPARED);
  const gated = gates.map(({ metric }) => metric);
  for (const section of SECTION_NAMES) {
    const before = pairable(stored, section), after = pairable(now, section);
    if (!before || !after) {
      if (before || after) {
        result.notCompared.push(`${section}, which only ${before ? "the baseline" : "this run"} has.`);
      }
      continue;
    }
    requireComparable(before, after, `${name}: ${section}`);
    const { pairs, unpaired } = pairUnits(before.units, after.units);
    result.unpaired = result.unpaired.concat(unpaired.map((unit) => ({ section, ...unit })));
    if (pairs.length === 0) {
      result.notCompared.push(`${section}, which has no query or case with the same id and judgments in both.`);
      continue;
    }
    const metrics = after.metrics.filter((metric) => before.metrics.includes(metric));
    const lacking = after.metrics.filter((metric) => !metrics.includes(metric));
    if (lacking.length > 0) result.notCompared.push(`${lacking.join(", ")}, which the baseline lacks.`);
    if (metrics.length === 0) continue;

    result.changes.push(...changesOf(pairs, metrics));
    const failing = pairs.filter((pair) => pair.before.passed && !pair.after.passed);
    result.newlyFailing = result.newlyFailing.concat(failing.map((pair) => ({ section, id: pair.after.id })));
    if (section === "comparison") result.losses.push(...lossesOf(pairs, metrics));
    if (section === "retrieval") {
      const headline = headlineMetric(now.retrieval!);
      const watched = metrics.filter((metric) => gated.includes(metric));
      result.losses.push(
        ...lossesOf(pairs, watched.length > 0 ? watched : [metrics.includes(headline) ? headline : metrics[0]]),
      );
    }
  }
  if (result.changes.length === 0) {
    const why = result.notCompared.join(" Nor ");
    throw new InputError(
      `${name}: the baseline shares nothing with this run. Not compared: ${why} Store a new baseline.`,
    );
  }
  result.gates = gates.map((gate) => {
    const change = result.changes.find(({ metric }) => metric === gate.metric);
    if (change) return applyDropGate(gate, change);
    const { valueIn } = gateMetric(gate.metric);
    if (valueIn(now) === undefined) throw notMeasured(gate.metric);
    const why = valueIn(stored) === undefined
      ? "the baseline lacks it"
      : "no query or case has the same id and judgments in both results";
    throw new InputError(`${name}: cannot apply the drop gate on ${gate.metric}: ${why}. Store a new baseline.`);
  });
  return result;
}

function requireComparable(before: Pairable, after: Pairable, place: string): void {
  if (before.isCut) throw new InputError(`${place}: its lists were cut short. Store a whole result with --report.`);
  const shown = ({ settings }: Pairable, key: string): string => {
    const value = Reflect.get(settings, key);
    return JSON.stringify(Array.isArray(value) ? value.toSorted() : value) ?? "unset";
  };
  const differing = Object.keys({ ...before.settings, ...after.settings })
    .filter((key) => shown(before, key) !== shown(after, key))
    .map((key) => `${key} was ${shown(before, key)} and is now ${shown(after, key)}`);
  if (differing.length === 0) return;
  throw new InputError(`${place}: scored with different settings: ${differing.join("; ")}. Store a new baseline.`);
}

function pairUnits(
  stored: readonly Unit[],
  now: readonly Unit[],
): { pairs: UnitPair[]; unpaired: Omit<BaselineResult["unpaired"][number], "section">[] } {
  const left = new Map(stored.map((unit) => [unit.id, unit]));
  const paired: ReturnType<typeof pairUnits> = { pairs: [], unpaired: [] };
  for (const after of now) {
    const before = left.get(after.id);
    left.delete(after.id);
    if (before?.digest === after.digest) paired.pairs.push({ before, after });
    else paired.unpaired.push({ id: after.id, reason: before ? "changed" : "added" });
  }
  for (const id of left.keys()) paired.unpaired.push({ id, reason: "removed" });
  return paired;
}

function changesOf(pairs: readonly UnitPair[], metrics: readonly string[]): Change[] {
  const columns = metrics.map((metric) => {
    const before = Float64Array.from(pairs, (pair) => pair.before.metrics[metric]);
    const after = Float64Array.from(pairs, (pair) => pair.after.metrics[metric]);
    if (before.some(Number.isNaN)) {
      throw new InputError(`the baseline lacks ${quote(metric)} for some queries. Store a new baseline.`);
    }
    return { metric, before: mean(before), after: mean(after), gaps: differences(after, before) };
  });
  const intervals = bootstrapIntervals(columns.map(({ gaps }) => gaps));
  return columns.map(({ metric, before, after, gaps }, index) => ({
    metric,
    paired: pairs.length,
    before,
    after,
    delta: intervals[index],
    pValue: signFlipTest(gaps, { ...DEFAULT_BOOTSTRAP, alternative: "less" }),
  }));
}

function lossesOf(pairs: readonly UnitPair[], metrics: readonly string[]): BaselineResult["losses"] {
  return metrics
    .flatMap((metric) =>
      pairs.map(({ before, after }) => ({
        id: after.id,
        metric,
        before: before.metrics[metric],
        after: after.metrics[metric],
      }))
    )
    .filter(({ before, after }) => before - after > NOISE)
    .sort((a, b) => (b.before - b.after) - (a.before - a.after))
    .slice(0, LOSSES);
}

function applyDropGate({ metric, tolerance }: DropGate, { delta, pValue, paired }: Change): DropGateResult {
  if (tolerance === undefined && paired < FEWEST_PAIRS) {
    throw new InputError(
      `a drop in ${metric} can never be significant on ${
        count(paired, "paired query or case", "paired queries or cases")
      }: ` +
        `that takes ${FEWEST_PAIRS}. Give a tolerance, as in --fail-on-drop ${metric}=0.`,
    );
  }
  const passed = tolerance === undefined ? pValue >= ALPHA : -delta.mean <= tolerance + NOISE;
  return { metric, ...(tolerance === undefined ? {} : { tolerance }), change: delta.mean, pValue, passed };
}
