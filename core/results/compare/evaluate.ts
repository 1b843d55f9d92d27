import type { RunContext } from "../../input/context.ts";
import { scoreRuns, showCorpus } from "../retrieval/evaluate.ts";
import type { QuerySet } from "../retrieval/query_set.ts";
import type { CompareJob } from "./job.ts";
import { comparisonOf } from "./rank.ts";
import type { ComparisonResult } from "./result.ts";

export async function evaluateComparison(job: CompareJob, context: RunContext): Promise<ComparisonResult> {
  const metricOf = ({ qrels }: QuerySet): string => job.metric ?? (qrels.kind === "snippets" ? "recall@10" : "ndcg@10");
  const { queries, runs } = await scoreRuns(job, job.configs, (queries) => [metricOf(queries)], context);
  const named = job.configs.map(({ name }, index) => ({ name, scores: runs[index] }));
  const result = comparisonOf(queries, named, job);
  const corpusOf = new Map(job.configs.map(({ name, corpus = job.corpus }) => [name, corpus]));
  const sidesByCorpus = Map.groupBy(result.configs.keys(), (side) => corpusOf.get(result.configs[side].name));
  for (const [corpus, sides] of sidesByCorpus) {
    const shown = result.perQuery.flatMap(({ evidence = [] }) => evidence.filter((_, side) => sides.includes(side)));
    await showCorpus({ corpus }, queries, shown, context);
  }
  return result;
}
