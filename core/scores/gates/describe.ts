import type { GateResult } from "../../suite/result.ts";
import { gateFailure } from "../../suite/verdict.ts";
import { type Block, heading, left, right, status, table } from "../../base/blocks.ts";
import type { TestCase } from "../../base/report.ts";
import { decimal } from "../../base/text.ts";

export function gateBlocks(gates: readonly GateResult[]): Block[] {
  return gates.length === 0 ? [] : [
    heading("Gates"),
    ...table(
      [left("metric"), right("actual"), right("threshold"), left("status")],
      gates,
      (gate) => [gate.metric, decimal(gate.actual), decimal(gate.threshold), status(gate.passed)],
      { limit: Infinity },
    ),
  ];
}

export function gateTests(gates: readonly GateResult[]): TestCase[] {
  return gates.map((gate) => ({
    name: `${gate.metric} >= ${gate.threshold}`,
    failure: gate.passed ? undefined : gateFailure(gate),
  }));
}
