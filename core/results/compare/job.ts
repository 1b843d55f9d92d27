import * as z from "zod";
import { InputError } from "../../base/error.ts";
import { type DataField, reporting, uniqueBy } from "../../input/fields.ts";
import { LIMITS } from "../../input/limits.ts";
import type { Source } from "../../input/source.ts";
import { bootstrapSettings } from "../../stats/schema.ts";
import {
  type RetrievalJob,
  type RunSource,
  type Scoring,
  scoringFields,
  textFields,
  type Texts,
} from "../retrieval/job.ts";
import { parseMeasure } from "../../ranking/measure.ts";

export interface CompareJob extends Scoring, Texts {
  qrels: Source;
  configs: (RunSource & { name: string })[];
  metric?: string;
  margin?: number;
  bootstrap: z.output<typeof bootstrapSettings>;
}

export const ownK = z.int().min(1).max(LIMITS.cutoff).optional().describe("Its own cutoff for the metric.");

export function compareSection(data: DataField): z.ZodType<CompareJob> {
  const name = z.preprocess((value) => typeof value === "number" ? String(value) : value, z.string().min(1));
  const corpus = data.optional().describe("The corpus that this run searched, if it has its own.");
  const config = z.strictObject({ name, run: data, corpus, k: ownK });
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
export function withInherited(job: CompareJob, { retrieval }: { retrieval?: RetrievalJob }): CompareJob {
  const { run: _run, baselineRun: _baselineRun, baselineCorpus: _baselineCorpus, ...inherited } = { ...retrieval };
  // A query of other labels would not be found.
  if (job.qrels) delete inherited.explain;
  const complete = { ...inherited, ...job };
  if (!complete.qrels) throw new InputError("qrels is missing. Add it here or in a retrieval section.");
  return complete;
}
