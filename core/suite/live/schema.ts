import * as z from "zod";
import { quote } from "../../base/error.ts";
import { isFilled } from "../../base/values.ts";
import { errorPatternField, optionFields } from "../../cases/calls/options.ts";
import { checkList } from "../../cases/checks/list.ts";
import { type DataField, nameField, uniqueBy } from "../../input/fields.ts";
import { LIMITS } from "../../input/limits.ts";
import type { Source } from "../../input/source.ts";
import { judgeSchema, provider, REVIEWS, runSchema, samplesField } from "../../llm/settings.ts";
import { cases } from "../../results/cases/section.ts";
import { scoringFields } from "../../results/retrieval/section.ts";
import { dimension } from "../../scorers/judge/dimensions.ts";
import { suiteSchema } from "../schema.ts";
import { commandSchema, targetSchemas } from "./target_schema.ts";
import type { TargetSource } from "./targets.ts";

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

const ownName = nameField.refine(
  (name) => cases.gateMetric(name) === undefined,
  "that name belongs to a built-in metric. Choose another.",
);

/** The keys at the top of a suite that are about its `cases`. */
function caseFields(file: DataField, target: DataField) {
  const { k, metrics, docId, docText } = scoringFields;
  return {
    cases: file.optional().describe("The cases: an input each, and what to check."),
    target: target.optional().describe("A file of outputs, a command, an HTTP service, an MCP tool or a model."),
    targets: z.record(nameField, target).refine(isFilled, "must not be empty.").optional().describe(
      "Several, to compare.",
    ),
    checks: checkList.optional().describe("For every case, beside its own."),
    ...optionFields,
    errorPattern: errorPatternField,
    scorers: z.record(ownName, commandSchema).optional().describe("Your own commands, each of which gives a metric."),
    dimensions: z.array(dimension.extend({ name: ownName })).max(LIMITS.metrics).superRefine(uniqueBy("name"))
      .optional()
      .describe("What the judge scores from 1 to 5."),
    samples: samplesField,
    k,
    metrics,
    docId,
    docText,
  };
}

export type CasesJob = z.output<z.ZodObject<ReturnType<typeof caseFields>>> & {
  cases: Source;
  targets: Record<string, Source>;
};

/** A suite file that may name targets, and have cases of its own. */
export function liveSuiteSchema(file: DataField): z.ZodType {
  const targets = targetSchemas(file).map((schema) =>
    schema.transform((target): TargetSource => ({ kind: "value", name: "a target", value: undefined, target }))
  );
  const fileOrTarget = z.union([file, ...targets]);
  const ofCases = caseFields(file, fileOrTarget);
  return suiteSchema(file, fileOrTarget).safeExtend({ ...ofCases, ...liveSettings(file).shape })
    .superRefine((suite, context) => checkCases(suite, Object.keys(ofCases), context))
    .transform((suite) => ({
      ...suite,
      cases: suite.cases && { ...suite, targets: suite.targets ?? { target: suite.target } },
      agent: suite.agent && withBans(suite.agent, suite.forbid as string[] | undefined),
    }));
}

/** Whoever forbids a tool at the top of a suite means its agent's traces too. */
function withBans(agent: { forbid?: string[] }, forbid: string[] | undefined): object {
  return forbid ? { ...agent, forbid: [...new Set([...forbid, ...agent.forbid ?? []])] } : agent;
}

function checkCases(suite: Record<string, unknown>, keys: readonly string[], context: z.RefinementCtx): void {
  const fault = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
  const isStray = (key: string): boolean => suite[key] !== undefined && !(key === "scorers" && suite.agreement);
  const stray = suite.cases ? undefined : keys.find(isStray);
  const twice = (suite as CasesJob).dimensions?.find(({ name }) => Object.hasOwn(suite.scorers ?? {}, name));
  if (twice) fault("dimensions", `${quote(twice.name)} is a scorer's name too. Give each its own.`);
  if (stray) fault(stray, 'applies to the suite\'s own "cases", and it has none. Add them, or move it into a section.');
  else if (suite.target && suite.targets) fault("targets", "cannot be used with target. Keep one.");
  else if (suite.cases && !suite.target && !suite.targets) {
    fault("target", "missing. Name a file of outputs, or the system to ask.");
  }
}
