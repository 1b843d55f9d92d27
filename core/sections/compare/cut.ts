import { cutLists, inOrder, type Room } from "../../base/cut.ts";
import type { ComparisonResult } from "./result.ts";

export function cutComparison(comparison: ComparisonResult, { items }: Room): ComparisonResult {
  const perConfig = Math.ceil(2 * items / comparison.configs.length);
  const configs = comparison.configs.map((config) => cutLists(config, perConfig, { missingFromRun: inOrder }));
  return cutLists({ ...comparison, configs }, items, {
    perQuery: ({ values: [ofWinner] }) => ofWinner,
    pairs: inOrder,
    movers: inOrder,
    skippedQueries: inOrder,
  });
}
