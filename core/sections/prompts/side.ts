import type { Trials } from "../../stats/fisher.ts";
import type { Side } from "./result.ts";

export function isMissing(side: Side): boolean {
  return side.output === undefined || side.missing === true;
}

export function trialsOf({ passRate, samples }: Side): Trials {
  const total = samples?.length ?? 1;
  return { passes: Math.round(passRate * total), total };
}
