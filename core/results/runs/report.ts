import { type Block, heading, note } from "../../base/blocks.ts";
import type { Report } from "../../base/report.ts";
import { count, dollars } from "../../base/text.ts";
import { BASELINE_TITLE } from "../../scores/baseline/describe.ts";
import { gateBlocks } from "../../scores/gates/describe.ts";
import { comparisonBlocks } from "./baseline/describe.ts";
import { profileBlocks } from "./describe.ts";
import { sweepTests } from "./junit.ts";
import type { RowSummary } from "./row_summary.ts";
import { QUESTION } from "./scores.ts";
import { type Summary, sweepVerdict } from "./summary.ts";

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
      blocks: [
        overview(summary),
        ...summary.profiles.flatMap((profile) => [
          heading(`Profile ${profile.name}: ${count(profile.questions, ...QUESTION)}`),
          ...profileBlocks(profile, summary),
        ]),
        ...summary.baseline ? [heading(BASELINE_TITLE), ...comparisonBlocks(summary.baseline)] : [],
        ...gateBlocks(summary.gates),
        { kind: "verdict", status: summary.status, reason: summary.reason },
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
