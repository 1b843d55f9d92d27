import { readText } from "../core/input/bytes.ts";
import type { Source } from "../core/input/source.ts";
import type { Report } from "../core/report/report.ts";
import { someOf } from "../core/report/text.ts";
import { type Setting } from "../core/suite/thresholds.ts";
import { noRows } from "../core/sweep/collect.ts";
import { gatesOf } from "../core/sweep/gates.ts";
import { sweepReport } from "../core/sweep/report.ts";
import { missingShards, summarise, type Summary } from "../core/sweep/summary.ts";
import { currentLines, inPieces, scanRuns } from "./runs_reader.ts";

export interface SweepOutcome {
  report: Report;
  /** Why the sweep cannot be evaluated. Show the report first; any of these then means exit code 2. */
  problems: string[];
  passed: boolean;
}

/** Merges the runs files of one sweep. `failUnder` adds to the gates that the sweep ran with. */
export async function storedSweep(given: readonly Source[], failUnder: readonly Setting[] = []): Promise<SweepOutcome> {
  const { report, summary, absent } = await load(await Promise.all(given.map(rereadable)), failUnder);
  const problems = summary.problems.map((problem) => `${problem}.`);
  if (summary.shard) {
    problems.push(`the sweep is incomplete: shard ${someOf(absent)} is missing. Name every shard's file.`);
  }
  return { report, problems, passed: summary.passed && problems.length === 0 };
}

/** The file that a sweep has just written, where a shard answers only for itself. */
export async function ownSweep(source: Source): Promise<SweepOutcome & { complete: boolean }> {
  const { report, summary: { problems, passed, complete } } = await load([source], []);
  return { report, problems, passed, complete };
}

async function load(
  sources: readonly Source[],
  failUnder: readonly Setting[],
): Promise<{ report: Report; summary: Summary; absent: string[] }> {
  const collector = await scanRuns(sources);
  const collected = collector.result();
  if (!collected) throw noRows(sources);
  const { plan, shards } = collected;
  const summary = summarise({ ...collected, plan: { ...plan, gates: gatesOf(plan, plan.gates, failUnder) } });
  const rows = (): AsyncIterable<string> => inPieces(currentLines(sources, collector));
  return { report: { ...sweepReport(summary), rows }, summary, absent: missingShards(plan, shards) };
}

async function rereadable(source: Source): Promise<Source> {
  return source.kind === "stdin" ? { kind: "text", name: source.name, text: await readText(source) } : source;
}
