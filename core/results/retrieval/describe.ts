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
import type { ComparisonResult } from "../compare/result.ts";
import { missLines, readingLines, settingsLines, strayLine, whyWeak } from "./explain.ts";
import type { QueryEvidence, RetrievalResult } from "./result.ts";
import { cutoffOf, headlineMetric, QUERY } from "./scores.ts";

const WEAKEST = 5;

export function retrievalBlocks(retrieval: RetrievalResult): Block[] {
  const skipped = totalOf(retrieval, "skippedQueries");
  const missing = totalOf(retrieval, "missingFromRun");
  const empty = totalOf(retrieval, "emptyInRun");
  return [
    note(
      `${count(retrieval.queries, "query", "queries")} scored, ${skipped} skipped, ${missing} missing from the run.`,
    ),
    ...strayBlocks(retrieval),
    ...lead(skippedNote(retrieval)),
    ...missing ? [note(`Missing from the run, scored 0: ${someOf(retrieval.missingFromRun, missing)}`, "warning")] : [],
    ...empty ? [note(`No results, scored 0: ${someOf(retrieval.emptyInRun!, empty)}`, "warning")] : [],
    ...settingsLines(retrieval.settings).map((line) => note(line)),
    ...lead(readingLines(retrieval.facts).map((line) => note(line))),
    ...missLines(retrieval.facts, retrieval.settings).map((line) => note(line)),
    ...lead(under("The metrics as a table", metricTables(retrieval.metrics))),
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

export function strayBlocks(section: RetrievalResult | ComparisonResult): Block[] {
  return list(section.strays ?? [], strayLine, { tone: "warning", total: totalOf(section, "strays") });
}

export function skippedNote(section: Pick<RetrievalResult, "skippedQueries" | "settings" | "omitted">): Block[] {
  const total = totalOf(section, "skippedQueries");
  const lacking = section.settings.labels === "snippets" ? "snippet" : "relevant document";
  return total ? [note(`Skipped, having no ${lacking}: ${someOf(section.skippedQueries, total)}`)] : [];
}

export function weakestQueries(retrieval: RetrievalResult): Block[] {
  const metric = retrieval.facts?.metric ?? headlineMetric(retrieval);
  const values = retrieval.perQuery.map(({ metrics }) => metrics[metric]);
  const lowest: number[] = [];
  const isLower = (a: number, b: number): boolean => values[a] < values[b];
  for (const [position, value] of values.entries()) if (value < 1) keepAmongTop(lowest, position, isLower);
  const weakest = lowest.slice(0, WEAKEST).map((position) => retrieval.perQuery[position]);
  const question = weakest.some(({ queryId, text }) => text && text !== queryId) ? [left("question")] : [];
  const whyOf = (query: QueryEvidence): string =>
    whyWeak(query, cutoffOf(metric) || Infinity, retrieval.settings.level);
  const why = weakest.some(whyOf) ? [left("why")] : [];
  return table(
    [left("weakest queries"), deciding(right(metric)), ...question, ...why],
    weakest,
    (query) => [
      linked(query.queryId, { id: query.queryId }),
      figure(query.metrics[metric]),
      ...question.map(() => clip(query.text ?? "", 50)),
      ...why.map(() => whyOf(query)),
    ],
  );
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
