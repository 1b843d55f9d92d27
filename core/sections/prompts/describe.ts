import { CASE_STATUSES, failsRun, type PromptCase, type RegressionResult, type Side } from "./result.ts";
import { isMissing, trialsOf } from "./side.ts";
import { overallText, regressionFailures } from "./verdict.ts";
import {
  type Block,
  type Cell,
  heading,
  left,
  list,
  note,
  right,
  SHOWN_ROWS,
  status,
  table,
} from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import type { TestCase } from "../../base/report.ts";
import { clip, count, decimal, pText, someOf } from "../../base/text.ts";
import { PROMPT_STATUSES } from "./statuses.ts";

const REASON_LENGTH = 600;

export function regressionBlocks(regression: RegressionResult): Block[] {
  const { cases, perCase, overall, judge } = regression;
  const shown = CASE_STATUSES.flatMap((wanted) => perCase.filter((one) => one.status === wanted).slice(0, SHOWN_ROWS))
    .slice(0, SHOWN_ROWS);
  const unchecked = totalOf(regression, "notInGolden");
  const reasons = shown.flatMap(({ id, candidate }) => candidate.failures.map((failure) => `${id}: ${failure}`));
  return [
    heading("Prompts"),
    ...table(
      [right("cases"), right("baseline pass rate"), right("candidate pass rate")],
      [regression],
      (
        { baselinePassRate, candidatePassRate },
      ) => [String(cases), decimal(baselinePassRate), decimal(candidatePassRate)],
    ),
    ...table(
      ["case", "baseline", "candidate", "outcome", ...judge ? ["judge"] : []].map(left),
      shown,
      (one) => [
        one.id,
        sideCell(one.baseline),
        sideCell(one.candidate),
        statusCell(one),
        ...judge ? [one.judge?.vote ?? ""] : [],
      ],
      { total: cases },
    ),
    ...list(reasons, (reason) => clip(reason, REASON_LENGTH), { limit: 2 * SHOWN_ROWS }),
    ...unchecked > 0
      ? [note(`Not in the golden set, so not checked: ${someOf(regression.notInGolden, unchecked)}.`, "warning")]
      : [],
    ...overall ? [note(`${overallText(overall).replace("the", "The")}.`)] : [],
    ...judge ? judgeBlocks(judge, shown) : [],
    note(regression.summary, regression.verdict === "pass" ? "good" : "bad"),
  ];
}

function sideCell(side: Side): Cell {
  if (isMissing(side)) return { text: "no output", tone: "bad" };
  const { passes, total } = trialsOf(side);
  if (total === 1) return status(side.passed);
  return { text: `${passes}/${total}`, tone: side.passed ? "good" : passes === 0 ? "bad" : "warning" };
}

function judgeBlocks(judge: NonNullable<RegressionResult["judge"]>, shown: readonly PromptCase[]): Block[] {
  const { model, baseline, candidate, tie, unjudged } = judge;
  return [
    note(
      `Judge ${model}, which does not affect the verdict: candidate ${candidate}, baseline ${baseline}, ` +
        `tie ${tie}, unjudged ${unjudged}.`,
    ),
    ...list(
      shown.filter((one) => one.judge && one.judge.vote !== "tie"),
      ({ id, judge }) => clip(`${id}: ${judge!.vote}: ${judge!.reason}`, REASON_LENGTH),
    ),
  ];
}

/** Has a failure exactly when the section fails the run. */
export function regressionTests(regression: RegressionResult): TestCase[] {
  const { perCase, overall, judgeError, summary } = regression;
  const cut = regression.cases - perCase.length;
  const failures = regressionFailures(regression).join("; ") || undefined;
  return [
    ...perCase.map(caseTest),
    ...overall ? [{ name: "whole set", [overall.significantDrop ? "failure" : "output"]: overallText(overall) }] : [],
    ...cut > 0
      ? [{ name: `whole set, with ${count(cut, "case")} not listed`, failure: failures, output: summary }]
      : [],
    ...judgeError ? [{ name: "judge", error: judgeError }] : [],
  ];
}

function caseTest(one: PromptCase): TestCase {
  const { id, baseline, candidate, pValue, judge } = one;
  const test: TestCase = { name: id, output: judge && `judge: ${judge.vote}: ${judge.reason}` };
  if (candidate.passed) return test;
  const samples = (side: Side): string => `${trialsOf(side).passes}/${trialsOf(side).total}`;
  const counts = pValue === undefined ? "" : ` (${samples(baseline)} to ${samples(candidate)}, p ${pText(pValue)})`;
  const reason = `${PROMPT_STATUSES[one.status].label}${counts}: ${candidate.failures.join("\n")}`;
  return { ...test, [failsRun(one) ? "failure" : "skipped"]: reason };
}

function statusCell({ status }: PromptCase): Cell {
  const { label, tone } = PROMPT_STATUSES[status];
  return { text: tone === "bad" ? label.toUpperCase() : label, tone };
}
