import { InputError } from "../../core/base/error.ts";
import { type Case, hasChecks, hasLabels, isOnlyScored } from "../../core/cases/case.ts";
import { compareSweeps } from "../../core/results/runs/baseline/compare.ts";
import {
  type Baseline,
  type ProfileSnapshot,
  tablesOfSnapshot,
  takeSnapshot,
} from "../../core/results/runs/baseline/snapshot.ts";
import { applySweepGates, gateProblems } from "../../core/results/runs/gates.ts";
import type { Plan, PlannedProfile } from "../../core/results/runs/plan.ts";
import { digestOfQuestion } from "../../core/results/runs/row_summary.ts";
import { metricsOf, rowTables } from "../../core/results/runs/scores.ts";
import { ACCEPT_CHANGES } from "../../core/scores/baseline/drop_gate.ts";
import type { Schedule } from "../run/schedule.ts";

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
  const problems = gateProblems(
    onTags,
    gates,
    isPart ? undefined : compareSweeps(baseline, now, { acceptChanges: plan.accept_changes }),
  )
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
