import { totalOf } from "../../base/omitted.ts";
import type { Trials } from "../../stats/fisher.ts";
import type { PromptCase, Side } from "./result.ts";

export function isMissing(side: Side): boolean {
  return side.output === undefined || side.missing === true;
}

export function trialsOf(side: Side): Trials {
  const total = totalOf(side, "samples") || 1;
  return { passes: Math.round(side.passRate * total), total };
}

/** A model check got no vote, so the case has neither passed nor failed. */
export function isUndecided(one: Pick<PromptCase, "baseline" | "candidate" | "confirmation">): boolean {
  const { baseline, candidate } = one.confirmation ?? one;
  return Boolean(baseline.undecided ?? candidate.undecided);
}

/** A side's output, if its case only says what must not be said. */
export function unguardedAnswer(
  one: Pick<PromptCase, "definition" | "baseline" | "candidate">,
  side: "baseline" | "candidate",
): string | undefined {
  return one.definition?.checks?.every(({ not }) => not) && !one.definition.expected_calls
    ? one[side].output
    : undefined;
}
