import { type Block, heading, leadOf, note } from "../../base/blocks.ts";
import type { Report } from "../../base/report.ts";
import { count, dollars } from "../../base/text.ts";
import { BASELINE_TITLE } from "../../scores/baseline/describe.ts";
import { briefOf } from "../../scores/brief.ts";
import { gateBlocks } from "../../scores/gates/describe.ts";
import { comparisonBlocks, wordingBlocks } from "./baseline/describe.ts";
import { profileBlocks } from "./describe.ts";
import { whyRowFailed } from "./describe_causes.ts";
import { sweepTests } from "./junit.ts";
import type { RowSummary } from "./row_summary.ts";
import { QUESTION } from "./scores.ts";
import { type ProfileSummary, type Summary, sweepVerdict } from "./summary.ts";

const NAME = "sweep";

/** Every format but the page, which also needs whole rows. JUnit has a case for each question and model in `rows`. */
export function sweepReport(
  summary: Summary,
  rows: readonly RowSummary[] = [],
  verdict = sweepVerdict(summary),
): Report {
  return {
    name: NAME,
    data: summary,
    verdict,
    document: () => ({
      title: NAME,
      ...briefOf({
        verdict,
        gates: summary.gates,
        baseline: summary.baseline,
        causes: summary.baseline && wordingBlocks(summary.baseline),
        leads: summary.profiles.map((profile) => {
          const blocks = leadOf(profileBlocks(profile, summary));
          return { title: titleOf(profile), blocks, decision: profile.verdict ? blocks : [] };
        }),
        caseOf(id, { section, variant }) {
          const profile = summary.profiles.find(({ name }) => name === section);
          const row = rows.find((one) => one.qid === id && one.profile === section);
          return profile && { question: row?.question, why: whyRowFailed(profile, id, variant) };
        },
      }),
      detail: () => [
        overview(summary),
        ...summary.profiles.flatMap((profile) => [heading(titleOf(profile)), ...profileBlocks(profile, summary)]),
        ...summary.baseline ? [heading(BASELINE_TITLE), ...comparisonBlocks(summary.baseline)] : [],
        ...gateBlocks(summary.gates),
      ],
    }),
    testSuites: () => sweepTests(summary, rows),
  };
}

export function spendText({ total_usd, known_usd }: Summary["spend"]): string {
  return total_usd === null && known_usd > 0 ? `at least ${dollars(known_usd)}` : dollars(total_usd);
}

function overview({ tasks, judge, repeats, spend }: Summary): Block {
  return note(
    `${tasks.finished} of ${count(tasks.planned, "task")} finished, ${count(repeats, "repeat")}; ` +
      `${judge === null ? "no judge" : `judged by ${judge}`}; spend ${spendText(spend)}.`,
  );
}

function titleOf({ name, questions }: ProfileSummary): string {
  return `Profile ${name}: ${count(questions, ...QUESTION)}`;
}
