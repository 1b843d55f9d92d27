import { InputError } from "../base/error.ts";
import type { RunContext } from "../input/context.ts";
import { readData } from "../input/data.ts";
import { compareWithBaseline, withoutBaseline } from "../scores/baseline/compare.ts";
import type { BaselineResult } from "../scores/baseline/result.ts";
import { type DropGate, gateName } from "../scores/gates/settings.ts";
import type { ScoreTable } from "../scores/table.ts";
import { retrieval } from "../sections/retrieval/section.ts";
import { tablesOf } from "../sections/table.ts";
import { isOnRetrieval, scoreBaselineRun, withRemovedQueries } from "./baseline_run.ts";
import { storedResult } from "./stored.ts";
import type { Suite } from "./suite.ts";

export type Comparer = (now: ScoreTable[]) => BaselineResult | undefined;

/** Reads a suite's baseline and scores its baseline run. Gives the function that compares new results with them. */
export async function loadBaseline(suite: Suite, context: RunContext): Promise<Comparer> {
  const { baseline, failOnDrop } = suite;
  const baselineRun = suite.retrieval?.baselineRun;
  const isCoveredByRun = (gate: DropGate): boolean => baselineRun !== undefined && isOnRetrieval(gate);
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
    return (now) => {
      const result = compareWithBaseline([...rescored, ...kept], now, failOnDrop, baseline.name);
      return withRemovedQueries(result, rescored, now);
    };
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
    return withRemovedQueries(result, rescored, now);
  };
}
