import { cutLists, cutText, inOrder, type Room } from "../../base/cut.ts";
import { cutEvidence, evidenceChoice } from "../retrieval/cut.ts";
import type { ComparisonResult } from "./result.ts";

export function cutComparison(comparison: ComparisonResult, room: Room): ComparisonResult {
  const { items } = room;
  const perConfig = Math.ceil(2 * items / comparison.configs.length);
  const configs = comparison.configs.map((config) => cutLists(config, perConfig, { missingFromRun: inOrder }));
  const cut = cutLists({ ...comparison, configs }, items, {
    perQuery: ({ queryId, values: [ofWinner] }) => queryId === comparison.explain ? -1 : ofWinner,
    pairs: inOrder,
    movers: inOrder,
    skippedQueries: inOrder,
    strays: inOrder,
  });
  const isShown = evidenceChoice(cut, room, ({ values: [first, second] }) => -Math.abs(first - second), configs.length);
  const perQuery = cut.perQuery.map((query) => ({
    ...query,
    text: query.text && cutText(query.text, room),
    evidence: isShown(query) ? query.evidence?.map((side) => cutEvidence(side, room)) : undefined,
  }));
  return { ...cut, perQuery };
}
