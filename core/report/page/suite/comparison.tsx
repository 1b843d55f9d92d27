import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { figure, left, right, table } from "../../../base/blocks.ts";
import { totalOf } from "../../../base/omitted.ts";
import { signed } from "../../../base/text.ts";
import type { ComparisonResult } from "../../../sections/compare/result.ts";
import { Card, Disclosure } from "../parts/basics.tsx";
import { Blocks } from "../parts/blocks.tsx";
import { Select } from "../parts/controls.tsx";
import { type Difference, DifferencePlot } from "./difference_plot.tsx";

export function PerQuery({ comparison }: { comparison: ComparisonResult }): VNode {
  const { perQuery, metric } = comparison;
  const names = comparison.configs.map(({ name }) => name);
  const [a = "", setA] = useState<string | undefined>(comparison.winner);
  const [b = "", setB] = useState<string | undefined>(comparison.runnerUp);
  const differences = useMemo(() => {
    const first = names.indexOf(a), second = names.indexOf(b);
    return perQuery.map(({ queryId, values }): Difference => (
      { queryId, a: values[first], b: values[second], gap: values[first] - values[second] }
    )).sort((x, y) => y.gap - x.gap);
  }, [comparison, a, b]);
  const total = totalOf(comparison, "perQuery");
  const hint = total > perQuery.length
    ? `${perQuery.length} of ${total} were stored`
    : `in ${metric}, largest gain first`;
  return (
    <Card title="Difference per query" hint={hint}>
      {names.length > 2 && (
        <div class="filters">
          <Select label="Config" options={names} value={a} onChange={setA} />
          <Select label="Against" options={names} value={b} onChange={setB} />
        </div>
      )}
      <DifferencePlot differences={differences} a={a} b={b} />
      <Disclosure summary="As a table">
        {() => (
          <Blocks
            blocks={table(
              [left("query"), ...[a, b, "gap"].map(right)],
              differences.toReversed(),
              (row) => [row.queryId, figure(row.a), figure(row.b), figure(row.gap, signed)],
              { label: "Difference on each query" },
            )}
          />
        )}
      </Disclosure>
    </Card>
  );
}
