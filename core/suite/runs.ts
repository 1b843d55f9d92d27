import type { Report } from "../base/report.ts";
import type { Source } from "../input/source.ts";
import type { CasesResult } from "../results/cases/result.ts";
import { rescorerFor } from "../results/runs/baseline/edits.ts";
import { takeSnapshot } from "../results/runs/baseline/snapshot.ts";
import type { Decisions } from "../results/runs/gates.ts";
import type { KeptRow } from "../results/runs/row.ts";
import type { Collected } from "../results/runs/row_index.ts";
import { summariseRow } from "../results/runs/row_summary.ts";
import { currentLines, scanRuns } from "../results/runs/runs_reader.ts";
import { followUpsOf, rowTables } from "../results/runs/scores.ts";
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

  const rows: KeptRow[] = await Array.fromAsync(
    currentLines(sources, rowIndex),
    (line) => ({ ...JSON.parse(line), sweep: undefined }),
  );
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
  const now = collectedFrom(cases);
  const rescore = rescorerFor(earlier && takeSnapshot(earlier.plan, rowTables(collectedFrom(earlier))), now);
  for (const [at, row] of rows.entries()) now.summaries[at].as_baseline = await rescore?.(row);
  const followUps = { ...followUpsOf(rowTables(now)), acceptChanges: plan.accept_changes };
  return compareWithBaseline(tablesOf({ cases: earlier }), tables, gates, file.name, followUps);
}

function collectedFrom({ plan, rows }: CasesResult): Collected {
  return { plan, shards: [], summaries: rows.map(summariseRow) };
}
