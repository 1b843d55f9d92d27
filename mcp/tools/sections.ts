// The tools that run a suite of one section. Each has every option that its section has in a suite file.
import * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import { isRecord } from "../../core/base/values.ts";
import { sourceField } from "../../core/input/fields.ts";
import { LIMITS } from "../../core/input/limits.ts";
import { agent } from "../../core/results/agent/section.ts";
import { compare, ownK } from "../../core/results/compare/section.ts";
import { prompts } from "../../core/results/prompts/section.ts";
import { retrieval } from "../../core/results/retrieval/section.ts";
import type { Section } from "../../core/scores/section.ts";
import { buildSuite } from "../../core/suite/suite.ts";
import { dataArguments, withSources } from "./data.ts";
import { fitted, score } from "./score.ts";
import type { Arguments, Tool } from "./tool.ts";

const QRELS = "Relevance judgments: {query: {doc: grade}}, {query: [doc]}, TREC, CSV, or " +
  "records like {id, question, relevant_ids, snippets}.";
const RUN = "What was retrieved: {query: [doc, best first]}, {query: {doc: score}}, TREC, CSV, or " +
  "records like {query_id, retrieved}. A hit may be an object with an id and a text.";
const TEXTS = { queries: "Query text and tags: {id: text} or records.", corpus: "Document text, likewise." };

const config = z.strictObject({
  name: z.string().min(1).max(200),
  ...dataArguments({ run: RUN, corpus: "This run's own corpus, if it has one." }),
  k: ownK,
});

const evaluateRetrieval = sectionTool(retrieval, {
  name: "evaluate_retrieval",
  title: "Evaluate retrieval",
  description: "Scores one retrieval run against relevance judgments: recall, precision, nDCG, MRR and more, as " +
    "means and per query. Give qrels or qrelsPath, and run or runPath. The weakest queries, and the one that " +
    "`explain` names, have their `top` hits and what they `missed`.",
  data: { qrels: QRELS, run: RUN, ...TEXTS },
  required: ["qrels", "run"],
  leftOut: ["baselineRun", "baselineCorpus"],
});

const compareConfigs = sectionTool(compare, {
  name: "compare_configs",
  title: "Compare retrieval configs",
  description: "Ranks several retrieval runs on one metric and says whether the gap is real, with a paired bootstrap " +
    "interval and a p-value. When `significant` is false, the data cannot tell the winner from the runner-up. " +
    "Give qrels or qrelsPath, and for each config run or runPath.",
  data: { qrels: QRELS, ...TEXTS },
  required: ["qrels"],
  own: { configs: z.array(config).min(2).max(LIMITS.configs).describe("The runs to compare.") },
});

const checkToolCalls = sectionTool(agent, {
  name: "check_tool_calls",
  title: "Check an agent's tool calls",
  description: "Checks that an agent called the expected tools with the expected arguments, and gives the reason for " +
    "each step that failed. Give trace or tracePath, and expected or expectedPath.",
  data: {
    trace: "What the agent did: [{tool, args}], or its log as a model API, framework or tracer wrote it.",
    expected: "The expected calls: [{tool, args: {name: matcher}}]. A matcher is {type: exact, value}, " +
      "{type: subset, value}, {type: regex, pattern, flags} or {type: any}.",
    cases: "Instead of trace and expected, many of them: [{id, trace, expected}]. " +
      "Only a file given as casesPath can name other files.",
    traces: "With cases that have no trace: one export of many runs (spans, an Inspect log, or [{id, output}]), " +
      "paired by each case's traceId, or else its id.",
  },
});

const detectPromptRegression = sectionTool(prompts, {
  name: "detect_prompt_regression",
  title: "Detect a prompt regression",
  description: "Runs each golden case's checks on the outputs from before and after a prompt or model change, and " +
    "finds the cases that passed before and fail now. Give golden, baseline and candidate, each inline or by its " +
    "...Path. With judge.enabled, the outputs are also sent to the judge model that the server is set up with. " +
    "The checks rubric, correct and grounded need that, and grounded needs outputs as [{id, output, context}].",
  data: {
    golden: 'The cases: [{id, input, checks: [{type: "contains", value: "..."}]}].',
    baseline: "The outputs before the change: {id: text}.",
    candidate: "The outputs after the change: {id: text}.",
  },
  required: ["golden", "baseline", "candidate"],
  mayCallJudge: true,
});

export const SECTION_TOOLS: Tool[] = [evaluateRetrieval, compareConfigs, checkToolCalls, detectPromptRegression];

interface Definition extends Omit<Tool, "input" | "output" | "run"> {
  /** Describes each of the section's keys that names data. */
  data: Record<string, string>;
  required?: string[];
  /** The section's keys that the tool does not have, and those for which it has a schema of its own. */
  leftOut?: string[];
  own?: z.ZodRawShape;
}

function sectionTool(section: Section, { data, required = [], leftOut = [], own, ...tool }: Definition): Tool {
  const { key, schema, resultKey, resultSchema } = section;
  const { shape } = schema!(sourceField) as z.ZodObject;
  const options = Object.entries(shape).filter(([name]) => !leftOut.includes(name));
  const input = z.strictObject({ ...Object.fromEntries(options), ...dataArguments(data), ...own });
  const run = async (args: Arguments, root: string): Promise<object> => {
    const job = withSources(args, root, Object.keys(data), required);
    requireKnownOrder(args.run, args.orderBy, "run");
    job.configs &&= (args.configs as Arguments[]).map((config, index) => {
      requireKnownOrder(config.run, args.orderBy, `configs[${index}].run`);
      return withSources(config, root, ["run", "corpus"], ["run"], `configs[${index}].`);
    });
    const suite = await buildSuite({ [key]: job }).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      // The caller wrote arguments, and knows nothing of the section around them.
      throw new InputError(error.problems.map((problem) => problem.replace(new RegExp(`^${key}\\.`), "")));
    });
    return await fitted(await score(suite), (result) => Reflect.get(result, resultKey));
  };
  return { ...tool, input, output: resultSchema, run };
}

/** JavaScript sorts an object's whole-number keys, so the order they were written in is gone before a tool sees it. */
function requireKnownOrder(run: unknown, orderBy: unknown, name: string): void {
  const isSorted = (docs: unknown): boolean => isRecord(docs) && /^\d{1,10}$/.test(Object.keys(docs)[0]);
  if (orderBy !== "rank" || !isRecord(run) || !Object.values(run).some(isSorted)) return;
  throw new InputError(
    `${name}: an object with numeric document ids has no order for orderBy "rank" to follow. Use {query: [doc, ...]}.`,
  );
}
