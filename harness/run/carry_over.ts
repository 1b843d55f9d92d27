import { InputError, quote } from "../../core/base/error.ts";
import { type Case, demandsIn, readsResults } from "../../core/cases/case.ts";
import { checksDigest } from "../../core/cases/digests.ts";
import { mapGuarded } from "../../core/matching/guard.ts";
import { isMeasure } from "../../core/ranking/measure.ts";
import type { Plan, PlannedProfile } from "../../core/results/runs/plan.ts";
import { ownTags, type Row } from "../../core/results/runs/row.ts";
import { graded, hasOpenChecks, regraded, settle } from "../../core/scorers/grade.ts";
import { hasVotes, unjudged, withoutVotes } from "../../core/scorers/judge/votes.ts";
import type { Trial } from "../../core/trials/trial.ts";
import type { Task } from "./work.ts";

/** A stored row in a resumed sweep. A failed row that the sweep no longer wants is dropped; an answer never is. */
export function carriedOver(
  row: Row,
  task: Task | undefined,
  plan: Plan,
  file: string,
): Row | undefined {
  const refusal = (why: string, remedy: string): InputError =>
    new InputError(`${file}: cannot resume: ${why}, so its rows would not be alike. Undo that, or ${remedy}.`);
  const isSweep = plan.suite === undefined;
  const startAnew = `start a new ${isSweep ? "sweep" : "run"}`;
  if (!task) {
    if (row.status === "infra_error") return undefined;
    throw refusal(`the config or flags have changed and leave out ${describe(row)}`, startAnew);
  }
  const { asked: question, index, profile } = task;
  const placed = {
    ...row,
    category: question.category ?? null,
    tags: ownTags(question),
    question_index: index,
    sweep: plan,
  };
  if (row.status === "infra_error") {
    return { ...placed, ...graded(question, placed, profile, row), ...marksBeforeJudging(placed) };
  }

  const changed = (part: (of: Plan) => unknown): boolean => part(row.sweep) !== part(plan);
  const profileIn = ({ profiles }: Plan): PlannedProfile => profiles.find(({ name }) => name === row.profile)!;
  const modelIn = ({ models }: Plan): Plan["models"][number] => models.find(({ label }) => label === row.model)!;
  const serverIn = (of: Plan): Plan | Plan["models"][number] => modelIn(of).tools_digest ? modelIn(of) : of;
  const targetChange = task.target.kind === "model"
    ? `the id, provider or params of the model ${quote(row.model)} changed, or its own system_prompt or mcp`
    : `the target ${quote(row.model)} changed`;
  const answerChange = [
    changed((of) => modelIn(of).digest) && targetChange,
    changed((of) => JSON.stringify(profileIn(of).hit_fields ?? {})) && "docId or docText changed",
    changed((of) => of.outputs_digest) && "a file of outputs changed",
    changed((of) => profileIn(of).prompt_digest) && `the system_prompt of ${quote(row.profile)} changed`,
    changed((of) => of.run_digest) && "run.temperature, max_tool_iterations or max_tool_result_chars changed",
    changed((of) => serverIn(of).tools_digest) && "the MCP server's tools changed",
    changed((of) => serverIn(of).instructions_digest) && "the MCP server's instructions changed",
    changed((of) => of.isolate === "task") && "mcp.isolate changed",
    changed((of) => of.max_calls_per_turn) && "run.max_calls_per_turn changed",
    !isAskedAlike(row, question) && `the question ${quote(row.qid)} changed`,
  ].find(Boolean);
  if (answerChange) throw refusal(answerChange, startAnew);

  const hasNewChecks = row.checks_digest !== checksDigest(question);
  const hasScorers = Boolean(profile.scorers?.length) || row.checks.some(({ by_scorer }) => by_scorer);
  // A scorer's script may have been edited unseen, so it runs again wherever the row still has all that it reads.
  const isRescored = row.status === "ok" && hasScorers && hasCalls(row);
  const hasScores = Object.keys(row.scores).length > 0;
  // New checks void the judge's votes, which leaves it only its scores to keep.
  const wasJudged = row.status === "ok" && (row.judging === "done" || row.judging === "unusable") &&
    (hasScores || (!hasNewChecks && (hasVotes(row) || !isRescored)));
  const rubricChange = changed((of) => profileIn(of).rubric_digest) ||
    row.expectation !== (question.expectation ?? null);
  if (wasJudged && rubricChange) {
    const parts = `${hasScorers ? "a scorer's command, or " : ""}the judge, dimensions or expectation`;
    throw refusal(`${parts} changed for ${describe(row)}`, isSweep ? "use --rejudge" : startAnew);
  }
  const hasNewMeasures = changed((of) => profileIn(of).metrics?.filter(isMeasure).join());
  if (hasNewChecks || hasNewMeasures) {
    if (readsResults(question) || demandsIn(question).some(({ calls }) => calls)) requireTranscript(row, file);
    const [marked] = mapGuarded(
      [row],
      () => regraded(question, placed, hasNewChecks ? undefined : question.definition, profile),
    );
    if (!marked) {
      throw refusal(
        `${describe(row)} has no stored result for each verify call, and its checks changed`,
        startAnew,
      );
    }
    Object.assign(placed, marked, {
      checks_digest: checksDigest(question),
      definition: question.definition,
      asked_again: undefined,
    });
  }
  const isSettled = wasJudged && !hasOpenChecks(placed);
  if (isRescored) Object.assign(placed, withOpenScorers(placed, profile.scorers ?? []));
  if (isSettled && !hasOpenChecks(placed)) return placed;
  if (isSettled && row.judging === "done") return { ...placed, judging: "pending" };
  const earlier_cost_usd = row.earlier_cost_usd + (row.judge_cost_usd ?? 0);
  if (wasJudged) {
    return {
      ...placed,
      earlier_cost_usd,
      judging: "pending",
      judge_cost_usd: null,
      judge_replies: [],
      judge_error: null,
    };
  }
  return awaitingJudge({ ...placed, earlier_cost_usd }, question, file);
}

