import * as z from "zod";
import type { DataField } from "../input/fields.ts";
import type { AgentJob } from "../results/agent/job.ts";
import type { AgreementJob } from "../results/agreement/section.ts";
import type { CompareJob } from "../results/compare/job.ts";
import type { PromptsJob } from "../results/prompts/job.ts";
import type { RetrievalJob } from "../results/retrieval/job.ts";
import { SECTIONS } from "../results/table.ts";
import type { CasesJob } from "./live/cases_schema.ts";

export const SECTION_KEYS: readonly string[] = SECTIONS.map(({ key }) => key);

/** A suite's sections, by their keys in the suite file. */
export interface Jobs {
  cases?: CasesJob;
  retrieval?: RetrievalJob;
  compare?: CompareJob;
  agent?: AgentJob;
  prompts?: PromptsJob;
  agreement?: AgreementJob;
}

const changes = z.union([
  z.string(),
  z.array(z.string()),
  z.record(z.string(), z.union([z.number().nullable(), z.string()])),
]).optional();

export type SuiteConfig = Jobs & { name?: string };

/** A suite file. Gate names and values are checked by `gatesOf`, as they also come from flags. */
export function suiteSchema(data: DataField): z.ZodType<SuiteConfig> {
  return z.strictObject({
    $schema: z.string().optional(),
    name: z.string().min(1).optional(),
    ...Object.fromEntries(
      SECTIONS.flatMap(({ key, schema, summary }) => schema ? [[key, schema(data).optional().describe(summary)]] : []),
    ),
    gates: z.record(z.string(), z.number()).optional().describe(
      'The lowest acceptable value of each "metric" or "metric:tag".',
    ),
    ceilings: z.record(z.string(), z.number()).optional().describe("The highest acceptable value of each budget."),
    failOnDrop: changes.describe('Metrics that may not drop from --baseline: "metric" or "metric=tolerance".'),
    failOnRise: changes.describe('Budgets that may not rise from --baseline, as in "tokens=20%".'),
  });
}
