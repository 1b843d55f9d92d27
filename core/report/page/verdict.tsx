import type { VNode } from "preact";
import { count } from "../../base/text.ts";
import { fixedGatesLast, type Reason } from "../../base/verdict.ts";
import { metricOf, type ShownCase } from "../cases/model.ts";
import { FELL, standingOf } from "../cases/standing.ts";
import { isFault, type Outline } from "../outline/model.ts";
import { Disclosure } from "./parts/basics.tsx";
import { Go, useSection } from "./parts/links.tsx";

/** How many reasons and cases are shown for each cause. */
const SHOWN = 3;

/** A failure leads with each cause and its worst cases, and a sweep that passed with the model to use. */
export function VerdictView({ name, stamp, reasons, decisions = [] }: Outline): VNode {
  return (
    <div class={`verdict card ${stamp.tone ?? ""}`}>
      <div class="row">
        <p class="stamp">{stamp.label}</p>
        <h1>{name}</h1>
      </div>
      {causesOf(reasons.filter(isFault)).map((cause, index) => <Cause key={index} reasons={cause} />)}
      {decisions.map(({ choice, why }) => (
        <div key={choice} class="decision">
          <p class="headline">{choice}</p>
          <p>{why}</p>
        </div>
      ))}
      {drawReasons(reasons.filter((one) => !isFault(one)))}
    </div>
  );
}

/** Groups reasons that are about the same metric or the same answers. Drop gates come first. */
function causesOf(faults: Reason[]): Reason[][] {
  const belong = (a: Reason, b: Reason): boolean => {
    const shareMetric = a.metric !== undefined && a.metric.split("@")[0] === b.metric?.split("@")[0];
    const shareTarget = a.section === b.section && (!a.variant || !b.variant || a.variant === b.variant);
    return a.kind === b.kind && (shareMetric || (shareTarget && Boolean(a.cases?.some((id) => b.cases?.includes(id)))));
  };
  const causes: Reason[][] = [];
  for (const fault of faults.sort(fixedGatesLast)) {
    const cause = causes.find((members) => members.some((member) => belong(member, fault)));
    if (cause) cause.push(fault);
    else causes.push([fault]);
  }
  return causes;
}

function Cause({ reasons: [first, ...others] }: { reasons: Reason[] }): VNode {
  const { variant, metric, cases = [], total = cases.length } = first;
  const { set } = useSection(first);
  const worst = cases.slice(0, SHOWN).flatMap((id) => set?.cases.find((one) => one.id === id) ?? []);
  const drawCase = (one: ShownCase): VNode => (
    <li>
      <Go to={{ ...first, id: one.id }}>
        <span class="question">{one.input ?? one.id}</span>
      </Go>
      <small class="question">{standingOf(one, variant ?? set!.targets[0], metricOf(set!, metric)).why()}</small>
    </li>
  );
  const more = drawReasons(others);
  return (
    <div class="cause stack">
      <div>
        <p class="headline">
          <ToCases reason={first} />
        </p>
        {others.length > SHOWN ? <Disclosure summary={count(others.length, "more reason")}>{more}</Disclosure> : more}
      </div>
      {worst.length > 0 && <ul class="worst stack">{worst.map(drawCase)}</ul>}
      {total > SHOWN && <ToCases reason={first} text={`All ${total} cases`} />}
    </div>
  );
}

/** A link to a reason's cases. A drop leads to those that fell. */
function ToCases({ reason, text = reason.text }: { reason: Reason; text?: string }): VNode {
  const { metric, cases = [], isFixedGate } = reason;
  const worst = useSection(reason).set?.cases.find(({ id }) => id === cases[0]);
  return <Go to={{ ...reason, status: metric && !isFixedGate && worst?.falls ? FELL : undefined }}>{text}</Go>;
}

function drawReasons(reasons: readonly Reason[]): VNode | false {
  const items = reasons.map((one) => (
    <li key={one.text}>
      <ToCases reason={one} />
    </li>
  ));
  return items.length > 0 && <ul class="reasons">{items}</ul>;
}
