import * as z from "zod";
import { LIMITS } from "../../core/input/limits.ts";
import { ownK } from "../../core/results/compare/job.ts";
import { compare } from "../../core/results/compare/section.ts";
import { dataArguments } from "./data.ts";
import { QRELS, RUN, TEXTS } from "./evaluate_retrieval.ts";
import { sectionTool } from "./section.ts";
const config = z.strictObject({
  name: z.string().min(1).max(200),
  ...dataArguments({ run: RUN, corpus: "This run's own corpus, if it has one." }),
  k: ownK,
});

export const compareConfigs = sectionTool(compare, {
  name: "compare_configs",
  title: "Compare retrieval configs",
  description: "Ranks several retrieval runs on one metric and says whether the gap is real, with a paired bootstrap " +
    "interval and a p-value. When `significant` is false, the data cannot tell the winner from the runner-up. " +
    "Give qrels or qrelsPath, and for each config run or runPath.",
  data: { qrels: QRELS, ...TEXTS },
  required: () => ["qrels"],
  own: { configs: z.array(config).min(2).max(LIMITS.configs).describe("The runs to compare.") },
});
