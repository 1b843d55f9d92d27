import * as z from "zod";
import { interval, power } from "../../stats/schema.ts";

const section = z.string();

/** `tag` is set for a gate on one, and `variant` where the section has several. */
const subject = { metric: z.string(), tag: z.string().optional(), variant: z.string().optional() };

export const baselineResult = z.object({
  /** Means over the `paired` queries or cases. `pValue` is one-sided: small when the metric dropped. */
  changes: z.array(z.object({
    section: section.optional(),
    ...subject,
    paired: z.number(),
    before: z.number(),
    after: z.number(),
    delta: interval,
    pValue: z.number(),
    power: power.optional(),
  })),
  /** The queries that lost most. */
  losses: z.array(
    z.object({
      section: section.optional(),
      id: z.string(),
      metric: z.string(),
      before: z.number(),
      after: z.number(),
    }),
  ),
  newlyFailing: z.array(z.object({ section, id: z.string() })),
  unpaired: z.array(z.object({ section, id: z.string(), reason: z.enum(["added", "removed", "changed"]) })),
  /** Sections and metrics that only one side has. */
  notCompared: z.array(z.string()),
  gates: z.array(z.object({
    section: section.optional(),
    ...subject,
    tolerance: z.number().optional(),
    change: z.number(),
    pValue: z.number(),
    passed: z.boolean(),
    /** For a gate with no tolerance. */
    power: power.optional(),
  })),
  omitted: z.record(z.string(), z.number()).optional(),
});

export type BaselineResult = z.infer<typeof baselineResult>;
export type DropGateResult = BaselineResult["gates"][number];
