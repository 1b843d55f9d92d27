import type { ErrorObject, KeywordDefinition, Options } from "ajv";
import type { default as AjvModule } from "ajv/dist/core.js";
import { InputError, quote } from "../base/error.ts";
import { asFloat, isLongInteger, isRecord } from "../base/values.ts";
import { watched } from "./guard.ts";
import { type Mismatch, preview } from "./json.ts";
import { compileRegex } from "./regex.ts";
import { remembered } from "./remembered.ts";
import { isAnnotation, walk } from "./schema_keywords.ts";
import { compileInParts, type SchemaTest } from "./schema_parts.ts";
import { withImpliedTypes } from "./schema_types.ts";
import { nfc } from "./text.ts";

type Ajv = AjvModule.default;

const REFERENCES = ["$ref", "$dynamicRef", "$recursiveRef"];

const OPTIONS: Options = {
  allErrors: true,
  verbose: true,
  ownProperties: true,
  meta: false,
  validateSchema: false,
  strictTypes: false,
  strictTuples: false,
  allowMatchingProperties: true,
  logger: false,
  code: {
    optimize: false,
    regExp: Object.assign((source: string) => ({ ...compileRegex(source), toString: () => source }), { code: "" }),
  },
};

/** Ajv's version rejects 0.07 as a multiple of 0.01 or, with a tolerance, accepts 1 as a multiple of 1e10. */
const MULTIPLE_OF: KeywordDefinition = {
  keyword: "multipleOf",
  type: "number",
  errors: false,
  error: { message: ({ schema }) => `must be a multiple of ${schema}` },
  validate(step: number, value: number): boolean {
    const steps = value / step;
    return Number.isInteger(step)
      ? value % step === 0
      : Math.abs(steps - Math.round(steps)) <= 2 * Number.EPSILON * Math.abs(steps);
  },
};

const tests = remembered<Promise<SchemaTest>>();
const parts = remembered<SchemaTest>();
const engines = new Map<unknown, Ajv>();
/** An engine keeps all that it compiles, so a server would grow without end on one. */
const SCHEMAS_PER_ENGINE = 1000;
let compiled = 0;

/**
 * Takes a schema that passed `schemaField`. Rejects with an `InputError`, without a place, if Ajv refuses it.
 * `isLiteral` reads it by the standard alone, as the server that wrote it would. Call the test inside `mapGuarded`.
 */
export function compileSchema(schema: unknown, { isLiteral = false } = {}): Promise<SchemaTest> {
  return tests(JSON.stringify([schema, isLiteral]), () => compile(schema, isLiteral));
}

async function compile(schema: unknown, isLiteral: boolean): Promise<SchemaTest> {
  const keywords = keywordsIn(schema);
  const uses = (...some: string[]): boolean => some.some((keyword) => keywords.has(keyword));
  const Engine = await engineFor(schema, uses("additionalItems", "$recursiveRef"));
  if (++compiled % SCHEMAS_PER_ENGINE === 0) engines.clear();
  // An engine remembers every $id, and two schemas may use the same one.
  const isShared = !uses("$id", "$anchor");
  const ajv = isShared && engines.get(Engine) ||
    new Engine(OPTIONS).removeKeyword("multipleOf").addKeyword(MULTIPLE_OF);
  if (isShared) engines.set(Engine, ajv);
  if (uses("format")) Object.assign(ajv.formats, (await import("./schema_formats.ts")).FORMATS);
  try {
    for (const keyword of keywords) if (isAnnotation(keyword)) ajv.RULES.keywords[keyword] = true;
    const whole = isLiteral ? plain(schema) : withImpliedTypes(plain(schema));
    const test = isShared && !uses(...REFERENCES) ? withSharedParts(ajv, whole) : testOf(ajv, whole);
    // Patterns watch themselves, and other keywords take linear time.
    if (!uses(...REFERENCES, "format", "uniqueItems")) return (value) => test(plain(value));
    const name = `the JSON Schema ${preview(schema)}`;
    return (value) => watched(name, 0, test, plain(value));
  } catch (error) {
    const reason = (error as Error).message.replace(/^strict mode: | ignored(?= in schema)/g, "");
    throw new InputError(`the JSON Schema cannot be used: ${reason}. Correct it, or check its $schema.`);
  }
}

/** `items` as a list counts as `additionalItems`, its companion. */
function keywordsIn(root: unknown): Set<string> {
  const keywords = new Set<string>();
  walk(root, (schema) => {
    if (!isRecord(schema)) return;
    for (const keyword in schema) keywords.add(keyword);
    if (Array.isArray(schema.items)) keywords.add("additionalItems");
  });
  return keywords;
}

function testOf(ajv: Ajv, schema: unknown): SchemaTest {
  const validate = ajv.compile(schema as object);
  return (value) => validate(value) ? [] : validate.errors!.map(mismatchOf);
}

function withSharedParts(ajv: Ajv, schema: unknown): SchemaTest {
  const compilePart = (part: unknown): SchemaTest =>
    parts(`${ajv.constructor.name} ${JSON.stringify(part)}`, () => testOf(ajv, part));
  try {
    return compileInParts(schema, compilePart);
  } catch {
    // Ajv refuses the whole too, and then names the place in it.
    return testOf(ajv, schema);
  }
}

/** Ajv's engine for 2019-09 reads draft-07 too. Only 2020-12 differs, in how it writes a tuple and a recursion. */
async function engineFor(schema: unknown, hasOlderKeywords: boolean): Promise<new (options: Options) => Ajv> {
  const written = isRecord(schema) && schema.$schema as string || "";
  if (!/^$|json-schema\.org\/schema#?$|draft-0[67]|2019-09|2020-12/.test(written)) {
    throw new InputError(`the $schema ${quote(written)} is not supported. Use draft-07, 2019-09 or 2020-12.`);
  }
  const isOlder = written.includes("draft") ? !written.includes("2020-12") : hasOlderKeywords;
  return isOlder
    ? (await import("ajv/dist/2019.js")).default.Ajv2019
    : (await import("ajv/dist/2020.js")).default.Ajv2020;
}

/** A value as Ajv must see it: text in NFC, and every number a double. Few need a copy. */
function plain(value: unknown): unknown {
  if (isPlain(value)) return value;
  if (typeof value === "string") return nfc(value);
  if (Array.isArray(value)) return value.map(plain);
  if (isLongInteger(value)) return asFloat(value);
  return Object.fromEntries(Object.entries(value as object).map(([key, inner]) => [nfc(key), plain(inner)]));
}

function isPlain(value: unknown): boolean {
  if (typeof value === "string") return nfc(value) === value;
  if (Array.isArray(value)) return value.every(isPlain);
  if (!isRecord(value)) return !isLongInteger(value);
  for (const key in value) if (!isPlain(key) || !isPlain(value[key])) return false;
  return true;
}

export function mismatchOf({ instancePath, message, params, data, keyword }: ErrorObject): Mismatch {
  const path = instancePath.split("/").slice(1)
    .map((step) => /^(?:0|[1-9]\d{0,8})$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const detail = params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
  const isAboutKeys = /^required$|propert/i.test(keyword);
  const reason = `${message}${detail === undefined ? "" : ` (${preview(detail)})`}`;
  return { path, reason: isAboutKeys ? reason : `${reason}, found ${preview(data)}` };
}
