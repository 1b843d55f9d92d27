import * as z from "zod";
import type { DataField } from "../../input/fields.ts";
import { judgeSchema, provider, REVIEWS, runSchema } from "../../llm/settings.ts";
import { type SuiteConfig, suiteSchema } from "../schema.ts";
import { caseFields, casesJob, checkCases, samples } from "./cases_schema.ts";
import { targetSchemas } from "./target_schema.ts";
import { isTarget, type TargetSource } from "./targets.ts";
function liveSettings(file: DataField) {
  return z.object({
    providers: z.record(z.string(), provider).default(() => ({})).describe("Where models are served."),
    run: runSchema(null).describe("How targets are called."),
    judge: judgeSchema.partial({ id: true }).extend({ reviews: file.optional().describe(REVIEWS) }).refine(
      ({ id, provider }) => id || !provider,
      { path: ["id"], message: "missing. Add it." },
    ).optional().describe(
      "Serves checks, dimensions and pairs. With no id, it is the one that the EVALSMITH_JUDGE_ variables name.",
    ),
  });
}

export type LiveSettings = z.output<ReturnType<typeof liveSettings>>;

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
  const confirm = z.boolean().optional().describe("Whether a case that looks worse is asked again. Default: true.");
  const sections = {
    retrieval: section("retrieval", ["run"]),
    compare: section("compare", ["configs"]),
    prompts: section("prompts", ["baseline", "candidate"], { samples, confirm }).refine(
      (job) => job.samples === undefined || [job.baseline, job.candidate].some(isTarget),
      { path: ["samples"], message: "applies only to a target. Remove it." },
    ),
    ...hasAgentTarget && { agent: section("agent", ["trace"], { samples }).superRefine(checkAgent) },
  };
  const described = Object.entries(sections)
    .map(([key, schema]) => [key, schema.optional().describe(plain.shape[key].description)]);
  const ofCases = caseFields(file, fileOrTarget);
  return plain.extend({ ...ofCases, ...liveSettings(file).shape, ...Object.fromEntries(described) })
    .superRefine((suite, context) => checkCases(suite, Object.keys(ofCases), context))
    .transform((suite) => ({ ...suite, cases: casesJob(suite, Object.keys(ofCases)) })) as z.ZodType<SuiteConfig>;
}

function checkAgent(job: Record<string, unknown>, context: z.RefinementCtx): void {
  const fault = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
  if (job.cases === undefined) fault("cases", "missing. A target needs a list of {id, input, expected}.");
  for (const key of ["expected", "traces"]) {
    if (job[key] !== undefined) fault(key, "cannot be used with a target. Remove it.");
  }
}
