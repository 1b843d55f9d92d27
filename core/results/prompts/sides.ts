// Turns trials into the cases of the prompts section.
import { clip } from "../../base/text.ts";
import type { Case } from "../../cases/case.ts";
import { NO_OUTPUT, whyMissing } from "../../cases/checks/list.ts";
import { sectionDigest } from "../../cases/digests.ts";
import { failureLines } from "../../scorers/calls/findings.ts";
import { hasOpenChecks } from "../../scorers/grade.ts";
import { reasonsIn } from "../../scorers/text.ts";
import type { Trial } from "../../trials/trial.ts";
import type { CheckedCase } from "./regression.ts";
import type { Sample, Side, SideName } from "./result.ts";
import { isMissing, isUndecided } from "./statuses.ts";

/** With no trials `before`, the candidate's stand for both sides. */
export function checkedCase(asked: Case, before: readonly Trial[], after: readonly Trial[]): CheckedCase {
  const { id, question, tags, definition } = asked;
  const candidate = sideOf(asked, after, "candidate");
  if (after.some(({ forbidden_calls }) => forbidden_calls?.length)) candidate.forbidden = true;
  const baseline = before.length > 0 ? sideOf(asked, before, "baseline") : candidate;
  const one = { id, input: question || undefined, tags, digest: sectionDigest(asked), definition, baseline, candidate };
  const failsOnBoth = before.length > 0 && !baseline.passed && candidate.passRate === 0;
  const isDecided = !isMissing(baseline) && !isMissing(candidate) && !isUndecided(one);
  const added = failsOnBoth && isDecided ? newlyFailed(asked, before, after) : [];
  return added.length > 0 ? { ...one, newlyFailed: added } : one;
}

/** Why a trial holds no answer, if it does not. A case that checks only calls needs none. */
export function whyUnheard({ checks }: Case, { status, answer, errors, trace }: Trial): string | undefined {
  if (status === "model_error" && errors.at(-1)?.startsWith(NO_OUTPUT)) return errors.at(-1);
  return checks.length === 0 && trace ? undefined : whyMissing(answer ?? undefined, checks);
}

/** A missing output fails, whatever the checks are. A side with an outage has neither passed nor failed. */
function sideOf(asked: Case, trials: readonly Trial[], name: SideName): Side {
  const down = trials.find(({ status }) => status === "infra_error");
  if (down) return undecidedSide(name, down.errors.at(-1)!);
  if (trials.every((trial) => whyUnheard(asked, trial))) {
    const said = trials.find(({ answer }) => answer?.trim());
    const side = { passed: false, passRate: 0, failures: [whyUnheard(asked, said ?? trials[0])!] };
    return said ? { ...side, output: said.answer!, missing: true } : side;
  }
  // Beside samples that came, a request that failed would pass for a flaky answer.
  const lost = name === "candidate" && trials.find(({ errors }) => errors[1]?.startsWith(NO_OUTPUT));
  if (lost) return undecidedSide(name, lost.errors[0]);
  const samples = trials.map((trial): Sample => {
    const output = trial.answer ?? "";
    const failures = [...failedCalls(trial, asked), ...reasonsIn(trial.checks!)];
    return hasOpenChecks(trial)
      ? { output, passed: false, failures, undecided: reasonsIn(trial.checks!, null) }
      : { output, passed: trial.passed === true, failures };
  });
  const shown = samples.find(({ undecided }) => undecided) ?? samples.find(({ passed }) => !passed) ?? samples[0];
  const { passed, failures, output, undecided } = shown;
  const passRate = samples.filter((sample) => sample.passed).length / samples.length;
  return { passed, passRate, failures, output, ...undecided && { undecided }, ...samples.length > 1 && { samples } };
}

function undecidedSide(name: SideName, why: string): Side {
  return { passed: false, passRate: 0, failures: [], undecided: [`prompts.${name} gave no answer: ${clip(why, 300)}`] };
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
