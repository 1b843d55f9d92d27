import type { RenderableProps, VNode } from "preact";
import { useContext, useEffect, useMemo, useRef } from "preact/hooks";
import { isReviewable } from "../../results/runs/reviews.ts";
import type { Row } from "../../results/runs/row.ts";
import type { Summary } from "../../results/runs/summary.ts";
import type { Result } from "../../suite/result.ts";
import type { History } from "../history/history.ts";
import { caseSetsOf } from "../cases/from_result.ts";
import { Grid } from "./cases/grid.tsx";
import { useAddress, useView } from "./history.ts";
import type { Outline, OutlineSection } from "../outline/model.ts";
import { Blocks } from "./parts/blocks.tsx";
import { drawChart } from "./parts/chart.tsx";
import { EvidenceContext, evidenceIn, Go } from "./parts/links.tsx";
import { Review } from "./review/review.tsx";
import { VerdictView } from "./verdict.tsx";

export interface PageProps {
  outline: Outline;
  result: Result | Summary | History;
  /** A sweep's. A suite's result holds its own. */
  rows?: readonly Row[];
}

const REVIEW: OutlineSection = { view: "review", title: "Review", lead: [], detail: [] };

/** Every report: the verdict and its causes, then each section with its cases. Those that fail come first. */
export function Page({ outline, result, rows }: PageProps): VNode {
  const { name, stamp } = outline;
  useEffect(() => void (document.title = `${stamp.label}: ${name} · evalsmith`), [outline]);
  const evidence = useMemo(() => evidenceIn(outline, caseSetsOf(outline, result, rows)), [outline]);
  const sections = outline.sections.toSorted((a, b) => Number(b.isFailing ?? 0) - Number(a.isFailing ?? 0));
  const reviewed = rows ?? (result as Result).cases?.rows ?? [];
  const others = (result as Result).live?.toReview;
  if (reviewed.some(isReviewable) || others) sections.push(REVIEW);
  const hasFailingCases = sections.some(({ key, isFailing }) => isFailing && evidence.sets.has(key!));
  return (
    <EvidenceContext value={evidence}>
      <header>
        <VerdictView outline={outline} />
        <Blocks blocks={outline.blocks} />
      </header>
      {sections.length > 1 && <Navigation sections={sections} />}
      <main>
        {sections.map((section) => (
          <Section key={section.view} section={section} isFolded={hasFailingCases && section.isFailing === false}>
            {section === REVIEW && <Review rows={reviewed} others={others} />}
          </Section>
        ))}
      </main>
      <Arrival />
    </EvidenceContext>
  );
}

/** A folded section opens once a link leads to it. */
function Section(
  { section, isFolded, children }: RenderableProps<{ section: OutlineSection; isFolded: boolean }>,
): VNode {
  const { key, title, lead, detail, charts } = section;
  const set = useContext(EvidenceContext).sets.get(key!);
  const view = useView(section.view);
  const isOpen = useRef(!isFolded);
  isOpen.current ||= view.isHere;
  if (!isOpen.current) {
    return (
      <Go class="folded card" to={{ view: section.view }}>
        {title} <small>nothing here fails the run</small>
      </Go>
    );
  }
  return (
    <section id={idOf(section.view)} aria-label={title}>
      <h2 tabIndex={-1}>{title}</h2>
      <Blocks blocks={lead} section={key} />
      {set && <Grid set={set} view={view} />}
      {Boolean(charts?.length) && <div class="charts">{charts!.map(drawChart)}</div>}
      {children}
      <Blocks blocks={detail} section={key} />
    </section>
  );
}

function Navigation({ sections }: { sections: readonly OutlineSection[] }): VNode {
  const { filters } = useAddress().address;
  return (
    <nav aria-label="Sections">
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
