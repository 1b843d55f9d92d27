import { InputError } from "../base/error.ts";
import { count, someOf } from "../base/text.ts";
import type { RunContext } from "../input/context.ts";
import { MOST_EMPTY, MOST_GONE } from "../scores/baseline/drop_gate.ts";
import type { BaselineReason, BaselineResult } from "../scores/baseline/result.ts";
import type { ScoreTable } from "../scores/table.ts";
import { QUERY } from "../sections/retrieval/scores.ts";
import { retrieval } from "../sections/retrieval/section.ts";
import { tablesOf } from "../sections/table.ts";
import { gatedIn, gateMetric } from "./gates.ts";
import type { Suite } from "./suite.ts";

const REMEDY = "Run main's retriever on all of today's queries";

export function isOnRetrieval({ metric }: { metric: string }): boolean {
  return gateMetric(metric).section === retrieval;
}

/** The table of main's run on today's labels, if the suite names one. */
export async function scoreBaselineRun(suite: Suite, context: RunContext): Promise<ScoreTable[]> {
  const job = suite.retrieval;
  const run = job?.baselineRun;
  if (!job || !run) return [];
  // Today's run reports the files that the two share.
  const onRead = (name: string, description: string): void => {
    if (name === run.name || name === job.baselineCorpus?.name) context.onRead?.(name, description);
  };
  const corpus = job.baselineCorpus ?? job.corpus;
  const result = await retrieval.evaluate({ ...job, run, corpus }, { ...context, onRead }, gatedIn(suite, retrieval));
  // Main was never asked a query that is new in the labels. As a zero, it would show a gain and hide a drop.
  const unasked = new Set(result.missingFromRun);
  const perQuery = result.perQuery.filter(({ queryId }) => !unasked.has(queryId));
  const total = result.perQuery.length;
  const lacking = total - perQuery.length;
  const isGated = suite.failOnDrop.some(isOnRetrieval);
  if (isGated && lacking > MOST_EMPTY * total) {
    throw new InputError(
      `${run.name}: it lacks ${lacking} of the ${count(total, ...QUERY)} (${someOf(result.missingFromRun)}), ` +
        `so a drop in most would be missed. ${REMEDY}.`,
    );
  }
  return tablesOf({ retrieval: { ...result, perQuery } });
}

/**
 * Main's run answers queries that were since deleted or reworded, if it has more without labels than today's run has.
 * They have no score to be missed, so the comparison itself cannot see that they went.
 */
export function withRemovedQueries(
  result: BaselineResult,
  [main]: readonly ScoreTable[],
  now: readonly ScoreTable[],
): BaselineResult {
  const today = now.find(({ name }) => name === main?.name);
  const removed = today ? (main.unlabelled ?? 0) - (today.unlabelled ?? 0) : 0;
  if (removed <= 0) return result;
  const total = main.cases.length + removed;
  const gates = result.gates.filter(isOnRetrieval);
  const isPassInDoubt = removed > MOST_GONE * total && gates.length > 0 && gates.every(({ passed }) => passed);
  const text = `today's labels and run lack ${removed} of the ${count(total, ...QUERY)} in main's run`;
  const added: BaselineReason = isPassInDoubt
    ? { kind: "problem", text: `${text}, which is over a fifth. ${REMEDY}, and on no others`, section: main.name }
    : { kind: "caveat", text, section: main.name };
  return { ...result, reasons: [...result.reasons ?? [], added] };
}
