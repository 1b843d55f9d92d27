import { InputError } from "../../core/base/error.ts";
import type { Caller, Provider, RunSettings } from "../../core/llm/settings.ts";
import type { Complete } from "../../core/llm/types.ts";
import type { Prices } from "../run/spend/prices.ts";
import { Endpoint } from "./endpoint.ts";
import { AWS_ACCOUNT, type Environment, notSet, variablesIn } from "./environment.ts";
import { judgeVariables, VARIABLES_PROVIDER } from "./judge_variables.ts";
import { chatModel } from "./model.ts";
import { isLocal, isOpenRouter } from "./network.ts";
import type { Sign } from "./sender.ts";

/** The part of a config that model clients are made from. */
interface ClientSettings {
  providers: Record<string, Provider>;
  run: RunSettings;
}

/** One message for each variable that the callers' providers need and do not have. */
export function missingKeys({ providers }: ClientSettings, callers: readonly Caller[], { get }: Environment): string[] {
  const used = Object.entries(providers).filter(([name]) => callers.some(({ provider }) => provider === name));
  return used.flatMap(([name, provider]) => {
    const { base_url, api_key_env, extra_headers, query } = provider;
    const isSigned = isSignedFor(provider, get);
    const needed = [
      ...api_key_env && !isLocal(base_url) ? [api_key_env] : [],
      ...isSigned ? AWS_ACCOUNT.slice(0, 2) : [],
      ...isSigned && !regionIn(base_url) ? ["AWS_REGION"] : [],
      ...variablesIn([extra_headers, query]),
    ];
    return needed.filter((variable) => !get(variable)).map((variable) => notSet(variable, `the provider ${name}`));
  });
}

/** The ids whose cost will not be known. OpenRouter reports the cost of every reply. */
export function unpriced({ providers }: ClientSettings, callers: readonly Caller[], prices: Prices): string[] {
  const silent = callers.filter(({ provider }) =>
    !isOpenRouter(providers[provider]?.base_url ?? judgeVariables().base_url)
  );
  return [...new Set(silent.map(({ id }) => id))].filter((id) => !prices.has(id));
}

/** Makes the client of a model. Those with the same provider share its endpoint, and so its limits. */
export function connector(config: ClientSettings & { environment: Environment }): (caller: Caller) => Complete {
  const endpoints = new Map<string, Endpoint>();
  return (caller) => {
    if (caller.provider === VARIABLES_PROVIDER) return variablesClient(caller);
    const endpoint = endpoints.getOrInsertComputed(
      caller.provider,
      (name) => endpointOf(config, name, config.environment),
    );
    return chatModel(endpoint, { ...caller, api: config.providers[caller.provider].api });
  };
}

export function variablesClient(caller: Caller): Complete {
  return chatModel(new Endpoint(judgeVariables()), caller);
}

function endpointOf({ providers, run }: ClientSettings, name: string, { get, expand, secrets }: Environment): Endpoint {
  const provider = providers[name];
  const apiKey = keyOf(provider, get);
  const extra_headers = expand(provider.extra_headers, name);
  if ([apiKey ?? "", ...Object.values(extra_headers)].some((value) => /[^\t -~\x80-\xff]/.test(value))) {
    throw new InputError(
      `the key or a header of the provider ${name} has a character that HTTP cannot send. Retype it.`,
    );
  }
  const { request_timeout_s, retries } = run;
  const query = expand(provider.query, name);
  const signer = isSignedFor(provider, get) ? awsSigner(provider, get) : undefined;
  return new Endpoint({ ...provider, extra_headers, query, apiKey, secrets, request_timeout_s, retries, signer });
}

function keyOf({ api, api_key_env }: Provider, get: Environment["get"]): string | undefined {
  return api_key_env ? get(api_key_env) : api === "bedrock" ? get("AWS_BEARER_TOKEN_BEDROCK") : undefined;
}

function isSignedFor(provider: Provider, get: Environment["get"]): boolean {
  return provider.api === "bedrock" && !provider.api_key_env && !keyOf(provider, get);
}

function regionIn(baseUrl: string): string | undefined {
  return /\.([a-z]{2}(?:-[a-z]+)+-\d)\./.exec(new URL(baseUrl).hostname)?.[1];
}

/** With aws4, as signers built on Web Crypto go to another thread three times for each request. */
export async function awsSigner({ base_url }: Provider, get: Environment["get"]): Promise<Sign> {
  const { default: aws4 } = await import("aws4");
  const scope = { service: "bedrock", region: regionIn(base_url) ?? get("AWS_REGION") };
  const [accessKeyId, secretAccessKey, sessionToken] = AWS_ACCOUNT.map(get);
  return ({ url, ...request }) => {
    const unsigned = { ...request, ...scope, host: url.host, path: url.pathname + url.search };
    return aws4.sign(unsigned, { accessKeyId, secretAccessKey, sessionToken }).headers;
  };
}
