import * as z from "zod";
import { InputError, quote } from "../base/error.ts";
import { nearest } from "../base/suggest.ts";
import { isLongInteger, isRecord, typeName } from "../base/values.ts";
import type { Path } from "../input/parsed.ts";
import { problemsAt } from "../input/validate.ts";
import { compileRegex } from "./regex.ts";

// Ajv can check a schema against its meta-schema, but compiling that takes longer than a whole small suite, and it
// finds no misspelt keyword in an unused definition. So the shapes of the keywords are checked here.

const TYPES: readonly unknown[] = ["object", "array", "string", "number", "integer", "boolean", "null"];
const isText = (value: unknown): boolean => typeof value === "string";
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isFilled = (value: unknown): boolean => Array.isArray(value) && value.length > 0;
const isTypes = (list: unknown[]): boolean => list.length > 0 && list.every((type) => TYPES.includes(type));
const isExact = (value: unknown): boolean =>
  typeof value !== "object" || value === null || !isLongInteger(value) && Object.values(value).every(isExact);

const words = (text: string): string[] => text.split(" ");

const LISTS = words("allOf anyOf oneOf prefixItems");
const BY_NAME = words("properties patternProperties dependentSchemas dependencies $defs definitions");
const ONE_SCHEMA = words(
  "items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames " +
    "not if then else",
);
const COUNTS = words("minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains");
/** These constrain nothing. OpenAPI, Pydantic and Gemini write the last three. */
const ANNOTATIONS = words(
  "title description default examples deprecated readOnly writeOnly $comment $dynamicAnchor $recursiveAnchor " +
    "contentEncoding contentMediaType contentSchema example discriminator propertyOrdering",
);
const INERT = words("$schema $id $defs definitions");

const SHAPES: readonly [keywords: string[], wanted: string, fits: (value: unknown) => boolean][] = [
  [["type"], `one or a list of ${TYPES.join(", ")}`, (value) => isTypes([value].flat())],
  [COUNTS, "a whole number from 0", (value) => Number.isInteger(value) && value as number >= 0],
  [words("minimum maximum exclusiveMinimum exclusiveMaximum"), "a number", (value) => typeName(value) === "number"],
  [["multipleOf"], "a number above 0", (value) => typeof value === "number" && value > 0],
  [["const"], "free of integers beyond 2^53, which a schema would round", isExact],
  [["enum"], "a list of values, with no integer beyond 2^53", (value) => isFilled(value) && isExact(value)],
  [["required"], "a list of property names, beside properties", isTexts],
  [["dependentRequired"], "lists of names", (value) => isRecord(value) && Object.values(value).every(isTexts)],
  [["uniqueItems", "nullable"], "true or false", (value) => typeof value === "boolean"],
  [words("pattern format $ref $dynamicRef $recursiveRef $schema $id $anchor"), "text", isText],
  [LISTS, "a list of schemas", isFilled],
  [BY_NAME, "an object of schemas", isRecord],
  [[...ONE_SCHEMA, ...ANNOTATIONS], "", () => true],
];

export function isAnnotation(keyword: string): boolean {
  return ANNOTATIONS.includes(keyword) || keyword === "$anchor" || keyword.startsWith("x-");
}

/** The schemas that a keyword holds, each with its path from the schema that has the keyword. */
export function subschemasOf(keyword: string, held: unknown): [path: Path, schema: unknown][] {
  if (Array.isArray(held) && (keyword === "items" || LISTS.includes(keyword))) {
    return held.map((inner, index) => [[keyword, index], inner]);
  }
  if (!BY_NAME.includes(keyword)) return ONE_SCHEMA.includes(keyword) ? [[[keyword], held]] : [];
  return Object.entries(isRecord(held) ? held : {})
    .filter(([, inner]) => keyword !== "dependencies" || !isTexts(inner))
    .map(([key, inner]) => [[keyword, key], inner]);
}

/** Visits a schema and every schema in it. */
export function walk(schema: unknown, visit: (schema: unknown, path: Path) => void, path: Path = []): void {
  visit(schema, path);
  for (const [keyword, held] of isRecord(schema) ? Object.entries(schema) : []) {
    for (const [steps, inner] of subschemasOf(keyword, held)) walk(inner, visit, [...path, ...steps]);
  }
}

/** A JSON Schema with no misspelt or misshapen keyword, ready for `compileSchema`. */
export const schemaField: z.ZodType<unknown> = z.unknown().superRefine((root, context) =>
  walk(root, (schema, path) => {
    if (typeof schema === "boolean") return;
    const refuse = (message: string, ...steps: Path): void =>
      context.addIssue({ code: "custom", path: [...path, ...steps], message });
    if (!isRecord(schema)) return refuse('must be a schema, as {"type": ...}.');
    for (const keyword in schema) {
      try {
        checkKeyword(keyword, schema[keyword]);
      } catch (error) {
        refuse(problemsAt([], error)[0].message, keyword);
      }
    }
  })
);

function checkKeyword(keyword: string, value: unknown): void {
  if (keyword.startsWith("x-")) return;
  const [, wanted, fits] = SHAPES.find(([keywords]) => keywords.includes(keyword)) ?? [];
  if (!fits) {
    const meant = nearest(keyword, SHAPES.flatMap(([keywords]) => keywords));
    const remedy = meant
      ? `Did you mean "${meant}"?`
      : 'A field belongs under "properties", and a note starts with x-.';
    throw new InputError(`unknown JSON Schema keyword ${quote(keyword)}. ${remedy}`);
  }
  if (!fits(value)) throw new InputError(`must be ${wanted}.`);
  if (keyword === "pattern") compileRegex(value as string);
  if (keyword === "patternProperties") {
    for (const pattern in value as object) compileRegex(pattern);
  }
  // Ajv would skip it without a word.
  if (BY_NAME.includes(keyword) && Object.hasOwn(value as object, "__proto__")) {
    throw new InputError('cannot check "__proto__". Use patternProperties.');
  }
}

/** Whether a schema plainly rules nothing out, like `{}` or `{"properties": {"a": {}}}`. */
export function acceptsEverything(schema: unknown): boolean {
  if (!isRecord(schema)) return schema === true;
  return Object.keys(schema).every((keyword) => {
    const value = schema[keyword];
    if (isAnnotation(keyword) || INERT.includes(keyword)) return true;
    if (keyword === "required") return Array.isArray(value) && value.length === 0;
    if (keyword === "anyOf") return Array.isArray(value) && value.some(acceptsEverything);
    if (["properties", "allOf"].includes(keyword)) return Object.values(value ?? {}).every(acceptsEverything);
    if (["items", "additionalProperties"].includes(keyword)) return acceptsEverything(value);
    return /^min[A-Z]/.test(keyword) && value === 0;
  });
}
