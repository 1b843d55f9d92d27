import type { Report } from "../../base/report.ts";
import type { Source } from "../../input/source.ts";
import { type Decisions, withDecisions } from "./gates.ts";
import { sweepReport } from "./report.ts";
import { noRows } from "./row_index.ts";
import { currentLines, inPieces, scanRuns } from "./runs_reader.ts";
import { type OwnRun, summarise, type Summary } from "./summary.ts";

/** Merges the runs files of one sweep, reading each more than once. `decisions` add to those that it ran with. */
export async function storedSweep(
  sources: readonly Source[],
  decisions: Decisions,
  ownRun?: OwnRun,
): Promise<Report & { data: Summary }> {
  const rowIndex = await scanRuns(sources);
  const collected = rowIndex.result();
  if (!collected) throw noRows(sources);
  const tags = [...new Set(collected.summaries.flatMap(({ tags }) => tags ?? []))];
  const plan = withDecisions(collected.plan, collected.plan, decisions, tags);
  const summary = summarise({ ...collected, plan }, ownRun);
  return { ...sweepReport(summary), data: summary, rows: () => inPieces(currentLines(sources, rowIndex)) };
}
