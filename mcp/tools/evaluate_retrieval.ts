import * as z from "zod";
import { retrievalSection } from "../../core/results/retrieval/job.ts";
import { retrievalResult } from "../../core/results/retrieval/result.ts";
import { dataArguments, withSources } from "./data.ts";
import { QRELS, requireKnownOrder, RUN, SCORING_OPTIONS, TEXTS } from "./retrieval.ts";
import { optionArguments, runSection } from "./section.ts";
import type { Tool } from "./tool.ts";

const DATA = { qrels: QRELS, run: RUN };

export const evaluateRetrieval: Tool = {
  name: "evaluate_retrieval",
  title: "Evaluate retrieval",
  description: "Scores one retrieval run against relevance judgments: recall, precision, nDCG, MRR and more, as " +
    "means and per query. Give qrels or qrelsPath, and run or runPath. " +
    "The weakest queries, and the one that " +
    "`explain` names, have their `top` hits and what they `missed`.",
  input: z.strictObject({
    ...dataArguments({ ...DATA, ...TEXTS }),
    ...optionArguments(
      retrievalSection,
      [...Object.keys({ ...DATA, ...TEXTS }), "baselineRun", "baselineCorpus"],
      SCORING_OPTIONS,
    ),
  }),
  output: retrievalResult,
  run(args, root) {
    requireKnownOrder(args.run, args.orderBy, "run");
    return runSection(
      "retrieval",
      withSources(args, root, { required: Object.keys(DATA), optional: Object.keys(TEXTS) }),
    );
  },
};
