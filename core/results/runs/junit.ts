import type { TestCase, TestSuite } from "../../base/report.ts";
import { sentenceOf } from "../../base/verdict.ts";
import { allGateReasons } from "../../scores/baseline/reasons.ts";
import { gateTests } from "../../scores/gates/describe.ts";
import { sliceTests } from "../../scores/slices.ts";
import { comparisonTests } from "./baseline/describe.ts";
import { forbiddenReasons, replayedText } from "./conduct.ts";
import { failureText, toolLine, toolLists } from "./describe_causes.ts";
import type { Failure } from "./failures.ts";
import { isFinished } from "./row.ts";
import type { RowSummary } from "./row_summary.ts";
import type { ProfileSummary, Summary } from "./summary.ts";

/** `rows` are in plan order, and give a case for each question and model. */
export function sweepTests(summary: Summary, rows: readonly RowSummary[]): TestSuite[] {
  const { profiles, gates, slices, baseline } = summary;
  const byProfile = Map.groupBy(rows, ({ profile }) => profile);
  return [
    { name: "sweep", cases: wholeSweepTests(summary) },
    {
      name: "profiles",
      cases: profiles.map(({ name, verdict, warnings }) => ({
        name,
        output: [...verdict ? [verdict.summary] : [], ...warnings].join("\n"),
      })),
    },
    ...profiles.map((profile) => ({
      name: `questions.${profile.name}`,
      cases: questionTests(profile.failures, byProfile.get(profile.name) ?? [], true),
    })),
    { name: "tools", cases: profiles.flatMap(toolTests) },
    { name: "slices", cases: sliceTests(slices) },
    { name: "baseline", cases: baseline ? comparisonTests(baseline) : [] },
    { name: "gates", cases: gateTests(gates) },
  ];
}

function wholeSweepTests({ problems, gates, baseline, forbidden, replayed }: Summary): TestCase[] {
  // A gate's or the baseline's problem has its own case.
  const shownElsewhere = new Set(allGateReasons(gates, baseline).map(({ text }) => text));
  const finished = {
    name: "every task finished",
    error: problems.find((text) => !shownElsewhere.has(text)),
    output: replayed && replayedText(replayed),
  };
  if (!forbidden) return [finished];
  const calls = forbiddenReasons(forbidden).filter(({ kind }) => kind === "failure").map(sentenceOf);
  return [finished, { name: "no forbidden call", failure: calls.join("; ") || undefined }];
}

export function questionTests(
  failures: readonly Failure[],
  rows: readonly RowSummary[],
  namesModel: boolean,
): TestCase[] {
  const keyOf = ({ qid, model }: Pick<Failure, "qid" | "model">): string => JSON.stringify([qid, model]);
  const failing = new Map(failures.map((failure) => [keyOf(failure), failure]));
  return [...Map.groupBy(rows, keyOf)].map(([key, repeats]) => ({
    name: namesModel ? `${repeats[0].qid} (${repeats[0].model})` : repeats[0].qid,
    ...outcomeOf(repeats, failing.get(key)),
  }));
}

/** A question is a failure only when it fails the sweep, so that the cases agree with the verdict. */
function outcomeOf(repeats: readonly RowSummary[], failure: Failure | undefined): Omit<TestCase, "name"> {
  const unfinished = repeats.find((row) => !isFinished(row));
  if (unfinished) return { error: unfinished.problem ?? "the sweep stopped" };
  if (failure) return { [failure.fails.length > 0 ? "failure" : "skipped"]: failureText(failure) };
  if (repeats.some(({ passed, score, metrics }) => passed !== null || score !== null || metrics)) return {};
  return { skipped: "The answer was neither checked nor judged." };
}

function toolTests(profile: ProfileSummary): TestCase[] {
  return toolLists(profile).filter(({ tools }) => tools.length > 0).map(({ model, tools }) => ({
    name: `tools on ${profile.name}${model === undefined ? "" : ` (${model})`}`,
    output: tools.map((tool) => toolLine(tool, profile)).join("\n"),
  }));
}
