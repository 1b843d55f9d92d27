import type { Report } from "../../base/report.ts";
import { type Block, heading, note } from "../../base/blocks.ts";
import type { TestSuite } from "../../base/report.ts";
import { count, dollars } from "../../base/text.ts";
import { gateBlocks, gateTests } from "../../scores/gates/describe.ts";
import { sliceTests } from "../../scores/slices.ts";
import { forbiddenReasons } from "./conduct.ts";
import { profileBlocks } from "./describe.ts";
import { QUESTION } from "./scores.ts";
import { type Summary, sweepVerdict } from "./summary.ts";

const NAME = "sweep";

/** Every format but the page, which also needs the rows. */
export function sweepReport(summary: Summary): Report {
  return {
    name: NAME,
    data: summary,
    verdict: sweepVerdict(summary),
    document: () => ({
      title: NAME,
      blocks: [
        overview(summary),
        ...summary.profiles.flatMap((profile) => [
          heading(`Profile ${profile.name}: ${count(profile.questions, ...QUESTION)}`),
          ...profileBlocks(profile, summary),
        ]),
        ...gateBlocks(summary.gates),
        { kind: "verdict", status: summary.status, reason: summary.reason },
      ],
    }),
    testSuites: () => testSuites(summary),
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

function testSuites({ complete, problems, profiles, gates, slices, forbidden }: Summary): TestSuite[] {
  // A gate's problem has its own case below.
  const isSound = complete && problems.length === gates.filter(({ error }) => error).length;
  const failure = forbiddenReasons(forbidden).filter(({ kind }) => kind === "failure").map(({ text }) => text).join(
    "; ",
  );
  return [
    {
      name: NAME,
      cases: [
        { name: "every task finished", error: isSound ? undefined : problems[0] },
        ...forbidden ? [{ name: "no forbidden call", failure: failure || undefined }] : [],
      ],
    },
    {
      name: "profiles",
      cases: profiles.map(({ name, verdict, warnings }) => ({
        name,
        output: [...verdict ? [verdict.summary] : [], ...warnings].join("\n"),
      })),
    },
    { name: "slices", cases: sliceTests(slices) },
    { name: "gates", cases: gateTests(gates) },
  ];
}
