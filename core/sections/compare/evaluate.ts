import type { RunContext } from "../../input/context.ts";
import { scoreRuns } from "../retrieval/evaluate.ts";
import type { CompareJob } from "./job.ts";
import { comparisonOf } from "./rank.ts";
import type { ComparisonResult } from "./result.ts";

export async function evaluateComparison(job: CompareJob, context: RunContext): Promise<ComparisonResult> {
  const { queries, runs } = await scoreRuns(job, job.configs.map((config) => config.run), [job.metric], context);
  const named = job.configs.map(({ name }, index) => ({ name, scores: runs[index] }));
  return comparisonOf(queries, named, job.metric, job.bootstrap);
}
