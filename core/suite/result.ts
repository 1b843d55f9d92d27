import * as z from "zod";
import { STATUSES } from "../base/verdict.ts";
import { SECTIONS, type Sections } from "../results/table.ts";
import { baselineResult } from "../scores/baseline/result.ts";
import { gateResult } from "../scores/gates/apply.ts";
import { slice } from "../scores/slices.ts";
import { liveResult } from "./live/result.ts";

export const FORMAT_VERSION = 1;

export const resultSections = z.object(
  Object.fromEntries(SECTIONS.map(({ resultKey, resultSchema }) => [resultKey, resultSchema.optional()])),
);

const common = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  passed: z.boolean(),
  status: z.enum(STATUSES),
  name: z.string(),
  commit: z.string().optional(),
  time: z.string().optional(),
  baseline: baselineResult.optional(),
  live: liveResult.optional(),
  gates: z.array(gateResult),
  slices: z.array(slice),
  omitted: z.record(z.string(), z.number()).optional(),
});

/** Users store this. A change that an older file would not satisfy needs a new version and a migration. */
export const suiteResult = common.extend(resultSections.shape);

export type Result = z.infer<typeof common> & Sections;
