import { totalOf } from "../../base/omitted.ts";
import { averaged, type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import { passHatK, type Tally } from "../../stats/pass_hat_k.ts";
import type { CaseResult, ToolCallsResult } from "./result.ts";

/** Trials of one case are not independent, so each id is one case. */
export function toolCallScores(result: ToolCallsResult): Omit<ScoreTable, "name"> {
  const { score, passed, passRate = Number(passed), passHatK: chances = { 1: passRate } } = result;
  const trials = callTrials(result);
  const groups = trialsById(trials);
  const stated: Record<string, number> = { tool_calls: score, tool_pass_rate: passRate };
  for (const [k, chance] of Object.entries(chances)) stated[`pass^${k}`] = chance;
  const shared = { range: UNIT_RANGE, isMain: true, isPooled: true };
  return {
    noun: ["case", "cases"],
    metrics: [
      { name: "tool_calls", ...shared },
      { name: "tool_pass_rate", ...shared, isPassRate: true },
      ...Object.keys(chances).map((k) => ({ name: `pass^${k}`, range: UNIT_RANGE, spansRepeats: true })),
    ],
    headline: "tool_pass_rate",
    cases: groups.map((group) => ({
      id: group[0].id,
      digest: [...new Set(group.map(({ digest }) => digest))].sort().join(),
      input: group[0].input,
      tags: group[0].tags,
      repeats: group.length,
    })),
    variants: ["agent"],
    column(_, metric): Float64Array {
      if (metric === "tool_calls") return averaged(groups, (trial) => trial.score);
      if (metric === "tool_pass_rate") return averaged(groups, (trial) => trial.passed);
      const k = Number(metric.slice("pass^".length));
      return Float64Array.from(groups, (group) => passHatK([tallyOf(group)])[k - 1]);
    },
    stated: (_, metric) => stated[metric],
    answerOf: (_, position) => groups[position].find(({ passed }) => passed) ?? groups[position][0],
    isCut: Boolean(result.omitted?.cases),
    isRepeated: groups.length < trials.length,
    // Each case's digest covers the settings that it was checked with.
    settings: {},
  };
}

/** A single trace is the case "trace". */
export function callTrials(result: ToolCallsResult): CaseResult[] {
  return result.cases ?? [{ ...result, id: "trace", trial: 1, digest: result.digest ?? "" }];
}

export function trialsById(trials: readonly CaseResult[]): CaseResult[][] {
  return [...Map.groupBy(trials, ({ id }) => id).values()];
}

export function tallyOf(trials: readonly CaseResult[]): Tally {
  return { trials: trials.length, passes: trials.filter(({ passed }) => passed).length };
}

export function isForbidden(outcome: Pick<CaseResult, "forbidden" | "omitted">): boolean {
  return totalOf(outcome, "forbidden") > 0;
}
