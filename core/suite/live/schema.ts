import * as z from "zod";
import type { DataField } from "../../input/fields.ts";
import { MOST, provider, requestFields, temperature } from "../../llm/settings.ts";
import { type SuiteConfig, suiteSchema } from "../schema.ts";
import { targetSchemas } from "./target_schema.ts";
import { isTarget, type TargetSource } from "./targets.ts";

const liveSettings = z.object({
  providers: z.record(z.string(), provider).default({}).describe("Where model targets are served, as in a sweep."),
  run: z.strictObject({ ...requestFields, temperature: temperature.default(null) }).prefault({})
    .describe("How targets are called."),
});

export type LiveSettings = z.output<typeof liveSettings>;

/** For sections that have no live settings of their own, such as those built from flags. */
export function usualSettings(): LiveSettings {
  return liveSettings.parse({});
}

const samples = z.int().min(1).max(MOST.repeats).optional().describe("How often a target is asked each case.");

/**
 * A suite file that may name targets: each section's own schema, with targets allowed where a system's output goes.
 * An agent's `trace` may stand beside `cases` only as a target, so the caller says which of the two it is.
 */
export function liveSuiteSchema(file: DataField, hasAgentTarget: boolean): z.ZodType<SuiteConfig> {
  const targets = targetSchemas(file).map((schema) =>
    schema.transform((target): TargetSource => ({ kind: "value", name: "a target", value: undefined, target }))
  );
  const fileOrTarget = z.union([file, ...targets]);
  const plain = suiteSchema(file) as unknown as z.ZodObject;
  const open = suiteSchema(fileOrTarget) as unknown as z.ZodObject;
  const fieldsOf = (suite: z.ZodObject, key: string): z.ZodRawShape => suite.shape[key].unwrap().shape;
  const section = (key: string, slots: string[], more: z.ZodRawShape = {}): z.ZodObject => {
    const opened = Object.fromEntries(slots.map((slot) => [slot, fieldsOf(open, key)[slot]]));
    const fields = { ...opened, ...more };
    if (key === "agent") return z.strictObject({ ...fieldsOf(plain, key), ...fields });
    return plain.shape[key].unwrap().safeExtend(fields);
  };

  const confirm = z.boolean().optional().describe(
    "With two targets, whether regressions are confirmed. Default: true.",
  );
  const sections = {
    retrieval: section("retrieval", ["run"]),
    compare: section("compare", ["configs"]),
    prompts: section("prompts", ["baseline", "candidate"], { samples, confirm }).refine(
      (job) => job.samples === undefined || [job.baseline, job.candidate].some(isTarget),
      { path: ["samples"], message: "applies only to a target. Remove it." },
    ),
    ...hasAgentTarget && { agent: section("agent", ["trace"], { samples }).superRefine(checkAgent) },
  };
  const described = Object.entries(sections).map((
    [key, schema],
  ) => [key, schema.optional().describe(plain.shape[key].description)]);
  return plain.extend({ ...liveSettings.shape, ...Object.fromEntries(described) }) as z.ZodType<SuiteConfig>;
}

function checkAgent(job: Record<string, unknown>, context: z.RefinementCtx): void {
  const fault = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
  if (job.cases === undefined) fault("cases", "missing. A target needs a list of {id, input, expected}.");
  for (const key of ["expected", "traces"]) {
    if (job[key] !== undefined) fault(key, "cannot be used with a target. Remove it.");
  }
}
