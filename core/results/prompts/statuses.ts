import { totalOf } from "../../base/omitted.ts";
import type { Tone } from "../../base/verdict.ts";
import type { Trials } from "../../stats/fisher.ts";
import type { PromptCase, Side, SideName } from "./result.ts";

/** How every format, the page too, words a golden case's status. */
export const PROMPT_STATUSES: Record<PromptCase["status"], { label: string; tone: Tone }> = {
  regression: { label: "regression", tone: "bad" },
  missing: { label: "missing from the candidate", tone: "bad" },
  newFailure: { label: "fails with no baseline", tone: "bad" },
  undecided: { label: "undecided", tone: "warning" },
  failing: { label: "fails on both sides", tone: "warning" },
  flaky: { label: "flaky", tone: "warning" },
  improvement: { label: "improvement", tone: "good" },
  pass: { label: "pass", tone: "good" },
};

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
  side: SideName,
): string | undefined {
  return one.definition?.checks?.every(({ not }) => not) && !one.definition.expected_calls
    ? one[side].output
    : undefined;
}
