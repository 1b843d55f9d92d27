import { hasChecks, hasLabels, isOnlyScored } from "../../core/cases/case.ts";
import { pathSource } from "../../core/input/source.ts";
import { writeAtomically } from "../../core/report/write.ts";
import { tablesOfSnapshot } from "../../core/results/runs/baseline/compare.ts";
import { rescorerFor } from "../../core/results/runs/baseline/edits.ts";
import { type Questions, requireComparable, requireMeasurable } from "../../core/results/runs/baseline/forecast.ts";
import { type Baseline, profileIn, type Snapshot } from "../../core/results/runs/baseline/snapshot.ts";
import { rowTables, takeSnapshot } from "../../core/results/runs/baseline/take_snapshot.ts";
import { isFinished } from "../../core/results/runs/row.ts";
import { digestOfQuestion } from "../../core/results/runs/row_summary.ts";
import { inPieces, linesOf, scanRuns } from "../../core/results/runs/runs_reader.ts";
import { baselineChoice, readBaseline } from "../../core/results/runs/stored.ts";
import { suspectsIn } from "../../core/scores/baseline/compare.ts";
import { FRESH_REPEATS } from "../../core/scores/baseline/drop_gate.ts";
import { pairCases } from "../../core/scores/baseline/pairing.ts";
import { plannedTasks } from "../run/plan.ts";
import { Runner } from "../run/runner.ts";
import type { Schedule } from "../run/schedule.ts";
import { askAgain, keepFreshRepeats } from "../run/stored_run.ts";
import type { Store } from "../run/work.ts";

/** Reads `--baseline`, or else takes the one that a resumed file has, and refuses gates that could never be decided. */
export async function baselineFor(
  flag: string | undefined,
  { plan, profiles, stored }: Schedule,
  isRejudging: boolean,
): Promise<Baseline | undefined> {
  const baseline = await readBaseline(baselineChoice(flag)) ?? (isRejudging ? undefined : stored?.baseline);
  const answered = isRejudging ? takeSnapshot(stored!, "") : undefined;
  const questionsOf = (name: string): Questions =>
    answered
      ? profileIn(answered, name)!.questions
      : profiles.find((profile) => profile.name === name)!.cases.map((one) => ({
        id: one.id,
        digest: digestOfQuestion(one),
        input: one.question,
        tags: one.tags,
        lacks: [
          ...hasChecks(one) && !isOnlyScored(one) ? [] : ["pass_rate"],
          ...hasLabels(one) ? [] : ["context_recall"],
        ],
      }));
  requireMeasurable(plan, questionsOf);
  // A shard's stored answers are compared only when merged.
  const isPart = isRejudging && baseline !== undefined && (plan.shard?.count ?? 1) > 1;
  if ((baseline || plan.drop_gates) && !isPart) requireComparable(baseline, plan, questionsOf);
  return baseline;
}

/** Asks again the questions that look broken against the baseline, and keeps what that showed on their first rows. */
export async function confirmSuspects(
  runner: Runner,
  schedule: Schedule,
  baseline: Snapshot,
  path: string,
  store: Store,
): Promise<void> {
  const { plan } = schedule;
  const collected = (await scanRuns([pathSource(path)])).result();
  if (
    !collected || !plan.drop_gates || plan.repeats >= FRESH_REPEATS ||
    collected.summaries.some((row) => !isFinished(row))
  ) return;
  const stored = tablesOfSnapshot(baseline, plan.drop_gates);
  const suspects = new Map(
    rowTables(collected).map((table) => {
      const before = stored.find(({ name }) => name === table.name);
      return [table.name, before && suspectsIn(pairCases(before, table), plan.drop_gates!)];
    }),
  );
  const firsts = plannedTasks(schedule).filter((task) =>
    task.repeat === 1 && suspects.get(task.profile.name)?.get(task.target.label)?.has(task.asked.id) &&
    !store.get(task)!.asked_again
  );
  const fresh = await askAgain(runner, firsts, plan.repeats);
  const problem = keepFreshRepeats(fresh, plan, store, firsts);
  if (problem && runner.harness.options.live) (await runner.harness.session()).stop.request(problem);
}

/** Adds the baseline to the last row of a compacted runs file, which then gives its verdict by itself. */
export async function storeBaseline(path: string, baseline: Baseline): Promise<void> {
  const source = pathSource(path);
  const collected = (await scanRuns([source])).result();
  const rescore = collected && rescorerFor(baseline, collected);
  const withField = (line: string, name: string, value: unknown): string =>
    value === undefined ? line : `${line.slice(0, -1)},"${name}":${JSON.stringify(value)}}`;
  async function* lines(): AsyncGenerator<string> {
    let last: string | undefined;
    for await (const { text } of linesOf(source)) {
      if (text === "") continue;
      if (last !== undefined) yield last;
      last = withField(text, "as_baseline", await rescore?.(JSON.parse(text)));
    }
    if (last !== undefined) yield withField(last, "baseline", baseline);
  }
  await writeAtomically(path, inPieces(lines()));
}
