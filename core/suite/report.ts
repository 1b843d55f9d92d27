import { leadOf } from "../base/blocks.ts";
import type { Report } from "../base/report.ts";
import { SECTIONS, sectionsIn } from "../results/table.ts";
import { baselineBlocks } from "../scores/baseline/describe.ts";
import { reportOf } from "../scores/report.ts";
import { type CaseOutcome, isCase, type ReportPart, type Section } from "../scores/section.ts";
import { type Slice, sliceBlocks } from "../scores/slices.ts";
import { liveBlocks, TARGETS_TITLE } from "./live/result.ts";
import type { Result } from "./result.ts";
import { suiteVerdict } from "./verdict.ts";

/** `result` may be a cut of `whole`. The verdict is that of the whole, so no cut can change it or its reasons. */
export function suiteReport(result: Result, whole: Result = result): Report {
  const { name, baseline, gates, slices, live } = result;
  const sections = sectionsIn(result);
  const parts = sections.map(({ section, part }) =>
    partOf(section, part, Reflect.get(whole, section.resultKey), slices)
  );
  if (live) {
    parts.push({
      key: "live",
      title: TARGETS_TITLE,
      testSuite: "targets",
      describe: () => liveBlocks(live),
      outcomes: () => [],
    });
  }
  return reportOf({
    name,
    data: result,
    verdict: suiteVerdict(whole),
    parts,
    gates,
    baseline,
    describeBaseline: () => baselineBlocks(baseline!, sectionName),
  });
}

function partOf(section: Section, result: unknown, whole: unknown, slices: readonly Slice[]): ReportPart {
  const { resultKey: key, title, outcomes, worstCases } = section;
  let allOutcomes: CaseOutcome[] | undefined;
  return {
    key,
    title,
    testSuite: title.toLowerCase(),
    describe: () => [...section.describe(result), ...sliceBlocks(slices, key)],
    decision: () => section.scores(result).variants.length > 1 ? leadOf(section.describe(result)).slice(0, 1) : [],
    variants: () => section.scores(result).variants,
    outcomes: () => outcomes?.(result) ?? [],
    worstCases: worstCases && (() => worstCases(result)),
    caseOf(id, variant): Pick<CaseOutcome, "input" | "why"> | undefined {
      allOutcomes ??= outcomes?.(whole) ?? [];
      const outcome = allOutcomes.find((one) => isCase(one, id, variant));
      if (outcome) return outcome;
      const { cases, variants, evidence } = section.scores(whole);
      const position = cases.findIndex((one) => one.id === id);
      if (position < 0) return undefined;
      return { input: cases[position].input, why: evidence?.(variant ?? variants[0], position)?.summary };
    },
  };
}

export function sectionName(key: string): string {
  return SECTIONS.find(({ resultKey }) => resultKey === key)?.title.toLowerCase() ?? key;
}
