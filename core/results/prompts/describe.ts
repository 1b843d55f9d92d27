import {
  type Block,
  caseHeading,
  type Cell,
  deciding,
  figure,
  lead,
  left,
  linked,
  list,
  note,
  right,
  SHOWN_ROWS,
  status,
  table,
  textOf,
  under,
} from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import type { TestCase } from "../../base/report.ts";
import { clip, count, pText, someOf } from "../../base/text.ts";
import { sentenceOf } from "../../base/verdict.ts";
import { powerSentence } from "../../scores/power.ts";
import { CASE_STATUSES, failsRun, type PromptCase, type RegressionResult, type Side } from "./result.ts";
import { CASE } from "./scores.ts";
import { isMissing, trialsOf } from "./side.ts";
import { PROMPT_STATUSES } from "./statuses.ts";
import { overallText, regressionFailures, undecidedReasons } from "./verdict.ts";

const REASON_LENGTH = 600;
const VERDICT_TONES = { pass: "good", regressed: "bad", incomplete: "warning" } as const;

export function regressionBlocks(regression: RegressionResult): Block[] {
  const { cases, baselinePassRate, candidatePassRate, overall, modelChecks, judge } = regression;
  const unchecked = totalOf(regression, "notInGolden");
  return [
    ...lead([note(regression.summary, VERDICT_TONES[regression.verdict])]),
    ...under(
      "Pass rates as a table",
      table(
        [left("cases"), right("baseline pass rate"), deciding(right("candidate pass rate"))],
        [cases],
        () => [String(cases), figure(baselinePassRate), figure(candidatePassRate)],
        { label: "Pass rates" },
      ),
    ),
    ...unchecked > 0
      ? lead([note(`Not in the golden set, so not checked: ${someOf(regression.notInGolden, unchecked)}.`, "warning")])
      : [],
    ...confirmationNote(regression),
    ...overall ? [note(`${overallText(overall).replace("the", "The")}.`)] : [],
    ...reachOf(overall).map((text) => note(text)),
    ...singleOutputNote(regression),
    ...modelChecks
      ? [note(`Model checks: ${count(modelChecks.votes, "vote")} by the judge ${modelChecks.model}.`)]
      : [],
    ...judge ? lead([judgeNote(judge)]) : [],
  ];
}

function confirmationNote({ confirmation }: RegressionResult): Block[] {
  if (!confirmation) return [];
  const { suspects, samples } = confirmation;
  return [note(
    `${count(suspects, "case")} looked worse at first, and ${suspects === 1 ? "was" : "were"} decided on ${samples} ` +
      "fresh samples a side. The pass rates are those of the first round.",
  )];
}

/** What the whole-set test could have found, when it found nothing. */
function reachOf(overall: RegressionResult["overall"]): string[] {
  return overall?.power && !overall.significantDrop ? [powerSentence(overall.power, overall.cases!, CASE)] : [];
}

/** Chance flips a case either way equally often, so the improvements show how many regressions it could explain. */
function singleOutputNote(regression: RegressionResult): Block[] {
  const regressions = totalOf(regression, "regressions");
  const explained = Math.min(regressions, totalOf(regression, "improvements"));
  if (regression.overall || explained === 0) return [];
  return [note(
    `With one output a side, and flips both ways, chance alone could explain about ${explained} of ` +
      `${count(regressions, "regression")}. Give several samples to tell.`,
  )];
}

