import * as z from "zod";
import { type DataField, idField, reporting, uniqueBy } from "../../input/fields.ts";
import { LIMITS } from "../../input/limits.ts";
import { parseMeasure } from "../../ranking/measure.ts";
import type { Section } from "../../scores/section.ts";
import { type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import { bootstrapSettings } from "../../stats/schema.ts";
import { labelCaveats } from "../retrieval/describe.ts";
import { QUERY } from "../retrieval/scores.ts";
import { type RetrievalJob, type Scoring, scoringFields, textFields, type Texts } from "../retrieval/section.ts";
import { comparisonBlocks, moverBlocks } from "./describe.ts";
import { type ComparisonResult, comparisonResult } from "./result.ts";

export type CompareJob = z.output<ReturnType<typeof compareSection>> & Scoring & Texts;

export const compare: Section<CompareJob, ComparisonResult, "compare", "comparison"> = {
  key: "compare",
  resultKey: "comparison",
  title: "Comparison",
  summary: "Ranks several runs, and says whether the gap is real.",
  schema: compareSection,
  resultSchema: comparisonResult,
  gateMetrics: [],
  gateMetric: () => undefined,
  scores: comparisonScores,
  // A ranking informs, and never fails a run.
  reasons: labelCaveats,
  describe: comparisonBlocks,
  worstCases: moverBlocks,
};

export const ownK = z.int().min(1).max(LIMITS.cutoff).optional().describe("Its own cutoff for the metric.");

function compareSection(data: DataField, target = data) {
  const corpus = data.optional().describe("The corpus that this run searched, if it has its own.");
  const config = z.strictObject({ name: idField, run: target, corpus, k: ownK });
  return z.strictObject({
    // `withInherited` fills it in.
    qrels: data.optional() as DataField,
    configs: z.array(config).min(2).max(LIMITS.configs).superRefine(uniqueBy("name")),
    metric: z.string().transform(reporting((text) => parseMeasure(text).name)).optional()
      .describe("Default: ndcg@10, or recall@10 against snippets."),
    margin: z.number().positive().optional().describe("How far below the best a cheaper config may be. Default: 0.1."),
    bootstrap: bootstrapSettings.prefault({}).describe("The resampling behind the intervals."),
    ...textFields(data),
    ...scoringFields,
  });
}

/** A comparison takes what it does not set from the retrieval section. */
export function withInherited(job: CompareJob, retrieval: Partial<RetrievalJob> = {}): CompareJob {
  // A query of other labels would not be found.
  return { ...retrieval, ...job.qrels && { explain: undefined }, ...job };
}

type Scored = Pick<ComparisonResult, "metric" | "perQuery" | "settings" | "omitted"> & { configs: { name: string }[] };

export function comparisonScores({ metric, configs, perQuery, settings, omitted }: Scored): Omit<ScoreTable, "name"> {
  const variants = configs.map(({ name }) => name);
  return {
    noun: QUERY,
    metrics: [{ name: metric, range: UNIT_RANGE, isMain: true }],
    headline: metric,
    cases: perQuery.map(({ queryId, digest, tags }) => ({ id: queryId, digest, tags })),
    variants,
    column(variant): Float64Array {
      const position = variants.indexOf(variant);
      return new Float64Array(perQuery.map(({ values }) => values[position]));
    },
    isCut: Boolean(omitted?.perQuery),
    takesNoGates: true,
    settings,
  };
}
