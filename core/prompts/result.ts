import * as z from "zod";

export const regressionResult = z.object({
  verdict: z.enum(["pass", "regressed"]),
  candidatePassRate: z.number(),
  summary: z.string(),
  /** Why the judge could not be reached. The checks stand, and the command exits 2. */
  judgeError: z.string().optional(),
});

export type RegressionResult = z.infer<typeof regressionResult>;
