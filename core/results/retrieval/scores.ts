import { quote } from "../../base/error.ts";
import { isRelevant } from "../../ranking/ranking.ts";
import { type CaseEvidence, type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import { CUT, whyMissed } from "./explain.ts";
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
  const { metrics, perQuery, settings, omitted } = result;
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
    emptyCases: () => emptyQueries(result),
    evidence: (_, position) => evidenceOf(perQuery[position], settings),
    whatFell: (before, after) => whatFell(before as QueryEvidence, after as QueryEvidence, settings),
    judgedShare: settings.judgedOnly ? undefined : result.facts?.judgedShare,
    isCut: Boolean(omitted?.perQuery),
    settings,
  };
}

/** The queries that the run lacks, or has with no hit. */
function emptyQueries({ missingFromRun, emptyInRun = [] }: RetrievalResult): Set<string> {
  return new Set([...missingFromRun, ...emptyInRun]);
}

function evidenceOf(
  { text, top, missed = [] }: RetrievalResult["perQuery"][number],
  { level, labels }: RetrievalResult["settings"],
): CaseEvidence | undefined {
  if (!top) return undefined;
  if (top.length === 0) return { summary: "no results", text, top, missed };
  // With snippets, a hit's id is a chunk's, which says nothing.
  const found = top.flatMap(({ id, grade, repeat }, index) =>
    isRelevant(grade ?? 0, level) && !repeat ? [`${labels ? "found" : quote(id)} at rank ${index + 1}`] : []
  );
  const lost = missed.map((miss) =>
    `${quote(miss.id)} ${miss.rank === null ? whyMissed(miss) : `at rank ${miss.rank}`}`
  );
  return { summary: [...firstFew(found), ...firstFew(lost)].join(", ") || "nothing relevant", text, top, missed };
}

/** The relevant documents or snippets that rank lower than they did. */
function whatFell(before: QueryEvidence, after: QueryEvidence, { level, labels }: RetrievalResult["settings"]): string {
  // With snippets, a hit's id is a chunk's, so only the ranks of the missed ones are known.
  const ranksIn = ({ top = [], missed = [] }: QueryEvidence): Map<string, number> =>
    new Map([
      ...top.flatMap(({ id, grade, repeat }, index) =>
        !labels && isRelevant(grade ?? 0, level) && !repeat ? [[id, index + 1] as const] : []
      ),
      ...missed.map(({ id, rank }) => [id, rank ?? Infinity] as const),
    ]);
  const earlier = ranksIn(before);
  const fallen = [...ranksIn(after)].filter(([id, rank]) => rank > (earlier.get(id) ?? (labels ? 0 : Infinity)));
  return firstFew(fallen.map(([id, rank]) => {
    const was = earlier.get(id);
    if (rank < Infinity) return `${quote(id)} fell ${was ? `from rank ${was} to` : "to rank"} ${rank}`;
    const now = after.missed!.find((miss) => miss.id === id)!.cut ? CUT : "no longer retrieved";
    return `${quote(id)} ${was ? `was at rank ${was}, and ` : ""}is ${now}`;
  })).join("; ");
}

function firstFew(items: string[]): string[] {
  return items.length > NAMED ? [...items.slice(0, NAMED), "…"] : items;
}
