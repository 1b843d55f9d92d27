import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { ComparisonResult } from "../../../sections/retrieval/result.ts";
import { totalOf } from "../../../base/omitted.ts";
import { skippedNote } from "../../../sections/retrieval/describe.ts";
import { count, decimal, percent, pText, range, signed } from "../../../base/text.ts";
import { Bar } from "../parts/bars.tsx";
import { Card, Disclosure, Figures, Note } from "../parts/basics.tsx";
import { Notes } from "../parts/blocks.tsx";
import { Select } from "../parts/controls.tsx";
import { Pairs } from "../parts/pairs.tsx";
import { figure, Table } from "../parts/table.tsx";
import { type Difference, DifferencePlot } from "./difference_plot.tsx";

type Config = ComparisonResult["configs"][number];

export function Comparison({ comparison }: { comparison: ComparisonResult }): VNode {
  const { metric, configs, winner, runnerUp, delta, significant, bootstrap } = comparison;
  const others = Object.keys(configs[0].metrics).filter((name) => name !== metric);
  const missing = (config: Config): number => totalOf(config, "missingFromRun");
  const toneOf = ({ name }: Config): "good" | undefined => significant && name === winner ? "good" : undefined;
  return (
    <>
      <Note tone={significant ? "good" : "warning"}>{comparison.summary}</Note>
      <Figures
        figures={[
          [significant ? "Winner" : "Ahead, but within noise", winner],
          [`Gap in ${metric} to ${runnerUp}`, signed(delta.mean), range(delta)],
          ["p (Holm)", pText(comparison.pValue)],
          ["Queries", comparison.queries, `${bootstrap.samples} resamples, seed ${bootstrap.seed}`],
        ]}
      />
      <Notes blocks={skippedNote(comparison)} />
      <Card title={`Ranking on ${metric}`}>
        <Table
          label="Configs"
          rows={configs}
          columns={[
            { title: "config", cell: ({ rank, name }) => `${rank}. ${name}` },
            { title: metric, kind: "figure", cell: ({ interval }) => <b>{decimal(interval.mean)}</b> },
            {
              title: "0 to 1",
              kind: "plot",
              cell: (config) => <Bar value={config.interval.mean} interval={config.interval} tone={toneOf(config)} />,
            },
            {
              title: `${percent(bootstrap.confidence)} interval`,
              kind: "figure",
              cell: ({ interval }) => range(interval),
            },
            configs.some(missing) && figure("missing queries", missing, String),
          ]}
        />
        {others.length > 0 && (
          <Disclosure summary={count(others.length, "other metric")}>
            {() => (
              <Table
                label="Other metrics"
                rows={others}
                pageSize={25}
                columns={[
                  { title: "metric", cell: (name) => name },
                  ...configs.map((config) => figure(config.name, (name: string) => config.metrics[name], decimal)),
                ]}
              />
            )}
          </Disclosure>
        )}
      </Card>
      <Card title="Each pair">
        <Pairs pairs={comparison.pairs} />
      </Card>
      <PerQuery comparison={comparison} />
    </>
  );
}

function PerQuery({ comparison }: { comparison: ComparisonResult }): VNode {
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
          <Table<Difference>
            label="Difference per query"
            rows={differences}
            sortedBy="gap"
            columns={[
              { title: "query", cell: ({ queryId }) => queryId, sortBy: ({ queryId }) => queryId },
              { title: a, kind: "figure", cell: (row) => decimal(row.a) },
              { title: b, kind: "figure", cell: (row) => decimal(row.b) },
              figure("gap", ({ gap }) => gap, signed),
            ]}
          />
        )}
      </Disclosure>
    </Card>
  );
}
