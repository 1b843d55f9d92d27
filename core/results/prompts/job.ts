import * as z from "zod";
import type { DataField } from "../../input/fields.ts";
import type { Source } from "../../input/source.ts";

export interface PromptsJob {
  golden: Source;
  baseline: Source;
  candidate: Source;
  judge: JudgeChoice;
  /** How often a target is asked each case, and whether two targets' regressions are confirmed. */
  samples?: number;
  confirm?: boolean;
}

export interface JudgeChoice {
  enabled: boolean;
  /** A suite file asks for the judge, but only whoever starts the run can allow a request, and so the key, to go out. */
  isFromFile?: boolean;
}

/** Whether a flag or a tool argument turned the judge on. */
export function isJudgeAllowed({ enabled, isFromFile }: JudgeChoice): boolean {
  return enabled && !isFromFile;
}

export function promptsSection(data: DataField): z.ZodType<PromptsJob> {
  return z.strictObject({
    golden: data.describe("The cases: [{id, input, checks}]."),
    baseline: data.describe("The outputs before the change: {id: text}."),
    candidate: data.describe("The outputs after the change: {id: text}."),
    // No address or model here: a suite file must not choose where the key is sent.
    judge: z.strictObject({ enabled: z.boolean() }).prefault({ enabled: false })
      .describe(
        "Also asks a model which output is better. It never changes the verdict. " +
          "In a suite file it needs --live. As an MCP argument it also allows checks that need a model.",
      ),
  });
}
