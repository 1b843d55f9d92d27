import * as z from "zod";
import type { DataField } from "../input/fields.ts";
import { SECTIONS } from "../results/table.ts";

export const SECTION_KEYS: readonly string[] = SECTIONS.map(({ key }) => key);

const changes = z.union([
  z.string(),
  z.array(z.string()),
  z.record(z.string(), z.union([z.number().nullable(), z.string()])),
]).optional();

/** A suite file. Gate names and values are checked by `gatesOf`, as they also come from flags. */
export function suiteSchema(data: DataField, target?: DataField): z.ZodObject {
  return z.strictObject({
    $schema: z.string().optional(),
    name: z.string().min(1).optional(),
    ...Object.fromEntries(
      SECTIONS.flatMap(({ key, schema, summary }) =>
        schema ? [[key, schema(data, target).optional().describe(summary)]] : []
      ),
    ),
    gates: z.record(z.string(), z.number()).optional().describe(
      'The lowest acceptable value of each "metric" or "metric:tag".',
    ),
    ceilings: z.record(z.string(), z.number()).optional().describe("The highest acceptable value of each budget."),
    failOnDrop: changes.describe('Metrics that may not drop from --baseline: "metric" or "metric=tolerance".'),
    failOnRise: changes.describe('Budgets that may not rise from --baseline, as in "tokens=20%".'),
  }).refine((suite) => !("compare" in suite) || "retrieval" in suite || Object(suite.compare).qrels, {
    path: ["compare"],
    message: "qrels is missing. Add it here or in a retrieval section.",
  });
}
