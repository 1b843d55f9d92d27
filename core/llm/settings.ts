import * as z from "zod";

export const MOST = { concurrency: 1000, repeats: 1000 } as const;

export const nameField = z.string().trim().min(1);
export const scalarField = z.union([z.string(), z.number(), z.boolean()]).transform(String);
export const variables = z.record(z.string(), scalarField).default({});
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "not a valid header name. Use letters, digits and -.");
export const headers = z.record(headerName, scalarField).default({}).describe(
  "Values may hold ${NAME}, an environment variable.",
);
export const temperature = z.number().min(0).max(2).nullable().describe("null sends none.");
export const concurrency = z.int().min(1).max(MOST.concurrency);

/** The keys of `run` that a sweep and a suite with targets share. */
export const requestFields = {
  request_timeout_s: z.number().positive().max(86_400).default(120),
  retries: z.int().min(0).max(100).default(2),
  concurrency: concurrency.default(4),
};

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
    "An OpenAI-compatible API, without /chat/completions.",
  ),
  api_key_env: z.string().regex(VARIABLE_NAME, "must name the variable that holds the key, not be the key.")
    .nullish().describe("The environment variable that holds the key."),
  auth_header: headerName.optional().describe("Default: Authorization."),
  auth_scheme: z.string().optional().describe("Default: Bearer in an Authorization header, and none in any other."),
  extra_headers: headers,
  query: variables.describe("Query parameters, such as api-version."),
  concurrency: concurrency.optional().describe("The most requests in flight to this provider."),
  api: z.enum(["chat", "responses"]).default("chat"),
});

export const modelFields = {
  id: nameField,
  provider: nameField.nullish().describe("Default: openrouter, or the only one."),
  params,
};

export type Provider = z.output<typeof provider>;

/** A model or judge that requests are sent to. */
export interface Caller {
  id: string;
  provider: string;
  params: Record<string, unknown>;
}
