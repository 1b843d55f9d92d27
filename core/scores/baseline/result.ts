import * as z from "zod";
import { interval, power } from "../../stats/schema.ts";
import { dropGate, gateTarget } from "../gates/settings.ts";

const section = z.string();

/** What was compared. `variant` is set where the section has several. */
const subject = {
  section: section.optional(),
  ...gateTarget.shape,
  variant: z.string().optional(),
  /** What reports call it, where the metric and tag would not tell it from the others. */
  label: z.string().optional(),
};

/** Why a case scored as it did. The other keys are the section's own, such as a query's `top` and `missed`. */
const evidence = z.looseObject({ summary: z.string(), text: z.string().optional() });

const loss = z.object({
  ...subject,
  id: z.string(),
  before: z.number(),
  after: z.number(),
  evidence: z.object({ before: evidence.optional(), after: evidence.optional() }).optional(),
  /** What got worse between the two. */
  why: z.string().optional(),
});

/** `was` is the baseline's answer, in its section's own shape. Only the worst have it. */
const fallen = loss.omit({ evidence: true }).extend({ was: z.looseObject({}).optional() });

/** How many cases there are, and the first few. */
const someCases = z.object({ count: z.number(), ids: z.array(z.string()) });

const dropGateResult = z.object({
  ...subject,
  ...dropGate.shape,
  /** Present for a rise. */
  before: z.number().optional(),
  /** `change` and `pValue` are over the `paired` cases, whose judgments are unchanged. */
  paired: z.number().optional(),
  change: z.number(),
  pValue: z.number(),
  passed: z.boolean(),
  /** Why the gate could not be decided. It has then not passed. */
  error: z.string().optional(),
  /** The same test with the baseline's version of the edited and removed cases, when there are any. */
  withChanged: z.object({ paired: z.number(), change: z.number(), pValue: z.number() }).optional(),
  /** Present when the cases that broke fail the gate. */
  broken: someCases.extend({ mended: z.number() }).optional(),
  /** Present when only edits to these cases fail the gate. Accepting them clears its error. */
  edits: someCases.optional(),
  /** Present when the cases that had results and have none fail the gate. */
  emptied: someCases.optional(),
  /** For a gate that has not passed: the cases that lost, worst first. */
  lost: someCases.optional(),
  /** For a gate with no tolerance. */
  power: power.optional(),
});

export const baselineResult = z.object({
  /** Means over the `paired` queries or cases. `pValue` is one-sided: small when the metric dropped. */
  changes: z.array(z.object({
    ...subject,
    paired: z.number(),
    before: z.number(),
    after: z.number(),
    delta: interval,
    pValue: z.number(),
    power: power.optional(),
  })),
  /** The queries that lost most. */
  losses: z.array(loss),
  /** The same for cases that pass or fail, which are listed only for a gate that has not passed. */
  caseLosses: z.array(loss).optional(),
  /** Every case that got worse on the metrics of `losses`, for the page. */
  fallen: z.array(fallen).optional(),
  newlyFailing: z.array(z.object({ section, id: z.string(), variant: z.string().optional() })),
  unpaired: z.array(
    z.object({ section, id: z.string(), reason: z.enum(["added", "removed", "changed", "unscored", "empty"]) }),
  ),
  /** Sections and metrics that only one side has. */
  notCompared: z.array(z.string()),
  gates: z.array(dropGateResult),
  /** What kept the comparison, or a gate, from being made at all. */
  reasons: z.array(z.object({
    kind: z.enum(["problem", "caveat"]),
    text: z.string(),
    section: section.optional(),
    metric: z.string().optional(),
  })).optional(),
  /** A drop gate on a pass rate decides about failed cases. The first release's did not. */
  gatesDecideCases: z.boolean().optional(),
  omitted: z.record(z.string(), z.number()).optional(),
});

export type BaselineResult = z.infer<typeof baselineResult>;
export type DropGateResult = z.infer<typeof dropGateResult>;
export type Subject = Pick<DropGateResult, keyof typeof subject>;
export type Change = BaselineResult["changes"][number];
export type Loss = z.infer<typeof loss>;
export type Fallen = z.infer<typeof fallen>;
export type Unpaired = BaselineResult["unpaired"][number];
export type BaselineReason = NonNullable<BaselineResult["reasons"]>[number];
