// The default judge is named by variables alone, so that a suite file cannot choose where its key is sent.
import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import type { JudgeSettings } from "../../core/llm/settings.ts";

/** Not among any file's providers, so a recording knows this judge by its model alone: a replay needs no address. */
export const VARIABLES_PROVIDER = "EVALSMITH_JUDGE";

/** CI leaves unset ones empty. */
export function judgeVariables(
  variable: (name: string) => string | undefined = Deno.env.get,
): { baseUrl: string; model: string; apiKey?: string } {
  const setting = (name: string): string | undefined => variable(`EVALSMITH_JUDGE_${name}`)?.trim() || undefined;
  const baseUrl = setting("BASE_URL") ?? "http://localhost:11434/v1";
  if (!/^https?:$/.test(URL.parse(baseUrl)?.protocol ?? "")) {
    throw new InputError("EVALSMITH_JUDGE_BASE_URL is not an http or https URL. Set it as in https://host/v1.");
  }
  return {
    baseUrl: baseUrl.replace(/\/chat\/completions\/?(?=\?|$)/, ""),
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

/** The provider that a model names, or the usual one. `refuse` is told when there is no such provider. */
export function providerOf(
  named: string | null | undefined,
  providers: object,
  refuse: (message: string) => void,
): string {
  const known = Object.keys(providers);
  const chosen = named ?? (known.length === 1 ? known[0] : "openrouter");
  if (known.includes(chosen)) return chosen;
  refuse(
    `unknown provider ${quote(chosen)}. ${known.length === 0 ? "Define it under providers." : suggest(chosen, known)}`,
  );
  return chosen;
}
