import { withoutEscapes } from "../base/text.ts";
import { isRecord, parsedOrNothing } from "../base/values.ts";
import type { Definition } from "../cases/schema.ts";
import { nfc, searchIn } from "../matching/text.ts";
import { type Measure, scoreOn } from "../ranking/measure.ts";
import { JudgedRanking } from "../ranking/ranking.ts";
import type { Exchange } from "../trials/exchanges.ts";
import { hasFailed } from "../trials/failure.ts";
import { type Hit, hitList, hitOf } from "../trials/hits.ts";
import type { Trial } from "../trials/trial.ts";

type Retrieval = Pick<Trial, "snippets" | "context_recall" | "found_by" | "metrics">;

/** A passage, and the tool that returned it, if it is a tool's result. */
type Passage = Hit & { tool?: string };

/** Scores what came back against a case's snippets and relevant ids. `measures` that the labels cannot give are left out. */
export function scoreRetrieval(
  { snippets, relevant_ids, errorPattern }: Definition,
  exchange: Exchange,
  measures: readonly Measure[],
): Retrieval {
  const ids = Array.isArray(relevant_ids)
    ? [...new Set(relevant_ids)].map((id) => [id, 1] as const)
    : Object.entries(relevant_ids ?? {});
  const hasRelevant = ids.some(([, grade]) => grade > 0);
  if (!hasRelevant && !snippets) return { context_recall: null };

  const passages = withoutRepeats(passagesOf(exchange, errorPattern));
  const searches = snippets ? passages.map(searchOf) : [];
  const snippetRanks = snippets?.map((snippet) => ranksOf(searches, (has) => has(snippet)));
  const idRanks = ids.map(([id]) => ranksOf(passages, (passage) => isDocument(passage, id)));
  const byIds = hasRelevant && !(snippets && passages.every(({ id, doc }) => (doc ?? id) === undefined));
  const ranks = byIds ? idRanks : snippetRanks!;
  const grades = ranks.map((_, at) => byIds ? ids[at][1] : 1);
  const firsts = ranks.map((own) => own[0] ?? 0);
  const holding = ranksOf(passages, (_, rank) => ranks.some((own) => own.includes(rank)));
  const repeats = byIds ? holding.filter((rank) => !firsts.includes(rank)) : [];
  const qrels = { kind: byIds ? "ids" : "snippets", starts: [0, ranks.length], grades } as const;
  const ranking = new JudgedRanking(qrels, 0, { ranks: firsts, holding: [holding], judgedRepeats: [repeats] }, {});
  const hasTexts = passages.length === 0 || passages.some(({ text }) => text !== undefined);
  const lengths = passages.map(({ text }) => text?.length ?? Infinity);
  const needed = snippetRanks && (hasTexts || !byIds) ? snippetRanks : idRanks.filter((_, index) => ids[index][1] > 0);
  const found = passages.filter(({ tool }, index) => tool && needed.some((own) => own.includes(index + 1)));
  let metrics: Retrieval["metrics"];
  for (const measure of measures) {
    const isUsable = (byIds || measure.metric.takesSnippets) && (hasTexts || !measure.chars);
    if (isUsable) (metrics ??= {})[measure.name] = scoreOn(measure, ranking, lengths);
  }
  return {
    snippets: snippets?.map((text, index) => ({ text, found: snippetRanks![index].length > 0 })),
    context_recall: needed.filter((own) => own.length > 0).length / needed.length,
    found_by: found.length > 0 ? [...new Set(found.map(({ tool }) => tool!))] : undefined,
    metrics,
  };
}

function ranksOf<Item>(items: readonly Item[], holds: (item: Item, rank: number) => boolean): number[] {
  const ranks: number[] = [];
  for (let rank = 1; rank <= items.length; rank++) if (holds(items[rank - 1], rank)) ranks.push(rank);
  return ranks;
}

/** The retrieved hits, or else the successful tool results, split into hits where they are lists. */
function passagesOf({ retrieved, calls }: Exchange, errorPattern?: string): Passage[] {
  return retrieved ?? calls.flatMap(({ tool, error, result }): Passage[] => {
    if (result === undefined || hasFailed({ error, result }, errorPattern)) return [];
    const items = /^\s*[[{]/.test(result) ? hitList(parsedOrNothing(result)) : undefined;
    if (!items?.every(isRecord)) return [{ tool, text: result }];
    return items.map((item) => ({ tool, id: hitOf(item).id, text: JSON.stringify(item) }));
  });
}

/** As in a run file, a hit that comes twice keeps its best position, and each chunk of a document takes a rank. */
function withoutRepeats(passages: Passage[]): Passage[] {
  const firsts = new Map<string, Passage>();
  return passages.filter((passage) => {
    const { id, doc, text } = passage;
    const first = id === undefined || doc !== undefined ? passage : firsts.getOrInsert(id, passage);
    return first === passage || first.text !== text;
  });
}

function searchOf({ text = "" }: Passage): (snippet: string) => boolean {
  const isWritten = searchIn(text, false);
  if (!text.includes("\\")) return isWritten;
  const isMeant = searchIn(withoutEscapes(text), false);
  return (snippet) => isWritten(snippet) || isMeant(snippet);
}

/** A tool's result with no id of its own stands for each document that it names. */
function isDocument({ id, doc, text, tool }: Passage, wanted: string): boolean {
  const own = doc ?? id;
  if (own !== undefined) return nfc(own) === nfc(wanted);
  if (tool === undefined) return false;
  // "a" may stand for a.md, but a.md is not a.md.bak, nor is 12 in 12.5.
  const part = wanted.includes(".") ? "\\w" : "\\d";
  return new RegExp(`(?<![\\w-]|${part}\\.)${RegExp.escape(wanted)}(?![\\w-]|\\.${part})`).test(text!);
}

/** Why a trial cannot be scored against the case's labels, if it cannot. */
export function labelFault({ snippets, relevant_ids }: Definition, hits: readonly Hit[]): string | undefined {
  const fits = ({ id, doc, text }: Hit): unknown => (snippets && text !== undefined) || (relevant_ids && (doc ?? id));
  if (hits.length === 0 || hits.some(fits)) return undefined;
  return snippets
    ? "the hits have no text to look for the snippets in. Give each its text"
    : "the hits have no ids to compare with relevant_ids. Give each its id, or name its field with docId";
}
