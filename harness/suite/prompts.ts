import { allOrProblems, InputError } from "../../core/base/error.ts";
import { type Case, hasChecks, needsContext } from "../../core/cases/case.ts";
import { NO_OUTPUT, whyMissing } from "../../core/cases/checks/list.ts";
import { readCases } from "../../core/cases/read.ts";
import { FRESH_SAMPLES, promptSuspects, withConfirmation } from "../../core/results/prompts/confirm.ts";
import { isJudgeAllowed, type JudgeChoice, type PromptsJob } from "../../core/results/prompts/job.ts";
import { type CheckedCase, compareSides } from "../../core/results/prompts/regression.ts";
import type { RegressionResult } from "../../core/results/prompts/result.ts";
import { prompts } from "../../core/results/prompts/section.ts";
import { checkedCase, contestOf, withPairVotes } from "../../core/results/prompts/sides.ts";
import type { Contest, Vote } from "../../core/scorers/judge/pairs.ts";
import { isTarget } from "../../core/suite/live/targets.ts";
import { isError } from "../../core/trials/failure.ts";
import { type OutputLine, trialOf } from "../../core/trials/output_line.ts";
import { type Outputs, readOutputs } from "../../core/trials/outputs_file.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { needsJudge, type Target, type Task, tasksOf } from "../run/work.ts";
import { CONFIRMATION, saveAnswers, savedLine } from "./saved.ts";
import { type Evaluation, fileTarget, judgeOf, noOutput, offersOf, SectionRun, type SuiteRun } from "./section_run.ts";
type SideName = "baseline" | "candidate";

/** The prompts section: two targets, compared case by case. */
export async function preparePrompts(job: PromptsJob, run: SuiteRun): Promise<Evaluation<RegressionResult>> {
  const { context } = run;
  const files: Partial<Record<SideName, Outputs>> = {};
  const read = async (side: SideName): Promise<void> => {
    if (!isTarget(job[side])) files[side] = await readOutputs(job[side], context);
  };
  const faultIn = (asked: Case): string | undefined =>
    hasChecks(asked) ? undefined : "there is no check, so the case cannot fail. Add one.";
  const [, , cases] = await allOrProblems([
    () => read("baseline"),
    () => read("candidate"),
    () => readCases(job.golden, { faultIn }, context),
  ]);
  const targetOn = async (side: SideName): Promise<Target> => {
    const source = job[side];
    if (isTarget(source)) return await (await import("./targets.ts")).targetOf(`prompts.${side}`, source.target, run);
    const target = fileTarget(`prompts.${side}`, source, files[side]!, cases, storedTrial);
    requireOutput(source.name, cases, target.trialsOf);
    return target;
  };
  const targets = await allOrProblems([() => targetOn("baseline"), () => targetOn("candidate")]);
  const known = new Set(cases.map(({ id }) => id));
  const strays = Object.values(files).flatMap((outputs) => outputs.keys().filter((id) => !known.has(id)).toArray());
  const notInGolden = [...new Set(strays)];
  const profile = { name: "prompts", file: job.golden.name, cases };
  const section = await SectionRun.prepare(run, profile, targets);
  const { samples = 1, confirm = true } = job;
  const isAsked = targets.map(({ kind }) => kind !== "file");
  const sidesOf = (tasks: readonly Task[]): CheckedCase[] => checkedCases(tasks, targets);
  let tasks: Task[];

  async function evaluate(): Promise<RegressionResult> {
    tasks = await section.ask(tasksOf(profile, targets, { repeats: samples }));
    await saveAnswers(run, tasks, savedLine);
    for (const target of targets.filter(({ kind }) => kind !== "file")) {
      const own = Map.groupBy(tasks.filter((task) => task.target === target), ({ asked }) => asked);
      requireOutput(target.label, cases, (asked) => own.get(asked)!.map(({ trial }) => trial!));
    }
    let result = compareSides(sidesOf(tasks), notInGolden);
    const suspects = new Set(confirm && !isAsked.includes(false) ? promptSuspects(result) : []);
    const fresh = await section.askAgain(tasks, ({ asked }) => suspects.has(asked.id), samples, FRESH_SAMPLES);
    if (fresh) {
      await saveAnswers(run, fresh, savedLine, CONFIRMATION);
      result = withConfirmation(result, sidesOf(fresh));
    }
    if (needsJudge(profile) && !context.onlyValidates) {
      const { settings, votes, error } = (await run.harness.usedJudge)!;
      result.modelChecks = { model: settings.id, votes, error };
    }
    return job.judge.enabled ? await withPairs(result, job.judge, run) : result;
  }

  const candidates = (): Task[] => tasks.filter(({ target }) => target === targets[1]);
  return {
    offers: isAsked.includes(true) ? offersOf(cases, prompts.gateMetric) : undefined,
    run: evaluate,
    async askAgain(suspects): Promise<RegressionResult | undefined> {
      const isSuspect = ({ asked }: Task): boolean | undefined => confirm && suspects.get("candidate")?.has(asked.id);
      const fresh = await section.askAgain(candidates(), isSuspect, samples);
      return fresh && compareSides(sidesOf(fresh), []);
    },
    async rescore(baseline, edits): Promise<RegressionResult> {
      const stored = new Map(baseline.perCase.map(({ id, definition }) => [id, definition]));
      const rescored = await section.rescore(candidates(), ({ asked }) => stored.get(edits.get(asked.id)!));
      return compareSides(sidesOf(rescored), []);
    },
  };
}

