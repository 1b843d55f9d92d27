import { type Block, type Cell, deciding, figure, lead, left, list, note, right, table } from "../../base/blocks.ts";
import { amountText, count, decimal } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import { CHECK_TYPES } from "../../cases/checks/table.ts";
import { isMeasure, parseMeasure } from "../../ranking/measure.ts";
import type { DecidingGate } from "../../scores/gates/settings.ts";
import { isLeftToGate, type Section } from "../../scores/section.ts";
import { modelLabelCaveat } from "../../scores/table.ts";
import { forbiddenReasons, shardReasons } from "../runs/conduct.ts";
import { leaderboardTable, toolBlocks } from "../runs/describe.ts";
import { rowOutcomes, ungatedFailures } from "../runs/failures.ts";
import type { ModelSummary } from "../runs/model_summary.ts";
import { gatesIn } from "../runs/plan.ts";
import { correctionNotes } from "../runs/reviews.ts";
import { BUILT_IN_METRICS, rowMetric } from "../runs/scores.ts";
import { type CasesResult, casesResult, casesScores, tableOfRows } from "./result.ts";

/** A suite's own `cases`. Its settings are at the top level of the suite file. */
export const cases: Section<unknown, CasesResult, "cases", "cases"> = {
  key: "cases",
  resultKey: "cases",
  title: "Cases",
  summary: "Checks a target's passages, calls, answers and cost.",
  resultSchema: casesResult,
  gateMetrics: [...BUILT_IN_METRICS.keys(), "tool_calls", ...CHECK_TYPES.keys()],
  gateMetric(text): string | undefined {
    const name = text.trim().toLowerCase();
    if (cases.gateMetrics.includes(name)) return name;
    return isMeasure(text) ? parseMeasure(text).name : undefined;
  },
  scores: casesScores,
  reasons: casesReasons,
  describe: casesBlocks,
  outcomes: ({ failures, plan, rows, models }) =>
    rowOutcomes(failures, tableOfRows(plan, rows).rows, models.length > 1),
};

/** With one target, a failed case fails the run unless a gate on the pass rate decides. With several, only gates do. */
function casesReasons(result: CasesResult, gates: readonly DecidingGate[]): Reason[] {
  const { problem, forbidden, models, failed, questions, plan: { shard } } = result;
  const unjudged = result.rows.filter(({ judging }) => judging === "unusable").length;
  // The suite names each target's outages itself.
  const shared = [
    ...problem && result.tasks.infra_errors === 0 ? [reason("problem", problem)] : [],
    ...forbiddenReasons(forbidden),
    ...shardReasons(shard, result.plan.drop_gates !== undefined),
    ...hasUnknownIds(result) ? [reason("caveat", UNKNOWN_IDS)] : [],
    ...unjudged > 0 ? [reason("caveat", `the judge gave no usable score for ${count(unjudged, "answer")}`)] : [],
    ...correctionNotes(result).map((text) => reason("caveat", text)),
    ...modelLabelCaveat(tableOfRows(result.plan, result.rows).cases, ["case", "cases"]),
  ];
  if (models.length > 1) return shared;
  if (failed === 0) return [...shared, ...models[0].pass_rate ? [reason("success", "every case passed")] : []];
  // A shard's drop gates decide once it is merged.
  const ids = ungatedFailures(result.failures, [...gates, ...shard && result.plan.drop_gates || []]);
  const isDecided = ids.length === 0 && (!result.omitted?.failures || isLeftToGate(gates, /^pass_rate$/, {}));
  const text = `${failed} of ${count(questions, "case")} failed`;
  return [
    ...shared,
    isDecided ? reason("remark", `${text}, within the gate`) : reason("failure", text, { cases: ids }),
  ];
}

const UNKNOWN_IDS = "no hit has the id of any label. If the labels name documents, say where a hit does with docId";

function hasUnknownIds({ rows }: CasesResult): boolean {
  const byIds = rows.filter(({ definition, retrieved }) => definition?.relevant_ids && retrieved?.length);
  return byIds.length > 0 && byIds.every(({ context_recall }) => context_recall === 0);
}

function casesBlocks(result: CasesResult): Block[] {
  const { models, verdict, plan, warnings } = result;
  const names = Object.keys(Object.assign({}, ...models.map(({ metrics }) => metrics)));
  // Every cutoff of every retrieval metric is in the JSON.
  const isShown = (name: string): boolean =>
    names.filter((other) => other.split("@")[0] === name.split("@")[0]).length === 1 || name === "recall@5" ||
    gatesIn(plan).some(({ metric }) => metric === name);
  const cell = (name: string, model: ModelSummary): Cell =>
    figure(model.metrics[name], rowMetric(name, result.dimensions).isBudget ? amountText : decimal);
  const metrics = table(
    [left("metric"), ...models.map(({ model }) => deciding(right(models.length > 1 ? model : "value")))],
    names.filter(isShown),
    (name) => [name, ...models.map((model) => cell(name, model))],
    { label: "Metrics", limit: Infinity },
  );
  return [
    ...verdict ? lead([note(verdict.summary), ...leaderboardTable(result)]) : [],
    ...verdict ? metrics : lead(metrics),
    ...plan.models.some(({ tools }) => tools) ? toolBlocks(result) : [],
    ...lead(list(warnings, String, { tone: "warning", limit: 3 })),
  ];
}
