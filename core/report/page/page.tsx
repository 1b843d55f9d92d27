import type { ComponentChildren, VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { isReviewable } from "../../results/runs/reviews.ts";
import type { Row } from "../../results/runs/row.ts";
import type { Summary } from "../../results/runs/summary.ts";
import type { Result } from "../../suite/result.ts";
import { caseSetsOf } from "./cases/from_result.ts";
import { Grid } from "./cases/grid.tsx";
import type { CaseSet } from "./cases/model.ts";
import { useAddress, useView } from "./history.ts";
import type { Outline, OutlineSection } from "./outline/outline.ts";
import { Blocks } from "./parts/blocks.tsx";
import { ConfigPlot, CostPlot } from "./parts/cost_plot.tsx";
import { useMeasure } from "./parts/fit.ts";
import { EvidenceContext, evidenceIn, Go } from "./parts/links.tsx";
import { Review } from "./review/review.tsx";
import { VerdictView } from "./verdict.tsx";

export interface PageProps {
  outline: Outline;
  result: Result | Summary;
  /** A sweep's. A suite's result holds its own. */
  rows?: readonly Row[];
}

const REVIEW: OutlineSection = { view: "review", title: "Review", isFailing: false, lead: [], detail: [] };

/** Every report: the verdict and its causes, then each section with its cases. Those that fail come first. */
export function Page({ outline, result, rows }: PageProps): VNode {
  const { name, stamp } = outline;
  useEffect(() => void (document.title = `${stamp.label}: ${name} · evalsmith`), [outline]);
  const sets = useMemo(() => caseSetsOf(result, rows), [result]);
  const evidence = useMemo(() => evidenceIn(outline, sets), [sets]);
  const sections = outline.sections.toSorted((a, b) => Number(b.isFailing) - Number(a.isFailing));
  const suite = "profiles" in result ? undefined : result;
  const reviewed = rows ?? suite?.cases?.rows ?? [];
  if (reviewed.some(isReviewable) || suite?.live?.toReview) sections.push(REVIEW);
  const hasFailingCases = sections.some(({ key, isFailing }) => isFailing && sets.has(key!));
  const draw = (section: OutlineSection): VNode => {
    const profile = "profiles" in result ? result.profiles.find(({ name }) => name === section.key) : undefined;
    const isFolded = hasFailingCases && !section.isFailing && section !== REVIEW;
    return (
      <Section key={section.view} section={section} set={sets.get(section.key!)} isFolded={isFolded}>
        {profile && <CostPlot profile={profile} />}
        {section.key === "comparison" && suite?.comparison && <ConfigPlot comparison={suite.comparison} />}
        {section === REVIEW && <Review rows={reviewed} others={suite?.live?.toReview} />}
      </Section>
    );
  };
  return (
    <EvidenceContext.Provider value={evidence}>
      <header>
        <VerdictView outline={outline} />
        <Blocks blocks={outline.blocks} />
      </header>
      {sections.length > 1 && <Navigation sections={sections} />}
      <main>{sections.map(draw)}</main>
      <Arrival />
    </EvidenceContext.Provider>
  );
}

interface SectionProps {
  section: OutlineSection;
  set: CaseSet | undefined;
  /** Until a link leads to it. */
  isFolded: boolean;
  children: ComponentChildren;
}

function Section({ section, set, isFolded, children }: SectionProps): VNode {
  const { key, title, lead, detail } = section;
  const view = useView(section.view);
  const isOpen = useRef(!isFolded);
  isOpen.current ||= view.isHere;
  return (
    <section id={idOf(section.view)} aria-label={title}>
      {isOpen.current
        ? (
          <>
            <h2 tabIndex={-1}>{title}</h2>
            <Blocks blocks={lead} section={key} />
            {set && <Grid set={set} view={view} />}
            {children}
            <Blocks blocks={detail} section={key} />
          </>
        )
        : (
          <Go class="folded" to={{ view: section.view }}>
            {title} <small>nothing here fails the run</small>
          </Go>
        )}
    </section>
  );
}

function Navigation({ sections }: { sections: readonly OutlineSection[] }): VNode {
  // Table headings and whatever has the focus must stay below the tabs.
  const bar = useRef<HTMLElement>(null);
  useMeasure(() => document.documentElement.style.setProperty("--bar-height", `${bar.current!.offsetHeight}px`));
  useEffect(() => () => void document.documentElement.style.removeProperty("--bar-height"), []);
  const { filters } = useAddress().address;
  return (
    <nav aria-label="Sections" ref={bar}>
      {sections.map(({ title, view, isFailing }) => (
        <Go key={view} to={{ view, filters: filters.get(view) }}>
          {title}
          {isFailing && <span class="alert-dot" role="img" aria-label="has failures" />}
        </Go>
      ))}
    </nav>
  );
}

function idOf(view: string): string {
  return `at-${encodeURIComponent(view.toWellFormed())}`;
}

/** Moves the focus to what a link leads to, or back to that link. */
function Arrival(): null {
  const state = useAddress();
  useEffect(() => {
    const { address: { view, item, filters }, cause, origin } = state;
    if (document.querySelector("dialog")) return;
    if (cause !== "link") return origin?.focus();
    const section = document.getElementById(idOf(view));
    const isNarrowed = item.length > 0 || Object.values(filters.get(view) ?? {}).some(Boolean);
    const list = isNarrowed ? section?.querySelector(".card:has([data-list])") : undefined;
    (list ?? section)?.scrollIntoView();
    (list ?? section)?.querySelector<HTMLElement>("h2, h3")?.focus({ preventScroll: true });
  }, [state]);
  return null;
}
