import { missCounts } from "../../../results/retrieval/explain.ts";
import { isRelevant } from "../../../ranking/ranking.ts";
import type { QueryEvidence } from "../../../results/retrieval/result.ts";

export type Ranking = QueryEvidence & Required<Pick<QueryEvidence, "top" | "missed">>;
export type Hit = Ranking["top"][number];
export type Miss = Ranking["missed"][number];

export interface Move {
  direction: "up" | "down" | "same";
  text: string;
}

/** The ranking in a query's entry, which an older or very large result lacks. */
export function rankingOf(entry: QueryEvidence | undefined): Ranking | undefined {
  const { top, missed = [], allMissed } = entry ?? {};
  return top && { top, missed, allMissed };
}

export function textsOf(ranking: Ranking | undefined): (string | undefined)[] {
  return ranking ? [...ranking.top, ...ranking.missed].flatMap(({ id, excerpt }) => [id, excerpt]) : [];
}

export function isGain({ grade, repeat }: Hit, level: number | undefined): boolean {
  return grade !== null && isRelevant(grade, level) && !repeat;
}

/** A result lists no more misses than this. */
const MOST_MISSED = 10;

/** A miss that ranked too low calls for a reranker, and one that was never retrieved for a better first stage. */
export function tallyOf({ top, missed, allMissed }: Ranking, level: number | undefined): string {
  const parts = [
    `${top.filter((hit) => isGain(hit, level)).length} relevant found`,
    ...missCounts({ missed, allMissed }),
    !allMissed && missed.length >= MOST_MISSED && "and perhaps more",
  ];
  return parts.filter(Boolean).join(", ");
}

/** How a hit at `rank` moved from the other ranking, or else to it. The earlier side marks only what left the top. */
export function moveOf(id: string, rank: number, other: Ranking, isLater: boolean): Move | undefined {
  const position = other.top.findIndex((hit) => hit.id === id);
  const otherRank = position >= 0 ? position + 1 : other.missed.find((miss) => miss.id === id)?.rank;
  if (!isLater) {
    if (position >= 0) return undefined;
    return { direction: "down", text: otherRank ? `↓ to ${otherRank}` : "↓ out" };
  }
  if (!otherRank) return { direction: "up", text: "↑ new" };
  if (otherRank === rank) return { direction: "same", text: "same" };
  return otherRank > rank
    ? { direction: "up", text: `↑ from ${otherRank}` }
    : { direction: "down", text: `↓ from ${otherRank}` };
}