/** A stored row, to be judged again. The expectation is part of the rubric, so the current one is used. */
export function rejudged(row: Row, current: Case | undefined, plan: Plan, file: string): Row {
  if (hasVotes(row) && (current && checksDigest(current)) !== row.checks_digest) {
    throw new InputError(
      `${file}: the checks changed for ${describe(row)}, so the judge cannot vote on them again. ` +
        "Undo that, or apply the new checks first with --resume and the old judge.",
    );
  }
  return awaitingJudge({ ...row, sweep: plan }, current && isAskedAlike(row, current) ? current : row, file);
}

function withOpenScorers(row: Row, scorers: readonly string[]): Trial {
  const others = <Value>(marks?: Record<string, Value>): Record<string, Value> | undefined =>
    marks && Object.fromEntries(Object.entries(marks).filter(([name]) => !scorers.includes(name)));
  const open = scorers.map((type) => ({ type, passed: null, by_scorer: true as const }));
  const checks = [...row.checks.filter(({ by_scorer }) => !by_scorer), ...open];
  return settle({ ...row, checks, metrics: others(row.metrics), reasons: others(row.reasons) });
}

function isAskedAlike(row: Row, { question, turns }: Case): boolean {
  return row.question === question && row.turns?.length === turns?.length;
}

function awaitingJudge(stored: Row, { expectation = null }: { expectation?: string | null }, file: string): Row {
  const row = { ...stored, ...withoutVotes(stored) };
  const marks = marksBeforeJudging(row);
  if (marks.judging === "pending") requireTranscript(row, file);
  return { ...row, expectation, ...marks };
}

function marksBeforeJudging(row: Row): Partial<Trial> {
  const { dimensions } = row.sweep.profiles.find(({ name }) => name === row.profile)!;
  return unjudged(row, dimensions, row.sweep.judge !== null);
}

function hasCalls({ transcript, trace, called_any_tool }: Row): boolean {
  return transcript !== null || Boolean(trace) || !called_any_tool;
}

function requireTranscript(row: Row, file: string): void {
  if (hasCalls(row)) return;
  throw new InputError(
    `${file}: ${describe(row)} has no transcript, so it cannot be scored again on what its tools returned. ` +
      "Start a new sweep with run.save_transcripts set to true.",
  );
}

function describe({ model, qid, profile }: Row): string {
  return `the answer of ${quote(model)} to ${quote(qid)} in ${quote(profile)}`;
}
