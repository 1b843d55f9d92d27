// A suite's result or a sweep's summary, in every format but the page.
import { type Block, deciding, firstRows, heading, left, linked, table, textOf } from "../base/blocks.ts";
import type { Report, TestCase } from "../base/report.ts";
import { clip } from "../base/text.ts";
import { type Reason, sentenceOf, type Verdict } from "../base/verdict.ts";
import { BASELINE_TITLE, baselineTests } from "./baseline/describe.ts";
import type { BaselineResult } from "./baseline/result.ts";
import { briefOf, gateTable } from "./brief.ts";
import type { GateResult } from "./gates/apply.ts";
import { gateTests } from "./gates/describe.ts";
import { caseName, type CaseOutcome } from "./section.ts";

/** A section of a suite, or a profile of a sweep. */
export interface ReportPart {
  /** What reasons call it. */
  key: string;
  title: string;
  /** Its name in JUnit. */
  testSuite: string;
  describe(): Block[];
  /** Which variant is best, where there are several. No gate says that, so it is shown beside the gates. */
  decision?(): Block[];
  outcomes(): CaseOutcome[];
  worstCases?(): Block[];
  /** Why a case scored as it did, where cases have no outcome. */
  evidenceOn?(id: string, variant?: string): Pick<CaseOutcome, "input" | "why">;
}

export interface Contents extends Pick<Report, "name" | "data" | "verdict"> {
  overview?: Block[];
  parts: ReportPart[];
  gates: readonly GateResult[];
  baseline?: BaselineResult;
  describeBaseline(): Block[];
  /** What changed beside the scores, and may explain a fault. */
  causes?: Block[];
}

export function reportOf(contents: Contents): Report {
  const { name, data, verdict, overview = [], parts, gates, baseline, describeBaseline } = contents;
  const gateRows = gateTable(gates, baseline);
  const detail = (): Block[] => [
    ...overview,
    ...parts.flatMap((part) => [
      heading(part.title),
      ...part.describe(),
      ...part.worstCases?.() ?? outcomeTable(part.outcomes()),
    ]),
    ...baseline ? [heading(BASELINE_TITLE), ...describeBaseline()] : [],
    ...gateRows.length > 0 ? [heading("Gates"), ...gateRows] : [],
  ];
  return {
    name,
    data,
    verdict,
    document: () => ({ title: name, ...briefOf(contents), detail }),
    testSuites: () => [
      ...parts.map((part) => ({ name: part.testSuite, cases: testsOf(part, verdict) })),
      { name: "baseline", cases: baseline ? baselineTests(baseline, plainText(describeBaseline())) : [] },
      { name: "gates", cases: gateTests(gates) },
    ],
  };
}

function outcomeTable(outcomes: readonly CaseOutcome[]): Block[] {
  return table(
    [left("case"), deciding(left("why"))],
    outcomes.filter(({ state, why }) => why && state !== "unchecked"),
    (one) => [linked({ text: caseName(one), tone: "bad" }, { id: one.id, variant: one.variant }), clip(one.why!, 600)],
    { label: "Cases that did not pass" },
  );
}

/** A case is a failure only when it fails the run. The summary takes any fault that no listed case shows. */
function testsOf(part: ReportPart, { reasons }: Verdict): TestCase[] {
  const own = reasons.filter(({ section, metric }) => section === part.key && metric === undefined);
  const failures = own.filter(({ kind }) => kind === "failure");
  const named = new Set(failures.flatMap(({ variant, cases = [] }) => variant === undefined ? cases : []));
  const tests = part.outcomes().map((one): TestCase => {
    const name = caseName(one);
    if (one.state === "passed") return { name };
    if (one.state === "undecided") return { name, error: one.why };
    return one.failsRun || named.has(one.id) ? { name, failure: one.why } : { name, skipped: one.why };
  });
  const unshown = (outcome: "failure" | "error", faults: readonly Reason[]): string | undefined =>
    tests.some((test) => test[outcome]) ? undefined : faults.map(sentenceOf).join("\n") || undefined;
  return [...tests, {
    name: "summary",
    failure: unshown("failure", failures),
    error: unshown("error", own.filter(({ kind }) => kind === "problem")),
    output: plainText(part.describe()),
  }];
}

function plainText(blocks: readonly Block[]): string {
  return blocks.flatMap((block) => {
    if (block.kind === "list") return block.items;
    if (block.kind !== "table") return "text" in block ? block.text : [];
    const rows = [block.columns.map(({ title }) => title), ...firstRows(block).rows];
    return rows.map((row) => row.map(textOf).join(" | "));
  }).join("\n");
}
