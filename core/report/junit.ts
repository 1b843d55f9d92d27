import XmlBuilder from "fast-xml-builder";
import type { TestCase, TestSuite } from "../base/report.ts";
import { clip, printable } from "../base/text.ts";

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
      testsuite: filled.map((suite) => ({ ...totals(suite.name, suite.cases), testcase: testCases(suite) })),
    },
  });
}

function totals(name: string, cases: readonly TestCase[]): Record<string, string | number> {
  const counted = (outcome: keyof TestCase): number => cases.filter((test) => test[outcome] !== undefined).length;
  return {
    "@name": printable(name),
    "@tests": cases.length,
    "@failures": counted("failure"),
    "@errors": counted("error"),
    "@skipped": counted("skipped"),
    "@time": 0,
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
