import * as z from "zod";
import { type AgentJob, agentSection } from "../sections/agent/job.ts";
import type { DataField } from "../input/fields.ts";
import { type PromptsJob, promptsSection } from "../sections/prompts/job.ts";
import { compareSection, type RetrievalJob, retrievalSection } from "../sections/retrieval/job.ts";

export const SECTION_KEYS = ["retrieval", "compare", "agent", "prompts"] as const;

export interface SuiteConfig {
  name?: string;
  retrieval?: RetrievalJob;
  compare?: z.output<ReturnType<typeof compareSection>>;
  agent?: AgentJob;
  prompts?: PromptsJob;
}

/** A suite file. Gate names and values are checked by `thresholds.ts`, as they also come from flags. */
export function suiteSchema(data: DataField): z.ZodType<SuiteConfig> {
  return z.strictObject({
    $schema: z.string().optional(),
    name: z.string().min(1).optional(),
    retrieval: retrievalSection(data).optional().describe("Scores one run against relevance judgments."),
    compare: compareSection(data).optional().describe("Ranks several runs, and says whether the gap is real."),
    agent: agentSection(data).optional().describe("Checks an agent's tool calls."),
    prompts: promptsSection(data).optional().describe("Finds cases that the baseline passes and the candidate fails."),
    gates: z.record(z.string(), z.number()).optional().describe("The lowest acceptable value of each metric."),
    failOnDrop: z.union([z.string(), z.array(z.string()), z.record(z.string(), z.number().nullable())]).optional()
      .describe('Metrics that may not drop from --baseline: "metric" or "metric=tolerance".'),
  });
}
