import { InputError } from "../../../base/error.ts";
import { Endpoint } from "../../../llm/endpoint.ts";
import type { LlmError } from "../../../llm/failure.ts";
import { chatModel, type Complete } from "../../../llm/model.ts";
import { publicUrl } from "../../../llm/network.ts";

const USUAL_CONCURRENCY = 8;

export interface JudgeSettings {
  baseUrl: string;
  model: string;
  apiKey?: string;
}

export interface Judge {
  model: string;
  /** Safe to show. */
  address: string;
  complete: Complete;
  /** How many requests it may be sent at once. */
  concurrency: number;
}

/** From the environment alone, so that a suite file cannot choose where the key is sent. CI leaves unset ones empty. */
export function judgeSettings(variable: (name: string) => string | undefined = Deno.env.get): JudgeSettings {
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

export function judgeName(): string {
  const { baseUrl, model } = judgeSettings();
  return `${model} at ${publicUrl(baseUrl)}`;
}

/** `client` stands in for the direct one, as when replies are recorded. */
export function connectJudge(client?: Complete, concurrency = USUAL_CONCURRENCY): Judge {
  const { baseUrl, model, apiKey } = judgeSettings();
  const complete = client ?? chatModel(new Endpoint({ baseUrl, apiKey }), { id: model });
  return { model, address: publicUrl(baseUrl), complete, concurrency };
}

export function outageText({ model, address }: Judge, { message }: LlmError): string {
  const reason = message.replace(`${address}: `, "").replace(/\.$/, "");
  return `the judge ${model} at ${address} failed: ${reason}. Check that it is running, and check ` +
    "EVALSMITH_JUDGE_BASE_URL, EVALSMITH_JUDGE_MODEL and EVALSMITH_JUDGE_API_KEY.";
}
