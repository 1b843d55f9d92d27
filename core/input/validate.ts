import type * as z from "zod";
import type { Data } from "./data.ts";
import { InputError, quote } from "../base/error.ts";
import { LIMITS } from "./limits.ts";
import type { Path } from "./parsed.ts";
import { suggest } from "../base/suggest.ts";
import { typeName } from "../base/values.ts";

/** A fault in the part of some data at `path`. */
export interface Problem {
  path: Path;
  message: string;
}

/** Problems in a value, from code that does not know its file. `located` gives them their place. */
export class Invalid extends InputError {
  constructor(readonly found: readonly Problem[]) {
    super(found.map(({ path, message }) => [pathText(path), message].filter(Boolean).join(": ")));
  }
}

export function invalid(message: string, ...path: Path): Invalid {
  return new Invalid([{ path, message }]);
}

/** The problems of an error that arose in the part at `parent`. Any other kind of error is thrown again. */
export function problemsAt(parent: Path, error: unknown): Problem[] {
  if (!(error instanceof InputError)) throw error;
  if (!(error instanceof Invalid)) return [{ path: parent, message: error.message }];
  return error.found.map(({ path, message }) => ({ path: [...parent, ...path], message }));
}

/** The value as the schema gives it. Throws `Invalid`. */
export function valid<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Invalid(
    schema.safeParse(value, { error: wording }).error!.issues.flatMap((issue) => problemsOf(issue, [])),
  );
}

/** Checks data against a schema, and throws every problem with its place. */
export function validate<Schema extends z.ZodType>(schema: Schema, data: Data): z.output<Schema> {
  try {
    return valid(schema, data.value);
  } catch (error) {
    throw error instanceof Invalid ? located(data, error.found) : error;
  }
}

/** Validates a value that came from no file, such as flags or tool arguments. */
export function validateValue<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  name: string,
): z.output<Schema> {
  return validate(schema, { source: { kind: "value", name, value }, format: "json", value, placeOf: () => name });
}

/** One error for problems in `data`, each as `file:line: path: message`. */
export function located(data: Data, problems: readonly Problem[]): InputError {
  // A row or a line of JSONL is known by its line, and a second number would only confuse.
  const shown = (path: Path): Path =>
    ["csv", "jsonl"].includes(data.format) && typeof path[0] === "number" ? path.slice(1) : path;
  const lines = problems.slice(0, LIMITS.problems).map(({ path, message }) =>
    [data.placeOf(path), pathText(shown(path)), message].filter(Boolean).join(": ")
  );
  const more = problems.length - lines.length;
  return new InputError(more > 0 ? [...lines, `${data.source.name}: and ${more} more problems.`] : lines);
}

export function pathText(path: Path): string {
  return path.map((key, index) => typeof key === "number" ? `[${key}]` : (index ? "." : "") + String(key).slice(0, 80))
    .join("");
}

function problemsOf(issue: z.core.$ZodIssue, parent: Path): Problem[] {
  const path = [...parent, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    const messages = issue.message.split("\n");
    return issue.keys.map((key, index) => ({ path: [...path, key], message: messages[index] ?? messages[0] }));
  }
  if (issue.code === "invalid_key") return issue.issues.flatMap((inner) => problemsOf(inner, path));
  if (issue.code === "invalid_union") {
    // Only a branch of the value's own type has anything useful to say.
    const fitting = issue.errors
      .filter((branch) => !branch.some((inner) => inner.code === "invalid_type" && inner.path.length === 0))
      .map((branch) => branch.flatMap((inner) => problemsOf(inner, path)))
      .sort((a, b) => a.length - b.length)[0];
    if (fitting) return fitting;
  }
  return [{ path, message: issue.message }];
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  const definition = (issue.inst as z.core.$ZodType | undefined)?._zod?.def as { shape?: object } | undefined;
  switch (issue.code) {
    case "unrecognized_keys": {
      const known = Object.keys(definition?.shape ?? {});
      return issue.keys.map((key) => `unknown key ${quote(key)}. ${suggest(key, known)}`).join("\n");
    }
    case "invalid_type": {
      const expected = issue.expected === "int" ? "a whole number" : withArticle(issue.expected);
      const needsQuotes = issue.expected === "string" && ["number", "boolean"].includes(typeof issue.input);
      const remedy = needsQuotes ? " Put it in quotes." : "";
      return issue.input === undefined
        ? `missing. Add it, as ${expected}.`
        : `expected ${expected}, found ${withArticle(typeName(issue.input))}.${remedy}`;
    }
    case "invalid_value":
      return unknownChoice(issue.input, issue.values);
    case "invalid_union":
      return typeof issue.discriminator === "string" && Array.isArray(issue.options)
        ? unknownChoice((issue.input as Record<string, unknown>)[issue.discriminator], issue.options)
        : issue.input === undefined
        ? "missing. Add it."
        : `expected ${acceptedTypes(issue.errors)}, found ${withArticle(typeName(issue.input))}.`;
    case "too_small":
      if (issue.origin !== "number" && Number(issue.minimum) === 1) return "must not be empty.";
      return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}${unitOf(issue.origin)}.`;
    case "too_big":
      return `must be ${issue.inclusive ? "at most" : "below"} ${issue.maximum}${unitOf(issue.origin)}.`;
  }
}

/** The types that the branches of a union asked for. */
function acceptedTypes(branches: readonly z.core.$ZodIssue[][]): string {
  const types = branches.flat().flatMap((issue) =>
    issue.code === "invalid_type" && issue.path.length === 0 ? [withArticle(issue.expected)] : []
  );
  return [...new Set(types)].join(" or ") || "something else";
}

function unknownChoice(given: unknown, values: readonly unknown[]): string {
  const choices = values.map(String);
  if (typeof given === "string") return `unknown value ${quote(given)}. ${suggest(given, choices)}`;
  return `${given === undefined ? "missing" : "not valid"}. Valid choices: ${choices.join(", ")}.`;
}

function withArticle(type: string): string {
  if (type === "null") return "nothing (null)";
  const noun = type === "array" ? "list" : type === "record" ? "object" : type;
  return `${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`;
}

function unitOf(origin: string): string {
  return origin === "array" ? " items" : origin === "string" ? " characters" : "";
}
