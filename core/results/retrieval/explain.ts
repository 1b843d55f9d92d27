import { quote } from "../../base/error.ts";
import { clip, count } from "../../base/text.ts";
import { isRelevant } from "../../ranking/ranking.ts";
import { shareText } from "../../scores/unjudged.ts";
import type { QueryEvidence, RunFacts, ScoringSettings, Stray } from "./result.ts";

export const CUT = "cut by a chunk's edge";
const TOO_LOW = "ranked too low";

const STRAY = "in no document";
const DEFAULTS: Record<string, unknown> = { emptyQueries: "skip", orderBy: "score" };

type Miss = Pick<Required<QueryEvidence>["missed"][number], "rank" | "cut" | "stray">;

function kindOfMiss({ rank, cut, stray }: Miss): string {
  if (stray) return STRAY;
  if (cut) return CUT;
  return rank === null ? "never retrieved" : TOO_LOW;
}

export function whyMissed(miss: Miss): string {
  return miss.rank === null ? kindOfMiss(miss) : `${kindOfMiss(miss)}, at ${miss.rank}`;
}

/** How many misses there are of each kind. What ranks within the cutoff is no miss. */
export function tallyOf(missed: readonly Miss[], cutoff = 0): Record<string, number> {
  const tally: Record<string, number> = {};
  for (const miss of missed) {
    if (miss.rank !== null && miss.rank <= cutoff) continue;
    const kind = kindOfMiss(miss);
    tally[kind] = (tally[kind] ?? 0) + 1;
  }
  // Those that were retrieved come first.
  const { [TOO_LOW]: tooLow, ...others } = tally;
  return tooLow ? { [TOO_LOW]: tooLow, ...others } : others;
}

/** The same in words, such as "2 never retrieved". */
export function missCounts({ missed = [], allMissed }: QueryEvidence, cutoff?: number): string[] {
  return Object.entries(allMissed ?? tallyOf(missed, cutoff)).map(([kind, total]) => `${total} ${kind}`);
}

/** In a few words, why a query is weak on a metric with this cutoff. */
export function whyWeak(query: QueryEvidence, k: number, level?: number): string {
  const { top, cutoff = k } = query;
  if (!top) return "";
  if (top.length === 0) return "no results";
  const ranks = top.flatMap(({ grade, repeat }, index) => isRelevant(grade ?? 0, level) && !repeat ? [index + 1] : []);
  const late = ranks.filter((rank) => rank > cutoff);
  const counted = ranks.filter((rank) => rank <= cutoff);
  return [
    counted.length > 0 && `relevant at ${counted.join(", ")}`,
    late.length > 0 && `${late.length} past the cutoff, at ${late.join(", ")}`,
    ...missCounts(query, Number.isFinite(cutoff) ? cutoff : 0),
  ].filter(Boolean).join("; ");
}

export function settingsLines(settings: ScoringSettings): string[] {
  const changed = Object.entries(settings).filter(([key, value]) => value !== undefined && value !== DEFAULTS[key]);
  return changed.length === 0 ? [] : [`Settings: ${changed.map(([key, value]) => `${key} ${value}`).join(", ")}.`];
}

/** What reading a run left out or had to decide. */
export function readingLines(facts: RunFacts | undefined): string[] {
  if (!facts) return [];
  const { queriesOnlyInRun, repeatedRows, tiedQueries } = facts;
  return [
    queriesOnlyInRun > 0 && `${count(queriesOnlyInRun, "query", "queries")} only in the run, and not scored.`,
    repeatedRows > 0 && `${count(repeatedRows, "repeated row")} dropped.`,
    tiedQueries > 0 && `Ties in score decided a metric in ${count(tiedQueries, "query", "queries")}; ids broke them.`,
  ].filter((line) => typeof line === "string");
}

export function missLines(facts: RunFacts | undefined, { labels }: ScoringSettings): string[] {
  if (!facts) return [];
  const { rankedTooLow, neverRetrieved, cutSnippets = 0, straySnippets = 0, judgedShare } = facts;
  const absent = neverRetrieved - cutSnippets - straySnippets;
  const misses = `Relevant ${labels ?? "documents"} outside ${cutoffText(facts.metric)}: ` +
    `${rankedTooLow} ranked too low${rankedTooLow > 0 ? " (try a reranker)" : ""}, ` +
    (cutSnippets > 0 ? `${cutSnippets} ${CUT} (try larger or overlapping chunks), ` : "") +
    (straySnippets > 0 ? `${straySnippets} ${STRAY} (mend the label), ` : "") +
    `${absent} never retrieved${absent > 0 ? " (try a better first stage)" : ""}.`;
  return [
    ...rankedTooLow + neverRetrieved > 0 ? [misses] : [],
    ...judgedShare === undefined ? [] : [`Judged share of the top 10: ${shareText(judgedShare)}.`],
  ];
}

export function strayLine({ queryId, snippet, nearest }: Stray): string {
  const near = nearest ? ` The nearest text, in ${nearest.id}, is "${clip(nearest.text, 300)}".` : "";
  return `${clip(queryId, 60)}: the snippet ${quote(snippet)} is ${STRAY}, so mend the label.${near}`;
}

export function cutoffText(metric = "@10"): string {
  const cutoff = metric.split("@")[1];
  return cutoff.endsWith("chars") ? `the first ${parseInt(cutoff)} characters` : `the top ${cutoff}`;
}
