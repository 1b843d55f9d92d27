import { type Block, figure, heading, left, right, status, table } from "../../base/blocks.ts";
import type { TestCase } from "../../base/report.ts";
import { count, decimal, decimalBeside, someOf } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import type { GateResult } from "./apply.ts";
import { gateName } from "./settings.ts";

/** `alsoMet` counts the drop gates that held, so that one reason covers all. */
export function gateReasons(gates: readonly GateResult[], alsoMet = 0): Reason[] {
  const faults = gates.filter(({ passed }) => !passed).map((gate) => {
    const evidence = { section: gate.profile, metric: gate.metric, tag: gate.tag, variant: gate.model };
    return gate.error
      ? reason("problem", `${subjectOf(gate)}cannot gate ${gateName(gate)}: ${gate.error}`, evidence)
      : reason("failure", subjectOf(gate) + gateFailure(gate), evidence);
  });
  const met = gates.filter(({ passed }) => passed).length + alsoMet;
  if (met === 0) return faults;
  const couldFail = alsoMet > 0 || gates.some(({ threshold, isCeiling }) => isCeiling || threshold > 0);
  const text = `${count(met, "gate")} met`;
  return [
    ...faults,
    couldFail ? reason("success", text) : reason("remark", `${text}, but a threshold of 0 cannot fail`),
  ];
}

function subjectOf({ model, profile }: GateResult): string {
  return model === undefined ? "" : `${model} on ${profile}: `;
}

function gateFailure(gate: GateResult): string {
  // Four decimals could show a miss as two equal numbers.
  const shown = decimal(gate.actual!) === decimal(gate.threshold) ? String : decimal;
  const weakest = gate.weakest?.length ? ` (weakest: ${someOf(gate.weakest)})` : "";
  return `${gateName(gate)} is ${shown(gate.actual!)}, ${gate.isCeiling ? "above" : "below"} ${
    shown(gate.threshold)
  }${weakest}`;
}

export function gateBlocks(gates: readonly GateResult[]): Block[] {
  if (gates.length === 0) return [];
  const subjects = gates.every(({ model }) => model === undefined) ? [] : ["profile", "model"] as const;
  return [
    heading("Gates"),
    ...table(
      [...subjects.map(left), left("metric"), right("actual"), right("threshold"), left("status")],
      gates,
      (gate) => [
        ...subjects.map((key) => gate[key] ?? ""),
        gateName(gate),
        figure(gate.actual, (actual) => decimalBeside(actual, gate.threshold)),
        figure(
          gate.threshold,
          (threshold) => Number(decimal(threshold)) === threshold ? decimal(threshold) : `${threshold}`,
        ),
        gate.error ? { text: "ERROR", tone: "bad" } : status(gate.passed),
      ],
      { limit: Infinity },
    ),
  ];
}

export function gateTests(gates: readonly GateResult[]): TestCase[] {
  return gates.map((gate) => ({
    name: `${subjectOf(gate)}${gateName(gate)} ${gate.isCeiling ? "<=" : ">="} ${gate.threshold}`,
    error: gate.error,
    failure: gate.passed || gate.error ? undefined : gateFailure(gate),
  }));
}
