import type { Source } from "../../input/source.ts";
import type { Report } from "../../base/report.ts";
import type { Setting } from "../../scores/gates/settings.ts";
import { noRows } from "./row_index.ts";
import { gatesOf } from "./gates.ts";
import { sweepReport } from "./report.ts";
import { summarise, type Summary } from "./summary.ts";
import { currentLines, inPieces, scanRuns } from "./runs_reader.ts";

export interface SweepOutcome {
  report: Report;
  /** Why the sweep cannot be evaluated. Show the report first; any of these then means exit code 2. */
  problems: string[];
  passed: boolean;
}

/** Merges the runs files of one sweep, reading each more than once. `failUnder` adds to the gates that the sweep ran with. */
export async function storedSweep(
  sources: readonly Source[],
  failUnder: readonly Setting[] = [],
): Promise<SweepOutcome> {
  const { report, summary } = await load(sources, failUnder, false);
  return { report, problems: summary.problems.map((problem) => `${problem}.`), passed: summary.passed };
}

/** The file that a sweep has just written, where a shard answers only for itself. */
export async function ownSweep(source: Source): Promise<SweepOutcome & { complete: boolean }> {
  const { report, summary: { problems, passed, complete } } = await load([source], [], true);
  return { report, problems, passed, complete };
}

async function load(
  sources: readonly Source[],
  failUnder: readonly Setting[],
  asShard: boolean,
): Promise<{ report: Report; summary: Summary }> {
  const rowIndex = await scanRuns(sources);
  const collected = rowIndex.result();
  if (!collected) throw noRows(sources);
  const plan = { ...collected.plan, gates: gatesOf(collected.plan, collected.plan.gates, failUnder) };
  const summary = summarise({ ...collected, plan }, { asShard });
  const rows = (): AsyncIterable<string> => inPieces(currentLines(sources, rowIndex));
  return { report: { ...sweepReport(summary), rows }, summary };
}
