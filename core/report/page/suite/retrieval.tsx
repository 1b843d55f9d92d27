import type { VNode } from "preact";
import { totalOf } from "../../../base/omitted.ts";
import { decimal, decimalBeside, signed } from "../../../base/text.ts";
import type { BaselineResult } from "../../../scores/baseline/result.ts";
import type { GateResult } from "../../../scores/gates/apply.ts";
import { gateName } from "../../../scores/gates/settings.ts";
import type { QueryEvidence, RetrievalResult } from "../../../results/retrieval/result.ts";
import { cutoffOf, headlineMetric } from "../../../results/retrieval/scores.ts";
import { oneOf } from "../address.ts";
import { useView } from "../history.ts";
import { Heat } from "../parts/bars.tsx";
import { Card, type Figure, Figures, Status } from "../parts/basics.tsx";
import { NotHere } from "../parts/case_list.tsx";
import { Select } from "../parts/controls.tsx";
import { useFinder } from "../parts/finder.tsx";
import { Sheet } from "../parts/sheet.tsx";
import { sortHint, sortIn } from "../parts/sort.ts";
import { type Column, Table } from "../parts/table.tsx";
import { storedHint } from "../parts/words.ts";
import { type Ranking, rankingOf, textsOf } from "./moves.ts";
import { captionOf, QUERY_COLUMN, queryColumn } from "./query_name.tsx";
import { Rankings } from "./rankings.tsx";

type Query = RetrievalResult["perQuery"][number];

/** With more metrics than this, the table shows one cutoff at a time. */
const METRIC_COLUMNS = 7;
const EVERY_CUTOFF = "all";

interface QueriesProps {
  retrieval: RetrievalResult;
  gates: readonly GateResult[];
  baseline: BaselineResult | undefined;
}

export function Queries({ retrieval, gates, baseline }: QueriesProps): VNode {
  const { perQuery } = retrieval;
  const view = useView("retrieval");
  const names = Object.keys(retrieval.metrics);
  const headline = headlineMetric(retrieval);
  const sort = sortIn(view, [QUERY_COLUMN, ...names], headline);
  const [order] = sort;
  const metric = oneOf(order.by, names) ?? headline;

  const depthOf = (name: string): string | undefined => name.split("@")[1];
  const cutoffs = [...new Set(names.flatMap((name) => depthOf(name) ?? []))].sort((a, b) => Number(a) - Number(b));
  const choices = [EVERY_CUTOFF, ...cutoffs];
  const usualCutoff = names.length > METRIC_COLUMNS ? depthOf(metric) ?? depthOf(headline) : undefined;
  const cutoff = oneOf(view.filters.cutoff, choices) ?? usualCutoff ?? EVERY_CUTOFF;
  const shown = names.filter((name) =>
    name === metric || cutoff === EVERY_CUTOFF || (depthOf(name) ?? cutoff) === cutoff
  );

  const { found, bar } = useFinder<Query>(view, perQuery, {
    label: "Find a query",
    namesOf: ({ queryId }) => [queryId],
    textsOf: (query) => [query.text, ...query.tags ?? [], ...textsOf(rankingOf(query))],
    tagsOf: ({ tags }) => tags,
  });
  const metricColumn = (name: string): Column<Query> => ({
    title: name,
    kind: "figure",
    decides: name === metric,
    sortBy: ({ metrics }) => metrics[name],
    cell: ({ metrics }) => (
      <Heat share={Math.min(1, metrics[name] / retrieval.metrics[name] || 0)}>{decimal(metrics[name])}</Heat>
    ),
  });
  const gate = gates.find((one) => one.metric === metric && one.tag === view.filters.tag);
  const opened = perQuery.find(({ queryId }) => queryId === view.item[0]);
  const hints = [
    storedHint(perQuery.length, totalOf(retrieval, "perQuery")),
    `${sortHint(order, order.by === QUERY_COLUMN)}, tinted where below the mean`,
  ];
  return (
    <Card title="Queries" hint={hints.filter(Boolean).join("; ")}>
      {view.item.length > 0 && !opened && <NotHere item={view.item} />}
      {bar(
        <>
          <Select
            label="Sort by"
            options={[...names, QUERY_COLUMN]}
            value={order.by}
            onChange={(by) => view.filter({ sort: by, order: undefined, cutoff: undefined })}
          />
          {cutoffs.length > 1 && (
            <Select
              label="Cutoff"
              options={choices}
              value={cutoff}
              onChange={(cutoff) => view.filter({ cutoff })}
            />
          )}
        </>,
      )}
      {gate && (
        <p>
          <Status passed={gate.passed} /> The mean {gateName(gate)} is{" "}
          <b>{decimalBeside(gate.actual!, gate.threshold)}</b>, and its gate needs {gate.threshold}.
        </p>
      )}
      <Table<Query>
        label="Metrics per query"
        rows={found}
        sort={sort}
        wanted={{ item: opened, arrival: view.arrival }}
        columns={[
          queryColumn(view),
          ...shown.map(metricColumn),
        ]}
      />
      {opened && (
        <OneQuery query={opened} metrics={[...new Set([metric, ...shown])]} retrieval={retrieval} baseline={baseline} />
      )}
    </Card>
  );
}

interface OneQueryProps extends Omit<QueriesProps, "gates"> {
  query: Query;
  /** The one that the reader came for is first. */
  metrics: readonly string[];
}

function OneQuery({ query, metrics, retrieval, baseline }: OneQueryProps): VNode {
  const losses =
    baseline?.losses.filter(({ id, section = "retrieval" }) => id === query.queryId && section === "retrieval") ?? [];
  const figureOf = (name: string): Figure => {
    const loss = losses.find(({ metric }) => metric === name);
    return [
      name,
      decimal(query.metrics[name]),
      loss && `${signed(loss.after - loss.before)} from ${decimal(loss.before)}`,
    ];
  };
  const stored = (side: "before" | "after"): Ranking | undefined =>
    losses.map(({ evidence }) => rankingOf(evidence?.[side] as QueryEvidence | undefined)).find(Boolean);
  const before = stored("before");
  const now = rankingOf(query) ?? stored("after");
  const sides = before
    ? [{ name: "Baseline", ranking: before }, { name: "Now", ranking: now }]
    : [{ name: "Ranking", ranking: now }];
  return (
    <Sheet caption={captionOf(query)} title={query.text ?? query.queryId}>
      <Figures figures={metrics.slice(0, METRIC_COLUMNS).map(figureOf)} />
      <Rankings sides={sides} level={retrieval.settings.level} cutoff={cutoffOf(metrics[0])} />
    </Sheet>
  );
}
