import { totalOf } from "../../base/omitted.ts";
import { type Agreement, canBeMean, hasCounts } from "../../scores/agreement.ts";
import type { RetrievalResult } from "./result.ts";

export function retrievalAgreement(retrieval: RetrievalResult): Agreement {
  const { queries, perQuery } = retrieval;
  const means = Object.entries(retrieval.metrics);
  return {
    omitted: hasCounts(retrieval),
    queries: queries > 0 && queries === totalOf(retrieval, "perQuery"),
    metrics: means.length > 0 &&
      means.every(([name, mean]) => canBeMean(mean, perQuery.map(({ metrics }) => metrics[name]), queries)),
  };
}
