import { type Block, type Cell, figure, left, note, right, table } from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import type { TestCase } from "../../base/report.ts";
import { count, decimal, someOf } from "../../base/text.ts";
import type { RetrievalResult } from "./result.ts";
import { cutoffOf, headlineMetric } from "./scores.ts";

const WEAKEST = 5;

export function retrievalBlocks(retrieval: RetrievalResult): Block[] {
  const skipped = totalOf(retrieval, "skippedQueries"), missing = totalOf(retrieval, "missingFromRun");
  return [
    note(
      `${count(retrieval.queries, "query", "queries")} scored, ${skipped} skipped, ${missing} missing from the run.`,
    ),
    ...skippedNote(retrieval),
    ...missing ? [note(`Missing from the run, scored 0: ${someOf(retrieval.missingFromRun, missing)}`, "warning")] : [],
    ...metricTables(retrieval.metrics),
  ];
}

export function skippedNote(section: Pick<RetrievalResult, "skippedQueries" | "omitted">): Block[] {
  const total = totalOf(section, "skippedQueries");
  return total ? [note(`Skipped, having no relevant document: ${someOf(section.skippedQueries, total)}`)] : [];
}

export function weakestQueries(retrieval: RetrievalResult): Block[] {
  const metric = headlineMetric(retrieval);
  const weakest = retrieval.perQuery.filter(({ metrics }) => metrics[metric] < 1)
    .sort((a, b) => a.metrics[metric] - b.metrics[metric]).slice(0, WEAKEST);
  return table(
    [left("weakest queries"), right(metric)],
    weakest,
    (query) => [query.queryId, figure(query.metrics[metric])],
  );
}

/** Metrics that come at several cutoffs as a grid by k, and the others as a list. */
function metricTables(metrics: Record<string, number>): Block[] {
  const names = Object.keys(metrics);
  const families = Map.groupBy(names.filter((name) => name.includes("@")), (name) => name.split("@")[0]);
  const grid = [...families].filter(([, members]) => members.length > 1);
  const inGrid = grid.flatMap(([, members]) => members);
  const cutoffs = [...new Set(inGrid.map(cutoffOf))].sort((a, b) => a - b);
  const cell = (name: string): Cell => name in metrics ? figure(metrics[name]) : "";
  return [
    ...table(
      [right("k"), ...grid.map(([family]) => right(family))],
      cutoffs,
      (k) => [String(k), ...grid.map(([family]) => cell(`${family}@${k}`))],
      { label: "Metrics by cutoff", limit: Infinity },
    ),
    ...table(
      [left("metric"), right("value")],
      names.filter((name) => !inGrid.includes(name)),
      (name) => [name, cell(name)],
      { label: "Metrics", limit: Infinity },
    ),
  ];
}

export function retrievalTests({ metrics }: RetrievalResult): TestCase[] {
  const lines = Object.entries(metrics).map(([metric, value]) => `${metric} ${decimal(value)}`);
  return [{ name: "metrics", output: lines.join("\n") }];
}
