import { InputError } from "../../core/base/error.ts";
import { type Case, hasChecks, hasLabels, isOnlyScored } from "../../core/cases/case.ts";
import { pathSource } from "../../core/input/source.ts";
import { writeAtomically } from "../../core/report/write.ts";
import { compareSweeps, pairingsWith } from "../../core/results/runs/baseline/compare.ts";
import { rescorerFor } from "../../core/results/runs/baseline/edits.ts";
import {
  type Baseline,
  type ProfileSnapshot,
  type Snapshot,
  tablesOfSnapshot,
  takeSnapshot,
} from "../../core/results/runs/baseline/snapshot.ts";
import { applySweepGates, gateProblems } from "../../core/results/runs/gates.ts";
import type { Plan, PlannedProfile } from "../../core/results/runs/plan.ts";
import { isFinished } from "../../core/results/runs/row.ts";
import { digestOfQuestion } from "../../core/results/runs/row_summary.ts";
import { currentLines, inPieces, scanRuns } from "../../core/results/runs/runs_reader.ts";
import { metricsOf, rowTables } from "../../core/results/runs/scores.ts";
import { suspectsIn } from "../../core/scores/baseline/compare.ts";
import { ACCEPT_CHANGES, FRESH_REPEATS } from "../../core/scores/baseline/drop_gate.ts";
import { plannedTasks } from "../run/plan.ts";
import type { Runner } from "../run/runner.ts";
import type { Schedule } from "../run/schedule.ts";
import { askAgain, keepFreshRepeats } from "../run/stored_run.ts";
import type { Store } from "../run/work.ts";

/** `lacks` names the metrics that it will have no value for. */
type Question = ProfileSnapshot["questions"][number] & { lacks?: string[] };

/**
 * Throws, before anything is spent, when a gate could not be decided even if every answer were perfect. It applies
 * the very gates to such answers, so that the rules are written once.
 */
export function requireDecidable(baseline: Baseline | undefined, schedule: Schedule, isRejudging: boolean): void {
  const { plan, stored } = schedule;
  const onTags = plan.gates.filter(({ tag }) => tag !== undefined);
  if (!baseline && !plan.drop_gates && onTags.length === 0) return;
  const asked: { name: string; questions: Question[] }[] = isRejudging
    ? takeSnapshot(stored!.plan, rowTables(stored!)).profiles
    : schedule.profiles.map(({ name, cases }) => ({ name, questions: cases.map(questionOf) }));
  const profiles = plan.profiles.map((one) =>
    atBest(plan, one, asked.find(({ name }) => name === one.name)!.questions)
  );
  const now = { file: "", plan, profiles };
  const gates = tablesOfSnapshot(now, onTags).flatMap((table, at) => applySweepGates(onTags, plan.profiles[at], table));
  // A shard's stored answers are compared only when merged.
  const isPart = isRejudging && baseline !== undefined && (plan.shard?.count ?? 1) > 1;
  const problems = gateProblems(onTags, gates, isPart ? undefined : compareSweeps(baseline, now))
    // Whether edits need accepting shows only in the answers.
    .filter((text) => !text.includes(ACCEPT_CHANGES));
  if (problems.length > 0) throw new InputError(problems.map((text) => `${text}.`));
}

function questionOf(one: Case): Question {
  const lacks = [
    ...hasChecks(one) && !isOnlyScored(one) ? [] : ["pass_rate"],
    ...hasLabels(one) ? [] : ["context_recall"],
  ];
  return { id: one.id, digest: digestOfQuestion(one), input: one.question, tags: one.tags, lacks };
}

/** Each question scores the best that it could. */
function atBest(plan: Plan, planned: PlannedProfile, questions: Question[]): ProfileSnapshot {
  const gates = [...plan.gates.filter(({ tag }) => tag), ...plan.drop_gates ?? []];
  // Every sweep has the tool use rate, which shows whether the two share anything.
  const needed = ["tool_use_rate", ...gates.map(({ metric }) => metric)];
  const metrics = metricsOf(planned).filter(({ name, appliesTo }) => needed.includes(name) && appliesTo(planned))
    .map(({ name, range: [low, high], isBudget }) => ({
      name,
      values: questions.map(({ lacks }) => lacks?.includes(name) ? null : isBudget ? low : high),
    }));
  const models = plan.models.map(({ label }) => ({ label, rows: 0, unjudged: 0, metrics, usage: [], tools: [] }));
  return { name: planned.name, questions, has_votes: true, models };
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
  const gates = plan.drop_gates;
  if (!gates || plan.repeats >= FRESH_REPEATS) return;
  const collected = (await scanRuns([pathSource(path)])).result();
  if (!collected?.summaries.every(isFinished)) return;
  const pairings = pairingsWith(baseline, rowTables(collected), gates);
  const suspects = new Map(pairings.map((pairing) => [pairing.after.name, suspectsIn(pairing, gates)]));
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
  const rowIndex = await scanRuns([source]);
  const collected = rowIndex.result();
  if (!collected) return;
  const rescore = rescorerFor(baseline, collected);
  let left = collected.summaries.length;
  // Parsing and writing the row again would round its long integers.
  const withField = (line: string, name: string, value: unknown): string =>
    value === undefined ? line : `${line.slice(0, -1)},"${name}":${JSON.stringify(value)}}`;
  async function* lines(): AsyncGenerator<string> {
    for await (const line of currentLines([source], rowIndex)) {
      const marked = withField(line, "as_baseline", await rescore?.(JSON.parse(line)));
      yield --left === 0 ? withField(marked, "baseline", baseline) : marked;
    }
  }
  await writeAtomically(path, inPieces(lines()));
}
