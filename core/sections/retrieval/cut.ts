import { cutLists, inOrder, type Room } from "../../base/cut.ts";
import type { RetrievalResult } from "./result.ts";
import { headlineMetric } from "./scores.ts";

export function cutRetrieval(retrieval: RetrievalResult, { items }: Room): RetrievalResult {
  const metric = headlineMetric(retrieval);
  return cutLists(retrieval, items, {
    perQuery: (query) => query.metrics[metric],
    skippedQueries: inOrder,
    missingFromRun: inOrder,
  });
}
