import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { totalOf } from "../../../base/omitted.ts";
import { amountText, decimal, percent, pText, range, signed } from "../../../base/text.ts";
import { decidingBudget } from "../../../results/compare/budgets.ts";
import type { ComparisonResult } from "../../../results/compare/result.ts";
import { cutoffOf } from "../../../results/retrieval/scores.ts";
import { UNIT_RANGE } from "../../../scores/table.ts";
import { oneOf } from "../address.ts";
import { useView } from "../history.ts";
import { Card, Figures, Note } from "../parts/basics.tsx";
import { NotHere } from "../parts/case_list.tsx";
import { Select } from "../parts/controls.tsx";
import { useFinder } from "../parts/finder.tsx";
import { Sheet } from "../parts/sheet.tsx";
import { sortHint, sortIn } from "../parts/sort.ts";
import { type Column, Table } from "../parts/table.tsx";
import { shortened, storedHint } from "../parts/words.ts";
import { RankedPlot } from "../sweep/cost_plot.tsx";
import { type Difference, DifferencePlot } from "./difference_plot.tsx";
import { type Ranking, rankingOf, textsOf } from "./moves.ts";
import { captionOf, type NamedQuery, QUERY_COLUMN, queryColumn } from "./query_name.tsx";
import { Rankings } from "./rankings.tsx";

type Line = Difference & NamedQuery & { rankings: (Ranking | undefined)[] };

/** Any two runs: their gap and verdict, and the queries that make it up. */
export function PerQuery({ comparison }: { comparison: ComparisonResult }): VNode {
  const { perQuery, metric, winner, runnerUp } = comparison;
  const view = useView("compare");
  const names = comparison.configs.map(({ name }) => name);
  const a = oneOf(view.filters.run, names) ?? winner;
  const b = oneOf(view.filters.against, names.filter((name) => name !== a)) ?? (a === winner ? runnerUp : winner);
  // Picking the run that is on the other side swaps the two.
  const pick = (run: string, against: string): void =>
    view.filter(run === against ? { run: b, against: a } : { run, against });
  const lines = useMemo(() => linesOf(comparison, names.indexOf(a), names.indexOf(b)), [comparison, a, b]);
  const byGain = useMemo(() => lines.toSorted((x, y) => y.gap - x.gap), [lines]);
  const { found, bar } = useFinder(view, lines, {
    label: "Find a compared query",
    namesOf: ({ queryId }) => [queryId],
    textsOf: ({ text, tags = [], rankings }) => [text, ...tags, ...rankings.flatMap(textsOf)],
    tagsOf: ({ tags }) => tags,
  });
  const figures = (title: string, key: "a" | "b" | "gap"): Column<Line> => ({
    title,
    kind: "figure",
    decides: key === "gap",
    cell: (line) => (key === "gap" ? signed : decimal)(line[key]),
    sortBy: (line) => line[key],
  });
  const sort = sortIn(view, [QUERY_COLUMN, a, b, "gap"]);
  const [order] = sort;
  const sorting = order.by === undefined ? "largest difference first" : sortHint(order, order.by === QUERY_COLUMN);
  const opened = lines.find(({ queryId }) => queryId === view.item[0]);
  const hints = [storedHint(perQuery.length, totalOf(comparison, "perQuery")), `in ${metric}`];
  return (
    <Card title="Difference per query" hint={hints.filter(Boolean).join("; ")}>
      {view.item.length > 0 && !opened && <NotHere item={view.item} />}
      <div class="filters">
        <Select label="Config" options={names} value={a} onChange={(run) => pick(run!, b)} />
        <Select label="Against" options={names} value={b} onChange={(against) => pick(a, against!)} />
      </div>
      <PairVerdict comparison={comparison} a={a} b={b} />
      <DifferencePlot differences={byGain} a={shortened(a)} b={shortened(b)} onOpen={(id) => view.open([id])} />
      {bar(<p class="muted hint">{sorting}</p>)}
      <Table<Line>
        label="Difference on each query"
        rows={found}
        sort={sort}
        wanted={{ item: opened, arrival: view.arrival }}
        columns={[
          queryColumn(view),
          figures(a, "a"),
          figures(b, "b"),
          figures("gap", "gap"),
        ]}
      />
      {opened && (
        <Sheet caption={captionOf(opened)} title={opened.text ?? opened.queryId}>
          <Figures
            figures={[
              [`${metric} of ${shortened(b)}`, decimal(opened.b)],
              [`${metric} of ${shortened(a)}`, decimal(opened.a)],
              ["gap", signed(opened.gap)],
            ]}
          />
          <Rankings
            sides={[{ name: b, ranking: opened.rankings[1] }, { name: a, ranking: opened.rankings[0] }]}
            level={comparison.settings.level}
            cutoff={cutoffOf(metric)}
          />
        </Sheet>
      )}
    </Card>
  );
}

/** Largest difference first. */
function linesOf({ perQuery }: ComparisonResult, first: number, second: number): Line[] {
  return perQuery.map((query): Line => {
    const { values, evidence } = query;
    const rankings = [first, second].map((position) => rankingOf(evidence?.[position]));
    return { ...query, a: values[first], b: values[second], gap: values[first] - values[second], rankings };
  }).sort((x, y) => Math.abs(y.gap) - Math.abs(x.gap));
}

function PairVerdict({ comparison, a, b }: { comparison: ComparisonResult; a: string; b: string }): VNode {
  const pair = comparison.pairs.find((one) => [a, b].includes(one.a) && [a, b].includes(one.b));
  if (!pair) return <Note>The test of this pair was not stored.</Note>;
  const { mean, low, high } = pair.delta;
  const gap = pair.a === a ? pair.delta : { mean: -mean, low: -high, high: -low };
  const verdict = pair.significant ? `${shortened(mean > 0 ? pair.a : pair.b)} is better` : "cannot tell";
  return (
    <div class={`pair-verdict ${pair.significant ? "good" : "warning"}`} role="status">
      <Figures
        figures={[
          ["Verdict", verdict],
          ["Gap", signed(gap.mean)],
          [`${percent(comparison.bootstrap.confidence)} interval`, range(gap)],
          ["p (Holm)", pText(pair.pValue)],
        ]}
      />
    </div>
  );
}

/** The configs at their score and the budget that decides which is cheapest. */
export function ConfigPlot({ comparison: { configs, metric } }: { comparison: ComparisonResult }): VNode | null {
  const budget = decidingBudget(configs, metric);
  if (!budget) return null;
  const { key, title, text } = budget;
  const points = configs.map((config) => ({ ...config, model: config.name, cost: config[key]! }));
  const unit = { name: title, hint: "for one query", text, tick: amountText };
  return <RankedPlot points={points} measure={{ title: metric, scale: UNIT_RANGE, text: decimal }} unit={unit} />;
}
