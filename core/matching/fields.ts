import * as z from "zod";
import { reporting } from "../input/fields.ts";
import { compileRegex } from "./regex.ts";
import { remembered } from "./remembered.ts";
import { type SchemaSurvey, surveySchema } from "./schema_keywords.ts";

/** Any JSON value, which must be given. It is passed on as it is, with its long integers and `__proto__` keys. */
export const valueField: z.ZodType<unknown> = z.unknown().refine((value) => value !== undefined, "missing. Add it.");

export const regexFields = { pattern: z.string().min(1), flags: z.string().optional() };

/** A refinement for an object with `regexFields`. */
export const validRegex: (regex: { pattern: string; flags?: string }, context: z.RefinementCtx) => void = reporting(
  ({ pattern, flags }) => void compileRegex(pattern, flags),
);

const surveys = remembered<SchemaSurvey>();

/** A JSON Schema with no misspelt or misshapen keyword, ready for `compileSchema`. */
export const schemaField: z.ZodType<unknown> = z.unknown().superRefine((schema, context) => {
  for (const { path, message } of surveyOf(schema).problems) {
    context.addIssue({ code: "custom", path: [...path], message });
  }
});

export function surveyOf(schema: unknown): SchemaSurvey {
  return surveys(JSON.stringify(schema) ?? "", () => surveySchema(schema));
}
