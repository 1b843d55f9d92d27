import type { ComponentChildren, VNode } from "preact";
import { useContext, useEffect, useMemo, useRef } from "preact/hooks";
import { count } from "../../../base/text.ts";
import { STAMPS, type Status, type Verdict } from "../../../base/verdict.ts";
import { type Address, addressOf, formatAddress, type Place } from "../address.ts";
import { useAddress } from "../history.ts";
import { Disclosure, Name } from "./basics.tsx";
import { useMeasure } from "./fit.ts";
import { type Evidence, EvidenceContext, Go, placeOfReason } from "./links.tsx";
import { inWords } from "./words.ts";

export interface PageSection {
  title: string;
  place: Place;
  body: VNode;
  /** Puts the section first, and marks it in the navigation. */
  failing?: boolean;
}

interface FrameProps {
  name: string;
  verdict: Verdict;
  placeOf: Evidence["placeOf"];
  /** In place of the status's own. */
  stamp?: typeof STAMPS[Status];
  /** Said before the reasons, and larger than the name. */
  headline?: ComponentChildren;
  /** Shown with the verdict, before the sections. */
  children?: ComponentChildren;
  sections: readonly (PageSection | undefined)[];
}

const SHOWN_REASONS = 12;

/** Every report's outline: the verdict and its reasons, then the evidence. */
export function Frame(props: FrameProps): VNode {
  const { name, verdict, placeOf, stamp = STAMPS[verdict.status], headline, children } = props;
  useEffect(() => void (document.title = `${stamp.label}: ${name} · evalsmith`), [name, stamp.label]);
  const evidence = useMemo(() => ({ placeOf, reasons: verdict.reasons }), [verdict]);
  const sections = props.sections.filter((section) => section !== undefined)
    .sort((a, b) => Number(Boolean(b.failing)) - Number(Boolean(a.failing)));
  return (
    <EvidenceContext.Provider value={evidence}>
      <header>
        <div class={`verdict ${stamp.tone ?? "neutral"}`}>
          <p class="stamp">{stamp.label}</p>
          <div>
            <h1>{name}</h1>
            {headline}
            <Reasons />
          </div>
          <p class="brand">evalsmith</p>
        </div>
        {children}
      </header>
      {sections.length > 1 && <Navigation sections={sections} />}
      <main>
        {sections.map(({ title, place, body }) => (
          <section key={title} id={idOf(place)} aria-label={title}>
            <h2 tabIndex={-1}>{title}</h2>
            {body}
          </section>
        ))}
      </main>
      <Arrival />
    </EvidenceContext.Provider>
  );
}

function Reasons(): VNode {
  const evidence = useContext(EvidenceContext);
  const items = evidence.reasons.map(({ text, kind }, index) => (
    <li key={index} class={kind}>
      <Go to={placeOfReason(index, evidence)}>{inWords(text)}</Go>
    </li>
  ));
  const rest = items.slice(SHOWN_REASONS);
  return (
    <>
      <ul class="reasons">{items.slice(0, SHOWN_REASONS)}</ul>
      {rest.length > 0 && (
        <Disclosure summary={count(rest.length, "more reason")}>{() => <ul class="reasons">{rest}</ul>}</Disclosure>
      )}
    </>
  );
}

function Navigation({ sections }: { sections: readonly PageSection[] }): VNode {
  // The tabs wrap. Table headings and whatever has the focus must stay below them.
  const bar = useRef<HTMLElement>(null);
  useMeasure(() => document.documentElement.style.setProperty("--bar-height", `${bar.current!.offsetHeight}px`));
  useEffect(() => () => void document.documentElement.style.removeProperty("--bar-height"), []);
  const { filters } = useAddress().address;
  return (
    <nav aria-label="Sections" ref={bar}>
      {sections.map(({ title, place, failing }) => (
        <Go key={title} to={{ ...place, filters: filters.get(place.view) }}>
          <Name>{title}</Name>
          {failing && <span class="alert-dot" role="img" aria-label="has failures" />}
        </Go>
      ))}
    </nav>
  );
}

function idOf({ view, item }: Place): string {
  return `at-${formatAddress(addressOf({ view, item })).slice(1)}`;
}

/** Brings what a link leads to into view, and moves the focus there. */
function Arrival(): null {
  const state = useAddress();
  useEffect(() => {
    if (state.cause !== "link" || document.querySelector("dialog")) return;
    const target = targetOf(state.address);
    (target?.matches("h3") ? target.closest(".card") : target)?.scrollIntoView();
    target?.focus({ preventScroll: true });
  }, [state]);
  return null;
}

/** The open case, or else the list that is filtered, or else the section's heading. */
function targetOf({ view, item, filters }: Address): HTMLElement | null | undefined {
  const section = document.getElementById(idOf({ view, item })) ?? document.getElementById(idOf({ view }));
  const isNarrowed = item.length > 0 || Object.values(filters.get(view) ?? {}).some(Boolean);
  const within = (selector: string): HTMLElement | null | undefined => section?.querySelector(selector);
  const list = isNarrowed ? within(".card:has([data-list]) h3") : undefined;
  return within('[aria-current="true"]') ?? list ?? within("h2");
}
