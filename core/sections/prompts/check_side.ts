import { checkerOf, type CompiledCheck, NO_OUTPUT, whyMissing, whyUndecided } from "./checks/list.ts";
import type { Output } from "./outputs.ts";
import type { Sample, Side } from "./result.ts";
import { isMissing, isUndecided } from "./side.ts";

/** Checks one side of one case. A missing output fails, whatever the checks are. */
export function checkSide(outputs: readonly Output[], checks: readonly CompiledCheck[]): Side {
  if (outputs.every(({ text }) => whyMissing(text, checks))) {
    const output = outputs.find(({ text }) => text?.trim())?.text;
    const side = { passed: false, passRate: 0, failures: [whyMissing(output, checks)!] };
    return output === undefined ? side : { ...side, output, missing: true };
  }
  const failuresOf = checkerOf(checks);
  const samples = outputs.map(({ text, rulings }): Sample => {
    if (text === undefined) return { output: "", passed: false, failures: [NO_OUTPUT] };
    const failures = failuresOf(text, rulings);
    const undecided = whyUndecided(text, checks, rulings);
    if (undecided.length > 0) return { output: text, passed: false, failures, undecided };
    return { output: text, passed: failures.length === 0, failures };
  });
  const shown = samples.find(({ undecided }) => undecided) ?? samples.find(({ passed }) => !passed) ?? samples[0];
  const { passed, failures, output, undecided } = shown;
  const passRate = samples.filter((sample) => sample.passed).length / samples.length;
  return { passed, passRate, failures, output, ...undecided && { undecided }, ...samples.length > 1 && { samples } };
}

/** Of a case that fails on both sides: why the candidate always fails checks that the baseline always passed. */
export function newlyFailed(
  sides: { baseline: Side; candidate: Side },
  baselineOutputs: readonly Output[],
  candidateOutputs: readonly Output[],
  checks: readonly CompiledCheck[],
): string[] | undefined {
  const { baseline, candidate } = sides;
  if (checks.length < 2 || baseline.passed || candidate.passRate > 0) return undefined;
  if (isMissing(baseline) || isMissing(candidate) || isUndecided(sides)) return undefined;
  const before = baselineOutputs.filter(({ text }) => !whyMissing(text, checks));
  const after = candidateOutputs.filter(({ text }) => !whyMissing(text, checks));
  const failures = checks.flatMap((check) => {
    const checker = checkerOf([check]);
    const failuresOf = ({ text, rulings }: Output): string[] => checker(text!, rulings);
    const fails = (output: Output): boolean => failuresOf(output).length > 0;
    return !before.some(fails) && after.every(fails) ? failuresOf(after[0]) : [];
  });
  return failures.length > 0 ? failures : undefined;
}
