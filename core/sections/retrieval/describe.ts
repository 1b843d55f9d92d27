import type { RetrievalResult } from "./result.ts";
import { type Block, heading, left, note, right, table } from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import { count, decimal, someOf } from "../../base/text.ts";

const WEAKEST = 5;

export function retrievalBlocks(retrieval: RetrievalResult): Block[] {
  const skipped = totalOf(retrieval, "skippedQueries"), missing = totalOf(retrieval, "missingFromRun");
  const metric = headlineMetric(retrieval);
  const weakest = weakestFirst(retrieval).slice(0, WEAKEST).filter((query) => query.metrics[metric] < 1);
  return [
    heading("Retrieval"),
    note(
      `${count(retrieval.queries, "query", "queries")} scored, ${skipped} skipped, ${missing} missing from the run.`,
    ),
    ...skippedNote(retrieval),
    ...missing ? [note(`Missing from the run, scored 0: ${someOf(retrieval.missingFromRun, missing)}`, "warning")] : [],
    ...metricTables(retrieval.metrics),
    ...table(
      [left("weakest queries"), right(metric)],
      weakest,
      (query) => [query.queryId, decimal(query.metrics[metric])],
    ),
  ];
}

export function skippedNote(section: Pick<RetrievalResult, "skippedQueries" | "omitted">): Block[] {
  const total = totalOf(section, "skippedQueries");
  return total ? [note(`Skipped, having no relevant document: ${someOf(section.skippedQueries, total)}`)] : [];
}

/** The metric that queries are ranked by: the deepest nDCG, or else the first. */
export function headlineMetric({ metrics }: Pick<RetrievalResult, "metrics">): string {
  const names = Object.keys(metrics);
  return names.filter((name) => name.startsWith("ndcg@")).sort((a, b) => cutoffOf(b) - cutoffOf(a))[0] ?? names[0];
}

export function weakestFirst(retrieval: RetrievalResult): RetrievalResult["perQuery"] {
  const metric = headlineMetric(retrieval);
  return retrieval.perQuery.toSorted((a, b) => a.metrics[metric] - b.metrics[metric]);
}

function cutoffOf(name: string): number {
  return Number(name.split("@")[1]);
}

/** Metrics that come at several cutoffs as a grid by k, and the others as a list. */
function metricTables(metrics: Record<string, number>): Block[] {
  const names = Object.keys(metrics);
  const families = Map.groupBy(names.filter((name) => name.includes("@")), (name) => name.split("@")[0]);
  const grid = [...families].filter(([, members]) => members.length > 1);
  const inGrid = grid.flatMap(([, members]) => members);
  const cutoffs = [...new Set(inGrid.map(cutoffOf))].sort((a, b) => a - b);
  const cell = (name: string): string => name in metrics ? decimal(metrics[name]) : "";
  return [
    ...table(
      [right("k"), ...grid.map(([family]) => right(family))],
      cutoffs,
      (k) => [String(k), ...grid.map(([family]) => cell(`${family}@${k}`))],
      { limit: Infinity },
    ),
    ...table(
      [left("metric"), right("value")],
      names.filter((name) => !inGrid.includes(name)),
      (name) => [name, cell(name)],
      { limit: Infinity },
    ),
  ];
}
