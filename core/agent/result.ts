import * as z from "zod";

export const toolCallsResult = z.object({
  passed: z.boolean(),
  score: z.number(),
  summary: z.string(),
  passRate: z.number().optional(),
  passHatK: z.record(z.string(), z.number()).optional(),
});

export type ToolCallsResult = z.infer<typeof toolCallsResult>;
