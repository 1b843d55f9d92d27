import { InputError, quote } from "../base/error.ts";
import type { Path } from "../input/parsed.ts";
import { nearest } from "../base/suggest.ts";
import type { Problem } from "../input/validate.ts";
import { isLongInteger, isRecord, typeName } from "../base/values.ts";
import { compileRegex } from "./regex.ts";

// Ajv can check a schema against its meta-schema, but compiling that takes longer than a whole small suite, and it
// finds no misspelt keyword in an unused definition. So the shapes of the keywords are checked here.

interface Shape {
  wanted: string;
  fits(value: unknown): boolean;
}

const TYPES: readonly unknown[] = ["object", "array", "string", "number", "integer", "boolean", "null"];
const isText = (value: unknown): boolean => typeof value === "string";
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isFilled = (value: unknown): boolean => Array.isArray(value) && value.length > 0;
const isExact = (value: unknown): boolean =>
  typeof value !== "object" || value === null || !isLongInteger(value) && Object.values(value).every(isExact);

const LISTS = "allOf anyOf oneOf prefixItems";
const BY_NAME = "properties patternProperties dependentSchemas dependencies $defs definitions";

const SHAPES: readonly [keywords: string, shape: Shape][] = [
  ["type", {
    wanted: `one or a list of ${TYPES.join(", ")}`,
    fits: (value) => isFilled([value].flat()) && [value].flat().every((type) => TYPES.includes(type)),
  }],
  ["minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains", {
    wanted: "a whole number from 0",
    fits: (value) => Number.isInteger(value) && value as number >= 0,
  }],
  ["minimum maximum exclusiveMinimum exclusiveMaximum", { wanted: "a number", fits: (v) => typeName(v) === "number" }],
  ["multipleOf", { wanted: "a number above 0", fits: (value) => typeof value === "number" && value > 0 }],
  ["const", { wanted: "free of integers beyond 2^53, which a schema would round", fits: isExact }],
  ["enum", { wanted: "a list of values, with no integer beyond 2^53", fits: (v) => isFilled(v) && isExact(v) }],
  ["required", { wanted: "a list of property names, beside properties", fits: isTexts }],
  ["dependentRequired", { wanted: "lists of names", fits: (v) => isRecord(v) && Object.values(v).every(isTexts) }],
  ["uniqueItems nullable", { wanted: "true or false", fits: (value) => typeof value === "boolean" }],
  ["pattern format $ref $dynamicRef $recursiveRef $schema $id $anchor", { wanted: "text", fits: isText }],
  [LISTS, { wanted: "a list of schemas", fits: isFilled }],
  [BY_NAME, { wanted: "an object of schemas", fits: isRecord }],
];

const words = (text: string): string[] => text.split(" ");
const SHAPE_OF = new Map(SHAPES.flatMap(([keywords, shape]) => words(keywords).map((keyword) => [keyword, shape])));
const ONE_SCHEMA = words(
  "items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames " +
    "not if then else",
);
/** These constrain nothing. OpenAPI, Pydantic and Gemini write the last three. */
const ANNOTATIONS = words(
  "title description default examples deprecated readOnly writeOnly $comment $dynamicAnchor $recursiveAnchor " +
    "contentEncoding contentMediaType contentSchema example discriminator propertyOrdering",
);
const SEVERAL_SCHEMAS = words(`${LISTS} ${BY_NAME}`);
const INERT = words("$schema $id $defs definitions");
const KEYWORDS = [...SHAPE_OF.keys(), ...ONE_SCHEMA, ...ANNOTATIONS];

export function isAnnotation(keyword: string): boolean {
  return ANNOTATIONS.includes(keyword) || keyword === "$anchor" || keyword.startsWith("x-");
}

/** The schemas that a keyword holds, each with its path from the schema that has the keyword. */
export function subschemasOf(keyword: string, held: unknown): [path: Path, schema: unknown][] {
  if (!SEVERAL_SCHEMAS.includes(keyword) && !(keyword === "items" && Array.isArray(held))) {
    return ONE_SCHEMA.includes(keyword) ? [[[keyword], held]] : [];
  }
  const members = Array.isArray(held) ? [...held.entries()] : Object.entries(held as object);
  return members.map(([key, inner]) => [[keyword, key], inner]);
}

export interface SchemaSurvey {
  problems: Problem[];
  /** Every keyword used, at any depth. `items` as a list counts as `additionalItems`, its companion. */
  keywords: Set<string>;
}

export function surveySchema(root: unknown): SchemaSurvey {
  const problems: Problem[] = [];
  const keywords = new Set<string>();
  const checkPattern = (pattern: string, path: Path): void => {
    try {
      compileRegex(pattern);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push({ path, message: error.message });
    }
  };
  const visit = (schema: unknown, parent: Path): void => {
    if (typeof schema === "boolean") return;
    if (!isRecord(schema)) return void problems.push({ path: parent, message: 'must be a schema, as {"type": ...}.' });
    for (const [keyword, value] of Object.entries(schema)) {
      const path = [...parent, keyword];
      const shape = SHAPE_OF.get(keyword);
      keywords.add(keyword === "items" && Array.isArray(value) ? "additionalItems" : keyword);
      if (shape ? !shape.fits(value) : !ONE_SCHEMA.includes(keyword) && !isAnnotation(keyword)) {
        problems.push({ path, message: shape ? `must be ${shape.wanted}.` : unknownKeyword(keyword) });
        continue;
      }
      if (keyword === "pattern") checkPattern(value as string, path);
      for (const [steps, inner] of subschemasOf(keyword, value)) {
        // Ajv would skip it without a word.
        if (steps[1] === "__proto__") {
          problems.push({ path, message: 'cannot check "__proto__". Use patternProperties.' });
        }
        if (keyword === "patternProperties") checkPattern(steps[1] as string, [...parent, ...steps]);
        if (keyword !== "dependencies" || !isTexts(inner)) visit(inner, [...parent, ...steps]);
      }
    }
  };
  visit(root, []);
  return { problems, keywords };
}

function unknownKeyword(keyword: string): string {
  const meant = nearest(keyword, KEYWORDS);
  const remedy = meant ? `Did you mean "${meant}"?` : 'A field belongs under "properties", and a note starts with x-.';
  return `unknown JSON Schema keyword ${quote(keyword)}. ${remedy}`;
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
