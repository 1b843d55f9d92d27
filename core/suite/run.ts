import type { RunContext } from "../input/context.ts";
import { allOrProblems } from "../base/error.ts";
import type { BaselineResult } from "../scores/baseline/result.ts";
import { applyGates, type Gate, gateMetric } from "./gates.ts";
import type { Result, Sections } from "./result.ts";
import type { Suite } from "./suite.ts";
import { failuresOf } from "./verdict.ts";

/** The one runner behind every interface. Each section's code loads only if the suite has it. */
export async function runSuite(suite: Suite, context: RunContext = {}): Promise<Result> {
  const { retrieval, compare, agent, prompts } = suite;
  const gated = [...suite.gates, ...suite.failOnDrop].map(({ metric }) => gateMetric(metric))
    .filter(({ section }) => section === "retrieval").map(({ name }) => name);
  // Before the work, so that a missing baseline costs nothing.
  const compareWithBaseline = suite.baseline || suite.failOnDrop.length > 0
    ? await (await import("./baseline.ts")).loadBaseline(suite)
    : undefined;
  const results = await allOrProblems([
    async () =>
      retrieval && (await import("../sections/retrieval/evaluate.ts")).evaluateRetrieval(retrieval, gated, context),
    async () => compare && (await import("../sections/retrieval/evaluate.ts")).evaluateComparison(compare, context),
    async () => agent && (await import("../sections/agent/evaluate.ts")).evaluateAgent(agent, context),
    async () => prompts && (await import("../sections/prompts/evaluate.ts")).evaluatePrompts(prompts, context),
  ]);
  const sections = { retrieval: results[0], comparison: results[1], toolCalls: results[2], regression: results[3] };
  return conclude(suite.name, sections, suite.gates, compareWithBaseline?.(sections));
}

/** Applies the gates to scored sections and gives the verdict. */
export function conclude(name: string, sections: Sections, gates: readonly Gate[], baseline?: BaselineResult): Result {
  const evidence = { ...sections, baseline, gates: applyGates(sections, gates) };
  return { formatVersion: 1, passed: failuresOf(evidence).length === 0, name, ...evidence };
}
