// Turns trials into the cases of the prompts section.
import { clip } from "../../base/text.ts";
import type { Case } from "../../cases/case.ts";
import { NO_OUTPUT, whyMissing } from "../../cases/checks/list.ts";
import { sectionDigest } from "../../cases/digests.ts";
import { failureLines } from "../../scorers/calls/findings.ts";
import { hasOpenChecks } from "../../scorers/grade.ts";
import type { Contest, Vote } from "../../scorers/judge/pairs.ts";
import { reasonsIn } from "../../scorers/text.ts";
import type { Trial } from "../../trials/trial.ts";
import type { CheckedCase } from "./regression.ts";
import type { PromptCase, RegressionResult, Sample, Side } from "./result.ts";
import { isMissing, isUndecided } from "./side.ts";

export function checkedCase(
  asked: Case,
  before: readonly Trial[],
  after: readonly Trial[],
  names: readonly string[],
): CheckedCase {
  const { id, question, tags, definition } = asked;
  const baseline = sideOf(asked, before, names[0]);
  const candidate = sideOf(asked, after, names[1]);
  const one = { id, input: question || undefined, tags, digest: sectionDigest(asked), definition, baseline, candidate };
  const isDecided = !isMissing(baseline) && !isMissing(candidate) && !isUndecided(one);
  const added = isDecided && !baseline.passed && candidate.passRate === 0 ? newlyFailed(asked, before, after) : [];
  return added.length > 0 ? { ...one, newlyFailed: added } : one;
}

/** Why a trial holds no answer, if it does not. A case that checks only calls needs none. */
function whyUnheard({ checks }: Case, { status, answer, errors, trace }: Trial): string | undefined {
  if (status === "model_error" && errors.at(-1)?.startsWith(NO_OUTPUT)) return errors.at(-1);
  return checks.length === 0 && trace ? undefined : whyMissing(answer ?? undefined, checks);
}

/** A missing output fails, whatever the checks are. A side with an outage has neither passed nor failed. */
function sideOf(asked: Case, trials: readonly Trial[], name: string): Side {
  const down = trials.find(({ status }) => status === "infra_error");
  if (down) {
    return {
      passed: false,
      passRate: 0,
      failures: [],
      undecided: [`${name} gave no answer: ${clip(down.errors.at(-1)!, 300)}`],
    };
  }
  if (trials.every((trial) => whyUnheard(asked, trial))) {
    const said = trials.find(({ answer }) => answer?.trim());
    const side = { passed: false, passRate: 0, failures: [whyUnheard(asked, said ?? trials[0])!] };
    return said ? { ...side, output: said.answer!, missing: true } : side;
  }
  const samples = trials.map((trial): Sample => {
    const output = trial.answer ?? "";
    const failures = [...failedCalls(trial, asked), ...reasonsIn(trial.checks!)];
    const undecided = hasOpenChecks(trial) ? reasonsIn(trial.checks!, null) : undefined;
    return undecided
      ? { output, passed: false, failures, undecided }
      : { output, passed: trial.passed === true, failures };
  });
  const shown = samples.find(({ undecided }) => undecided) ?? samples.find(({ passed }) => !passed) ?? samples[0];
  const { passed, failures, output, undecided } = shown;
  const passRate = samples.filter((sample) => sample.passed).length / samples.length;
  return { passed, passRate, failures, output, ...undecided && { undecided }, ...samples.length > 1 && { samples } };
}

function failedCalls({ expected_calls: outcome }: Trial, { calls }: Case): string[] {
  return outcome?.passed === false ? failureLines(outcome, calls!.settings) : [];
}

/** Of a case that fails on both sides: why the candidate always fails checks that the baseline always passed. */
function newlyFailed(asked: Case, ...sides: (readonly Trial[])[]): string[] {
  const [before, after] = sides.map((trials) => trials.filter((trial) => !whyUnheard(asked, trial)));
  const isNew = (fails: (trial: Trial) => boolean): boolean => !before.some(fails) && after.every(fails);
  const broken = after[0].checks!.filter((_, index) => isNew(({ checks }) => checks![index].passed === false));
  return [
    ...isNew(({ expected_calls }) => expected_calls?.passed === false) ? failedCalls(after[0], asked) : [],
    ...broken.map(({ reason }) => reason!),
  ];
}

/** The two outputs for the judge to compare, or the vote where there is nothing to ask. */
export function contestOf({ input, baseline: before, candidate: after }: PromptCase): Contest | Vote {
  // Not `output`, which of several samples is a failing one.
  const [baseline, candidate] = [before, after].map(({ samples, output }) =>
    samples?.find((one) => one.output !== "")?.output ?? output
  );
  if (baseline === undefined || candidate === undefined) return { vote: "unjudged", reason: "One side has no output." };
  return baseline === candidate ? { vote: "tie", reason: "The outputs are the same." } : { input, baseline, candidate };
}

export function withPairVotes(
  result: RegressionResult,
  given: readonly (Vote | "not asked")[],
  model: string,
  judgeError?: string,
): RegressionResult {
  const votes = given.map((vote): Vote =>
    vote === "not asked" ? { vote: "unjudged", reason: "The judge was not asked." } : vote
  );
  const tally: NonNullable<RegressionResult["judge"]> = { model, baseline: 0, candidate: 0, tie: 0, unjudged: 0 };
  for (const { vote } of votes) tally[vote] = (tally[vote] ?? 0) + 1;
  const notAsked = given.filter((vote) => vote === "not asked").length;
  const perCase = result.perCase.map((one, index) => ({ ...one, judge: votes[index] }));
  return { ...result, perCase, judge: { ...tally, ...notAsked > 0 && { notAsked } }, judgeError };
}
