import type { VNode } from "preact";
import type { Pair } from "../../../stats/paired.ts";
import { pText, range, signed } from "../../../base/text.ts";
import { Gap, reachOf } from "./bars.tsx";
import { Badge } from "./basics.tsx";
import { Table } from "./table.tsx";

/** The paired test of each two candidates. */
export function Pairs({ pairs }: { pairs: readonly Pair[] }): VNode {
  const reach = reachOf(pairs.map(({ delta }) => delta));
  return (
    <Table
      label="Pairs"
      rows={pairs}
      columns={[
        { title: "pair", cell: ({ a, b }) => `${a} vs ${b}` },
        { title: "gap", kind: "figure", cell: ({ delta }) => <b>{signed(delta.mean)}</b> },
        {
          title: "against zero",
          kind: "plot",
          cell: ({ delta, significant }) => <Gap gap={delta} reach={reach} tone={significant ? "good" : undefined} />,
        },
        { title: "interval", kind: "figure", cell: ({ delta }) => range(delta) },
        { title: "p (Holm)", kind: "figure", cell: ({ pValue }) => pText(pValue) },
        {
          title: "wins/ties/losses",
          kind: "figure",
          cell: ({ wins, ties, losses }) => `${wins} / ${ties} / ${losses}`,
        },
        {
          title: "verdict",
          kind: "figure",
          cell: ({ significant }) => significant ? <Badge tone="good">significant</Badge> : <Badge>cannot tell</Badge>,
        },
      ]}
    />
  );
}
