import { casesResultOf } from "../results/cases/evaluate.ts";
import type { CasesResult } from "../results/cases/result.ts";
import { completenessOf } from "../results/runs/completeness.ts";
import { type Decisions, withDecisions } from "../results/runs/gates.ts";
import type { KeptRow } from "../results/runs/row.ts";
import type { Collected } from "../results/runs/row_index.ts";
import { inPlanOrder } from "../results/runs/row_summary.ts";
import type { BaselineResult } from "../scores/baseline/result.ts";
import { conclude, needsStoredResult } from "./conclude.ts";
import { targetTally } from "./live/result.ts";
import type { Result } from "./result.ts";

/** The result that the rows of a suite's runs files add up to. It reads no file, so the viewer can call it too. */
export async function resultOfRows(
  collected: Collected,
  rows: KeptRow[],
  decisions: Decisions = {},
  compare?: (cases: CasesResult) => Promise<BaselineResult | undefined>,
): Promise<Result> {
  const tags = collected.summaries.flatMap(({ tags }) => tags ?? []);
  const plan = withDecisions({ ...collected.plan, shard: null }, collected.plan, decisions, tags);
  const uncompared = plan.drop_gates && !compare ? needsStoredResult(plan.drop_gates).message : undefined;
  const partial = plan.other_sections &&
    `the suite also has ${plan.other_sections.join(", ")}, which a runs file does not hold. Use the run's result JSON`;
  // This names any shard that is missing.
  const { problem = partial ?? uncompared } = completenessOf(collected, null);
  const cases = { ...casesResultOf(plan, rows.sort(inPlanOrder(plan))), problem };
  const targets = plan.models.map(({ label, id }) =>
    targetTally(label, id, rows.filter(({ model }) => model === label).map((row) => [row.qid, row]))
  );
  const baseline = problem ? undefined : await compare?.(cases);
  return { ...conclude(plan.suite!, { cases }, plan.gates, baseline, { targets }), commit: plan.commit };
}