/** In the golden set's order. Where only the candidate was asked, it stands for both sides. */
function checkedCases(tasks: readonly Task[], targets: readonly Target[]): CheckedCase[] {
  const byIndex: { asked: Case; before: Trial[]; after: Trial[] }[] = [];
  for (const { index, asked, target, trial } of tasks) {
    byIndex[index] ??= { asked, before: [], after: [] };
    byIndex[index][target === targets[0] ? "before" : "after"].push(trial!);
  }
  const labels = targets.map(({ label }) => label);
  return byIndex.filter(Boolean).map(({ asked, before, after }) =>
    checkedCase(asked, before.length > 0 ? before : after, after, labels)
  );
}

/** A record with an error is a missing output. Its other keys are read only for a case that needs them. */
function storedTrial(line: OutputLine, asked: Case): Trial {
  const { output, context, error } = line;
  const readsAll = asked.calls || asked.turns || (context === undefined && needsContext(asked));
  const trial = trialOf(readsAll ? line : { output, context, error }, asked);
  if (trial.status !== "infra_error") return trial;
  return noOutput(output === null || isError(error) ? NO_OUTPUT : `${NO_OUTPUT}: ${trial.errors[0]}`);
}

function requireOutput(name: string, cases: readonly Case[], trialsOf: (asked: Case) => Trial[]): void {
  const isHeard = (asked: Case, { status, answer, trace }: Trial): boolean =>
    status === "infra_error" || (trace !== undefined && asked.checks.length === 0) ||
    !whyMissing(answer ?? undefined, asked.checks);
  if (cases.some((asked) => trialsOf(asked).some((trial) => isHeard(asked, trial)))) return;
  throw new InputError(
    `${name}: the output of every golden case is missing (null, blank, cut off or an error). Check the step that wrote it.`,
  );
}

/** Adds the judge's view of which output is better. A suite file gets only what the run offers, and never a direct call. */
async function withPairs(result: RegressionResult, choice: JudgeChoice, run: SuiteRun): Promise<RegressionResult> {
  const { Judge } = await import("../run/judge.ts");
  let judge: ReturnType<typeof Judge.direct>;
  try {
    judge = isJudgeAllowed(choice)
      ? Judge.direct(run.options.concurrency)
      : await run.harness.judge(await judgeOf(run));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...result, judgeError: error.message };
  }
  const mayAsk = isJudgeAllowed(choice) || run.harness.access.openDisplay !== undefined;
  const contests = result.perCase.map(contestOf);
  const open = contests.filter((contest): contest is Contest => !("vote" in contest));
  const given = mayAsk ? await judge.compare(open) : open.map(() => "not asked" as const);
  const votes = new Map<unknown, Vote | "not asked">(open.map((contest, index) => [contest, given[index]]));
  const decided = contests.map((contest) => votes.get(contest) ?? contest as Vote);
  return withPairVotes(result, decided, judge.settings.id, judge.error);
}
