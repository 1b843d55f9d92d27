import type { Result } from "./result.ts";
import { hasRateGate, verdictReason } from "./verdict.ts";
import type { Block } from "../base/blocks.ts";
import type { Report, TestCase } from "../base/report.ts";
import { baselineBlocks, baselineTests } from "../scores/baseline/describe.ts";
import { comparisonBlocks } from "../sections/compare/describe.ts";
import { gateBlocks, gateTests } from "../scores/gates/describe.ts";
import { regressionBlocks, regressionTests } from "../sections/prompts/describe.ts";
import { retrievalBlocks } from "../sections/retrieval/describe.ts";
import { toolCallBlocks, toolCallTests } from "../sections/agent/describe.ts";
import { decimal } from "../base/text.ts";

export function suiteReport(result: Result): Report {
  const { name, retrieval, comparison, toolCalls, regression, baseline, gates } = result;
  const blocks = (): Block[] => [
    ...retrieval ? retrievalBlocks(retrieval) : [],
    ...comparison ? comparisonBlocks(comparison) : [],
    ...toolCalls ? toolCallBlocks(toolCalls) : [],
    ...regression ? regressionBlocks(regression) : [],
    ...baseline ? baselineBlocks(baseline) : [],
    ...gateBlocks(gates),
    { kind: "verdict", passed: result.passed, reason: verdictReason(result) },
  ];
  return {
    name,
    data: result,
    document: () => ({ title: name, blocks: blocks() }),
    testSuites: () => [
      { name: "retrieval", cases: retrieval ? [metricsTest(retrieval.metrics)] : [] },
      { name: "comparison", cases: comparison ? [{ name: comparison.metric, output: comparison.summary }] : [] },
      { name: "tool calls", cases: toolCalls ? toolCallTests(toolCalls, hasRateGate(gates)) : [] },
      { name: "prompts", cases: regression ? regressionTests(regression) : [] },
      { name: "baseline", cases: baseline ? baselineTests(baseline) : [] },
      { name: "gates", cases: gateTests(gates) },
    ],
  };
}

function metricsTest(metrics: Record<string, number>): TestCase {
  const lines = Object.entries(metrics).map(([metric, value]) => `${metric} ${decimal(value)}`);
  return { name: "metrics", output: lines.join("\n") };
}
