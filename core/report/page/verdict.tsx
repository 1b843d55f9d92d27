import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { count } from "../../base/text.ts";
import { fixedGatesLast, type Reason } from "../../base/verdict.ts";
import { standingOf, whyOf } from "./cases/standing.ts";
import type { Outline } from "./outline/outline.ts";
import { Disclosure } from "./parts/basics.tsx";
import { EvidenceContext, Go } from "./parts/links.tsx";
import { capitalised, inWords } from "./parts/words.ts";

/** Of each cause. */
const SHOWN_REASONS = 3;
const SHOWN_CASES = 3;

/** A failure leads with each cause and its worst cases, and a sweep that passed with the model to use. */
export function VerdictView({ outline: { name, stamp, reasons, decisions } }: { outline: Outline }): VNode {
  const faults = reasons.filter(({ kind }) => kind === "failure" || kind === "problem");
  return (
    <div class={`verdict ${stamp.tone ?? "neutral"}`}>
      <div class="verdict-head">
        <p class="stamp">{stamp.label}</p>
        <h1>{name}</h1>
        <small>evalsmith</small>
      </div>
      {causesOf(faults).map((cause, index) => <Cause key={index} reasons={cause} />)}
      {decisions.map(({ choice, certainty }) => (
        <div key={choice} class="decision">
          <p class="headline">{choice}</p>
          <p>{certainty}</p>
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
  const { section, variant, cases = [], total = cases.length } = first;
  const set = sets.get(section!);
  const drawCase = (id: string): VNode | undefined => {
    const one = set?.cases.find((one) => one.id === id);
    if (!one) return undefined;
    const metric = first.metric ?? set!.metrics[0];
    return (
      <li key={id}>
        <Go to={placeOf({ section, variant, metric: first.metric, id })} class="question">{one.input ?? id}</Go>
        <small class="question">{whyOf(standingOf(one, variant ?? set!.targets[0], metric), metric)}</small>
      </li>
    );
  };
  const rest = others.slice(SHOWN_REASONS - 1);
  return (
    <div class="cause">
      <p class="headline">
        <Go to={placeOfReason(first)}>{inWords(first.text)}</Go>
      </p>
      <Reasons reasons={others.slice(0, SHOWN_REASONS - 1)} />
      {rest.length > 0 && (
        <Disclosure summary={count(rest.length, "more reason")}>{() => <Reasons reasons={rest} />}</Disclosure>
      )}
      {set && cases.length > 0 && <ul class="worst">{cases.slice(0, SHOWN_CASES).map(drawCase)}</ul>}
      {total > SHOWN_CASES && <Go to={placeOfReason(first)}>All {total} cases</Go>}
    </div>
  );
}

function Reasons({ reasons }: { reasons: readonly Reason[] }): VNode | null {
  const { placeOfReason } = useContext(EvidenceContext);
  const items = reasons.map((one, index) => (
    <li key={index}>
      <Go to={placeOfReason(one)}>{one.metric ? inWords(one.text) : capitalised(inWords(one.text))}</Go>
    </li>
  ));
  return items.length === 0 ? null : <ul class="reasons">{items}</ul>;
}
