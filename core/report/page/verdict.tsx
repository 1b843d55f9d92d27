import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { count } from "../../base/text.ts";
import { fixedGatesLast, type Reason } from "../../base/verdict.ts";
import { metricOf, type ShownCase } from "../cases/model.ts";
import { standingOf } from "../cases/standing.ts";
import type { Outline } from "../outline/model.ts";
import { Disclosure } from "./parts/basics.tsx";
import { EvidenceContext, Go } from "./parts/links.tsx";
/** Of each cause. */
const SHOWN_REASONS = 3;
const SHOWN_CASES = 3;

/** A failure leads with each cause and its worst cases, and a sweep that passed with the model to use. */
export function VerdictView({ outline: { name, stamp, reasons, decisions } }: { outline: Outline }): VNode {
  const faults = reasons.filter(({ kind }) => kind === "failure" || kind === "problem");
  return (
    <div class={`verdict stack ${stamp.tone ?? ""}`}>
      <div class="row">
        <p class="stamp">{stamp.label}</p>
        <h1>{name}</h1>
      </div>
      {causesOf(faults).map((cause, index) => <Cause key={index} reasons={cause} />)}
      {decisions?.map(({ choice, why }) => (
        <div key={choice} class="decision">
          <p class="headline">{choice}</p>
          <p>{why}</p>
        </div>
      ))}
      <Reasons reasons={reasons.filter((one) => !faults.includes(one))} />
    </div>
  );
}

/** Reasons have one cause when they are about the same metric, or the same cases. A drop leads, as it is the news. */
function causesOf(faults: readonly Reason[]): Reason[][] {
  const family = ({ metric }: Reason): string | undefined => metric?.split("@")[0];
  const belong = (a: Reason, b: Reason): boolean =>
    a.kind === b.kind && ((a.metric !== undefined && family(a) === family(b)) ||
      (a.section === b.section && Boolean(a.cases?.some((id) => b.cases?.includes(id)))));
  const causes: Reason[][] = [];
  for (const fault of faults) {
    const cause = causes.find((members) => members.some((member) => belong(member, fault)));
    if (cause) cause.push(fault);
    else causes.push([fault]);
  }
  return causes.map((cause) => cause.sort(fixedGatesLast)).sort(([a], [b]) => fixedGatesLast(a, b));
}

function Cause({ reasons: [first, ...others] }: { reasons: Reason[] }): VNode {
  const { placeOf, placeOfReason, sets } = useContext(EvidenceContext);
  const { section, variant, metric, cases = [], total = cases.length } = first;
  const set = sets.get(section!);
  const drawCase = (one: ShownCase): VNode => (
    <li key={one.id}>
      <Go to={placeOf({ section, variant, metric, id: one.id })} class="question">{one.input ?? one.id}</Go>
      <small class="question">{standingOf(one, variant ?? set!.targets[0], metricOf(set!, metric)).why()}</small>
    </li>
  );
  const worst = cases.slice(0, SHOWN_CASES).flatMap((id) => set?.cases.find((one) => one.id === id) ?? []);
  const rest = others.slice(SHOWN_REASONS - 1);
  return (
    <div class="cause card">
      <p class="headline">
        <Go to={placeOfReason(first)}>{first.text}</Go>
      </p>
      <Reasons reasons={others.slice(0, SHOWN_REASONS - 1)} />
      {rest.length > 0 && (
        <Disclosure summary={count(rest.length, "more reason")}>
          <Reasons reasons={rest} />
        </Disclosure>
      )}
      {worst.length > 0 && <ul class="worst stack">{worst.map(drawCase)}</ul>}
      {total > SHOWN_CASES && <Go to={placeOfReason(first)}>All {total} cases</Go>}
    </div>
  );
}

function Reasons({ reasons }: { reasons: readonly Reason[] }): VNode | null {
  const { placeOfReason } = useContext(EvidenceContext);
  const items = reasons.map((one, index) => (
    <li key={index}>
      <Go to={placeOfReason(one)}>{one.text}</Go>
    </li>
  ));
  return items.length === 0 ? null : <ul class="reasons">{items}</ul>;
}
