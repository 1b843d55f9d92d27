import { allOrProblems, InputError } from "../../core/base/error.ts";
import { type Case, hasChecks, judgedCheck, needsContext } from "../../core/cases/case.ts";
import { NO_OUTPUT } from "../../core/cases/checks/list.ts";
import { readCases } from "../../core/cases/read.ts";
import {
  type CheckedCase,
  compareSides,
  FRESH_SAMPLES,
  promptSuspects,
  withConfirmation,
} from "../../core/results/prompts/regression.ts";
import type { PromptCase, RegressionResult } from "../../core/results/prompts/result.ts";
import { isJudgeAllowed, prompts, type PromptsJob } from "../../core/results/prompts/section.ts";
import { checkedCase, whyUnheard } from "../../core/results/prompts/sides.ts";
import type { Contest, Vote } from "../../core/scorers/judge/pairs.ts";
import { isTarget } from "../../core/suite/live/targets.ts";
import { isError } from "../../core/trials/failure.ts";
import { type OutputLine, trialOf } from "../../core/trials/output_line.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { askAgain } from "../run/follow_up.ts";
import { needsJudge, type Target, type Task, tasksOf } from "../run/work.ts";
import { fileTarget, readWithOutputs } from "./file_target.ts";
import { CONFIRMATION, saveAnswers, savedLine } from "./saved.ts";
import { type Evaluation, judgeOf, offersOf, SectionRun, type SuiteRun } from "./section_run.ts";

/** The prompts section: two targets, compared case by case. */
export async function preparePrompts(job: PromptsJob, run: SuiteRun): Promise<Evaluation<RegressionResult>> {
  const { context } = run;
  const { golden, samples = run.suite.run?.repeats ?? 1, confirm = true } = job;
  const sources = { "prompts.baseline": job.baseline, "prompts.candidate": job.candidate };
  const faultIn = (asked: Case): string | undefined =>
    hasChecks(asked) ? undefined : "there is no check, so the case cannot fail. Add one.";
  const { cases, files } = await readWithOutputs(sources, () => readCases(golden, { faultIn }, context), context);
  const profile = { name: "prompts", file: golden.name, cases };
  const readLine = lineReader();
  const targets = await allOrProblems(
    Object.entries(sources).map(([label, source]) => async () => {
      if (isTarget(source)) return await (await import("./targets.ts")).targetOf(label, source.target, profile, run);
      const target = fileTarget(label, source, files.get(label)!, cases, readLine);
      requireOutput(source.name, cases.some((asked) => target.trialsOf(asked).some((trial) => isHeard(asked, trial))));
      return target;
    }),
  );
  const [baseline, candidate] = targets;
  const live = targets.filter(({ kind }) => kind !== "file");
  const known = new Set(cases.map(({ id }) => id));
  const notInGolden = [...new Set(files.values().flatMap((outputs) => outputs.keys().filter((id) => !known.has(id))))];
  const section = await SectionRun.prepare(run, profile, targets);
  const sidesOf = (tasks: readonly Task[]): CheckedCase[] => checkedCases(tasks, baseline);
  let tasks: Task[];

  /** An unchanged output is graded once, and stands for both sides. */
  function isShared({ asked, target }: Task): boolean {
    if (target !== baseline || target.kind !== "file" || candidate.kind !== "file") return false;
    const [before, after] = [target.trialsOf(asked), candidate.trialsOf(asked)];
    return before.length === after.length && before.every((trial, index) => trial === after[index]);
  }

  async function evaluate(): Promise<RegressionResult> {
    tasks = await section.ask(tasksOf(profile, targets, { repeats: samples }).filter((task) => !isShared(task)));
    await saveAnswers(run, tasks, savedLine);
    for (const target of live) {
      requireOutput(target.label, tasks.some((task) => task.target === target && isHeard(task.asked, task.trial!)));
    }
    let result = compareSides(sidesOf(tasks), notInGolden);
    const suspects = new Set(confirm && live.length === 2 ? promptSuspects(result) : []);
    if (suspects.size > 0) {
      const asked = tasks.filter(({ asked }) => suspects.has(asked.id));
      const fresh = section.counted(await askAgain(section.runner, asked, samples, FRESH_SAMPLES));
      await saveAnswers(run, fresh, savedLine, CONFIRMATION);
      result = withConfirmation(result, sidesOf(fresh));
    }
    if (needsJudge(profile) && !context.onlyValidates) {
      const { settings, votes, error } = (await run.harness.usedJudge)!;
      result.modelChecks = { model: settings.id, votes, error };
    }
    return job.judge.enabled ? await withPairs(result, isJudgeAllowed(job.judge), run) : result;
  }

  const candidates = (): Task[] => tasks.filter(({ target }) => target === candidate);
  return {
    offers: live.length > 0 ? offersOf(cases, prompts.gateMetric) : undefined,
    run: evaluate,
    async askAgain(suspects): Promise<RegressionResult | undefined> {
      const fresh = await section.confirm(confirm ? candidates() : [], suspects.get("candidate"), samples);
      return fresh.length > 0 ? compareSides(sidesOf(fresh), []) : undefined;
    },
    async rescore({ perCase }, edits): Promise<RegressionResult> {
      const stored = new Map(perCase.map(({ id, definition }) => [id, definition]));
      return compareSides(sidesOf(await section.rescore(candidates(), (id) => stored.get(edits.get(id)!))), []);
    },
  };
}

