import * as z from "zod";
import { type DataField, reporting } from "../../input/fields.ts";
import { LIMITS } from "../../input/limits.ts";
import type { Source } from "../../input/source.ts";
import { expandMetrics } from "./measure.ts";

/** A list, or its only item. */
function oneOrMore<Item extends z.ZodType>(item: Item, limit: number): z.ZodType<z.output<Item>[]> {
  return z.union([z.array(item).min(1).max(limit), item.transform((only) => [only])]);
}

const knownMetric = z.string().transform(reporting((name) => (expandMetrics([name]), name)));

/** The settings that decide what a ranking scores. `compare` takes what it does not set from `retrieval`. */
export const scoringFields = {
  k: oneOrMore(z.int().min(1).max(LIMITS.cutoff), LIMITS.metrics).optional(),
  metrics: oneOrMore(knownMetric, LIMITS.metrics).optional(),
  level: z.number().positive().optional(),
  emptyQueries: z.enum(["skip", "zero"]).optional(),
  orderBy: z.enum(["score", "rank"]).optional(),
};

export type Scoring = z.output<z.ZodObject<typeof scoringFields>>;

export interface RetrievalJob extends Scoring {
  qrels: Source;
  run: Source;
  baselineRun?: Source;
}

export function retrievalSection(data: DataField): z.ZodType<RetrievalJob> {
  return z.strictObject({
    qrels: data,
    run: data,
    baselineRun: data.optional().describe("Main's run, scored on these labels as the baseline."),
    ...scoringFields,
  });
}
