import { allOrProblems } from "../base/error.ts";
import { isPassing } from "../base/verdict.ts";
import type { RunContext } from "../input/context.ts";
import { applyGate, tablesFor } from "../scores/gates/apply.ts";
import type { Gate } from "../scores/gates/settings.ts";
import { slicesOf } from "../scores/slices.ts";
import { SECTIONS, type Sections, tablesOf } from "../sections/table.ts";
import type { Comparer } from "./baseline.ts";
import { gatedIn } from "./gates.ts";
import { FORMAT_VERSION, type Result } from "./result.ts";
import type { Suite } from "./suite.ts";
import { suiteVerdict } from "./verdict.ts";

/** The one runner behind every interface. Each section's code loads only if the suite has it. */
export async function runSuite(suite: Suite, context: RunContext = {}): Promise<Result> {
  let compareWithBaseline: Comparer | undefined;
  // Before the work, so that a missing baseline costs nothing.
  if (suite.baseline || suite.failOnDrop.length > 0 || suite.retrieval?.baselineRun) {
    const { loadBaseline, withRereadableLabels } = await import("./baseline.ts");
    suite = await withRereadableLabels(suite);
    compareWithBaseline = await loadBaseline(suite, context);
  }
  const parts = await allOrProblems(
    SECTIONS.filter(({ key }) => Reflect.get(suite, key)).map((section) => async () => {
      const job = Reflect.get(suite, section.key);
      return [section.resultKey, await section.evaluate(job, context, gatedIn(suite, section))];
    }),
  );
  return conclude(suite.name, Object.fromEntries(parts), suite.gates, compareWithBaseline);
}

/** Applies the gates to scored sections, slices them, and gives the verdict. */
export function conclude(
  name: string,
  sections: Sections,
  gates: readonly Gate[],
  compareWithBaseline?: Comparer,
): Result {
  const tables = tablesOf(sections);
  const baseline = compareWithBaseline?.(tables);
  const evidence = {
    ...sections,
    baseline,
    gates: gates.flatMap((gate) => tablesFor(gate, tables).map((table) => applyGate(gate, table, table.variants[0]))),
    slices: tables.flatMap((table) => slicesOf(table, [...gates, ...baseline?.gates ?? []])),
  };
  const { status } = suiteVerdict(evidence);
  return { formatVersion: FORMAT_VERSION, passed: isPassing(status), status, name, ...evidence };
}
