import type { Tone } from "../../base/verdict.ts";
import type { PromptCase } from "./result.ts";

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
