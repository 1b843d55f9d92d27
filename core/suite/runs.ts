import type { Report } from "../base/report.ts";
import type { Source } from "../input/source.ts";
import { casesResultOf } from "../results/cases/evaluate.ts";
import { type Decisions, withDecisions } from "../results/runs/gates.ts";
import type { Plan } from "../results/runs/plan.ts";
import type { KeptRow } from "../results/runs/row.ts";
import { inPlanOrder } from "../results/runs/row_summary.ts";
import { currentLines, scanRuns } from "../results/runs/runs_reader.ts";
import { type BaselineChoice, storedSweep } from "../results/runs/stored.ts";
import { tablesOf } from "../results/table.ts";
import { compareWithBaseline, withoutBaseline } from "../scores/baseline/compare.ts";
import type { BaselineResult } from "../scores/baseline/result.ts";
import type { ScoreTable } from "../scores/table.ts";
import { readBaselineResult } from "./baseline_result.ts";
import { conclude, needsStoredResult } from "./conclude.ts";
import { targetTally } from "./live/result.ts";
import { suiteReport } from "./report.ts";
/** The report on some runs files: a sweep's, or the result that a suite's shards add up to. */
export async function reportOfRuns(
  sources: readonly Source[],
  decisions: Decisions & { baseline?: BaselineChoice },
): Promise<Report> {
  const rowIndex = await scanRuns(sources);
  const collected = rowIndex.result();
  if (collected?.plan.suite === undefined) return await storedSweep(sources, decisions, undefined, rowIndex);

  const plan = withDecisions(
    { ...collected.plan, shard: null },
    collected.plan,
    decisions,
    collected.summaries.flatMap(({ tags }) => tags ?? []),
  );
  const rows: KeptRow[] = await Array.fromAsync(
    currentLines(sources, rowIndex),
    (line) => ({ ...JSON.parse(line), sweep: undefined }),
  );
  const sections = { cases: casesResultOf(plan, rows.sort(inPlanOrder(plan))) };
  const targets = plan.models.map(({ label, id }) =>
    targetTally(label, id, rows.filter(({ model }) => model === label).map((row) => [row.qid, row]))
  );
  const baseline = sections.cases.problem ? undefined : await compared(tablesOf(sections), plan, decisions.baseline);
  const result = conclude(collected.plan.suite, sections, plan.gates, baseline, { targets });
  return suiteReport({ ...result, commit: plan.commit });
}

/** No target can be asked here, so an edited case counts at its worst, and a suspect as broken. */
async function compared(
  tables: ScoreTable[],
  plan: Plan,
  file: BaselineChoice | undefined,
): Promise<BaselineResult | undefined> {
  const gates = plan.drop_gates ?? [];
  if (file === undefined && gates.length > 0) throw needsStoredResult(gates);
  if (typeof file !== "object") return gates.length > 0 ? withoutBaseline(tables, gates) : undefined;
  const stored = tablesOf({ cases: (await readBaselineResult(file)).cases });
  return compareWithBaseline(stored, tables, gates, file.name, { acceptChanges: plan.accept_changes });
}
