import { InputError } from "../../core/base/error.ts";
import type { CompareJob } from "../../core/results/compare/job.ts";
import { MCP_LIMITS } from "../limits.ts";

/** No qrels hold more queries than this, so a lighter comparison need not have its qrels read twice. */
const MOST_QUERIES = 1_000_000;

/** A few bytes of arguments can ask for hours of resampling. That is refused before it starts. */
export async function requireBoundedWork({ qrels, configs, bootstrap }: CompareJob): Promise<void> {
  const pairs = configs.length * (configs.length - 1) / 2;
  const limit = MCP_LIMITS.resampledScores;
  if (MOST_QUERIES * bootstrap.samples * pairs <= limit) return;
  const { readQrels } = await import("../../core/ranking/records/qrels.ts");
  const queries = (await readQrels(qrels)).queries.count;
  if (queries * bootstrap.samples * pairs <= limit) return;
  throw new InputError(
    `too much work for one call: queries (${queries}) x bootstrap.samples (${bootstrap.samples}) x pairs of configs ` +
      `(${pairs}) is above the limit of ${limit}. Use fewer samples or configs, or the command line.`,
  );
}
