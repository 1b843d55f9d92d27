import XmlBuilder from "fast-xml-builder";
import type { TestCase, TestSuite } from "../base/report.ts";
import { clip, printable } from "../base/text.ts";
import { STAMPS, type Verdict, verdictSentence } from "../base/verdict.ts";

const OUTCOMES = { fail: "failure", incomplete: "error", ungated: "skipped" } as const;

/** Adds a case for the verdict, unless the others already show it. A reader of JUnit sees nothing else. */
export function withVerdict(suites: readonly TestSuite[], verdict: Verdict): readonly TestSuite[] {
  if (verdict.status === "pass") return suites;
  const outcome = OUTCOMES[verdict.status];
  const isShown = suites.some(({ cases }) => cases.some((test) => test[outcome] !== undefined));
  if (isShown && verdict.status !== "ungated") return suites;
  const text = `${STAMPS[verdict.status].label}: ${verdictSentence(verdict)}`;
  return [...suites, { name: "verdict", cases: [{ name: "verdict", [outcome]: text }] }];
}

export function renderJunit(name: string, suites: readonly TestSuite[]): string {
  const filled = suites.filter((suite) => suite.cases.length > 0);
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
      ...totals(name, filled.flatMap((suite) => suite.cases)),
      "@time": 0,
      testsuite: filled.map((suite) => ({
        ...totals(suite.name, suite.cases),
        // Jenkins' xUnit schema allows this count here only.
        "@skipped": countOf(suite.cases, "skipped"),
        "@time": 0,
        testcase: testCases(suite),
        "system-out": suite.output?.split("\n").map(printable).join("\n"),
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
      const lines = test[outcome]?.split("\n").map(printable);
      // Some readers throw on a failure that has no body.
      if (lines) element[outcome] = { "@message": clip(lines[0], 200), "#text": lines.join("\n") || outcome };
    }
    if (test.output) element["system-out"] = test.output.split("\n").map(printable).join("\n");
    return element;
  });
}
