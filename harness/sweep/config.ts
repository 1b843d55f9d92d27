import * as z from "zod";
import { quote } from "../../core/base/error.ts";
import { errorPatternField, optionFields } from "../../core/cases/calls/options.ts";
import { readCases } from "../../core/cases/read.ts";
import { readData } from "../../core/input/data.ts";
import { fieldMap, nameField, uniqueBy } from "../../core/input/fields.ts";
import { LIMITS } from "../../core/input/limits.ts";
import type { Path } from "../../core/input/parsed.ts";
import { relativeTo, type Source } from "../../core/input/source.ts";
import { located, type Problem, validate } from "../../core/input/validate.ts";
import { judgeSchema, modelFields, provider, REVIEWS, runSchema } from "../../core/llm/settings.ts";
import { isMeasure } from "../../core/ranking/measure.ts";
import { BUILT_IN_METRICS } from "../../core/results/runs/scores.ts";
import { dimension } from "../../core/scorers/judge/dimensions.ts";
import { digestOf } from "../../core/stats/digest.ts";
import { serverSchema, type ServerSettings } from "../../core/suite/servers.ts";
import { providerOf, variablesJudge } from "../providers/judge_variables.ts";
import { type Config, measuresFor, serversOf } from "../run/plan.ts";
import { type Model, type Profile, requireInput } from "../run/work.ts";
import { addressesOf, resolveServer } from "../servers/settings.ts";

/** No key has a default here, as one that is left out is inherited. */
const modelMcp: z.ZodType<Record<string, unknown>> = z.strictObject(
  Object.fromEntries(
    Object.entries(serverSchema.shape).map(([key, field]) => [key, field.unwrap().nullish()]),
  ),
).describe("Replaces these keys of the mcp section for this model. null removes one.");

const ADDRESS_KEYS = ["stdio", "http", "config"];

/** The `mcp` section with a model's own keys in place. Another server replaces all that says how to reach this one. */
function overridden(shared: ServerSettings, own: Record<string, unknown>): ServerSettings {
  const dropped = ADDRESS_KEYS.some((key) => own[key]) ? [...ADDRESS_KEYS, "transport", "servers"] : [];
  const inherited = Object.entries(shared).filter(([key]) => !dropped.includes(key));
  const merged = Object.entries({ ...Object.fromEntries(inherited), ...own });
  return serverSchema.parse(Object.fromEntries(merged.filter(([, value]) => value !== null)));
}

const dimensionName = nameField.refine(
  (name) => BUILT_IN_METRICS.get(name)?.isBudget ?? !BUILT_IN_METRICS.has(name),
  "that name belongs to a built-in gate. Choose another.",
);

const profile = z.strictObject({
  name: nameField,
  questions: z.union([nameField, z.strictObject({ file: nameField, fields: fieldMap })]).transform((given) =>
    typeof given === "string" ? { file: given, fields: undefined } : given
  ).describe("A file of cases, relative to this one."),
  system_prompt: z.string().default(""),
  dimensions: z.array(dimension.extend({ name: dimensionName })).max(LIMITS.metrics).superRefine(uniqueBy("name"))
    .default([]),
  forbid: optionFields.forbid,
  ignore: optionFields.ignore,
  maxCalls: optionFields.maxCalls,
  errorPattern: errorPatternField,
});

const model = z.strictObject({
  ...modelFields,
  label: nameField.nullish(),
  system_prompt: z.string().optional().describe("Replaces the profiles' system prompts for this model."),
  mcp: modelMcp.optional(),
});

/** As users write it. `evalsmith schema sweep` prints its input side. */
export const sweepConfig = z.strictObject({
  $schema: z.string().optional(),
  providers: z.record(z.string(), provider).default(() => ({})),
  mcp: serverSchema.optional().describe("Needed unless every model has its own."),
  models: z.array(model).min(1).max(LIMITS.configs),
  judge: judgeSchema.extend({ reviews: z.string().min(1).optional().describe(REVIEWS) }).nullish(),
  run: runSchema(0.2),
  errorPattern: errorPatternField,
  profiles: z.array(profile).min(1).superRefine(uniqueBy("name")),
});

/** `gated` are the metrics that the flags name. `files` gives those that the config names. */
export async function loadConfig(
  source: Source,
  gated: readonly string[] = [],
): Promise<Config & { files(): string[] }> {
  const data = await readData(source);
  const written = validate(sweepConfig, data);
  const problems: Problem[] = [];
  const providerAt = ({ provider }: { provider?: string | null }, ...path: Path): string =>
    providerOf(provider, written.providers, (message) => problems.push({ path: [...path, "provider"], message }));
  const serverAt = async (section: ServerSettings, ...path: Path): Promise<ServerSettings> => {
    const server = await resolveServer(section, source);
    problems.push(...server.problems.map((problem) => ({ ...problem, path: [...path, ...problem.path] })));
    return server.settings;
  };

  const shared = written.mcp ?? serverSchema.parse({});
  const isShared = written.models.some((model) => !model.mcp);
  if (isShared && !written.mcp) problems.push({ path: ["mcp"], message: "missing. Add it." });
  const mcp = isShared && written.mcp ? await serverAt(shared, "mcp") : shared;
  const targets: Model[] = [];
  for (const [index, model] of written.models.entries()) {
    const { id, params, system_prompt } = model;
    const label = model.label ?? id;
    if (targets.some((other) => other.label === label)) {
      problems.push({ path: ["models", index], message: `duplicate label ${quote(label)}. Give each model its own.` });
    }
    const provider = providerAt(model, "models", index);
    const own = model.mcp && await serverAt(overridden(shared, model.mcp), "models", index, "mcp");
    const [address, sharedAddress] = [own ?? mcp, mcp].map((server) => digestOf(addressesOf(server)));
    const digest = digestOf({ id, provider, params, system_prompt, isolated: own && own.isolate === "task" });
    const serverDigest = address === sharedAddress ? undefined : address;
    targets.push({
      kind: "model",
      label,
      id,
      digest,
      provider,
      params,
      system_prompt,
      mcp: own ?? mcp,
      sharesServer: !own,
      serverDigest,
    });
  }
  const hasVariables = written.judge === undefined && Deno.env.get("EVALSMITH_JUDGE_MODEL")?.trim();
  const reviews = written.judge?.reviews === undefined ? undefined : relativeTo(source, written.judge.reviews);
  const judge = written.judge
    ? { ...written.judge, reviews, provider: providerAt(written.judge, "judge") }
    : hasVariables
    ? variablesJudge()
    : undefined;
  if (problems.length > 0) throw located(data, problems);

  const profiles = written.profiles.map(({ questions, forbid, ignore, maxCalls, errorPattern, ...rest }) => ({
    name: rest.name,
    async load(): Promise<Profile> {
      const file = { ...relativeTo(source, questions.file), fields: questions.fields };
      const cases = await readCases(file, {
        defaults: { forbid, ignore, maxCalls, errorPattern: errorPattern ?? written.errorPattern },
        faultIn: requireInput,
      });
      const measures = gated.some(isMeasure) ? measuresFor(cases, { metrics: [] }, gated.filter(isMeasure)) : [];
      return { ...rest, file: file.name, cases, forbid, measures };
    },
  }));
  const named = [
    ...[written.judge?.reviews ?? []].flat(),
    ...written.profiles.map(({ questions }) => questions.file),
    ...serversOf({ targets }).flatMap(({ config }) => config ?? []),
  ];
  const files = (): string[] => named.map((file) => relativeTo(source, file).name);
  return { source, providers: written.providers, run: written.run, judge, targets, profiles, mcp, files };
}
