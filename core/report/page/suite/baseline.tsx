import type { VNode } from "preact";
import type { BaselineResult } from "../../../scores/baseline/result.ts";
import type { Tone } from "../../../base/blocks.ts";
import { totalOf } from "../../../base/omitted.ts";
import { UNPAIRED_REASONS } from "../../../scores/baseline/describe.ts";
import { count, decimal, pText, range, signed } from "../../../base/text.ts";
import { Gap, reachOf } from "../parts/bars.tsx";
import { Card, Note } from "../parts/basics.tsx";
import { figure, Table } from "../parts/table.tsx";

type Change = BaselineResult["changes"][number];
type Loss = BaselineResult["losses"][number];

const SECTION_NAMES = {
  retrieval: "retrieval",
  comparison: "comparison",
  toolCalls: "tool calls",
  regression: "prompts",
};

export function Baseline({ baseline }: { baseline: BaselineResult }): VNode {
  const { losses, newlyFailing, unpaired } = baseline;
  return (
    <>
      {baseline.notCompared.map((text) => <Note key={text} tone="warning">Not compared: {text}</Note>)}
      <Changes baseline={baseline} />
      <div class="tiles wide">
        {losses.length > 0 && (
          <Card title="Lost most">
            <Table<Loss>
              label="Queries that lost most"
              rows={losses}
              columns={[
                { title: "query", cell: ({ id }) => id },
                { title: "metric", cell: ({ metric }) => metric },
                figure("baseline", ({ before }) => before, decimal),
                figure("now", ({ after }) => after, decimal),
                figure("change", ({ before, after }) => after - before, signed),
              ]}
            />
          </Card>
        )}
        {newlyFailing.length > 0 && (
          <Card title="Newly failing" hint={count(totalOf(baseline, "newlyFailing"), "case")}>
            <Table
              label="Cases that newly fail"
              rows={newlyFailing}
              columns={[
                { title: "case", cell: ({ id }) => id },
                { title: "section", cell: ({ section }) => SECTION_NAMES[section] },
              ]}
            />
          </Card>
        )}
        {unpaired.length > 0 && (
          <Card title="Left out of the comparison" hint={String(totalOf(baseline, "unpaired"))}>
            <Table
              label="Left out of the comparison"
              rows={unpaired}
              columns={[
                { title: "id", cell: ({ id }) => id },
                { title: "section", cell: ({ section }) => SECTION_NAMES[section] },
                { title: "why", cell: ({ reason }) => UNPAIRED_REASONS[reason] },
              ]}
            />
          </Card>
        )}
      </div>
    </>
  );
}

function Changes({ baseline: { changes, gates } }: { baseline: BaselineResult }): VNode {
  const reach = reachOf(changes.map(({ delta }) => delta));
  const isGated = (change: Change): number => Number(gates.some(({ metric }) => metric === change.metric));
  const toneOf = ({ delta }: Change): Tone | undefined => delta.high < 0 ? "bad" : delta.low > 0 ? "good" : undefined;
  return (
    <Card title="Metrics" hint="gated ones first, then the largest drop">
      <Table<Change>
        label="Change in each metric"
        rows={changes.toSorted((a, b) => isGated(b) - isGated(a) || a.delta.mean - b.delta.mean)}
        columns={[
          { title: "metric", cell: ({ metric }) => metric, sortBy: ({ metric }) => metric },
          figure("baseline", ({ before }) => before, decimal),
          figure("now", ({ after }) => after, decimal),
          figure("change", ({ delta }) => delta.mean, signed),
          {
            title: "against zero",
            kind: "plot",
            cell: (row) => <Gap gap={row.delta} reach={reach} tone={toneOf(row)} />,
          },
          { title: "95% interval", kind: "figure", cell: ({ delta }) => range(delta) },
          figure("p (drop)", ({ pValue }) => pValue, pText),
          figure("paired", ({ paired }) => paired, String),
        ]}
      />
    </Card>
  );
}
