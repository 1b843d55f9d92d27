import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { isReviewable } from "../../results/runs/reviews.ts";
import type { Row } from "../../results/runs/row.ts";
import type { Result } from "../../suite/result.ts";
import { caseSetsOf } from "../cases/from_result.ts";
import type { Outline, OutlineSection, Reported } from "../outline/model.ts";
import { Grid } from "./cases/grid.tsx";
import { useAddress } from "./history.ts";
import { Blocks } from "./parts/blocks.tsx";
import { drawChart } from "./parts/chart.tsx";
import { Evidence, leadingTo } from "./parts/links.tsx";
import { Review } from "./review.tsx";
import { VerdictView } from "./verdict.tsx";

export interface PageProps {
  outline: Outline;
  result: Reported;
  /** A sweep's. A suite's result holds its own. */
  rows?: readonly Row[];
}

const REVIEW: OutlineSection = { key: "review", view: "review", title: "Review", blocks: [] };

/** Every report: the verdict and its causes, then a tab for each section. Those that fail come first. */
export function Page({ outline, result, rows }: PageProps): VNode {
  useEffect(() => {
    document.title = `${outline.stamp.label}: ${outline.name} · evalsmith`;
  }, []);
  const sets = useMemo(() => caseSetsOf(outline, result, rows), []);
  const sections = outline.sections.toSorted((a, b) => Number(b.isFailing ?? 0) - Number(a.isFailing ?? 0));
  const reviewed = rows ?? (result as Result).cases?.rows ?? [];
  const others = (result as Result).live?.toReview;
  if (reviewed.some(isReviewable) || others) sections.push(REVIEW);
  const address = useAddress(sections.map(({ view }) => view));

  const drawTab = ({ view, title, isFailing }: OutlineSection): VNode => (
    <a {...leadingTo({ view, item: [], filters: {} })} aria-current={view === address.view}>
      {title}
      {isFailing && <span class="alert-dot" role="img" aria-label="has failures" />}
    </a>
  );
  // A hidden tab keeps its links, so that Back can give one the focus.
  const drawSection = ({ key, view, title, blocks, charts = [] }: OutlineSection): VNode => (
    <section key={view} aria-label={title} hidden={view !== address.view}>
      <Blocks blocks={blocks} section={key}>
        {view === address.view && sets.has(key) && <Grid set={sets.get(key)!} address={address} />}
        {charts.length > 0 && <div class="charts">{charts.map(drawChart)}</div>}
        {view === REVIEW.view && <Review rows={reviewed} others={others} />}
      </Blocks>
    </section>
  );
  return (
    <Evidence value={{ sections, sets }}>
      <header>
        <VerdictView {...outline} />
        <Blocks blocks={outline.blocks} />
      </header>
      <nav aria-label="Sections">{sections.map(drawTab)}</nav>
      <main tabIndex={-1}>{sections.map(drawSection)}</main>
    </Evidence>
  );
}
