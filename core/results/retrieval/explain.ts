import { quote } from "../../base/error.ts";
import { clip } from "../../base/text.ts";
import { isRelevant } from "../../ranking/ranking.ts";
import type { QueryEvidence, Stray } from "./result.ts";

/** The kinds of miss, in the order in which reports give them. */
export const MISSES = {
  low: "ranked too low",
  cut: "cut by a chunk's edge",
  stray: "in no document",
  never: "never retrieved",
};

type Miss = Pick<Required<QueryEvidence>["missed"][number], "rank" | "cut" | "stray">;

function kindOfMiss({ rank, cut, stray }: Miss): string {
  return MISSES[stray ? "stray" : cut ? "cut" : rank === null ? "never" : "low"];
}

export function whyMissed(miss: Miss): string {
  return miss.rank === null ? kindOfMiss(miss) : `${kindOfMiss(miss)}, at ${miss.rank}`;
}

/** Such as "2 never retrieved". What ranks within the cutoff is no miss. */
export function missCounts({ missed = [], allMissed }: QueryEvidence, cutoff = 0): string[] {
  const byKind = Map.groupBy(missed.filter(({ rank }) => rank === null || rank > cutoff), kindOfMiss);
  return Object.values(MISSES).flatMap((kind) => {
    const total = allMissed ? allMissed[kind] : byKind.get(kind)?.length;
    return total ? `${total} ${kind}` : [];
  });
}

/** The relevant hits among the top ones. */
export function foundIn({ top = [] }: QueryEvidence, level?: number): { id: string; rank: number }[] {
  return top.flatMap(({ id, grade, repeat }, at) =>
    isRelevant(grade ?? 0, level) && !repeat ? { id, rank: at + 1 } : []
  );
}

/** In a few words, why a query is weak on a metric with this cutoff. */
export function whyWeak(query: QueryEvidence, k: number, level?: number): string {
  const { top, cutoff = k } = query;
  if (!top) return "";
  if (top.length === 0) return "no results";
  const ranks = foundIn(query, level).map(({ rank }) => rank);
  const late = ranks.filter((rank) => rank > cutoff);
  const counted = ranks.filter((rank) => rank <= cutoff);
  return [
    counted.length > 0 && `relevant at ${counted.join(", ")}`,
    late.length > 0 && `${late.length} past the cutoff, at ${late.join(", ")}`,
    ...missCounts(query, Number.isFinite(cutoff) ? cutoff : 0),
  ].filter(Boolean).join("; ");
}

export function strayLine({ queryId, snippet, nearest }: Stray): string {
  const near = nearest ? ` The nearest text, in ${nearest.id}, is "${clip(nearest.text, 300)}".` : "";
  return `${clip(queryId, 60)}: the snippet ${quote(snippet)} is ${MISSES.stray}, so mend the label.${near}`;
}
