import type { TestCase } from "../../base/report.ts";
import { amountText, count, decimal } from "../../base/text.ts";
import { type Reason, reason, sentenceOf } from "../../base/verdict.ts";
import type { GateResult } from "./apply.ts";
import { gateName } from "./settings.ts";

/** `alsoMet` counts the drop gates that held, so that one reason covers all. */
export function gateReasons(gates: readonly GateResult[], alsoMet = 0): Reason[] {
  const faults = gates.filter(({ passed }) => !passed).map((gate) => {
    const evidence = { section: gate.profile, metric: gate.metric, tag: gate.tag, variant: gate.model };
    return gate.error
      ? reason("problem", `${subjectOf(gate)}cannot gate ${gateName(gate)}: ${gate.error}`, evidence)
      : reason("failure", subjectOf(gate) + gateFailure(gate), {
        ...evidence,
        cases: gate.weakest,
        total: gate.beyond,
        isFixedGate: true,
      });
  });
  const met = gates.filter(({ passed }) => passed).length + alsoMet;
  if (met === 0) return faults;
  const couldFail = alsoMet > 0 || gates.some((gate) => gate.isCeiling || (gate.couldFail ?? gate.threshold > 0));
  const text = `${count(met, "gate")} met`;
  return [
    ...faults,
    couldFail
      ? reason("success", text)
      : reason("ungated", `${text}, but a threshold of ${gates[0].threshold} cannot fail`),
  ];
}

export function subjectOf({ model, profile }: GateResult): string {
  return model === undefined ? "" : `${model} on ${profile}: `;
}

function gateFailure(gate: GateResult): string {
  const { actual, threshold, isCeiling } = gate;
  // Rounding could show a miss as two equal numbers.
  const rounded = isCeiling ? amountText(actual!) : decimal(actual!);
  const shown = Math.sign(Number(rounded) - threshold) === Math.sign(actual! - threshold) ? rounded : actual;
  return `${gateName(gate)} is ${shown}, ${isCeiling ? "above" : "below"} ${threshold}`;
}

export function gateTests(gates: readonly GateResult[]): TestCase[] {
  return gates.map((gate) => ({
    name: `${subjectOf(gate)}${gateName(gate)} ${gate.isCeiling ? "<=" : ">="} ${gate.threshold}`,
    error: gate.error,
    failure: gate.passed || gate.error
      ? undefined
      : sentenceOf(reason("failure", gateFailure(gate), { cases: gate.weakest, total: gate.beyond })),
  }));
}
