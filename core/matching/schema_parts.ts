import { isRecord } from "../base/values.ts";
import { type Mismatch, preview } from "./json.ts";
import { isAnnotation } from "./schema_keywords.ts";

// Ajv takes about a millisecond to compile a schema, and a set may have one for each case. Those differ mostly in
// their fields' names and constants. So fields and items are walked here, and what is asked of each is compiled once.

/** Every way in which a value breaks a schema, in a new list. */
export type SchemaTest = (value: unknown) => Mismatch[];

/** Ajv lists the faults of these before those of fields and items. Any other keyword keeps a schema whole. */
const SEPARABLE = ["$schema", "type", "nullable", "minItems", "maxItems", "minProperties", "maxProperties"];

/** Finds the faults that Ajv finds, in its order. The schema must have no references. */
export function compileInParts(schema: unknown, compilePart: (part: unknown) => SchemaTest): SchemaTest {
  if (!isRecord(schema)) return compilePart(schema);
  const bare = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !isAnnotation(keyword)));
  const { const: constant, ...others } = bare;
  if (constant !== undefined && typeof constant !== "object") {
    const testOthers = compileInParts(others, compilePart);
    const wanted = `must be equal to constant (${preview(constant)})`;
    return (value) => testOthers(value).concat(value === constant ? [] : fault(`${wanted}, found ${preview(value)}`));
  }
  const { required, additionalProperties = true, properties, items, ...rest } = bare;
  const isSeparable = Object.keys(rest).every((keyword) => SEPARABLE.includes(keyword)) &&
    typeof additionalProperties === "boolean" && isRecord(items ?? {}) && Array.isArray(required ?? []);
  if (!isSeparable) return compilePart(bare);

  const testRest = compilePart(rest);
  const testItem = items === undefined ? undefined : compileInParts(items, compilePart);
  const fields = new Map(
    Object.entries(properties ?? {}).map(([key, inner]) => [key, compileInParts(inner, compilePart)]),
  );
  return (value) => {
    const found = testRest(value);
    if (testItem && Array.isArray(value)) value.forEach((item, index) => addUnder(index, testItem(item), found));
    if (!isRecord(value)) return found;
    for (const key of required as string[] ?? []) {
      if (!Object.hasOwn(value, key)) found.push(fault(`must have required property '${key}'`));
    }
    for (const key of additionalProperties ? [] : Object.keys(value)) {
      if (!fields.has(key)) found.push(fault(`must NOT have additional properties (${preview(key)})`));
    }
    for (const [key, test] of fields) if (Object.hasOwn(value, key)) addUnder(key, test(value[key]), found);
    return found;
  };
}

function fault(reason: string): Mismatch {
  return { path: [], reason };
}

/** Adds the faults of a field or item to those of its parent. */
function addUnder(key: string | number, faults: readonly Mismatch[], found: Mismatch[]): void {
  for (const { path, reason } of faults) found.push({ path: [key, ...path], reason });
}
