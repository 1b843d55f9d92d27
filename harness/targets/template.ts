import { InputError, quote } from "../../core/base/error.ts";
import { isRecord } from "../../core/base/values.ts";
import { unpacked } from "../../core/input/lists.ts";
import { valueAt } from "../../core/input/path.ts";

const PLACEHOLDER = /\{\{\s*([\p{L}_][\p{L}\p{N}_.\[\] -]*?)\s*\}\}/gu;
const WHOLE_PLACEHOLDER = new RegExp(`^${PLACEHOLDER.source}$`, "u");
/** Also what other template languages allow, such as a filter. */
const MEANT_AS_INPUT = /\{\{\s*input\b[^{}]{0,200}\}\}/g;

/** Fills in a text. What is put in is never read again, so an input cannot bring placeholders of its own. */
export function fillText(template: string, input: unknown, escape = (text: string) => text): string {
  return template.replace(PLACEHOLDER, (_, name) => {
    const value = valueOf(name, input);
    return escape(typeof value === "string" ? value : JSON.stringify(value));
  });
}

/** Fills in each string of a JSON value. One that is only a placeholder takes the input's own type. */
export function fillValue(template: unknown, input: unknown): unknown {
  if (Array.isArray(template)) return template.map((item) => fillValue(item, input));
  if (isRecord(template)) {
    return Object.fromEntries(Object.entries(template).map(([key, inner]) => [key, fillValue(inner, input)]));
  }
  if (typeof template !== "string") return template;
  const name = WHOLE_PLACEHOLDER.exec(template)?.[1];
  return name === undefined ? fillText(template, input) : valueOf(name, input);
}

export function placeholdersIn(template: unknown): string[] {
  return textsIn(template).flatMap((text) => [...text.matchAll(PLACEHOLDER)].map(([, name]) => name));
}

function textsIn(template: unknown): string[] {
  if (typeof template === "string") return [template];
  return typeof template === "object" && template !== null ? Object.values(template).flatMap(textsIn) : [];
}

/** Throws unless `template` uses the input, and every question can fill it. */
export function checkTemplate(
  template: unknown,
  askings: readonly { id: string; input: unknown }[],
  where: string,
): void {
  const meant = textsIn(template).flatMap((text) => text.match(MEANT_AS_INPUT) ?? []);
  const unfilled = meant.find((text) => !WHOLE_PLACEHOLDER.test(text));
  if (unfilled) {
    throw new InputError(`${where}: ${quote(unfilled)} would be sent as it is. Write {{input}} or {{input.field}}.`);
  }
  const names = [...new Set(placeholdersIn(template))];
  if (names.length === 0) {
    throw new InputError(`${where}: nothing in it holds {{input}}, so every case would be asked the same. Add it.`);
  }
  const problems = names.flatMap((name) => {
    if (!/^input(?:$|[.[])/.test(name)) {
      return [`${where}: unknown placeholder {{${name}}}. Write {{input}} or {{input.${name}}}.`];
    }
    const lacking = askings.find(({ input }) => valueOf(name, input) === undefined);
    if (!lacking) return [];
    const fields = unpacked(lacking.input);
    const found = isRecord(fields) ? `It has: ${Object.keys(fields).join(", ")}` : "It is not an object: use {{input}}";
    return [`${where}: the input of case ${quote(lacking.id)} has no field for {{${name}}}. ${found}.`];
  });
  if (problems.length > 0) throw new InputError(problems);
}

function valueOf(name: string, input: unknown): unknown {
  return valueAt({ input }, name);
}
