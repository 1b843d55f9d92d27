import { checkerOf, type CompiledCheck, NO_OUTPUT, whyMissing } from "./checks/list.ts";
import type { Sample, Side } from "./result.ts";
import { isMissing } from "./side.ts";

type Samples = readonly (string | undefined)[];

/** Checks one side of one case. A missing output fails, whatever the checks are. */
export function checkSide(outputs: Samples = [], checks: readonly CompiledCheck[]): Side {
  if (outputs.every((output) => whyMissing(output, checks))) {
    const output = outputs.find((text) => text?.trim());
    const side = { passed: false, passRate: 0, failures: [whyMissing(output, checks)!] };
    return output === undefined ? side : { ...side, output, missing: true };
  }
  const failuresOf = checkerOf(checks);
  const samples = outputs.map((output): Sample => {
    const failures = output === undefined ? [NO_OUTPUT] : failuresOf(output);
    return { output: output ?? "", passed: failures.length === 0, failures };
  });
  const { passed, failures, output } = samples.find((sample) => !sample.passed) ?? samples[0];
  if (samples.length === 1) return { passed, passRate: Number(passed), failures, output };
  const passRate = samples.filter((sample) => sample.passed).length / samples.length;
  return { passed, passRate, failures, output, samples };
}

/** Of a case that fails on both sides: why the candidate always fails checks that the baseline always passed. */
export function newlyFailed(baseline: Side, candidate: Side, checks: readonly CompiledCheck[]): string[] | undefined {
  if (checks.length < 2 || baseline.passed || candidate.passRate > 0) return undefined;
  if (isMissing(baseline) || isMissing(candidate)) return undefined;
  const answers = (side: Side): string[] =>
    (side.samples ?? [side]).map(({ output }) => output!).filter((output) => !whyMissing(output, checks));
  const before = answers(baseline);
  const after = answers(candidate);
  const failures = checks.flatMap((check) => {
    const failuresOf = checkerOf([check]);
    const fails = (output: string): boolean => failuresOf(output).length > 0;
    return !before.some(fails) && after.every(fails) ? failuresOf(after[0]) : [];
  });
  return failures.length > 0 ? failures : undefined;
}
