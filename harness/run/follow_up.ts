// What a comparison with a baseline needs beyond today's scores: those on the baseline's version of the edited cases,
// and fresh repeats of the cases that seem broken.
import { count } from "../../core/base/text.ts";
import { type Case, compileCase, judgedCheck } from "../../core/cases/case.ts";
import type { Definition } from "../../core/cases/schema.ts";
import { mapGuarded } from "../../core/matching/guard.ts";
import { pairingsWith } from "../../core/results/runs/baseline/compare.ts";
import {
  earlierVersions,
  isStale,
  marksOn,
  NO_MARKS,
  summaryAs,
  type Version,
} from "../../core/results/runs/baseline/edits.ts";
import { plannedIn, type Snapshot } from "../../core/results/runs/baseline/snapshot.ts";
import { isFinished, rowOf, taskKey } from "../../core/results/runs/row.ts";
import { summariseRow } from "../../core/results/runs/row_summary.ts";
import { followUpsOf, type RowTable, valuesOver } from "../../core/results/runs/scores.ts";
import { graded, hasOpenChecks, regraded } from "../../core/scorers/grade.ts";
import { suspectsIn } from "../../core/scores/baseline/compare.ts";
import { FRESH_REPEATS } from "../../core/scores/baseline/drop_gate.ts";
import { outage } from "../../core/trials/exchanges.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { IN_MEMORY, type Runner } from "./runner.ts";
import { keyOfTask, type Store, type Task } from "./work.ts";

/** A runs file's rows may not all fit in memory, so this many cases are scored again at a time. */
const BATCH = 200;

/** The tasks as they score on another version of their cases, bar those that lack what it reads. A vote may be missing. */
export async function rescore(
  runner: Runner,
  tasks: readonly Task[],
  versionOf: (id: string) => Definition | undefined,
  store = IN_MEMORY,
): Promise<Task[]> {
  const edited = tasks.filter(({ asked }) => versionOf(asked.id));
  const versions = new Map<Case, Case>();
  for (const asked of new Set(edited.map(({ asked }) => asked))) {
    versions.set(asked, await compileCase(asked, versionOf(asked.id)!));
  }
  const rescored = mapGuarded(edited, (task): Task => {
    const asked = versions.get(task.asked)!;
    const trial = regraded(asked, store.get(task)!, task.asked.definition, task.profile);
    const judging = trial && hasOpenChecks(trial) ? "pending" : "done";
    return { ...task, asked, trial: trial && { ...trial, judging, judge_cost_usd: null } };
  });
  await runner.run([], rescored.filter(({ trial }) => trial?.judging === "pending"));
  runner.excuseMissingReply();
  return rescored.filter(({ trial }) => trial && trial.status !== "infra_error");
}

/** Asks each suspect `repeats` more times, and gives the fresh tasks. */
export async function askAgain(
  runner: Runner,
  suspects: readonly Task[],
  repeatsSoFar: number,
  repeats: number,
): Promise<Task[]> {
  const firsts = suspects.filter(({ repeat, target }) => repeat === 1 && target.kind !== "file")
    // The baseline's version may need a judge, and today's cases none.
    .filter(({ asked }) => runner.trust || !judgedCheck(asked));
  const tasks = firsts.flatMap((task) =>
    Array.from({ length: repeats }, (_, at) => ({ ...task, repeat: repeatsSoFar + at + 1, trial: undefined }))
  );
  if (tasks.length > 0 && runner.harness.options.live) {
    const { display } = await runner.harness.session();
    display.note(`confirming ${count(firsts.length, "suspect answer")}: each is asked ${repeats} more times`);
  }
  return await runner.run(tasks);
}

/**
 * Asks a drop gate's suspects often enough to tell a broken case from an unlucky one. Gives none if they were, or if a
 * replay lacks the replies, as when it was recorded against another baseline.
 */
export async function confirm(runner: Runner, suspects: readonly Task[], repeatsSoFar: number): Promise<Task[]> {
  const fresh = await askAgain(runner, repeatsSoFar < FRESH_REPEATS ? suspects : [], repeatsSoFar, FRESH_REPEATS);
  return runner.excuseMissingReply() ? [] : fresh;
}

