import * as z from "zod";
import { power } from "../../stats/schema.ts";

const sample = z.object({ output: z.string(), passed: z.boolean(), failures: z.array(z.string()) });

/** One case on one side. An output that was a JSON value is stored as its JSON text. */
const side = z.object({
  /** Every sample passed every check. */
  passed: z.boolean(),
  /** The share of samples that passed: 0 or 1 for a single output. */
  passRate: z.number(),
  /** Why `output` fails, one line for each check. */
  failures: z.array(z.string()),
  /** Absent when the side has no output. Of several samples, the first that fails or else the first. */
  output: z.string().optional(),
  /** The output is shown but holds no answer: it is only a reasoning block. */
  missing: z.boolean().optional(),
  /** Present when there are several. */
  samples: z.array(sample).optional(),
});

const caseResult = z.object({
  id: z.string(),
  /**
   * The first three fail the run. `missing` has no candidate output and is not a regression, `newFailure` has no
   * baseline output and fails on the candidate, and `failing` fails on both sides.
   */
  status: z.enum(["regression", "missing", "newFailure", "failing", "flaky", "improvement", "pass"]),
  input: z.string().optional(),
  tags: z.array(z.string()).optional(),
  /** Changes when the case's checks do. */
  digest: z.string(),
  baseline: side,
  candidate: side,
  /** Of a case that already failed: the failures of checks that the baseline passed. */
  newlyFailed: z.array(z.string()).optional(),
  /** Fisher's exact test of a drop, Holm-adjusted. Only for a case with several samples. */
  pValue: z.number().optional(),
  judge: z.object({ vote: z.enum(["baseline", "candidate", "tie", "unjudged"]), reason: z.string() }).optional(),
});

const ids = z.array(z.string());

export const regressionResult = z.object({
  verdict: z.enum(["pass", "regressed"]),
  cases: z.number(),
  /** Means of the cases' `passRate`. */
  baselinePassRate: z.number(),
  candidatePassRate: z.number(),
  regressions: ids,
  improvements: ids,
  newFailures: ids,
  failingOnBoth: ids,
  flaky: ids,
  missingFromBaseline: ids,
  missingFromCandidate: ids,
  /** Outputs that no golden case checks. */
  notInGolden: ids,
  /** With samples: the mean change in pass rate over the cases on both sides, and a one-sided test of it. */
  overall: z.object({
    change: z.number(),
    pValue: z.number(),
    significantDrop: z.boolean(),
    cases: z.number().optional(),
    power: power.optional(),
  }).optional(),
  /** With few samples: how many cases went from always passing to always failing, and how many chance would give. */
  flips: z.object({ observed: z.number(), byChance: z.number() }).optional(),
  judge: z.object({
    model: z.string(),
    baseline: z.number(),
    candidate: z.number(),
    tie: z.number(),
    unjudged: z.number(),
  }).optional(),
  /** Why the judge could not be reached. The checks stand, and the command exits 2. */
  judgeError: z.string().optional(),
  /** In the golden set's order. */
  perCase: z.array(caseResult),
  summary: z.string(),
  omitted: z.record(z.string(), z.number()).optional(),
});

export type RegressionResult = z.infer<typeof regressionResult>;
export type PromptCase = z.infer<typeof caseResult>;
export type Side = z.infer<typeof side>;
export type Sample = z.infer<typeof sample>;
export type Vote = NonNullable<PromptCase["judge"]>;

/** Most in need of attention first. */
export const CASE_STATUSES: readonly PromptCase["status"][] = caseResult.shape.status.options;

export function failsRun({ status }: Pick<PromptCase, "status">): boolean {
  return status === "regression" || status === "missing" || status === "newFailure";
}
