import { type Block, figure, left, note, right, table } from "../../base/blocks.ts";
import { clip, count } from "../../base/text.ts";
import { isRelevant } from "../../ranking/ranking.ts";
import { shareText } from "../../scores/unjudged.ts";
import type { QueryEvidence, RunFacts, ScoringSettings } from "./result.ts";

export const CUT = "cut by a chunk's edge";

const SHOWN_TEXT = 70;
const DEFAULTS: Record<string, unknown> = { emptyQueries: "skip", orderBy: "score" };

/** One query's first hits and what they missed. `side` names the run, where there are several. */
export function evidenceBlocks({ top, missed = [] }: QueryEvidence, side = ""): Block[] {
  if (!top) return [note("This result does not hold the query's hits. Score the run again with --explain.")];
  const withText = [...top, ...missed].some(({ excerpt }) => excerpt) ? [left("text")] : [];
  const textCell = (excerpt = ""): string[] => withText.map(() => clip(excerpt, SHOWN_TEXT));
  const of = side && ` by ${side}`;
  return [
    ...top.length === 0 ? [note(`Nothing was retrieved${of}.`, "warning")] : [],
    ...table(
      [right("rank"), left(`retrieved${of}`), left("grade"), ...withText],
      [...top.entries()],
      ([index, { id, chunk, grade, repeat, excerpt }]) => [
        figure(index + 1, String),
        chunk ? `${id} (${chunk})` : id,
        { text: `${grade ?? "unjudged"}${repeat ? ", repeat" : ""}`, tone: grade && !repeat ? "good" : undefined },
        ...textCell(excerpt),
      ],
      { label: `Retrieved${of}` },
    ),
    ...table(
      [left(`missed${of}`), right("grade"), left("why"), ...withText],
      missed,
      (miss) => [clip(miss.id, SHOWN_TEXT), figure(miss.grade, String), whyMissed(miss), ...textCell(miss.excerpt)],
      { label: `Missed${of}` },
    ),
  ];
}

type Miss = Required<QueryEvidence>["missed"][number];

function kindOfMiss({ rank, cut }: Miss): string {
  if (cut) return CUT;
  return rank === null ? "never retrieved" : "ranked too low";
}

export function whyMissed(miss: Miss): string {
  return miss.rank === null ? kindOfMiss(miss) : `${kindOfMiss(miss)}, at ${miss.rank}`;
}

/** How many misses there are of each kind, such as "2 never retrieved". */
export function missCounts(missed: readonly Miss[]): string[] {
  const retrievedFirst = missed.toSorted((a, b) => Number(a.rank === null) - Number(b.rank === null));
  return [...Map.groupBy(retrievedFirst, kindOfMiss)].map(([kind, { length }]) => `${length} ${kind}`);
}

/** In a few words, why a query is weak on a metric with this cutoff. */
export function whyWeak({ top, missed = [] }: QueryEvidence, cutoff: number, level?: number): string {
  if (!top) return "";
  if (top.length === 0) return "no results";
  const ranks = top.flatMap(({ grade, repeat }, index) => isRelevant(grade ?? 0, level) && !repeat ? [index + 1] : []);
  const late = ranks.filter((rank) => rank > cutoff);
  const counted = ranks.filter((rank) => rank <= cutoff);
  return [
    counted.length > 0 && `relevant at ${counted.join(", ")}`,
    late.length > 0 && `${late.length} past the cutoff, at ${late.join(", ")}`,
    ...missCounts(missed),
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
  const { rankedTooLow, neverRetrieved, cutSnippets = 0, judgedShare } = facts;
  const absent = neverRetrieved - cutSnippets;
  const misses = `Relevant ${labels ?? "documents"} outside the top 10: ` +
    `${rankedTooLow} ranked too low${rankedTooLow > 0 ? " (try a reranker)" : ""}, ` +
    (cutSnippets > 0 ? `${cutSnippets} ${CUT} (try larger or overlapping chunks), ` : "") +
    `${absent} never retrieved${absent > 0 ? " (try a better first stage)" : ""}.`;
  return [
    ...rankedTooLow + neverRetrieved > 0 ? [misses] : [],
    ...judgedShare === undefined ? [] : [`Judged share of the top 10: ${shareText(judgedShare)}.`],
  ];
}
