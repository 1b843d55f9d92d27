import { type Block, figure, heading, left, note, right, table } from "../../base/blocks.ts";
import { clip, count } from "../../base/text.ts";
import type { QueryEvidence, RunFacts, ScoringSettings } from "./result.ts";
import { shareText } from "../../scores/unjudged.ts";

const SHOWN_TEXT = 70;
const DEFAULTS: Record<string, unknown> = { emptyQueries: "skip", orderBy: "score" };

export function queryHeading({ queryId, text }: { queryId: string; text?: string }): Block[] {
  return [heading(`Query ${clip(queryId, 200)}`), ...text && text !== queryId ? [note(clip(text, 1000))] : []];
}

/** One query's first hits and what they missed. `side` names the run, where there are several. */
export function evidenceBlocks({ top = [], missed = [] }: QueryEvidence, side = ""): Block[] {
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
      ({ id, grade, rank, excerpt }) => [
        clip(id, SHOWN_TEXT),
        figure(grade, String),
        rank === null ? "never retrieved" : `ranked too low, at ${rank}`,
        ...textCell(excerpt),
      ],
      { label: `Missed${of}` },
    ),
  ];
}

/** In a few words, why a query is weak. */
export function whyWeak({ top, missed = [] }: QueryEvidence): string {
  if (!top) return "";
  if (top.length === 0) return "no results";
  const never = missed.filter(({ rank }) => rank === null).length;
  const first = top.findIndex(({ grade }) => grade) + 1;
  return [
    first > 0 ? `first relevant at ${first}` : "",
    missed.length > never ? `${missed.length - never} ranked too low` : "",
    never > 0 ? `${never} never retrieved` : "",
  ].filter(Boolean).join(", ");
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
  const { rankedTooLow, neverRetrieved, judgedShare } = facts;
  const misses = `Relevant ${labels ?? "documents"} outside the top 10: ` +
    `${rankedTooLow} ranked too low${rankedTooLow > 0 ? " (try a reranker)" : ""}, ` +
    `${neverRetrieved} never retrieved${neverRetrieved > 0 ? " (try a better first stage)" : ""}.`;
  return [
    ...rankedTooLow + neverRetrieved > 0 ? [misses] : [],
    ...judgedShare === undefined ? [] : [`Judged share of the top 10: ${shareText(judgedShare)}.`],
  ];
}
