import {
  type Block,
  type Cell,
  deciding,
  figure,
  lead,
  left,
  linked,
  list,
  note,
  right,
  table,
  under,
} from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import { clip, count, someOf } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import { keepAmongTop } from "../../ranking/top.ts";
import { modelLabelCaveat } from "../../scores/table.ts";
import { shareText } from "../../scores/unjudged.ts";
import type { ComparisonResult } from "../compare/result.ts";
import { MISSES, strayLine, whyWeak } from "./explain.ts";
import type { RetrievalResult, RunFacts } from "./result.ts";
import { cutoffOf, headlineMetric, QUERY } from "./scores.ts";

export const SHOWN_QUERIES = 5;
const DEFAULTS: Record<string, unknown> = { emptyQueries: "skip", orderBy: "score" };

export function retrievalBlocks(retrieval: RetrievalResult): Block[] {
  const { facts, settings, metrics } = retrieval;
  return [
    ...queryBlocks(retrieval, `, ${totalOf(retrieval, "missingFromRun")} missing from the run`),
    ...lead(readingLines(facts).map((line) => note(line))),
    ...missLines(facts, settings).map((line) => note(line)),
    ...lead(under("The metrics as a table", metricTables(metrics))),
  ];
}

/** Which queries were scored, and how. `more` ends the first sentence. */
export function queryBlocks(section: RetrievalResult | ComparisonResult, more: string): Block[] {
  const { queries, strays = [], skippedQueries, settings } = section;
  const skipped = totalOf(section, "skippedQueries");
  const lacking = settings.labels ? "snippet" : "relevant document";
  const changed = Object.entries(settings).filter(([key, value]) => value !== undefined && value !== DEFAULTS[key]);
  return [
    note(`${count(queries, ...QUERY)} scored, ${skipped} skipped${more}.`),
    ...list(strays, strayLine, { tone: "warning", total: totalOf(section, "strays") }),
    ...lead(skipped ? [note(`Skipped, having no ${lacking}: ${someOf(skippedQueries, skipped)}`)] : []),
    ...changed.length > 0 ? [note(`Settings: ${changed.map((setting) => setting.join(" ")).join(", ")}.`)] : [],
  ];
}

/** What reading a run left out or had to decide. */
export function readingLines(facts: RunFacts | undefined): string[] {
  if (!facts) return [];
  const { queriesOnlyInRun, repeatedRows, tiedQueries } = facts;
  return [
    queriesOnlyInRun > 0 && `${count(queriesOnlyInRun, ...QUERY)} only in the run, and not scored.`,
    repeatedRows > 0 && `${count(repeatedRows, "repeated row")} dropped.`,
    tiedQueries > 0 && `Ties in score decided a metric in ${count(tiedQueries, ...QUERY)}; ids broke them.`,
  ].filter((line) => typeof line === "string");
}

export function missLines(facts: RunFacts | undefined, { labels = "documents" }: { labels?: string }): string[] {
  if (!facts) return [];
  const { metric = "@10", rankedTooLow, neverRetrieved, cutSnippets = 0, straySnippets = 0, judgedShare } = facts;
  const cutoff = metric.split("@")[1];
  const outside = cutoff.endsWith("chars") ? `the first ${parseInt(cutoff)} characters` : `the top ${cutoff}`;
  const absent = neverRetrieved - cutSnippets - straySnippets;
  const misses = [
    `${rankedTooLow} ${MISSES.low}${rankedTooLow > 0 ? " (try a reranker)" : ""}`,
    cutSnippets > 0 && `${cutSnippets} ${MISSES.cut} (try larger or overlapping chunks)`,
    straySnippets > 0 && `${straySnippets} ${MISSES.stray} (mend the label)`,
    `${absent} ${MISSES.never}${absent > 0 ? " (try a better first stage)" : ""}`,
  ].filter(Boolean).join(", ");
  return [
    ...rankedTooLow + neverRetrieved > 0 ? [`Relevant ${labels} outside ${outside}: ${misses}.`] : [],
    ...judgedShare === undefined ? [] : [`Judged share of the top 10: ${shareText(judgedShare)}.`],
  ];
}

/** Only a gate can fail a run. The verdict still names the queries that a mean says nothing about. */
export function retrievalCaveats(retrieval: RetrievalResult): Reason[] {
  const caveat = (list: "missingFromRun" | "emptyInRun" | "skippedQueries", why: string): Reason[] => {
    const total = totalOf(retrieval, list);
    const cases = list === "skippedQueries" ? undefined : retrieval[list];
    return total > 0 ? [reason("caveat", `${count(total, ...QUERY)} ${why}`, { cases, total })] : [];
  };
  return [
    ...caveat("missingFromRun", "missing from the run"),
    ...caveat("emptyInRun", "with no results"),
    // A query with no relevant document is usually meant so. One with no snippet is usually not labelled yet.
    ...retrieval.settings.labels === "snippets" ? caveat("skippedQueries", "not scored, having no snippet") : [],
    ...labelCaveats(retrieval),
  ];
}

export function labelCaveats(section: RetrievalResult | ComparisonResult): Reason[] {
  const { strays = [], perQuery } = section;
  const more = totalOf(section, "strays") - 1;
  const first = strays.slice(0, 1).map((stray) => strayLine(stray) + (more ? ` So it is with ${more} more` : ""));
  return [...first.map((text) => reason("caveat", text)), ...modelLabelCaveat(perQuery, QUERY)];
}

export function weakestQueries(retrieval: RetrievalResult): Block[] {
  const metric = retrieval.facts?.metric ?? headlineMetric(retrieval);
  const values = retrieval.perQuery.map(({ metrics }) => metrics[metric]);
  const lowest: number[] = [];
  const isLower = (a: number, b: number): boolean => values[a] < values[b];
  for (const [position, value] of values.entries()) if (value < 1) keepAmongTop(lowest, position, isLower);
  const weakest = lowest.slice(0, SHOWN_QUERIES).map((position) => retrieval.perQuery[position]);
  return table(
    [left("weakest queries"), deciding(right(metric)), left("why")],
    weakest,
    (query) => [
      queryCell(query),
      figure(query.metrics[metric]),
      whyWeak(query, cutoffOf(metric) || Infinity, retrieval.settings.level),
    ],
  );
}

export function queryCell({ queryId: id, text = id }: { queryId: string; text?: string }): Cell {
  return linked(text === id ? id : `${id}: ${clip(text, 50)}`, { id });
}

/** Metrics that come at several cutoffs as a grid by k, and the others as a list. */
function metricTables(metrics: Record<string, number>): Block[] {
  const names = Object.keys(metrics);
  const families = Map.groupBy(names.filter(cutoffOf), (name) => name.split("@")[0]);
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