/** In the golden set's order. */
function checkedCases(tasks: readonly Task[], baseline: Target): CheckedCase[] {
  const byIndex: { asked: Case; before: Trial[]; after: Trial[] }[] = [];
  for (const { index, asked, target, trial } of tasks) {
    byIndex[index] ??= { asked, before: [], after: [] };
    byIndex[index][target === baseline ? "before" : "after"].push(trial!);
  }
  return byIndex.filter(Boolean).map(({ asked, before, after }) => checkedCase(asked, before, after));
}

/** Reads a file's lines. A text that a case has just had gives the same trial, if nothing else is checked. */
function lineReader(): (line: OutputLine, asked: Case) => Trial {
  const texts = new Map<Case, Trial>();
  return (line, asked) => {
    const { output, context, error } = line;
    // The other keys are read only for a case that needs them.
    const readsAll = asked.calls || asked.turns || asked.definition.errorPattern ||
      (context === undefined && needsContext(asked));
    const isText = !readsAll && context === undefined && error === undefined && !judgedCheck(asked);
    const earlier = texts.get(asked);
    if (isText && earlier && earlier.answer === output) return earlier;
    const trial = trialOf(readsAll ? line : { output, context, error }, asked, { keepsResults: true });
    // A record with an error is a missing output.
    if (trial.status === "infra_error") {
      const why = output === null || isError(error) ? NO_OUTPUT : `${NO_OUTPUT}: ${trial.errors[0]}`;
      const causes = output === null && !isError(error) ? [] : trial.errors;
      return { status: "model_error", answer: null, errors: [...causes, why], transcript: [] };
    }
    if (isText && trial.answer === output) texts.set(asked, trial);
    return trial;
  };
}

function isHeard(asked: Case, trial: Trial): boolean {
  return trial.status === "infra_error" || !whyUnheard(asked, trial);
}

function requireOutput(name: string, hasAny: boolean): void {
  if (hasAny) return;
  throw new InputError(
    `${name}: the output of every golden case is missing (null, blank, cut off or an error). Check the step that wrote it.`,
  );
}

/** Adds the judge's view of which output is better. A suite file gets only what the run offers, and never a direct call. */
async function withPairs(result: RegressionResult, isDirect: boolean, run: SuiteRun): Promise<RegressionResult> {
  const { Judge } = await import("../run/judge.ts");
  let judge: ReturnType<typeof Judge.direct>;
  try {
    judge = isDirect ? Judge.direct(run.options.concurrency) : await run.harness.judge(await judgeOf(run));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...result, judgeError: error.message };
  }
  const contests = result.perCase.map(contestOf);
  const open = contests.filter((contest): contest is Contest => !("vote" in contest));
  const given = (isDirect || run.harness.access.openDisplay ? await judge.compare(open) : []).values();
  const tally: RegressionResult["judge"] = { model: judge.settings.id, baseline: 0, candidate: 0, tie: 0, unjudged: 0 };
  const perCase = contests.map((contest, index) => {
    const answer = "vote" in contest ? contest : given.next().value ?? "not asked";
    const vote: Vote = answer === "not asked" ? { vote: "unjudged", reason: "The judge was not asked." } : answer;
    if (answer === "not asked") tally.notAsked = (tally.notAsked ?? 0) + 1;
    tally[vote.vote] = (tally[vote.vote] ?? 0) + 1;
    return { ...result.perCase[index], judge: vote };
  });
  return { ...result, perCase, judge: tally, judgeError: judge.error };
}

/** The two outputs for the judge to compare, or the vote where there is nothing to ask. */
function contestOf({ input, baseline: before, candidate: after }: PromptCase): Contest | Vote {
  // Not `output`, which of several samples is a failing one.
  const [baseline, candidate] = [before, after].map(({ samples, output }) =>
    samples?.find((one) => one.output !== "")?.output ?? output
  );
  if (baseline === undefined || candidate === undefined) return { vote: "unjudged", reason: "One side has no output." };
  return baseline === candidate ? { vote: "tie", reason: "The outputs are the same." } : { input, baseline, candidate };
}
