import type { Trials } from "../../stats/fisher.ts";
import type { Checker } from "./checks/list.ts";
import type { Sample, Side } from "./result.ts";

const NO_OUTPUT = "no output";

/** Checks one side of one case. A missing output fails, whatever the checks are. */
export function checkSide(outputs: readonly (string | undefined)[] = [], failuresOf: Checker): Side {
  if (outputs.every((output) => output === undefined)) return { passed: false, passRate: 0, failures: [NO_OUTPUT] };
  const samples = outputs.map((output): Sample => {
    const failures = output === undefined ? [NO_OUTPUT] : failuresOf(output);
    return { output: output ?? "", passed: failures.length === 0, failures };
  });
  const { passed, failures, output } = samples.find((sample) => !sample.passed) ?? samples[0];
  if (samples.length === 1) return { passed, passRate: Number(passed), failures, output };
  const passRate = samples.filter((sample) => sample.passed).length / samples.length;
  return { passed, passRate, failures, output, samples };
}

export function isMissing(side: Side): boolean {
  return side.output === undefined;
}

export function trialsOf({ passRate, samples }: Side): Trials {
  const total = samples?.length ?? 1;
  return { passes: Math.round(passRate * total), total };
}
