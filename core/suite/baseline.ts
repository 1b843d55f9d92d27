import { InputError } from "../base/error.ts";
import { count, someOf } from "../base/text.ts";
import type { RunContext } from "../input/context.ts";
import { readData } from "../input/data.ts";
import { compareWithBaseline, withoutBaseline } from "../scores/baseline/compare.ts";
import { MOST_EMPTY } from "../scores/baseline/drop_gate.ts";
import type { BaselineResult } from "../scores/baseline/result.ts";
import { type DropGate, gateName } from "../scores/gates/settings.ts";
import type { ScoreTable } from "../scores/table.ts";
import { QUERY } from "../sections/retrieval/scores.ts";
import { retrieval } from "../sections/retrieval/section.ts";
import { tablesOf } from "../sections/table.ts";
import { gatedIn, gateMetric } from "./gates.ts";
import { storedResult } from "./stored.ts";
import type { Suite } from "./suite.ts";

export type Comparer = (now: ScoreTable[]) => BaselineResult | undefined;

/** Reads a suite's baseline and scores its baseline run. Gives the function that compares new results with them. */
export async function loadBaseline(suite: Suite, context: RunContext): Promise<Comparer> {
  const { baseline, failOnDrop } = suite;
  const baselineRun = suite.retrieval?.baselineRun;
  const isCoveredByRun = ({ metric }: DropGate): boolean =>
    baselineRun !== undefined && gateMetric(metric).section === retrieval;
  const uncovered = failOnDrop.filter((gate) => !isCoveredByRun(gate));
  const names = [...new Set(uncovered.map(gateName))].join(", ");
  if (baseline === undefined && uncovered.length > 0) {
    throw new InputError(
      `the drop gate on ${names} needs a stored result. ` +
        "Give --baseline RESULT.json (over MCP, baseline), or --baseline none for a first run.",
    );
  }

  if (baseline !== undefined && baseline !== "none") {
    const earlier = storedResult(await readData(baseline));
    if (earlier.live?.targets.some(({ outages }) => outages.length > 0)) {
      throw new InputError(
        `${baseline.name}: a target had an outage in that run, so a drop in the cases it left out would be missed. ` +
          "Store the result of a complete run.",
      );
    }
    const stored = tablesOf(earlier);
    const rescored = await scoreBaselineRun(suite, context);
    const kept = stored.filter(({ name }) => name !== rescored[0]?.name);
    return (now) => compareWithBaseline([...rescored, ...kept], now, failOnDrop, baseline.name);
  }
  if (!baselineRun) return (now) => failOnDrop.length > 0 ? withoutBaseline(now, failOnDrop) : undefined;

  const rescored = await scoreBaselineRun(suite, context);
  return (now) => {
    const compared = now.filter(({ name }) => name === retrieval.resultKey);
    const result = compareWithBaseline(rescored, compared, failOnDrop.filter(isCoveredByRun), baselineRun.name);
    if (uncovered.length > 0) {
      result.notCompared.push(...withoutBaseline(now, uncovered).notCompared);
      result.reasons?.push({ kind: "caveat", text: `the drop gate on ${names} is skipped, having no baseline` });
    }
    return result;
  };
}

/** The table of main's run on today's labels, if the suite names one. */
async function scoreBaselineRun(suite: Suite, context: RunContext): Promise<ScoreTable[]> {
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
  const isGated = suite.failOnDrop.some(({ metric }) => gateMetric(metric).section === retrieval);
  if (isGated && lacking > MOST_EMPTY * total) {
    throw new InputError(
      `${run.name}: it lacks ${lacking} of the ${count(total, ...QUERY)} (${someOf(result.missingFromRun)}), ` +
        "so a drop in most would be missed. Run main's retriever on all of today's queries.",
    );
  }
  return tablesOf({ retrieval: { ...result, perQuery } });
}
