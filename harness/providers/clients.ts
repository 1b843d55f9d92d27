import { InputError } from "../../core/base/error.ts";
import type { Caller, Provider } from "../../core/llm/settings.ts";
import type { Complete } from "../../core/llm/types.ts";
import type { Prices } from "../run/spend/prices.ts";
import { Endpoint } from "./endpoint.ts";
import { type Environment, notSet, variablesIn } from "./environment.ts";
import { judgeVariables, VARIABLES_PROVIDER, variablesJudge } from "./judge_variables.ts";
import { chatModel } from "./model.ts";
import { isLocal } from "./network.ts";

const AWS_BEARER = "AWS_BEARER_TOKEN_BEDROCK";

/** The part of a config that model clients are made from. */
export interface ClientSettings {
  providers: Record<string, Provider>;
  run: { request_timeout_s: number; retries: number };
}

/** One message for each variable that the callers' providers need and do not have. */
export function missingKeys(
  { providers }: ClientSettings,
  callers: readonly Caller[],
  environment: Environment,
): string[] {
  return [...new Set(callers.map(({ provider }) => provider))].filter((name) => name !== VARIABLES_PROVIDER).flatMap(
    (name) => {
      const { base_url, api_key_env, extra_headers, query, api } = providers[name];
      const isSigned = api === "bedrock" && !api_key_env && !environment.get(AWS_BEARER);
      const needed = [
        ...api_key_env && !isLocal(base_url) ? [api_key_env] : [],
        ...isSigned ? ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"] : [],
        ...isSigned && !regionIn(base_url) ? ["AWS_REGION"] : [],
        ...[extra_headers, query].flatMap(variablesIn),
      ];
      return needed.filter((variable) => !environment.get(variable)).map((variable) =>
        notSet(variable, `the provider ${name}`)
      );
    },
  );
}

/** The ids whose cost will not be known. OpenRouter reports the cost of every reply. */
export function unpriced({ providers }: ClientSettings, callers: readonly Caller[], prices: Prices): string[] {
  const reportsCost = (provider: string): boolean =>
    new URL(providers[provider]?.base_url ?? judgeVariables().baseUrl).hostname === "openrouter.ai";
  return [
    ...new Set(callers.filter(({ id, provider }) => !prices.has(id) && !reportsCost(provider)).map(({ id }) => id)),
  ];
}

/** A client for each caller. Those with the same provider share its endpoint. */
export function clientsOf(
  config: ClientSettings,
  callers: readonly Caller[],
  environment: Environment,
): Map<Caller, Complete> {
  const missing = missingKeys(config, callers, environment);
  if (missing.length > 0) throw new InputError(missing);
  const clients = new Map<Caller, Complete>();
  for (const [name, sharing] of Map.groupBy(callers, ({ provider }) => provider)) {
    if (name === VARIABLES_PROVIDER) {
      for (const caller of sharing) clients.set(caller, variablesClient(caller));
      continue;
    }
    const endpoint = endpointOf(config, name, environment);
    for (const caller of sharing) clients.set(caller, clientOf(endpoint, config.providers[name], caller, environment));
  }
  return clients;
}

function clientOf(endpoint: Endpoint, provider: Provider, { id, params }: Caller, { get }: Environment): Complete {
  const { api, base_url: baseUrl, api_key_env } = provider;
  if (api === "chat" || api === "responses") return chatModel(endpoint, { id, params, api });
  const apiKey = api_key_env ? get(api_key_env) : api === "bedrock" ? get(AWS_BEARER) : undefined;
  if (api === "bedrock" && !apiKey && Object.keys(provider.query).length > 0) {
    throw new InputError("a request to Bedrock that is signed cannot have a query. Remove it from the provider.");
  }
  const aws = {
    region: regionIn(baseUrl) ?? get("AWS_REGION") ?? "",
    accessKeyId: get("AWS_ACCESS_KEY_ID"),
    secretAccessKey: get("AWS_SECRET_ACCESS_KEY"),
    sessionToken: get("AWS_SESSION_TOKEN"),
  };
  const client = import("./native.ts").then(({ nativeModel }) =>
    nativeModel(endpoint, { api, id, params, baseUrl, apiKey, aws })
  );
  return async (request) => (await client)(request);
}

function regionIn(baseUrl: string): string | undefined {
  return /\.([a-z]{2}(?:-[a-z]+)+-\d)\./.exec(new URL(baseUrl).hostname)?.[1];
}

/** The client of the judge that the variables name. */
export function variablesClient({ id, params }: Caller = variablesJudge()): Complete {
  const { baseUrl, apiKey } = judgeVariables();
  return chatModel(new Endpoint({ baseUrl, apiKey }), { id, params });
}

/** For a run that only replays: these need no key, and can send nothing. */
export function offlineClients(callers: readonly Caller[]): Map<Caller, Complete> {
  const refuse: Complete = () => Promise.reject(new Error("a request was made in a run that only replays"));
  return new Map(callers.map((caller) => [caller, refuse]));
}

function endpointOf({ providers, run }: ClientSettings, name: string, { get, expand, secrets }: Environment): Endpoint {
  const provider = providers[name];
  const apiKey = provider.api_key_env ? get(provider.api_key_env) : undefined;
  const headers = expand(provider.extra_headers, `providers.${name}.extra_headers`);
  if ([apiKey ?? "", ...Object.values(headers)].some((value) => /[^\t -~\x80-\xff]/.test(value))) {
    throw new InputError(
      `the key or a header of the provider ${name} has a character that HTTP cannot send. Retype it.`,
    );
  }
  return new Endpoint({
    baseUrl: provider.base_url,
    apiKey,
    authHeader: provider.auth_header ?? (provider.api === "anthropic" ? "x-api-key" : undefined),
    authScheme: provider.auth_scheme,
    headers,
    query: expand(provider.query, `providers.${name}.query`),
    secrets,
    concurrency: provider.concurrency,
    timeoutSeconds: run.request_timeout_s,
    retries: run.retries,
  });
}
