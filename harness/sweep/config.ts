import * as z from "zod";
import { quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import { readData } from "../../core/input/data.ts";
import { uniqueBy } from "../../core/input/fields.ts";
import { LIMITS } from "../../core/input/limits.ts";
import type { Path } from "../../core/input/parsed.ts";
import type { Source } from "../../core/input/source.ts";
import { located, type Problem, validate } from "../../core/input/validate.ts";
import { modelFields, MOST, nameField, provider, requestFields, temperature } from "../../core/llm/settings.ts";
import { optionFields } from "../../core/sections/agent/options.ts";
import { BUILT_IN_METRICS } from "../../core/sections/sweep/scores.ts";
import { digestOf } from "../../core/stats/digest.ts";
import { addressesOf, type ServerSettings } from "../servers/settings.ts";
import { modelMcp, overridden, resolveServer, sweepMcp, type WrittenServer } from "./server_settings.ts";

export const USUAL_CALLS_PER_TURN = 32;

const dimension = z.strictObject({
  name: nameField.refine(
    (text) => !Object.hasOwn(BUILT_IN_METRICS, text),
    "that name belongs to a built-in gate. Choose another.",
  ),
  description: z.string().default(""),
});

const profile = z.strictObject({
  name: nameField,
  questions: nameField.describe("A JSON, JSONL, YAML or CSV file, relative to this one."),
  system_prompt: z.string().default(""),
  dimensions: z.array(dimension).max(LIMITS.metrics).superRefine(uniqueBy("name")).default([]),
  forbid: optionFields.forbid,
  ignore: optionFields.ignore,
  maxCalls: optionFields.maxCalls,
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
  providers: z.record(z.string(), provider),
  mcp: sweepMcp.optional().describe("Needed unless every model has its own."),
  models: z.array(model).min(1).max(LIMITS.configs),
  judge: z.strictObject({ ...modelFields, temperature: temperature.default(0), preamble: z.string().nullish() })
    .nullish(),
  run: z.strictObject({
    max_tool_iterations: z.int().min(1).max(1000).default(10),
    max_calls_per_turn: z.int().min(1).default(USUAL_CALLS_PER_TURN),
    outage_after: z.int().min(2).nullable().default(5)
      .describe("How many tasks in a row must meet server-side tool errors for that to be an outage. null: never."),
    temperature: temperature.default(0.2),
    ...requestFields,
    save_transcripts: z.boolean().default(true),
    repeats: z.int().min(1).max(MOST.repeats).default(1),
    max_tool_result_chars: z.int().min(1).default(12_000),
  }).prefault({}),
  profiles: z.array(profile).min(1).superRefine(uniqueBy("name")),
});

type Written = z.output<typeof sweepConfig>;

export type Profile = z.output<typeof profile>;
export type Model = Omit<z.output<typeof model>, "mcp"> & {
  label: string;
  provider: string;
  /** Present when it has its own settings. They are complete. */
  mcp?: Config["mcp"];
  /** Present when those reach another server than the shared one. */
  serverDigest?: string;
};
export type Judge = NonNullable<Written["judge"]> & { provider: string };

export interface Config extends Omit<Written, "models" | "judge" | "mcp"> {
  source: Source;
  models: Model[];
  judge: Judge | undefined;
  /** Only the transport in use is set. */
  mcp: ServerSettings & WrittenServer;
}

export async function loadConfig(source: Source): Promise<Config> {
  const data = await readData(source);
  const written = validate(sweepConfig, data);
  const problems: Problem[] = [];

  const providers = Object.keys(written.providers);
  const providerOf = ({ provider }: { provider?: string | null }, path: Path): string => {
    const chosen = provider ?? (providers.length === 1 ? providers[0] : "openrouter");
    if (!providers.includes(chosen)) {
      const remedy = providers.length === 0 ? "Define it under providers." : suggest(chosen, providers);
      problems.push({ path: [...path, "provider"], message: `unknown provider ${quote(chosen)}. ${remedy}` });
    }
    return chosen;
  };
  const serverOf = async (section: WrittenServer, path: Path): Promise<Config["mcp"]> => {
    const server = await resolveServer(section, source);
    problems.push(...server.problems.map((problem) => ({ ...problem, path: [...path, ...problem.path] })));
    return server.settings;
  };
  const models: Model[] = written.models.map((model, index) => ({
    ...model,
    mcp: undefined,
    label: model.label ?? model.id,
    provider: providerOf(model, ["models", index]),
  }));
  models.forEach(({ label }, index) => {
    if (models.findIndex((other) => other.label === label) === index) return;
    problems.push({ path: ["models", index], message: `duplicate label ${quote(label)}. Give each model its own.` });
  });
  const judge = written.judge ? { ...written.judge, provider: providerOf(written.judge, ["judge"]) } : undefined;

  const shared = written.mcp ?? sweepMcp.parse({});
  const isShared = written.models.some((model) => !model.mcp);
  if (isShared && !written.mcp) problems.push({ path: ["mcp"], message: "missing. Add it." });
  const mcp = isShared && written.mcp ? await serverOf(shared, ["mcp"]) : shared;
  for (const [index, { mcp: own }] of written.models.entries()) {
    if (!own) continue;
    const settings = await serverOf(overridden(shared, own), ["models", index, "mcp"]);
    const [digest, sharedDigest] = [settings, mcp].map((server) => digestOf(addressesOf(server)));
    Object.assign(models[index], { mcp: settings, serverDigest: digest === sharedDigest ? undefined : digest });
  }

  if (problems.length > 0) throw located(data, problems);
  return { ...written, source, models, judge, mcp };
}

/** The settings of every server that some model uses. */
export function serversOf({ mcp, models }: Pick<Config, "mcp" | "models">): Config["mcp"][] {
  return [...new Set(models.map((model) => model.mcp ?? mcp))];
}