export function goldenCaseBlocks({ cases, perCase, judge }: RegressionResult): Block[] {
  const shown = CASE_STATUSES.flatMap((wanted) => perCase.filter((one) => one.status === wanted).slice(0, SHOWN_ROWS))
    .slice(0, SHOWN_ROWS);
  const reasons = shown.flatMap((one) => reasonsOf(one).map((text) => `${one.id}: ${text}`));
  return [
    ...table(
      [...["case", "baseline", "candidate"].map(left), deciding(left("outcome")), ...judge ? [left("judge")] : []],
      shown,
      (one) => [
        linked(one.id, { id: one.id }),
        sideCell((one.confirmation ?? one).baseline),
        sideCell((one.confirmation ?? one).candidate),
        statusCell(one),
        ...judge ? [one.judge?.vote ?? ""] : [],
      ],
      { total: cases },
    ),
    ...list(reasons, (reason) => clip(reason, REASON_LENGTH), { limit: 2 * SHOWN_ROWS }),
    ...list(
      shown.filter((one) => one.judge && one.judge.vote !== "tie" && judge?.notAsked !== cases),
      ({ id, judge }) => clip(`${id}: ${judge!.vote}: ${judge!.reason}`, REASON_LENGTH),
    ),
  ];
}

export function whyPromptFailed({ perCase }: RegressionResult, id: string): string | undefined {
  const one = perCase.find((other) => other.id === id);
  return one && reasonsOf(one).join("; ");
}

export function explainPrompt({ perCase }: RegressionResult, id: string): Block[] {
  return perCase.filter((one) => one.id === id).flatMap((one) => [
    ...caseHeading(id, one.input),
    note(textOf(statusCell(one)), PROMPT_STATUSES[one.status].tone),
    ...(["baseline", "candidate"] as const).flatMap((name) => {
      const side = (one.confirmation ?? one)[name];
      return [
        note(`${name} (${textOf(sideCell(side))}): ${clip(side.output ?? "", 2000)}`),
        ...list([...side.undecided ?? [], ...side.failures], String),
      ];
    }),
    ...one.judge ? [note(`The judge: ${one.judge.vote}: ${one.judge.reason}`)] : [],
  ]);
}

function reasonsOf(one: PromptCase): string[] {
  const { baseline, candidate } = one.confirmation ?? one;
  const { newlyFailed } = one;
  const undecided = new Set([...candidate.undecided ?? [], ...baseline.undecided ?? []]);
  const failures = candidate.failures.map((text) => newlyFailed?.includes(text) ? `newly fails ${text}` : text);
  return [...undecided, ...failures];
}

function sideCell(side: Side): Cell {
  if (side.undecided) return { text: "undecided", tone: "warning" };
  if (isMissing(side)) return { text: "no output", tone: "bad" };
  const { passes, total } = trialsOf(side);
  if (total === 1) return status(side.passed);
  return { text: `${passes}/${total}`, tone: side.passed ? "good" : passes === 0 ? "bad" : "warning" };
}

function judgeNote(
  { model, baseline, candidate, tie, order, unjudged }: NonNullable<RegressionResult["judge"]>,
): Block {
  return note(
    `Judge ${model}, which does not affect the verdict: candidate ${candidate}, baseline ${baseline}, ` +
      `tie ${tie}, ${order ? `followed the order ${order}, ` : ""}unjudged ${unjudged}.`,
  );
}

/** Has a failure exactly when the section fails the run. */
export function regressionTests(regression: RegressionResult): TestCase[] {
  const { perCase, overall, judgeError, summary } = regression;
  const cut = regression.cases - perCase.length;
  const failures = regressionFailures(regression).map(sentenceOf).join("; ") || undefined;
  const wholeSet = overall && [overallText(overall), ...reachOf(overall)].join(". ");
  const error = undecidedReasons(regression)[0]?.text;
  return [
    ...perCase.map(caseTest),
    ...overall ? [{ name: "whole set", [overall.significantDrop ? "failure" : "output"]: wholeSet }] : [],
    ...cut > 0
      ? [{ name: `whole set, with ${count(cut, "case")} not listed`, failure: failures, error, output: summary }]
      : [],
    ...judgeError ? [{ name: "judge", error: judgeError }] : [],
  ];
}

function caseTest(one: PromptCase): TestCase {
  const { id, pValue, judge } = one;
  const { baseline, candidate } = one.confirmation ?? one;
  const test: TestCase = { name: id, output: judge && `judge: ${judge.vote}: ${judge.reason}` };
  if (one.status === "undecided") return { ...test, error: `undecided: ${reasonsOf(one).join("\n")}` };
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
