import type { VNode } from "preact";
import { hasFailure } from "../../../base/verdict.ts";
import { sectionsIn } from "../../../results/table.ts";
import { BASELINE_TITLE, baselineBlocks, hasFault } from "../../../scores/baseline/describe.ts";
import { sliceBlocks } from "../../../scores/slices.ts";
import { liveBlocks, TARGETS_TITLE } from "../../../suite/live/describe.ts";
import { sectionName } from "../../../suite/report.ts";
import type { Result } from "../../../suite/result.ts";
import { suiteVerdict } from "../../../suite/verdict.ts";
import { Blocks } from "../parts/blocks.tsx";
import { Frame } from "../parts/frame.tsx";
import { BASELINE, Gates } from "../parts/gate_card.tsx";
import { reviewSection } from "../review/review.tsx";
import { Answers } from "../sweep/answers.tsx";
import { ConfigPlot, PerQuery } from "./comparison.tsx";
import { MetricBars } from "./metric_bars.tsx";
import { suitePlaces } from "./places.ts";
import { Prompts } from "./prompts.tsx";
import { Queries } from "./retrieval.tsx";
import { ToolCalls } from "./tool_calls.tsx";

/** The page's own view of every case in a section. One that has none shows its worst cases as the terminal does. */
const CASE_VIEWS: Record<string, ((result: Result) => VNode) | undefined> = {
  cases: ({ cases }) => (
    <Answers rows={cases!.rows.map((row) => ({ ...row, sweep: cases!.plan }))} profiles={[cases!]} />
  ),
  retrieval: ({ retrieval, gates, baseline }) => (
    <>
      <MetricBars retrieval={retrieval!} gates={gates} />
      <Queries retrieval={retrieval!} gates={gates} baseline={baseline} />
    </>
  ),
  comparison: ({ comparison }) => (
    <>
      <ConfigPlot comparison={comparison!} />
      <PerQuery comparison={comparison!} />
    </>
  ),
  toolCalls: ({ toolCalls }) => <ToolCalls toolCalls={toolCalls!} />,
  regression: ({ regression }) => <Prompts regression={regression!} />,
};

export function SuitePage({ result }: { result: Result }): VNode {
  const { name, gates, baseline, slices, live } = result;
  const verdict = suiteVerdict(result);
  const sections = sectionsIn(result).map(({ section, part }) => {
    const key = section.resultKey;
    return {
      title: section.title,
      place: { view: section.key },
      failing: hasFailure(verdict, key),
      body: (
        <Blocks section={key} blocks={[...section.describe(part), ...sliceBlocks(slices, key)]}>
          {CASE_VIEWS[key]?.(result) ?? <Blocks section={key} blocks={section.worstCases(part)} />}
        </Blocks>
      ),
    };
  });
  const change = baseline && {
    title: BASELINE_TITLE,
    place: BASELINE,
    body: <Blocks blocks={baselineBlocks(baseline, sectionName)} />,
    failing: hasFault(baseline),
  };
  const targets = live && {
    title: TARGETS_TITLE,
    place: { view: "targets" },
    body: <Blocks blocks={liveBlocks(live)} />,
    failing: live.targets.some(({ outages }) => outages.length > 0),
  };
  return (
    <Frame
      name={name}
      verdict={verdict}
      placeOf={suitePlaces(result)}
      sections={[change, ...sections, targets, reviewSection(result.cases?.rows)]}
    >
      <Gates gates={gates} dropGates={baseline?.gates} />
    </Frame>
  );
}
