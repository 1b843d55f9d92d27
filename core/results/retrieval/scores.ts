import { quote } from "../../base/error.ts";
import { type CaseEvidence, type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import { foundIn, MISSES, whyMissed } from "./explain.ts";
import type { QueryEvidence, RetrievalResult, ScoringSettings } from "./result.ts";

export const QUERY = ["query", "queries"] as const;

/** How many of the documents found, and of those missed, a summary names. */
const NAMED = 3;

/** The metric that queries are ranked by: the deepest nDCG (for snippets, recall), or else the first. */
export function headlineMetric({ metrics, settings }: { metrics: object; settings: ScoringSettings }): string {
  return deepest(metrics, settings.labels === "snippets" ? "recall" : "ndcg") ?? Object.keys(metrics)[0];
}

/** NaN for a metric with no cutoff, or with one in characters. */
export function cutoffOf(name: string): number {
  return Number(name.split("@")[1]);
}

function deepest(metrics: object, family: string): string | undefined {
  const names = Object.keys(metrics).filter((name) => name.startsWith(`${family}@`) && cutoffOf(name));
  return names.sort((a, b) => cutoffOf(b) - cutoffOf(a))[0];
}

export function retrievalScores(result: RetrievalResult): Omit<ScoreTable, "name"> {
  const { metrics, perQuery, settings, omitted, missingFromRun, emptyInRun = [] } = result;
  const headline = headlineMetric(result);
  const main = [headline, deepest(metrics, "recall"), "mrr"];
  // Each gate on a tag asks for its metric's whole column.
  const columns = new Map<string, Float64Array>();
  const columnOf = (metric: string): Float64Array => new Float64Array(perQuery.map((query) => query.metrics[metric]));
  return {
    noun: QUERY,
    metrics: Object.keys(metrics).map((name) => ({ name, range: UNIT_RANGE, isMain: main.includes(name) })),
    headline,
    cases: perQuery.map(({ queryId, digest, text, tags }) => ({ id: queryId, digest, input: text, tags })),
    variants: ["run"],
    column: (_, metric) => columns.getOrInsertComputed(metric, columnOf),
    stated: (_, metric) => metrics[metric],
    emptyCases: () => new Set([...missingFromRun, ...emptyInRun]),
    evidence: (_, position) => evidenceOf(perQuery[position], settings),
    whatFell: (before, after) => whatFell(before as QueryEvidence, after as QueryEvidence, settings),
    judgedShare: settings.judgedOnly ? undefined : result.facts?.judgedShare,
    isCut: Boolean(omitted?.perQuery),
    settings,
  };
}

function evidenceOf(
  query: QueryEvidence & { text?: string },
  { level, labels }: ScoringSettings,
): CaseEvidence | undefined {
  const { text, top, missed = [] } = query;
  if (!top) return undefined;
  // With snippets, a hit's id is a chunk's, which says nothing.
  const found = foundIn(query, level).map(({ id, rank }) => `${labels ? "found" : quote(id)} at rank ${rank}`);
  const lost = missed.map((miss) => `${quote(miss.id)} ${miss.rank ? `at rank ${miss.rank}` : whyMissed(miss)}`);
  const ranks = [...firstFew(found), ...firstFew(lost)].join(", ") || "nothing relevant";
  return { summary: top.length === 0 ? "no results" : ranks, text, top, missed };
}

/** The relevant documents or snippets that rank lower than they did. */
function whatFell(before: QueryEvidence, after: QueryEvidence, { level, labels }: ScoringSettings): string {
  const ranksIn = (query: QueryEvidence): Map<string, number> => {
    // With snippets, only the ranks of the missed ones are known.
    const known = [...labels ? [] : foundIn(query, level), ...query.missed ?? []];
    return new Map(known.map(({ id, rank }) => [id, rank ?? Infinity]));
  };
  const earlier = ranksIn(before);
  const fallen = [...ranksIn(after)].filter(([id, rank]) => rank > (earlier.get(id) ?? (labels ? 0 : Infinity)));
  return firstFew(fallen.map(([id, rank]) => {
    const was = earlier.get(id);
    if (rank < Infinity) return `${quote(id)} fell ${was ? `from rank ${was} to` : "to rank"} ${rank}`;
    const now = after.missed!.find((miss) => miss.id === id)!.cut ? MISSES.cut : "no longer retrieved";
    return `${quote(id)} ${was ? `was at rank ${was}, and ` : ""}is ${now}`;
  })).join("; ");
}

function firstFew(items: string[]): string[] {
  return items.length > NAMED ? [...items.slice(0, NAMED), "…"] : items;
}
