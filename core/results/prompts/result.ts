import * as z from "zod";
import { storedDefinition } from "../../cases/schema.ts";
import { power } from "../../stats/schema.ts";

/** Why checks that need a model got no vote, one line for each. The output has then not passed, and may not have failed. */
const undecided = z.array(z.string()).optional();

const sample = z.object({ output: z.string(), passed: z.boolean(), failures: z.array(z.string()), undecided });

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
  /** Some sample called a forbidden tool. */
  forbidden: z.boolean().optional(),
  undecided,
  /** Present when there are several. */
  samples: z.array(sample).optional(),
  omitted: z.record(z.string(), z.number()).optional(),
});

const caseResult = z.object({
  id: z.string(),
  /**
   * The first three fail the run. `missing` has no candidate output and is not a regression, `newFailure` has no
   * baseline output and fails on the candidate, and `failing` fails on both sides. `undecided` has a model check
   * with no vote, which makes the run incomplete.
   */
  status: z.enum(["regression", "missing", "newFailure", "undecided", "failing", "flaky", "improvement", "pass"]),
  input: z.string().optional(),
  tags: z.array(z.string()).optional(),
  /** Changes when the case's checks do. */
  digest: z.string(),
  /** Those checks. Earlier releases stored only their digest. */
  definition: storedDefinition,
  baseline: side,
  candidate: side,
  /** Of a case that already failed: the failures of checks that the baseline passed. */
  newlyFailed: z.array(z.string()).optional(),
  /** Of a suspect: the fresh samples, which alone decide `status`, `newlyFailed` and `pValue`. */
  confirmation: z.object({ baseline: side, candidate: side }).optional(),
  /** Fisher's exact test of a drop, Holm-adjusted. Only for a case with several samples. */
  pValue: z.number().optional(),
  judge: z.object({ vote: z.enum(["baseline", "candidate", "tie", "order", "unjudged"]), reason: z.string() })
    .optional(),
});

const ids = z.array(z.string());

// With a bound, JSON Schema gets an anyOf and not the list of types that some MCP clients refuse.
const passRate = z.number().min(0).nullable();

const modelChecks = z.object({
  model: z.string(),
  /** Equal outputs share one vote. */
  votes: z.number(),
  /** Why the judge could not be reached. */
  error: z.string().optional(),
});

export const regressionResult = z.object({
  verdict: z.enum(["pass", "regressed", "incomplete"]),
  cases: z.number(),
  /** Means of the decided cases' `passRate`, or null when there is none. */
  baselinePassRate: passRate,
  candidatePassRate: passRate,
  regressions: ids,
  improvements: ids,
  newFailures: ids,
  failingOnBoth: ids,
  flaky: ids,
  /** Present when there are any. */
  undecided: ids.optional(),
  /** Those in which the candidate called a forbidden tool, if any. They fail whatever the baseline did. */
  forbidden: ids.optional(),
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
    /** The test is of the suspects' fresh samples. */
    ofSuspects: z.boolean().optional(),
  }).optional(),
  /** With two targets: how many cases looked like regressions, and how many fresh samples a side each was given. */
  confirmation: z.object({ suspects: z.number(), samples: z.number() }).optional(),
  /** With few samples: how many cases went from always passing to always failing, and how many chance would give. */
  flips: z.object({ observed: z.number(), byChance: z.number() }).optional(),
  /** Why these outputs cannot show a pass, though no check went undecided. */
  problem: z.string().optional(),
  /** Present when the golden set has checks that need a model. */
  modelChecks: modelChecks.optional(),
  judge: z.object({
    model: z.string(),
    baseline: z.number(),
    candidate: z.number(),
    tie: z.number(),
    /** Pairs whose winner followed the order in which they were shown. Present when there are any. */
    order: z.number().optional(),
    unjudged: z.number(),
    /** Of the unjudged: those with no recorded vote, in a run that was not allowed to call the judge. */
    notAsked: z.number().optional(),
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

/** Most in need of attention first. */
export const CASE_STATUSES: readonly PromptCase["status"][] = caseResult.shape.status.options;

export function failsRun({ status }: Pick<PromptCase, "status">): boolean {
  return status === "regression" || status === "missing" || status === "newFailure";
}

export type SideName = "baseline" | "candidate";
