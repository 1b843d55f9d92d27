// A suite's result or a sweep's summary, in every format but the page.
import { type Block, deciding, firstRows, heading, left, linked, table, textOf } from "../base/blocks.ts";
import type { Report, TestCase } from "../base/report.ts";
import { clip } from "../base/text.ts";
import { type Reason, sentenceOf, type Verdict } from "../base/verdict.ts";
import { BASELINE_TITLE, baselineTests } from "./baseline/describe.ts";
import { briefOf, gateTable } from "./brief.ts";
import { gateTests } from "./gates/describe.ts";
import { caseName, type CaseOutcome, type Contents, type ReportPart } from "./section.ts";

export function reportOf(contents: Contents): Report & Contents {
  const { name, verdict, overview = [], parts, gates, baseline, describeBaseline } = contents;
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
    ...contents,
    document: () => ({ title: name, ...briefOf(contents), detail }),
    testSuites: () => [
      ...parts.map((part) => ({
        name: part.testSuite,
        cases: testsOf(part, verdict),
        output: plainText(part.describe()),
      })),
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
  const failure = unshown("failure", failures);
  const error = unshown("error", own.filter(({ kind }) => kind === "problem"));
  return failure || error || tests.length === 0 ? [...tests, { name: "summary", failure, error }] : tests;
}

function plainText(blocks: readonly Block[]): string {
  return blocks.flatMap((block) => {
    if (block.kind === "list") return block.items;
    if (block.kind !== "table") return "text" in block ? block.text : [];
    const rows = [block.columns.map(({ title }) => title), ...firstRows(block).rows];
    return rows.map((row) => row.map(textOf).join(" | "));
  }).join("\n");
}