/**
 * Keeps both kinds of follow-up on the rows of `tables`, so that the rows alone give the verdict. Gives the fresh
 * tasks, and why one is missing, in which case the first round stands.
 */
export async function followUpRows(
  runner: Runner,
  baseline: Snapshot,
  tables: readonly RowTable[],
  tasks: readonly Task[],
  store: Store,
): Promise<{ fresh: Task[]; problem?: string }> {
  const [{ plan }] = tables;
  const summaries = new Map(tables.flatMap(({ rows }) => rows).map((row) => [taskKey(row), row]));
  const today = new Map(tasks.map((task) => [keyOfTask(task), task]));
  const keep = (task: Task, marks: (trial: Trial) => Partial<Trial>): void => {
    const own = today.get(keyOfTask(task))!;
    const trial = store.get(own)!;
    store.put(own, { ...trial, ...marks(trial) });
  };

  const suspects: Task[] = [];
  const versionOf = new Map<Case, Version>();
  for (const pairing of pairingsWith(baseline, tables, plan.drop_gates)) {
    const own = tasks.filter(({ profile }) => profile.name === pairing.after.name);
    const versions = earlierVersions(baseline, pairing);
    for (const task of own) {
      const summary = summaries.get(keyOfTask(task))!;
      if (!isStale(summary, versions.get(task.asked.id))) continue;
      Object.assign(summary, NO_MARKS);
      keep(task, () => ({ ...NO_MARKS, withdrawn: true }));
    }
    const asBaseline = new Map<string, Case>();
    const edited = own.filter(({ asked }) => versions.has(asked.id));
    for (const batch of Map.groupBy(edited, ({ index }) => Math.floor(index / BATCH)).values()) {
      for (const task of await rescore(runner, batch, (id) => versions.get(id)!.definition, store)) {
        const was = versions.get(task.asked.id)!;
        asBaseline.set(task.asked.id, task.asked);
        versionOf.set(task.asked, was);
        const marks = marksOn(was, rowOf(task, task.trial!));
        Object.assign(summaries.get(keyOfTask(task))!, marks);
        const votes = task.trial!.judge_cost_usd ?? 0;
        keep(task, ({ earlier_cost_usd = 0 }) => ({ ...marks, earlier_cost_usd: earlier_cost_usd + votes }));
      }
    }
    const ids = suspectsIn(pairing, plan.drop_gates ?? [], followUpsOf(tables));
    for (const task of own) {
      if (!ids.get(task.target.label)?.has(task.asked.id) || summaries.get(keyOfTask(task))!.asked_again) continue;
      suspects.push({ ...task, asked: asBaseline.get(task.asked.id) ?? task.asked });
    }
  }

  // A file that is judged again has no server to ask.
  const fresh = await confirm(runner, plan.selection.rejudge ? [] : suspects, plan.repeats);
  let problem: string | undefined;
  for (const repeats of Map.groupBy(fresh, (task) => keyOfTask({ ...task, repeat: 1 })).values()) {
    const first = today.get(keyOfTask({ ...repeats[0], repeat: 1 }))!;
    const was = versionOf.get(repeats[0].asked);
    const rows = repeats.map((task) => rowOf(task, task.trial ?? outage("not asked")))
      .map((row) => was ? summaryAs(was, row) : summariseRow(row));
    const unfinished = rows.find((row) => !isFinished(row));
    // Today's bans count, whichever version was asked.
    const forbidden = mapGuarded(repeats, ({ trial, profile }) => trial && graded(first.asked, trial, profile))
      .flatMap((trial) => trial?.forbidden_calls ?? []);
    keep(first, ({ earlier_cost_usd = 0, forbidden_calls }) => ({
      asked_again: unfinished ? undefined : valuesOver(rows, plannedIn(baseline, first.profile.name)),
      withdrawn: unfinished && true,
      earlier_cost_usd: rows.reduce((sum, { spend }) => sum + spend, earlier_cost_usd),
      forbidden_calls: forbidden_calls && [...new Set([...forbidden_calls, ...forbidden])],
    }));
    if (unfinished) problem ??= `a suspect could not be asked again: ${unfinished.problem}`;
  }
  return { fresh, problem };
}
