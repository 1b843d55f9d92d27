import { isRecord } from "../base/values.ts";

type Schema = Record<string, unknown>;

/**
 * By the standard, `required` and `properties` let null and every other non-object through. Nobody means that of a
 * whole output, so where they apply to it with no `type`, the type is object.
 */
export function withRootType(schema: unknown, root: unknown = schema): unknown {
  if (!isRecord(schema)) return schema;
  const parts = [...appliedWith(schema, root)];
  if (parts.some((part) => "type" in part)) return schema;
  if (parts.some((part) => wantsObject(part, root))) return { ...schema, type: "object" };
  // As in "an order, or null".
  const typed = { ...schema };
  for (const keyword of ["anyOf", "oneOf"]) {
    if (Array.isArray(schema[keyword])) typed[keyword] = schema[keyword].map((branch) => withRootType(branch, root));
  }
  return typed;
}

/** The schema, and those that `allOf` and `$ref` apply to the same value. */
function appliedWith(schema: unknown, root: unknown, found = new Set<Schema>()): Set<Schema> {
  if (!isRecord(schema) || found.has(schema)) return found;
  found.add(schema);
  for (const part of Array.isArray(schema.allOf) ? schema.allOf : []) appliedWith(part, root, found);
  if (typeof schema.$ref === "string") appliedWith(targetOf(schema.$ref, root), root, found);
  return found;
}

/** It has the keywords itself, or offers a choice of schemas that all have them. */
function wantsObject(schema: Schema, root: unknown): boolean {
  const hasKeywords = (part: Schema): boolean => "required" in part || "properties" in part;
  const isForObjects = (branch: unknown): boolean => {
    const parts = [...appliedWith(branch, root)];
    return parts.some(hasKeywords) && parts.every(({ type = "object" }) => type === "object");
  };
  return hasKeywords(schema) ||
    [schema.anyOf, schema.oneOf].some((branches) => Array.isArray(branches) && branches.every(isForObjects));
}

function targetOf(reference: string, root: unknown): unknown {
  const [id, fragment = ""] = reference.split("#");
  const base = id === "" ? root : schemaWith(root, ({ $id }) => $id === id || $id === `${id}#`);
  if (fragment === "") return base;
  if (!fragment.startsWith("/")) {
    return schemaWith(base, (one) => one.$anchor === fragment || one.$id === `#${fragment}`);
  }
  let target = base;
  for (const step of fragment.split("/").slice(1)) {
    target = Object(target)[decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~")];
  }
  return target;
}

function schemaWith(value: unknown, isWanted: (schema: Schema) => boolean): Schema | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (isRecord(value) && isWanted(value)) return value;
  return Object.values(value).values().map((inner) => schemaWith(inner, isWanted)).find(Boolean);
}
