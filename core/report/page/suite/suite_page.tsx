import type { VNode } from "preact";
import { hasFailure } from "../../../base/verdict.ts";
import { BASELINE_TITLE, baselineBlocks } from "../../../scores/baseline/describe.ts";
import { sliceBlocks } from "../../../scores/slices.ts";
import { sectionsIn } from "../../../sections/table.ts";
import { sectionName } from "../../../suite/report.ts";
import type { Result } from "../../../suite/result.ts";
import { suiteVerdict } from "../../../suite/verdict.ts";
import { Blocks } from "../parts/blocks.tsx";
import { Frame } from "../parts/frame.tsx";
import { Gates } from "../parts/gate_card.tsx";
import { PerQuery } from "./comparison.tsx";
import { Prompts } from "./prompts.tsx";
import { Retrieval } from "./retrieval.tsx";
import { ToolCalls } from "./tool_calls.tsx";

/** The page's own view of every case in a section. One that has none shows its worst cases as the terminal does. */
const CASE_VIEWS: Record<string, ((result: Result) => VNode) | undefined> = {
  retrieval: ({ retrieval, gates }) => <Retrieval retrieval={retrieval!} gates={gates} />,
  comparison: ({ comparison }) => <PerQuery comparison={comparison!} />,
  toolCalls: ({ toolCalls }) => <ToolCalls toolCalls={toolCalls!} />,
  regression: ({ regression }) => <Prompts regression={regression!} />,
};

export function SuitePage({ result }: { result: Result }): VNode {
  const { name, gates, baseline, slices } = result;
  const verdict = suiteVerdict(result);
  const sections = sectionsIn(result).map(({ section, part }) => ({
    title: section.title,
    failing: hasFailure(verdict, section.resultKey),
    body: (
      <>
        <Blocks blocks={[...section.describe(part), ...sliceBlocks(slices, section.resultKey)]} />
        {CASE_VIEWS[section.resultKey]?.(result) ?? <Blocks blocks={section.worstCases(part)} />}
      </>
    ),
  }));
  const change = baseline && {
    title: BASELINE_TITLE,
    body: <Blocks blocks={baselineBlocks(baseline, sectionName)} />,
    failing: baseline.gates.some((gate) => !gate.passed),
  };
  return (
    <Frame name={name} verdict={verdict} sections={[change, ...sections]}>
      <Gates gates={gates} dropGates={baseline?.gates} />
    </Frame>
  );
}
