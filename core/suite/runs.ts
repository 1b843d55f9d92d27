import type { Report } from "../base/report.ts";
import type { Source } from "../input/source.ts";
import { snapshotOf } from "../results/cases/evaluate.ts";
import { type CasesResult, tableOfRows } from "../results/cases/result.ts";
import { rescoreRows } from "../results/runs/baseline/edits.ts";
import type { Decisions } from "../results/runs/gates.ts";
import { currentRows, scanRuns } from "../results/runs/runs_reader.ts";
import { followUpsOf } from "../results/runs/scores.ts";
import { type BaselineChoice, storedSweep } from "../results/runs/stored.ts";
import { tablesOf } from "../results/table.ts";
import { compareWithBaseline, withoutBaseline } from "../scores/baseline/compare.ts";
import type { BaselineResult } from "../scores/baseline/result.ts";
import { readBaselineResult } from "./baseline_result.ts";
import { resultOfRows } from "./from_rows.ts";
import { suiteReport } from "./report.ts";

/** The report on some runs files: a sweep's, or the result that a suite's shards add up to. */
export async function reportOfRuns(
  sources: readonly Source[],
  decisions: Decisions & { baseline?: BaselineChoice },
): Promise<Report> {
  const rowIndex = await scanRuns(sources);
  const collected = rowIndex.result();
  if (collected?.plan.suite === undefined) return await storedSweep(sources, decisions, undefined, rowIndex);

  const rows = await Array.fromAsync(currentRows(sources, rowIndex), (row) => ({ ...row, sweep: undefined }));
  const { baseline } = decisions;
  return suiteReport(
    await resultOfRows(collected, rows, decisions, baseline && ((cases) => compared(cases, baseline))),
  );
}

/** No target or judge can be asked here, so only the rows tell of suspects, and of the baseline's version of a case. */
async function compared(cases: CasesResult, file: BaselineChoice): Promise<BaselineResult | undefined> {
  const { plan, rows } = cases;
  const gates = plan.drop_gates ?? [];
  const tables = tablesOf({ cases });
  if (typeof file !== "object") return gates.length > 0 ? withoutBaseline(tables, gates) : undefined;

  const { cases: earlier } = await readBaselineResult(file, plan.models.map(({ label }) => label));
  const now = [tableOfRows(plan, rows)];
  if (earlier) await rescoreRows(snapshotOf(earlier), now, () => rows);
  return compareWithBaseline(tablesOf({ cases: earlier }), tables, gates, file.name, followUpsOf(now));
}
