import type { ErrorObject } from "ajv";
import { isRecord } from "../base/values.ts";
import { isAnnotation } from "./schema_keywords.ts";

// Ajv takes about a millisecond to compile a schema, and a set may have one for each case. Those differ mostly in
// their fields' names and constants. So fields and items are walked here, and what is asked of each is compiled once.

export type Fault = Pick<ErrorObject, "instancePath" | "keyword" | "message" | "params" | "data">;
export type Validate = (value: unknown) => Fault[];

type Schema = Record<string, unknown>;

/** The keywords that are walked, and those whose faults Ajv lists before theirs. Any other keeps a schema whole. */
const SEPARABLE = new Set([
  ...["required", "additionalProperties", "properties", "items"],
  ...["$schema", "type", "nullable", "minItems", "maxItems", "minProperties", "maxProperties"],
]);

/** Finds the faults that Ajv finds, in its order. The schema must have no references. */
export function compileInParts(schema: unknown, compilePart: (part: unknown) => Validate): Validate {
  if (!isRecord(schema)) return compilePart(schema);
  const bare = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !isAnnotation(keyword)));
  const { const: constant, ...others } = bare;
  if (constant !== undefined && typeof constant !== "object") {
    const validateOthers = compileInParts(others, compilePart);
    const fault = { instancePath: "", keyword: "const", message: "must be equal to constant" };
    return (data) =>
      validateOthers(data).concat(data === constant ? [] : { ...fault, params: { allowedValue: constant }, data });
  }
  if (!isSeparable(bare)) return compilePart(bare);

  const { required: _required, additionalProperties: _additional, properties: _properties, items, ...rest } = bare;
  const validateRest = compilePart(rest);
  const validateFields = compileFields(bare, compilePart);
  const validateItem = items === undefined ? undefined : compileInParts(items, compilePart);
  return (value) => {
    const faults = validateRest(value);
    if (isRecord(value)) return faults.concat(validateFields(value));
    if (!validateItem || !Array.isArray(value)) return faults;
    return faults.concat(value.flatMap((item, index) => under(index, validateItem(item))));
  };
}

function isSeparable(schema: Schema): boolean {
  const { additionalProperties = true, items = {} } = schema;
  return Object.keys(schema).every((keyword) => SEPARABLE.has(keyword)) &&
    typeof additionalProperties === "boolean" && isRecord(items);
}

function compileFields(schema: Schema, compilePart: (part: unknown) => Validate): (value: Schema) => Fault[] {
  const required = (schema.required ?? []) as string[];
  const properties = (schema.properties ?? {}) as Schema;
  const fields = Object.entries(properties).map(([key, inner]) => [key, compileInParts(inner, compilePart)] as const);
  const isClosed = schema.additionalProperties === false;
  return (value) => {
    const missing = required.filter((key) => !Object.hasOwn(value, key));
    const extra = isClosed ? Object.keys(value).filter((key) => !Object.hasOwn(properties, key)) : [];
    const inFields = fields.flatMap(([key, validate]) =>
      Object.hasOwn(value, key) ? under(key, validate(value[key])) : []
    );
    return [...missing.map(missingField), ...extra.map(extraField), ...inFields];
  };
}

function missingField(key: string): Fault {
  return { instancePath: "", keyword: "required", message: `must have required property '${key}'`, params: {} };
}

function extraField(key: string): Fault {
  const message = "must NOT have additional properties";
  return { instancePath: "", keyword: "additionalProperties", message, params: { additionalProperty: key } };
}

/** The faults of a field or item, as its parent lists them. */
function under(key: string | number, faults: readonly Fault[]): Fault[] {
  return faults.map((fault) => {
    const step = String(key).replaceAll("~", "~0").replaceAll("/", "~1");
    return { ...fault, instancePath: `/${step}${fault.instancePath}` };
  });
}
