/** How many hits of a query are shown. */
export const TOP = 10;

/** Puts an item in its place among the best so far, after its equals, and keeps only the first `TOP`. */
export function keepAmongTop(best: number[], item: number, isBetter: (a: number, b: number) => boolean): void {
  let at = best.length;
  for (; at > 0 && isBetter(item, best[at - 1]); at--) if (at < TOP) best[at] = best[at - 1];
  if (at < TOP) best[at] = item;
}
