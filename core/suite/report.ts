import { type Block, type Document, heading, leadOf } from "../base/blocks.ts";
import type { Report, TestCase } from "../base/report.ts";
import { type Reason, sentenceOf } from "../base/verdict.ts";
import { SECTIONS, sectionsIn } from "../results/table.ts";
import { BASELINE_TITLE, baselineBlocks, baselineTests } from "../scores/baseline/describe.ts";
import { type Briefing, briefOf } from "../scores/brief.ts";
import { gateBlocks, gateTests } from "../scores/gates/describe.ts";
import { sliceBlocks, sliceTests } from "../scores/slices.ts";
import type { ScoreTable } from "../scores/table.ts";
import { liveBlocks, liveTests, TARGETS_TITLE } from "./live/describe.ts";
import type { Result } from "./result.ts";
import { decidingGates, suiteVerdict } from "./verdict.ts";

/** `result` may be a cut of `whole`. The verdict is that of the whole, so no cut can change it or its reasons. */
export function suiteReport(result: Result, whole: Result = result): Report {
  const { name, baseline, gates, slices, live } = result;
  const sections = sectionsIn(result);
  const verdict = suiteVerdict(whole);
  const deciding = decidingGates(whole);
  const explain = (id: string): Block[] => sections.flatMap(({ section, part }) => section.explain?.(part, id) ?? []);
  const asked = result.retrieval?.explain ?? result.comparison?.explain;
  const detail = (): Block[] => [
    ...sections.flatMap(({ section, part }) => [
      heading(section.title),
      ...section.describe(part),
      ...sliceBlocks(slices, section.resultKey),
      ...section.worstCases(part),
    ]),
    ...live ? [heading(TARGETS_TITLE), ...liveBlocks(live)] : [],
    ...baseline ? [heading(BASELINE_TITLE), ...baselineBlocks(baseline, sectionName)] : [],
    ...gateBlocks(gates),
  ];
  return {
    name,
    data: result,
    verdict,
    document(): Document {
      const { blocks, hint } = briefOf({ verdict, gates, baseline, ...briefing(sectionsIn(whole)) });
      return { title: name, blocks: [...blocks, ...asked === undefined ? [] : explain(asked)], hint, detail };
    },
    explain,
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

function briefing(sections: ReturnType<typeof sectionsIn>): Pick<Briefing, "leads" | "caseOf"> {
  const tables = new Map<unknown, Omit<ScoreTable, "name">>();
  const tableOf = ({ section, part }: typeof sections[number]): Omit<ScoreTable, "name"> =>
    tables.getOrInsertComputed(part, () => section.scores(part));
  return {
    leads: sections.map((one) => {
      const blocks = leadOf(one.section.describe(one.part));
      const hasVariants = tableOf(one).variants.length > 1;
      return { title: one.section.title, blocks, decision: hasVariants ? blocks.slice(0, 1) : [] };
    }),
    caseOf(id, { section: key, variant }) {
      const found = sections.find(({ section }) => section.resultKey === key);
      if (!found) return undefined;
      const table = tableOf(found);
      const position = table.cases.findIndex((one) => one.id === id);
      if (position < 0) return undefined;
      const why = found.section.whyFailed?.(found.part, id, variant) ??
        table.evidence?.(variant ?? table.variants[0], position)?.summary;
      return { question: table.cases[position].input, why };
    },
  };
}

/** A section's tests fail exactly when the section does, also when the cases that decide it were cut. */
function agreeing(tests: TestCase[], reasons: readonly Reason[]): TestCase[] {
  const failures = reasons.filter(({ kind }) => kind === "failure").map(sentenceOf);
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
