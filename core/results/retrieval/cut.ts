import { cutLists, cutText, inOrder, type Room } from "../../base/cut.ts";
import type { QueryEvidence, RetrievalResult } from "./result.ts";
import { headlineMetric } from "./scores.ts";

/** For each this much room for a text, one ranking is kept. */
const CHARACTERS_PER_RANKING = 250;

export function cutRetrieval(retrieval: RetrievalResult, room: Room): RetrievalResult {
  const metric = headlineMetric(retrieval);
  const cut = cutLists(retrieval, room.items, {
    perQuery: ({ queryId, metrics }) => queryId === retrieval.explain ? -1 : metrics[metric],
    skippedQueries: inOrder,
    strays: inOrder,
    missingFromRun: inOrder,
    emptyInRun: inOrder,
  });
  const isShown = evidenceChoice(cut, room, ({ metrics }) => metrics[metric]);
  const perQuery = cut.perQuery.map((query) => {
    const { top: _top, missed: _missed, labels: _labels, ...rest } = query;
    return { ...rest, text: rest.text && cutText(rest.text, room), ...isShown(query) && cutEvidence(query, room) };
  });
  return { ...cut, perQuery };
}

/** Evidence is many times the size of a query's scores, so only the weakest few and the explained one keep it. */
export function evidenceChoice<Query extends { queryId: string }>(
  { perQuery, explain }: { perQuery: Query[]; explain?: string },
  room: Room,
  score: (query: Query) => number,
  runs = 1,
): (query: Query) => boolean {
  const few = Math.floor(room.characters / CHARACTERS_PER_RANKING / runs);
  const weakest = new Set(perQuery.toSorted((a, b) => score(a) - score(b)).slice(0, few));
  return (query) => weakest.has(query) || query.queryId === explain;
}

export function cutEvidence({ top, missed, allMissed, cutoff }: QueryEvidence, room: Room): QueryEvidence {
  const short = <Item extends { id: string; excerpt?: string }>(item: Item): Item => ({
    ...item,
    id: cutText(item.id, room),
    around: undefined,
    excerpt: item.excerpt && cutText(item.excerpt, room),
  });
  return { top: top?.map(short), missed: missed?.map(short), allMissed, cutoff };
}
