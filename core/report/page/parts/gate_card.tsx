import type { ComponentChildren, VNode } from "preact";
import { figure } from "../../../base/blocks.ts";
import { count, pText, signed } from "../../../base/text.ts";
import { dropGateName, dropRule } from "../../../scores/baseline/describe.ts";
import type { DropGateResult } from "../../../scores/baseline/result.ts";
import type { AppliedGate } from "../../../scores/gates/describe.ts";
import { gateName } from "../../../scores/gates/settings.ts";
import { Bar } from "./bars.tsx";
import { Disclosure, Status } from "./basics.tsx";

interface GateCardProps {
  name: string;
  value: string;
  rule: string;
  passed: boolean;
  children?: ComponentChildren;
}

/** A sweep has a gate for each profile and model, which could fill the first screen. */
const SHOWN_GATES = 8;

interface GatesProps {
  gates: readonly AppliedGate[];
  dropGates?: readonly DropGateResult[];
}

export function Gates({ gates, dropGates = [] }: GatesProps): VNode | null {
  const cards = [...gates.map(fixedCard), ...dropGates.map(dropCard)];
  if (cards.length === 0) return null;
  if (cards.length > SHOWN_GATES) cards.sort((a, b) => Number(a.passed) - Number(b.passed));
  const drawn = (some: GateCardProps[]): VNode => (
    <ul class="gates" aria-label="Gates">{some.map((card, index) => <GateCard key={index} {...card} />)}</ul>
  );
  const rest = cards.slice(SHOWN_GATES);
  return (
    <>
      {drawn(cards.slice(0, SHOWN_GATES))}
      {rest.length > 0 && <Disclosure summary={count(rest.length, "more gate")}>{() => drawn(rest)}</Disclosure>}
    </>
  );
}

function fixedCard(gate: AppliedGate): GateCardProps {
  const { actual, threshold, passed, model, profile, error } = gate;
  const children = model === undefined
    ? <Bar value={actual!} threshold={threshold} tone={passed ? "good" : "bad"} />
    : <p class="muted">{model} on {profile}{error && `: ${error}`}</p>;
  return { name: gateName(gate), value: figure(actual).text, rule: `needs ≥ ${threshold}`, passed, children };
}

function dropCard(gate: DropGateResult): GateCardProps {
  const { change, pValue, passed } = gate;
  const children = <p class="muted">needs {dropRule(gate)}</p>;
  return { name: dropGateName(gate), value: signed(change), rule: `p ${pText(pValue)}`, passed, children };
}

function GateCard({ name, value, rule, passed, children }: GateCardProps): VNode {
  return (
    <li class={`gate ${passed ? "good" : "bad"}`}>
      <p class="gate-name">
        <b>{name}</b> <Status passed={passed} />
      </p>
      <p class="gate-value">
        <b>{value}</b> <span class="muted">{rule}</span>
      </p>
      {children}
    </li>
  );
}
