import * as z from "zod";
import { LIMITS } from "../../core/input/limits.ts";
import { compareSection, ownK } from "../../core/results/compare/job.ts";
import { comparisonResult } from "../../core/results/compare/result.ts";
import { dataArguments, withoutNulls, withSources } from "./data.ts";
import { QRELS, requireKnownOrder, RUN, SCORING_OPTIONS, TEXTS } from "./retrieval.ts";
import { optionArguments, runSection } from "./section.ts";
import type { Arguments, Tool } from "./tool.ts";

const config = z.strictObject({
  name: z.string().min(1).max(200),
  ...dataArguments({ run: RUN, corpus: "This run's own corpus, if it has one." }),
  k: ownK,
});

const options = optionArguments(compareSection, ["qrels", "configs", ...Object.keys(TEXTS)], {
  ...SCORING_OPTIONS,
  metric: "The metric to rank by, such as ndcg@10, recall@5 or mrr. Default: ndcg@10, or recall@10 against snippets.",
});

export const compareConfigs: Tool = {
  name: "compare_configs",
  title: "Compare retrieval configs",
  description: "Ranks several retrieval runs on one metric and says whether the gap is real, with a paired bootstrap " +
    "interval and a p-value. When `significant` is false, the data cannot tell the winner from the runner-up. " +
    "Give qrels or qrelsPath, and for each config run or runPath.",
  input: z.strictObject({
    ...dataArguments({ qrels: QRELS, ...TEXTS }),
    configs: z.array(z.preprocess(withoutNulls, config)).min(2).max(LIMITS.configs).describe("The runs to compare."),
    ...options,
    bootstrap: z.preprocess(withoutNulls, options.bootstrap).optional()
      .describe('The resampling behind the intervals, as in {"samples": 2000}.'),
  }),
  output: comparisonResult,
  run(args, root) {
    const configs = (args.configs as Arguments[]).map(withoutNulls).map((config, index) => {
      requireKnownOrder(config.run, args.orderBy, `configs[${index}].run`);
      return withSources(config, root, { required: ["run"], optional: ["corpus"] }, `configs[${index}].`);
    });
    const bootstrap = withoutNulls(args.bootstrap);
    const section = withSources(args, root, { required: ["qrels"], optional: Object.keys(TEXTS) });
    return runSection("compare", { ...section, configs, bootstrap });
  },
};
