import type { Report } from "../base/report.ts";
import { type Block, heading } from "../base/blocks.ts";
import { verdictSentence } from "../base/verdict.ts";
import { BASELINE_TITLE, baselineBlocks, baselineTests } from "../scores/baseline/describe.ts";
import { gateBlocks, gateTests } from "../scores/gates/describe.ts";
import { sliceBlocks, sliceTests } from "../scores/slices.ts";
import { SECTIONS, sectionsIn } from "../sections/table.ts";
import type { Result } from "./result.ts";
import { decidingGates, suiteVerdict } from "./verdict.ts";

export function suiteReport(result: Result): Report {
  const { name, baseline, gates, slices } = result;
  const sections = sectionsIn(result);
  const verdict = suiteVerdict(result);
  const blocks = (): Block[] => [
    ...sections.flatMap(({ section, part }) => [
      heading(section.title),
      ...section.describe(part),
      ...sliceBlocks(slices, section.resultKey),
      ...section.worstCases(part),
    ]),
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
        cases: section.tests(part, decidingGates(result)),
      })),
      { name: "slices", cases: sliceTests(slices) },
      { name: "baseline", cases: baseline ? baselineTests(baseline) : [] },
      { name: "gates", cases: gateTests(gates) },
    ],
  };
}

/** The words for a section's key in the result. */
export function sectionName(key: string): string {
  return SECTIONS.find(({ resultKey }) => resultKey === key)?.title.toLowerCase() ?? key;
}
