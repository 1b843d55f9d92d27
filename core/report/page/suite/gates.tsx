import type { VNode } from "preact";
import type { BaselineResult } from "../../../scores/baseline/result.ts";
import type { GateResult } from "../../../suite/result.ts";
import { dropRule } from "../../../suite/verdict.ts";
import { decimal, pText, signed } from "../../../base/text.ts";
import { Bar } from "../parts/bars.tsx";
import { GateCard } from "../parts/gate_card.tsx";

interface GatesProps {
  gates: readonly GateResult[];
  dropGates?: BaselineResult["gates"];
}

export function Gates({ gates, dropGates = [] }: GatesProps): VNode | null {
  if (gates.length + dropGates.length === 0) return null;
  return (
    <ul class="gates" aria-label="Gates">
      {gates.map(({ metric, actual, threshold, passed }) => (
        <GateCard key={metric} name={metric} value={decimal(actual)} rule={`needs ≥ ${threshold}`} passed={passed}>
          <Bar value={actual} threshold={threshold} tone={passed ? "good" : "bad"} />
        </GateCard>
      ))}
      {dropGates.map((gate) => (
        <GateCard
          key={`${gate.metric} drop`}
          name={gate.metric}
          value={signed(gate.change)}
          rule={`p ${pText(gate.pValue)}`}
          passed={gate.passed}
        >
          <p class="muted">needs {dropRule(gate)}</p>
        </GateCard>
      ))}
    </ul>
  );
}
