import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { totalOf } from "../../../base/omitted.ts";
import { decimal } from "../../../base/text.ts";
import type { GateResult } from "../../../scores/gates/apply.ts";
import type { RetrievalResult } from "../../../sections/retrieval/result.ts";
import { headlineMetric } from "../../../sections/retrieval/scores.ts";
import { Heat } from "../parts/bars.tsx";
import { Card } from "../parts/basics.tsx";
import { Search, Select } from "../parts/controls.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { MetricBars } from "./metric_bars.tsx";

type Query = RetrievalResult["perQuery"][number];

/** With more metrics than this, the table shows one cutoff at a time. */
const METRIC_COLUMNS = 7;

export function Retrieval({ retrieval, gates }: { retrieval: RetrievalResult; gates: readonly GateResult[] }): VNode {
  return (
    <>
      <MetricBars retrieval={retrieval} gates={gates} />
      <Queries retrieval={retrieval} />
    </>
  );
}

function Queries({ retrieval }: { retrieval: RetrievalResult }): VNode {
  const { perQuery } = retrieval;
  const names = Object.keys(retrieval.metrics), headline = headlineMetric(retrieval);
  const cutoffOf = (name: string): string | undefined => name.split("@")[1];
  const cutoffs = [...new Set(names.flatMap((name) => cutoffOf(name) ?? []))].sort((a, b) => +a - +b);
  const [cutoff, setCutoff] = useState(names.length > METRIC_COLUMNS ? cutoffOf(headline) : undefined);
  const [search, setSearch] = useState<RegExp>();
  const rows = useMemo(() => perQuery.filter(({ queryId }) => search?.test(queryId) ?? true), [perQuery, search]);
  const shown = names.filter((name) => name === headline || !cutoff || (cutoffOf(name) ?? cutoff) === cutoff);
  const metricColumn = (name: string): Column<Query> => ({
    title: name,
    kind: "figure",
    sortBy: ({ metrics }) => metrics[name],
    cell: ({ metrics }) => (
      <Heat share={Math.min(1, metrics[name] / retrieval.metrics[name] || 0)}>{decimal(metrics[name])}</Heat>
    ),
  });
  const total = totalOf(retrieval, "perQuery");
  return (
    <Card
      title="Queries"
      hint={total > perQuery.length
        ? `${perQuery.length} of ${total} were stored`
        : "weakest first, tinted where below the mean"}
    >
      <div class="filters">
        <Search label="Find a query" onChange={setSearch} />
        {cutoffs.length > 1 && (
          <Select label="Cutoff" none="all" options={cutoffs} value={cutoff} onChange={setCutoff} />
        )}
      </div>
      <Table
        label="Metrics per query"
        rows={rows}
        sortedBy={headline}
        columns={[
          { title: "query", cell: ({ queryId }) => queryId, sortBy: ({ queryId }) => queryId },
          ...shown.map(metricColumn),
        ]}
      />
    </Card>
  );
}
