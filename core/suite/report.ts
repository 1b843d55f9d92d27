import type { Report, TestCase } from "../base/report.ts";
import { type Block, heading } from "../base/blocks.ts";
import { type Reason, verdictSentence } from "../base/verdict.ts";
import { BASELINE_TITLE, baselineBlocks, baselineTests } from "../scores/baseline/describe.ts";
import { gateBlocks, gateTests } from "../scores/gates/describe.ts";
import { sliceBlocks, sliceTests } from "../scores/slices.ts";
import { SECTIONS, sectionsIn } from "../results/table.ts";
import { liveBlocks, liveTests, TARGETS_TITLE } from "./live/describe.ts";
import type { Result } from "./result.ts";
import { decidingGates, suiteVerdict } from "./verdict.ts";

/** `result` may be a cut of `whole`. The verdict is that of the whole, so no cut can change it or its reasons. */
export function suiteReport(result: Result, whole: Result = result): Report {
  const { name, baseline, gates, slices, live } = result;
  const sections = sectionsIn(result);
  const verdict = suiteVerdict(whole);
  const deciding = decidingGates(whole);
  const blocks = (): Block[] => [
    ...sections.flatMap(({ section, part }) => [
      heading(section.title),
      ...section.describe(part),
      ...sliceBlocks(slices, section.resultKey),
      ...section.worstCases(part),
    ]),
    ...live ? [heading(TARGETS_TITLE), ...liveBlocks(live)] : [],
    ...baseline ? [heading(BASELINE_TITLE), ...baselineBlocks(baseline, sectionName)] : [],
    ...gateBlocks(gates),
    { kind: "verdict", status: verdict.status, reason: verdictSentence(verdict) },
  ];
  return {
    name,
    data: result,
    verdict,
    document: () => ({ title: name, blocks: blocks() }),
    testSuites: () => [
      ...sections.map(({ section, part }) => ({
        name: sectionName(section.resultKey),
        cases: agreeing(
          section.tests(part, deciding),
          section.reasons(Reflect.get(whole, section.resultKey), deciding),
        ),
      })),
      ...live ? [{ name: "targets", cases: liveTests(live) }] : [],
      { name: "slices", cases: sliceTests(slices) },
      { name: "baseline", cases: baseline ? baselineTests(baseline) : [] },
      { name: "gates", cases: gateTests(gates) },
    ],
  };
}

/** A section's tests fail exactly when the section does, also when the cases that decide it were cut. */
function agreeing(tests: TestCase[], reasons: readonly Reason[]): TestCase[] {
  const failures = reasons.filter(({ kind }) => kind === "failure").map(({ text }) => text);
  if (failures.length === 0) {
    return tests.map(({ failure, ...test }) => failure === undefined ? test : { ...test, skipped: failure });
  }
  const isShown = tests.some(({ failure }) => failure !== undefined);
  return isShown ? tests : [...tests, { name: "verdict", failure: failures.join("\n") }];
}

/** The words for a section's key in the result. */
export function sectionName(key: string): string {
  return SECTIONS.find(({ resultKey }) => resultKey === key)?.title.toLowerCase() ?? key;
}
