import { readText } from "../core/input/bytes.ts";
import type { Source } from "../core/input/source.ts";
import type { Report } from "../core/report/report.ts";
import { someOf } from "../core/report/text.ts";
import { merged, type Setting } from "../core/suite/thresholds.ts";
import { noRows } from "../core/sweep/collect.ts";
import { sweepGateOf } from "../core/sweep/gates.ts";
import { sweepReport } from "../core/sweep/report.ts";
import { missingShards, summarise } from "../core/sweep/summary.ts";
import { currentLines, scanRuns } from "./runs_reader.ts";

export interface SweepOutcome {
  report: Report;
  /** Why the sweep cannot be evaluated. Show the report first; any of these then means exit code 2. */
  problems: string[];
  passed: boolean;
}

/** Merges the runs files of one sweep. `failUnder` adds to the gates that the sweep ran with. */
export async function storedSweep(given: readonly Source[], failUnder: readonly Setting[] = []): Promise<SweepOutcome> {
  const sources = await Promise.all(given.map(rereadable));
  const collector = await scanRuns(sources);
  const collected = collector.result();
  if (!collected) throw noRows(sources);
  const { plan, shards } = collected;
  const gates = merged(plan.gates, failUnder.map((setting) => sweepGateOf(setting, plan)));
  const summary = summarise({ ...collected, plan: { ...plan, gates } });
  const problems = summary.problems.map((problem) => `${problem}.`);
  if (summary.shard) {
    problems.push(
      `the sweep is incomplete: shard ${someOf(missingShards(plan, shards))} is missing. Name every shard's file.`,
    );
  }
  async function* rows(): AsyncGenerator<string> {
    for await (const line of currentLines(sources, collector)) yield `${line}\n`;
  }
  const report = { ...sweepReport(summary), rows };
  return { report, problems, passed: summary.passed && problems.length === 0 };
}

async function rereadable(source: Source): Promise<Source> {
  return source.kind === "stdin" ? { kind: "text", name: source.name, text: await readText(source) } : source;
}
