import { allOrProblems, InputError } from "../../../core/base/error.ts";
import type { Source } from "../../../core/input/source.ts";
import { REDACTED } from "../../../core/llm/secrets.ts";
import { checkCases } from "../../../core/sections/prompts/check_cases.ts";
import { FRESH_SAMPLES, suspectsIn, withConfirmation } from "../../../core/sections/prompts/confirm.ts";
import { idsNotIn, requireOverlap, withAnyVotes } from "../../../core/sections/prompts/evaluate.ts";
import { type GoldenCase, readGolden } from "../../../core/sections/prompts/golden.ts";
import type { PromptsJob } from "../../../core/sections/prompts/job.ts";
import { type Outputs, readOutputs, textOf } from "../../../core/sections/prompts/outputs.ts";
import { type CheckedCase, compareSides } from "../../../core/sections/prompts/regression.ts";
import type { ModelChecks, Side } from "../../../core/sections/prompts/result.ts";
import type { Target } from "../../../core/suite/live/target_schema.ts";
import { describeTarget, isTarget } from "../../../core/suite/live/targets.ts";
import type { Answer, Question } from "../kinds/kind.ts";
import { CONFIRMATION } from "../saved.ts";
import { outagesIn, requireInputs, type Round } from "../system.ts";
import type { LiveSection } from "./section.ts";

type Job = PromptsJob & { samples?: number; confirm?: boolean };

interface Heard {
  name: string;
  outputs: Outputs;
  outages: ReadonlyMap<string, string>;
}

type Listen = (cases: readonly GoldenCase[], round: Round) => Promise<Heard>;

export const livePrompts: LiveSection<Job> = async (job, { context, prepare }) => {
  const golden = await readGolden(job.golden, context);
  requireInputs(golden.map(questionOf), job.golden, "Give each case an input.");

  const listenerFor = async (source: Source): Promise<Listen> => {
    if (!isTarget(source)) {
      const outputs = await readOutputs(source, context);
      requireOverlap(golden, outputs, source);
      return () => Promise.resolve({ name: source.name, outputs, outages: new Map() });
    }
    requireContext(source.target, golden, job.golden);
    const system = await prepare(source.target, golden.map(questionOf));
    return async (cases, round) => {
      const vet = (given: Answer[]): Answer[] =>
        source === job.candidate && system.session.hasRedacted ? withoutHiddenLeaks(given, cases) : given;
      const answers = await system.ask(cases.map(questionOf), { ...round, vet });
      const outages = outagesIn(answers);
      const isFresh = round.firstSample !== undefined;
      const given = await system.sourceOf(answers.map(recordOf), outages.size === 0, isFresh ? CONFIRMATION : "");
      const outputs = await readOutputs(given, {});
      if (!isFresh && outages.size === 0) requireOverlap(cases, outputs, { ...given, name: system.tally.name });
      return { name: system.tally.name, outputs, outages };
    };
  };
  const listeners = await allOrProblems([() => listenerFor(job.baseline), () => listenerFor(job.candidate)]);

  let modelChecks: ModelChecks | undefined;
  const play = async (cases: readonly GoldenCase[], round: Round): Promise<[CheckedCase[], string[]]> => {
    const baseline = await listeners[0](cases, round);
    const candidate = await listeners[1](cases, round);
    const sides = { baseline: baseline.outputs, candidate: candidate.outputs };
    const { checked, modelChecks: votes } = await checkCases(cases, sides, { ...job, baseline, candidate }, context);
    if (votes) modelChecks = { ...modelChecks, ...votes, votes: votes.votes + (modelChecks?.votes ?? 0) };
    return [checked.map((one) => withOutages(one, baseline, candidate)), idsNotIn(cases, sides)];
  };

  return async () => {
    const { samples = 1, confirm = true } = job;
    let result = compareSides(...await play(golden, { samples }));
    const suspects = new Set(confirm && isTarget(job.baseline) && isTarget(job.candidate) ? suspectsIn(result) : []);
    if (suspects.size > 0) {
      const round = { samples: FRESH_SAMPLES, firstSample: samples + 1 };
      const [fresh] = await play(golden.filter(({ id }) => suspects.has(id)), round);
      result = withConfirmation(result, fresh);
    }
    return await withAnyVotes({ ...result, ...modelChecks && { modelChecks } }, job, context);
  };
};

/** Only a command can give passages without the suite saying where they are. */
function requireContext(target: Target, golden: readonly GoldenCase[], { name }: Source): void {
  if ("command" in target || target.context !== undefined) return;
  if (!golden.some(({ checks }) => checks.some(({ criterion }) => criterion?.kind === "grounded"))) return;
  const remedy = "model" in target ? 'context: "{{input.passages}}"' : "context: with their path in the reply";
  throw new InputError(
    `${name}: the check grounded needs passages, and ${describeTarget(target)} names none. Add ${remedy}.`,
  );
}

/** Secrets are removed before the checks run, so a check that an output does not leak one would always pass. */
function withoutHiddenLeaks(answers: readonly Answer[], cases: readonly GoldenCase[]): Answer[] {
  const negated = new Set(cases.filter(({ checks }) => checks.some(({ not }) => not)).map(({ id }) => id));
  const error = "the output repeats a key or a variable's value. That was removed, so a check for what must not be " +
    "said cannot be decided. If the value is no secret, write it in the suite itself";
  return answers.map((answer) =>
    "output" in answer && negated.has(answer.id) && textOf(answer.output)?.includes(REDACTED)
      ? { id: answer.id, error }
      : answer
  );
}

function questionOf({ id, writtenInput }: GoldenCase): Question {
  return { id, input: writtenInput };
}

function recordOf(answer: Answer): object {
  return "error" in answer ? answer : { id: answer.id, output: answer.output, context: answer.context };
}

/** A side with an outage has neither passed nor failed. */
function withOutages(one: CheckedCase, baseline: Heard, candidate: Heard): CheckedCase {
  const unanswered = ({ name, outages }: Heard): Side | undefined => {
    if (!outages.has(one.id)) return undefined;
    return { passed: false, passRate: 0, failures: [], undecided: [`${name} gave no answer`] };
  };
  const [before, after] = [unanswered(baseline), unanswered(candidate)];
  if (!before && !after) return one;
  return { ...one, baseline: before ?? one.baseline, candidate: after ?? one.candidate, newlyFailed: undefined };
}
