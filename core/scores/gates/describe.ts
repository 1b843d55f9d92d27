import type { TestCase } from "../../base/report.ts";
import { amountText, count, decimal } from "../../base/text.ts";
import { type Reason, reason, sentenceOf } from "../../base/verdict.ts";
import { type GateResult, shortfall } from "./apply.ts";
import { gateName, type GateTarget } from "./settings.ts";

/** `alsoMet` counts the drop gates that held, so that one reason covers all. */
export function gateReasons(gates: readonly GateResult[], alsoMet = 0): Reason[] {
  const missed = gates.filter(({ passed }) => !passed);
  const faults = worstFirst(missed, (gate) => shortfall(gate, gate.actual ?? gate.threshold)).map(faultOf);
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

function faultOf(gate: GateResult): Reason {
  const evidence = { section: gate.profile, metric: gate.metric, tag: gate.tag, variant: gate.model };
  if (gate.error) return reason("problem", `${subjectOf(gate)}cannot gate ${gateName(gate)}: ${gate.error}`, evidence);
  const miss = `${actualText(gate)}, ${gate.isCeiling ? "above" : "below"} ${gate.threshold}`;
  return reason("failure", `${subjectOf(gate)}${gateName(gate)} is ${miss}`, {
    ...evidence,
    cases: gate.weakest,
    total: gate.beyond,
    isFixedGate: true,
    also: gate.model && `${whose(gate)} (${actualText(gate)})`,
  });
}

/** Orders the models and profiles of each gate. Losses on different metrics cannot be compared. */
export function worstFirst<Gate extends GateTarget>(gates: readonly Gate[], lossOf: (gate: Gate) => number): Gate[] {
  return [...Map.groupBy(gates, gateName).values()].flatMap((same) => same.sort((a, b) => lossOf(b) - lossOf(a)));
}

export function subjectOf(gate: GateResult): string {
  return gate.model === undefined ? "" : `${whose(gate)}: `;
}

/** A suite's own cases are a profile only in the result. */
function whose({ model, profile }: GateResult): string {
  return profile === "cases" ? model! : `${model} on ${profile}`;
}

function actualText({ actual, threshold, isCeiling }: GateResult): string {
  // Rounding could show a miss as two equal numbers.
  const rounded = isCeiling ? amountText(actual!) : decimal(actual!);
  return Math.sign(Number(rounded) - threshold) === Math.sign(actual! - threshold) ? rounded : String(actual);
}

export function gateTests(gates: readonly GateResult[]): TestCase[] {
  return gates.map((gate) => ({
    name: `${subjectOf(gate)}${gateName(gate)} ${gate.isCeiling ? "<=" : ">="} ${gate.threshold}`,
    error: gate.error,
    failure: gate.passed || gate.error ? undefined : sentenceOf(faultOf(gate)),
  }));
}
