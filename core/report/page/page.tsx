import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { isReviewable } from "../../results/runs/reviews.ts";
import type { Row } from "../../results/runs/row.ts";
import type { Result } from "../../suite/result.ts";
import { caseSetOf } from "../cases/from_result.ts";
import type { Outline, Reported } from "../outline/model.ts";
import { Grid } from "./cases/grid.tsx";
import { useAddress } from "./history.ts";
import { Blocks } from "./parts/blocks.tsx";
import { drawChart } from "./parts/chart.tsx";
import { leadingTo, type Section, Sections } from "./parts/links.tsx";
import { Review } from "./review.tsx";
import { VerdictView } from "./verdict.tsx";

const REVIEW: Section = { key: "review", view: "review", title: "Review", blocks: [] };

/**
 * Every report: the verdict and its causes, then a tab for each section. Those that fail come first. `rows` are a
 * sweep's, as a suite's result holds its own.
 */
export function Page({ outline, result, rows }: { outline: Outline; result: Reported; rows?: Row[] }): VNode {
  document.title = `${outline.stamp.label}: ${outline.name} · evalsmith`;
  const { cases, live } = result as Result;
  const reviewed = rows ?? cases?.rows ?? [];
  const sections = useMemo(() => [
    ...outline.sections.map((section) => ({ ...section, set: caseSetOf(section, result, rows) }))
      .sort((a, b) => Number(b.isFailing ?? 0) - Number(a.isFailing ?? 0)),
    ...reviewed.some(isReviewable) || live?.toReview ? [REVIEW] : [],
  ], []);
  const address = useAddress(sections.map(({ view }) => view));

  const drawTab = ({ view, title, isFailing }: Section): VNode => (
    <a {...leadingTo({ view, item: [], filters: {} })} aria-current={view === address.view}>
      {title}
      {isFailing && <span class="alert-dot" role="img" aria-label="has failures" />}
    </a>
  );
  // A hidden tab keeps its links, so that Back can give one the focus.
  const drawSection = ({ key, view, title, blocks, charts = [], set }: Section): VNode => (
    <section key={view} aria-label={title} hidden={view !== address.view}>
      <Blocks blocks={blocks} section={key}>
        {view === address.view && set && <Grid set={set} address={address} />}
        {charts.length > 0 && <div class="charts">{charts.map(drawChart)}</div>}
        {view === REVIEW.view && <Review rows={reviewed} others={live?.toReview} />}
      </Blocks>
    </section>
  );
  return (
    <Sections value={sections}>
      <header>
        <VerdictView {...outline} />
        <Blocks blocks={outline.blocks} />
      </header>
      <nav aria-label="Sections">{sections.map(drawTab)}</nav>
      <main tabIndex={-1}>{sections.map(drawSection)}</main>
    </Sections>
  );
}
