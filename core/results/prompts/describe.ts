import { type Block, lead, list, note } from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import { clip, count, pText, someOf } from "../../base/text.ts";
import { powerSentence } from "../../scores/power.ts";
import type { CaseOutcome } from "../../scores/section.ts";
import { CASE_STATUSES, type RegressionResult, type Side } from "./result.ts";
import { PROMPT_STATUSES, trialsOf } from "./statuses.ts";
import { overallText } from "./verdict.ts";

const REASON_LENGTH = 600;
const VERDICT_TONES = { pass: "good", regressed: "bad", incomplete: "warning" } as const;

export function regressionBlocks(regression: RegressionResult): Block[] {
  const { cases, overall, confirmation, modelChecks, judge, notInGolden } = regression;
  const unchecked = someOf(notInGolden, totalOf(regression, "notInGolden"));
  const remarks = [
    confirmation && `${count(confirmation.suspects, "case")} looked worse at first, so ${confirmation.samples} fresh ` +
      "samples a side decided. The pass rates are those of the first round.",
    overall && `${overallText(overall).replace("the", "The")}.`,
    overall?.power && !overall.significantDrop && powerSentence(overall.power, overall.cases!, ["case", "cases"]),
    !overall && chanceText(regression),
    modelChecks && `Model checks: ${count(modelChecks.votes, "vote")} by the judge ${modelChecks.model}.`,
  ];
  return [
    ...lead([note(regression.summary, VERDICT_TONES[regression.verdict])]),
    ...lead(unchecked ? [note(`Not in the golden set, so not checked: ${unchecked}.`, "warning")] : []),
    ...remarks.flatMap((text) => text ? note(text) : []),
    ...lead(judge ? [judgeNote(judge)] : []),
    ...list(
      regression.perCase.filter((one) => one.judge && one.judge.vote !== "tie" && judge?.notAsked !== cases),
      ({ id, judge }) => clip(`${id}: ${judge!.vote}: ${judge!.reason}`, REASON_LENGTH),
    ),
  ];
}

/** Chance flips a case either way equally often, so the improvements show how many regressions it could explain. */
function chanceText(regression: RegressionResult): string | undefined {
  const regressions = totalOf(regression, "regressions");
  const explained = Math.min(regressions, totalOf(regression, "improvements"));
  if (explained === 0) return undefined;
  return `With one output a side, and flips both ways, chance alone could explain about ${explained} of ` +
    `${count(regressions, "regression")}. Give several samples to tell.`;
}

/** Those most in need of attention come first. */
export function promptOutcomes({ perCase }: RegressionResult): CaseOutcome[] {
  return CASE_STATUSES.flatMap((wanted) => perCase.filter(({ status }) => status === wanted)).map((one) => {
    const { id, input, status, newlyFailed, pValue } = one;
    const { baseline, candidate } = one.confirmation ?? one;
    const undecided = new Set([...candidate.undecided ?? [], ...baseline.undecided ?? []]);
    if (status === "undecided") return { id, input, state: "undecided", why: [...undecided].join("; ") };
    if (candidate.passed) return { id, state: "passed" };
    const failures = candidate.failures.map((text) => newlyFailed?.includes(text) ? `newly fails ${text}` : text);
    const passes = (side: Side): string => `${trialsOf(side).passes}/${trialsOf(side).total}`;
    const label = status === "regression" ? "" : `${PROMPT_STATUSES[status].label}: `;
    const test = pValue === undefined ? "" : ` (${passes(baseline)} to ${passes(candidate)}, p ${pText(pValue)})`;
    return { id, input, state: "failed", why: label + failures.join("; ") + test };
  });
}

function judgeNote(
  { model, baseline, candidate, tie, order, unjudged }: NonNullable<RegressionResult["judge"]>,
): Block {
  return note(
    `Judge ${model}, which does not affect the verdict: candidate ${candidate}, baseline ${baseline}, ` +
      `tie ${tie}, ${order ? `followed the order ${order}, ` : ""}unjudged ${unjudged}.`,
  );
}
