/** How many hits of a query are shown. */
export const TOP = 10;
/** Past this many queries, only some have their hits shown, and with shorter excerpts. */
export const ALL_SHOWN_UP_TO = 10_000;

/** Puts an item in its place among the best so far, after its equals, and keeps only the first `TOP`. */
export function keepAmongTop(best: number[], item: number, isBetter: (a: number, b: number) => boolean): void {
  let at = best.length;
  for (; at > 0 && isBetter(item, best[at - 1]); at--) if (at < TOP) best[at] = best[at - 1];
  if (at < TOP) best[at] = item;
}
