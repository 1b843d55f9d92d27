import type { ComponentChildren, VNode } from "preact";
import { useContext } from "preact/hooks";
import { count, decimalBeside, pText } from "../../../base/text.ts";
import { subjectName } from "../../../scores/baseline/columns.ts";
import { dropChange, dropRule } from "../../../scores/baseline/describe.ts";
import type { DropGateResult } from "../../../scores/baseline/result.ts";
import type { GateResult } from "../../../scores/gates/apply.ts";
import { gateName } from "../../../scores/gates/settings.ts";
import type { Place } from "../address.ts";
import { Bar } from "./bars.tsx";
import { Disclosure, Name, Status } from "./basics.tsx";
import { type Evidence, EvidenceContext, Go } from "./links.tsx";
import { inWords } from "./words.ts";

export const BASELINE: Place = { view: "baseline" };

interface GateCardProps {
  name: string;
  value: string;
  rule: string;
  passed: boolean;
  /** Why it could not be decided. */
  error: string | undefined;
  to: Place | undefined;
  children?: ComponentChildren;
}

/** A sweep has a gate for each profile and model, which could fill the first screen. */
const SHOWN_GATES = 8;

interface GatesProps {
  gates: readonly GateResult[];
  dropGates?: readonly DropGateResult[];
}

/** Those that failed come first. */
export function Gates({ gates, dropGates = [] }: GatesProps): VNode | null {
  const evidence = useContext(EvidenceContext);
  const cards = [...gates.map((gate) => fixedCard(gate, evidence)), ...dropGates.map(dropCard)];
  if (cards.length === 0) return null;
  cards.sort((a, b) => Number(a.passed) - Number(b.passed));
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

function fixedCard(gate: GateResult, { placeOf }: Evidence): GateCardProps {
  const { actual, threshold, passed, model, profile, metric, tag, error } = gate;
  return {
    name: gateName(gate),
    value: actual === null ? "-" : decimalBeside(actual, threshold),
    rule: `needs ≥ ${threshold}`,
    passed,
    error,
    to: placeOf({ section: profile, metric, tag, variant: model }),
    children: model === undefined
      ? <Bar value={actual!} threshold={threshold} tone={passed ? "good" : "bad"} />
      : (
        <p class="muted">
          <Name>{`${model} on ${profile}`}</Name>
        </p>
      ),
  };
}

function dropCard(gate: DropGateResult): GateCardProps {
  return {
    name: subjectName(gate),
    value: dropChange(gate),
    rule: `p ${pText(gate.pValue)}`,
    passed: gate.passed,
    error: gate.error,
    to: BASELINE,
    children: <p class="muted">needs {dropRule(gate)}</p>,
  };
}

function GateCard({ name, value, rule, passed, error, to, children }: GateCardProps): VNode {
  const tone = error ? "warning" : passed ? "good" : "bad";
  return (
    <li>
      <Go to={to} class={`gate ${tone}`}>
        <p class="gate-name">
          <b>
            <Name>{inWords(name)}</Name>
          </b>{" "}
          <Status passed={error ? null : passed} />
        </p>
        <p class="gate-value">
          <b>{value}</b> <span class="muted">{rule}</span>
        </p>
        {children}
        {error && <small>{error}</small>}
      </Go>
    </li>
  );
}
