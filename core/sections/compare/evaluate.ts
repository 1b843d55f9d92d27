import type { RunContext } from "../../input/context.ts";
import { scoreRuns, showCorpus } from "../retrieval/evaluate.ts";
import type { QuerySet } from "../retrieval/query_set.ts";
import type { CompareJob } from "./job.ts";
import { comparisonOf } from "./rank.ts";
import type { ComparisonResult } from "./result.ts";

export async function evaluateComparison(job: CompareJob, context: RunContext): Promise<ComparisonResult> {
  const metricOf = ({ qrels }: QuerySet): string => job.metric ?? (qrels.kind === "snippets" ? "recall@10" : "ndcg@10");
  const sources = job.configs.map((config) => config.run);
  const { queries, runs } = await scoreRuns(job, sources, (queries) => [metricOf(queries)], context);
  const named = job.configs.map(({ name }, index) => ({ name, scores: runs[index] }));
  const result = comparisonOf(queries, named, metricOf(queries), job.bootstrap);
  await showCorpus(job, queries, result.perQuery.flatMap(({ evidence = [] }) => evidence), context);
  return result;
}
