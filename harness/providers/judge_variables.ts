// The default judge is named by variables alone, so that a suite file cannot choose where its key is sent.
import type * as z from "zod";
import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import { type JudgeSettings, type Provider, provider } from "../../core/llm/settings.ts";

/** Not among any file's providers, so a recording knows this judge by its model alone: a replay needs no address. */
export const VARIABLES_PROVIDER = "EVALSMITH_JUDGE";

/** An empty variable counts as unset, as CI passes missing ones that way. */
export function judgeVariables(
  variable: (name: string) => string | undefined = Deno.env.get,
): { base_url: string; model: string; apiKey?: string } {
  const setting = (name: string): string | undefined => variable(`EVALSMITH_JUDGE_${name}`)?.trim() || undefined;
  const baseUrl = setting("BASE_URL") ?? "http://localhost:11434/v1";
  if (!/^https?:$/.test(URL.parse(baseUrl)?.protocol ?? "")) {
    throw new InputError("EVALSMITH_JUDGE_BASE_URL is not an http or https URL. Set it as in https://host/v1.");
  }
  return {
    base_url: baseUrl.replace(/\/chat\/completions\/?(?=\?|$)/, ""),
    model: setting("MODEL") ?? "llama3.1:8b",
    apiKey: setting("API_KEY"),
  };
}

export function variablesJudge(): JudgeSettings {
  return { id: judgeVariables().model, provider: VARIABLES_PROVIDER, params: {}, temperature: 0 };
}

/** The default of `judge.controls`, for commands that read no suite file. */
export function usesControls(): boolean {
  const setting = Deno.env.get("EVALSMITH_JUDGE_CONTROLS")?.trim().toLowerCase() || "true";
  if (setting === "true" || setting === "false") return setting === "true";
  throw new InputError(`EVALSMITH_JUDGE_CONTROLS is ${quote(setting)}. Set it to true or false.`);
}

/** Each key goes only to its own provider's address. */
const BUILT_IN: Record<string, z.input<typeof provider>> = {
  openai: { base_url: "https://api.openai.com/v1", api_key_env: "OPENAI_API_KEY" },
  anthropic: { base_url: "https://api.anthropic.com/v1", api_key_env: "ANTHROPIC_API_KEY", api: "anthropic" },
  gemini: { base_url: "https://generativelanguage.googleapis.com/v1beta/openai", api_key_env: "GEMINI_API_KEY" },
  openrouter: { base_url: "https://openrouter.ai/api/v1", api_key_env: "OPENROUTER_API_KEY" },
  ollama: { base_url: "http://localhost:11434/v1" },
};

const added = new WeakSet<Provider>();

/**
 * The provider that a model names, or the usual one. `refuse` is told when there is no such provider. A built-in one
 * joins `providers` only now, so that the keys of those that are not used stay free for an MCP server.
 */
export function providerOf(
  named: string | null | undefined,
  providers: Record<string, Provider>,
  refuse: (message: string) => void,
): string {
  const written = Object.keys(providers).filter((name) => !added.has(providers[name]));
  const chosen = named ?? (written.length === 1 ? written[0] : "openrouter");
  if (Object.hasOwn(providers, chosen)) return chosen;
  // Beside providers of the user's own, a model that names none is more likely a mistake.
  if (Object.hasOwn(BUILT_IN, chosen) && (named || written.length === 0)) {
    providers[chosen] = provider.parse(BUILT_IN[chosen]);
    added.add(providers[chosen]);
  } else {
    refuse(
      `unknown provider ${quote(chosen)}. ${suggest(chosen, named ? [...written, ...Object.keys(BUILT_IN)] : written)}`,
    );
  }
  return chosen;
}
