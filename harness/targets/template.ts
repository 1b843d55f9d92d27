import { InputError, quote } from "../../core/base/error.ts";
import { isRecord, mapTexts } from "../../core/base/values.ts";
import { unpacked } from "../../core/input/lists.ts";
import { valueAt } from "../../core/input/path.ts";
import { namedTexts } from "../providers/environment.ts";
import type { Asking } from "./answerer.ts";

/** A backslash before the braces keeps them as text. */
const PLACEHOLDER = /(?<!\\)\{\{\s*([\p{L}_][\p{L}\p{N}_.\[\] -]*?)\s*\}\}/gu;
const WHOLE_PLACEHOLDER = new RegExp(`^${PLACEHOLDER.source}$`, "u");
/** Also matches other template languages' syntax, such as a filter, so that it can be refused. */
const MEANT_AS_INPUT = /(?<!\\)\{\{\s*input\b[^{}]{0,200}\}\}/g;

const ESCAPE_OR_PLACEHOLDER = new RegExp(`\\\\\\{\\{|${PLACEHOLDER.source}`, "gu");

/** Fills in a text. What is put in is never read again, so an input cannot bring placeholders of its own. */
export function fillText(template: string, values: Asking, escape = (text: string) => text): string {
  return template.replace(ESCAPE_OR_PLACEHOLDER, (_, name) => {
    if (name === undefined) return "{{";
    const value = valueAt(values, name) ?? null;
    return escape(typeof value === "string" ? value : JSON.stringify(value));
  });
}

/** Fills in each string of a JSON value. One that is only a placeholder takes the input's own type. */
export function fillValue(template: unknown, values: Asking): unknown {
  return mapTexts(template, (text) => {
    const name = WHOLE_PLACEHOLDER.exec(text)?.[1];
    return name === undefined ? fillText(text, values) : valueAt(values, name) as string;
  });
}

export function placeholdersIn(template: unknown): string[] {
  return namedTexts(template).flatMap(([, text]) => [...text.matchAll(PLACEHOLDER)].map(([, name]) => name));
}

/** Throws unless `template` uses the input, and every question can fill it. */
export function checkTemplate(
  template: unknown,
  askings: readonly Asking[],
  where: string,
  others: readonly string[] = ["id", "history", "session"],
): void {
  const meant = namedTexts(template).flatMap(([, text]) => text.match(MEANT_AS_INPUT) ?? []);
  const unfilled = meant.find((text) => !WHOLE_PLACEHOLDER.test(text));
  if (unfilled) {
    throw new InputError(`${where}: ${quote(unfilled)} would be sent as it is. Write {{input}} or {{input.field}}.`);
  }
  const names = [...new Set(placeholdersIn(template))];
  if (names.every((name) => name === "session" || name === "history")) {
    throw new InputError(`${where}: nothing in it holds {{input}}, so every case would be asked the same. Add it.`);
  }
  const problems = names.flatMap((name) => {
    if (others.includes(name)) return [];
    if (!/^input(?:$|[.[])/.test(name)) {
      return [`${where}: unknown placeholder {{${name}}}. Write {{input}} or {{input.${name}}}, or \\{{ for braces.`];
    }
    const lacking = askings.find(({ input }) => valueAt({ input }, name) === undefined);
    if (!lacking) return [];
    const fields = unpacked(lacking.input);
    const found = isRecord(fields) ? `It has: ${Object.keys(fields).join(", ")}` : "It is not an object: use {{input}}";
    return [`${where}: the input of case ${quote(lacking.id)} has no field for {{${name}}}. ${found}.`];
  });
  if (problems.length > 0) throw new InputError(problems);
}
