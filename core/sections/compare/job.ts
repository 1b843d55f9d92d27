import * as z from "zod";
import { InputError } from "../../base/error.ts";
import { type DataField, reporting, uniqueBy } from "../../input/fields.ts";
import { LIMITS } from "../../input/limits.ts";
import type { Source } from "../../input/source.ts";
import { bootstrapSettings } from "../../stats/schema.ts";
import { type RetrievalJob, type Scoring, scoringFields, textFields, type Texts } from "../retrieval/job.ts";
import { parseMeasure } from "../retrieval/measure.ts";

export interface CompareJob extends Scoring, Texts {
  qrels: Source;
  configs: { name: string; run: Source }[];
  metric?: string;
  bootstrap: z.output<typeof bootstrapSettings>;
}

export function compareSection(data: DataField): z.ZodType<CompareJob> {
  const name = z.preprocess((value) => typeof value === "number" ? String(value) : value, z.string().min(1));
  return z.strictObject({
    // `withInherited` fills it in.
    qrels: data.optional() as DataField,
    configs: z.array(z.strictObject({ name, run: data })).min(2).max(LIMITS.configs).superRefine(uniqueBy("name")),
    metric: z.string().transform(reporting((text) => parseMeasure(text).name)).optional()
      .describe("Default: ndcg@10, or recall@10 against snippets."),
    bootstrap: bootstrapSettings.prefault({}),
    ...textFields(data),
    ...scoringFields,
  });
}

/** A comparison takes what it does not set from the retrieval section. */
export function withInherited(job: CompareJob, { retrieval }: { retrieval?: RetrievalJob }): CompareJob {
  const { run: _run, baselineRun: _baselineRun, ...inherited } = { ...retrieval };
  // A query of other labels would not be found.
  if (job.qrels) delete inherited.explain;
  const complete = { ...inherited, ...job };
  if (!complete.qrels) throw new InputError("qrels is missing. Add it here or in a retrieval section.");
  return complete;
}
