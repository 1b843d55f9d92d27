import * as z from "zod";
import { nameField } from "../input/fields.ts";
import type { Source } from "../input/source.ts";
import { APIS } from "./types.ts";

export const MOST = { concurrency: 1000, repeats: 1000 } as const;

export const scalarField = z.union([z.string(), z.number(), z.boolean()]).transform(String);
export const variables = z.record(z.string(), scalarField).default({});
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "not a valid header name. Use letters, digits and -.");
export const headers = z.record(headerName, scalarField).default({}).describe(
  "Values may hold ${NAME}, an environment variable.",
);
export const temperature = z.number().min(0).max(2).nullable().describe("null sends none.");
export const concurrency = z.int().min(1).max(MOST.concurrency);

export const USUAL_CALLS_PER_TURN = 32;

/** How targets are called. A sweep's models get a temperature by default, and a suite's do not. */
export function runSchema(usualTemperature: number | null) {
  return z.strictObject({
    concurrency: concurrency.default(4),
    request_timeout_s: z.number().positive().max(86_400).default(120),
    retries: z.int().min(0).max(100).default(2),
    repeats: z.int().min(1).max(MOST.repeats).default(1).describe("How often each case is asked."),
    temperature: temperature.default(usualTemperature),
    max_tool_iterations: z.int().min(1).max(1000).default(10),
    max_calls_per_turn: z.int().min(1).default(USUAL_CALLS_PER_TURN),
    max_tool_result_chars: z.int().min(1).default(12_000),
    outage_after: z.int().min(2).nullable().default(5)
      .describe(
        "With no read-only call to test a server by: how many failing tasks in a row are an outage. null: never.",
      ),
    save_transcripts: z.boolean().default(true),
    mask: z.array(z.string().refine(isMask, "must be a regex for part of a text, such as a date.")).optional()
      .describe("Regexes for text that a recording disregards, such as timestamps."),
  }).prefault({});
}

export type RunSettings = z.output<ReturnType<typeof runSchema>>;

/** A mask that matched everything would give every case the same recorded reply. */
function isMask(pattern: string): boolean {
  try {
    return "Any text".replace(new RegExp(pattern, "g"), "") !== "";
  } catch {
    return false;
  }
}

export const NOT_A_URL = "must be an http:// or https:// URL, with no user name or password in it.";

export function isHttpUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && url.username === "" && url.password === "";
}

const OWN_FIELDS = ["model", "messages", "input", "tools", "stream"];
const params = z.record(z.string(), z.unknown()).default({}).describe("Further request fields, sent as they are.")
  .refine((given) => OWN_FIELDS.every((field) => !(field in given)), `cannot set ${OWN_FIELDS.join(", ")}. Remove it.`);

/** A long run of letters and digits is a pasted key, which "is not set" would then print. */
const VARIABLE_NAME = /^(?!.*(?=[A-Za-z]*\d|[A-Z]*[a-z])[A-Za-z\d]{28})(?:[A-Za-z_]\w{0,63})?$/;

export const provider = z.strictObject({
  base_url: z.string().trim().refine(isHttpUrl, NOT_A_URL).describe(
    "The API's address, without /chat/completions or /messages.",
  ),
  api_key_env: z.string().regex(VARIABLE_NAME, "must name the variable that holds the key, not be the key.")
    .nullish().describe("The environment variable that holds the key."),
  auth_header: headerName.optional().describe("Default: Authorization."),
  auth_scheme: z.string().optional().describe("Default: Bearer in an Authorization header, and none in any other."),
  extra_headers: headers,
  query: variables.describe("Query parameters, such as api-version."),
  concurrency: concurrency.optional().describe("The most requests in flight to this provider."),
  api: z.enum(APIS).default("chat").describe("chat and responses are OpenAI's."),
});

export const modelFields = {
  id: nameField,
  provider: nameField.nullish().describe(
    "One of providers, or openai, anthropic, gemini, openrouter or ollama. Default: the only one, or openrouter.",
  ),
  params,
};

export const judgeSchema = z.strictObject({
  ...modelFields,
  temperature: temperature.default(0),
  preamble: z.string().nullish().describe("Opens the prompt for dimensions."),
  controls: z.boolean().optional().describe("Whether the judge is tested before it is trusted. Default: true."),
});

export const REVIEWS = "Outputs that people labelled, on which the judge is tested in place of the built-in controls.";

export type JudgeSettings = z.output<typeof judgeSchema> & Caller & { reviews?: Source };

export type Provider = z.output<typeof provider>;

/** A model or judge that requests are sent to. */
export interface Caller {
  id: string;
  provider: string;
  params: Record<string, unknown>;
}

export const samplesField = z.int().min(1).max(MOST.repeats).optional()
  .describe("How often a target is asked each case.");
