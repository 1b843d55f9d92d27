import XmlBuilder from "fast-xml-builder";
import type { Report, TestCase, TestSuite } from "../base/report.ts";
import { clip, printable } from "../base/text.ts";
import { STAMPS, type Verdict, verdictSentence } from "../base/verdict.ts";

const OUTCOMES = { fail: "failure", incomplete: "error", ungated: "skipped" } as const;

/** A case for the verdict, unless the others already show it. A reader of JUnit sees nothing else. */
function verdictCases(verdict: Verdict, others: readonly TestCase[]): TestCase[] {
  const { status } = verdict;
  if (status === "pass" || (status !== "ungated" && countOf(others, OUTCOMES[status]) > 0)) return [];
  return [{ name: "verdict", [OUTCOMES[status]]: `${STAMPS[status].label}: ${verdictSentence(verdict)}` }];
}

export function renderJunit({ name, verdict, testSuites }: Report): string {
  const own = testSuites();
  const suites = [...own, { name: "verdict", cases: verdictCases(verdict, own.flatMap(({ cases }) => cases)) }]
    .filter(({ cases }) => cases.length > 0);
  const builder = new XmlBuilder({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  return builder.build({
    "?xml": { "@version": "1.0", "@encoding": "UTF-8" },
    testsuites: {
      ...totals(name, suites.flatMap((suite) => suite.cases)),
      "@time": 0,
      testsuite: suites.map((suite) => ({
        ...totals(suite.name, suite.cases),
        // Jenkins' xUnit schema allows this count here only.
        "@skipped": countOf(suite.cases, "skipped"),
        "@time": 0,
        testcase: testCases(suite),
        "system-out": printableLines(suite.output),
      })),
    },
  });
}

function countOf(cases: readonly TestCase[], outcome: keyof TestCase): number {
  return cases.filter((test) => test[outcome] !== undefined).length;
}

function totals(name: string, cases: readonly TestCase[]): Record<string, string | number> {
  return {
    "@name": printable(name),
    "@tests": cases.length,
    "@failures": countOf(cases, "failure"),
    "@errors": countOf(cases, "error"),
  };
}

function testCases(suite: TestSuite): object[] {
  const classname = printable(`evalsmith.${suite.name}`);
  const taken = new Set<string>();
  return suite.cases.map((test, index) => {
    // GitLab drops a case whose class and name repeat.
    let name = printable(test.name);
    while (taken.has(name)) name += ` (${index + 1})`;
    taken.add(name);
    const element: Record<string, unknown> = { "@name": name, "@classname": classname, "@time": 0 };
    for (const outcome of ["failure", "error", "skipped"] as const) {
      const text = printableLines(test[outcome]);
      // Some readers throw on a failure that has no body.
      if (text !== undefined) {
        element[outcome] = { "@message": clip(text.split("\n")[0], 200), "#text": text || outcome };
      }
    }
    return { ...element, "system-out": printableLines(test.output || undefined) };
  });
}

function printableLines(text: string | undefined): string | undefined {
  return text?.split("\n").map(printable).join("\n");
}
