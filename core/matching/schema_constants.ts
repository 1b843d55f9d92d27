import { isRecord } from "../base/values.ts";

// Compiling is most of a schema's cost, and a set's schemas often differ only in the values that they expect.
// With those taken out, one compiled schema serves all.

export interface Constant {
  path: string[];
  value: unknown;
}

/** The schema without the scalar `const` of each property, which are added to `constants`. It must have no `$ref`. */
export function withoutConstants(schema: unknown, constants: Constant[], path: string[] = []): unknown {
  if (!isRecord(schema)) return schema;
  const { const: value, ...others } = schema;
  const isTaken = path.length > 0 && value !== undefined && typeof value !== "object";
  if (isTaken) constants.push({ path, value });
  const rest = isTaken ? others : schema;
  if (!isRecord(schema.properties)) return rest;
  const properties = Object.entries(schema.properties)
    .map(([key, inner]) => [key, withoutConstants(inner, constants, [...path, key])]);
  return { ...rest, properties: Object.fromEntries(properties) };
}

/** What is at the path, or `undefined` where `properties` would not apply. */
export function propertyAt(value: unknown, path: readonly string[]): unknown {
  return path.reduce((parent, key) => isRecord(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined, value);
}
