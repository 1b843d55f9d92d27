import { isRecord } from "../../base/values.ts";
import type { ValueSource } from "../../input/source.ts";
import { withoutUrlPasswords } from "../../llm/secrets.ts";
import type { TargetKinds, WrittenTarget } from "./target_schema.ts";

/** A key typed into a command, as in `--api-key X`, `TOKEN=X` or `Bearer X`. A variable's name is no secret. */
const KEY_ARGUMENT = /((?:key|token|secret|password)[ =]|Bearer )(?!-|\$)\S{8,}/gi;

/** A target in place of a file. The harness later replaces it with what the target returned. */
export interface TargetSource extends ValueSource {
  target: WrittenTarget;
}

export function isTarget(source: unknown): source is TargetSource {
  return isRecord(source) && "target" in source;
}

export function kindOf(target: WrittenTarget): keyof TargetKinds {
  return (["command", "http", "tool", "model"] as const).find((kind) => kind in target)!;
}

/** What would run, as it was written: variables are not filled in, and a URL loses the parts where keys hide. */
export function describeTarget(target: WrittenTarget): string {
  if ("command" in target) return `the command ${shownCommand(target.command)}`;
  if ("model" in target) {
    const files = [target.prompt, target.system].flatMap((file) => file?.name ?? []).join(" and ");
    return `the model ${target.model.id}${files && ` with ${files}`}`;
  }
  if ("http" in target) return `${methodOf(target)} ${shownUrl(target.http.url)}`;
  const { stdio, http } = target.mcp;
  return `the tool ${target.tool} of ${stdio ? shownCommand([stdio.command, ...stdio.args]) : shownUrl(http!.url)}`;
}

export function methodOf({ http }: TargetKinds["http"]): string {
  return http.method ?? (http.body === undefined ? "GET" : "POST");
}

function shownCommand(words: readonly string[]): string {
  return withoutUrlPasswords(words.join(" ")).replace(KEY_ARGUMENT, "$1[redacted]");
}

function shownUrl(url: string): string {
  return url.replace(/\?.*/s, "").replace(/\/\/[^/]*@/, "//");
}
