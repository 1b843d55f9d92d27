import * as z from "zod";
import type { DataField } from "../input/fields.ts";
import { type Jobs, SECTIONS } from "../sections/table.ts";

export const SECTION_KEYS: readonly string[] = SECTIONS.map(({ key }) => key);

export type SuiteConfig = Jobs & { name?: string };

/** A suite file. Gate names and values are checked by `gateOf`, as they also come from flags. */
export function suiteSchema(data: DataField): z.ZodType<SuiteConfig> {
  return z.strictObject({
    $schema: z.string().optional(),
    name: z.string().min(1).optional(),
    ...Object.fromEntries(SECTIONS.map(({ key, schema, summary }) => [key, schema(data).optional().describe(summary)])),
    gates: z.record(z.string(), z.number()).optional().describe(
      'The lowest acceptable value of each "metric" or "metric:tag".',
    ),
    failOnDrop: z.union([z.string(), z.array(z.string()), z.record(z.string(), z.number().nullable())]).optional()
      .describe('Metrics that may not drop from --baseline: "metric" or "metric=tolerance".'),
  });
}
