import { isRecord, typeName } from "../base/values.ts";

type Schema = Record<string, unknown>;

/** The keywords that show which type a schema was written for. */
const IMPLYING = { object: ["required", "properties"], array: ["items", "prefixItems"] };

// `not` and `if` are left as they are: a stricter schema there would let more through.
const CHOICES = ["anyOf", "oneOf"];
const ADDITIONS = ["allOf", "then", "else", "dependentSchemas", "dependencies"];
const DEFINITIONS = ["$defs", "definitions"];
const NAMED_MEMBERS = ["properties", "patternProperties"];
const MEMBERS = [
  ...NAMED_MEMBERS,
  ...["additionalProperties", "unevaluatedProperties"],
  ...["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"],
];
/** These hold an object of schemas. */
const BY_NAME = [...NAMED_MEMBERS, ...DEFINITIONS, "dependentSchemas", "dependencies"];

/**
 * By the standard, `required` and `properties` let null and every other non-object through, and `items` every
 * non-array. Nobody means that, so where they apply to a value that is given no `type`, they imply it.
 */
export function withImpliedTypes(root: unknown): unknown {
  return typed(root, root, [], true);
}

/** `beside` are other schemas that apply to the same value. `needsType` is false where another gives it its type. */
function typed(schema: unknown, root: unknown, beside: readonly Schema[], needsType: boolean): unknown {
  if (!isRecord(schema)) return schema;
  const parts = [...appliedWith(schema, root), ...beside];
  const isOpen = needsType && !parts.some(statesType);
  const types = isOpen ? impliedBy(parts, root) : [];
  const isLeftToBranches = isOpen && types.length !== 1 && CHOICES.some((keyword) => keyword in schema);
  const isImplied = !isLeftToBranches && types.some((type) => type in IMPLYING);
  const withoutChoices = parts.map(({ anyOf: _anyOf, oneOf: _oneOf, ...others }) => others);
  return {
    ...schema,
    ...isImplied && { type: types },
    ...mapped(schema, DEFINITIONS, (inner) => typed(inner, root, [], false)),
    ...mapped(schema, ADDITIONS, (inner) => typed(inner, root, parts, false)),
    ...mapped(schema, CHOICES, (inner) => typed(inner, root, withoutChoices, isLeftToBranches)),
    ...mapped(schema, MEMBERS, (inner, samePlaceIn) => {
      const alike = parts.flatMap((part) => [...appliedWith(samePlaceIn(part), root)]);
      return typed(inner, root, alike, true);
    }),
  };
}

/** Those of `keywords` that a schema has, with each schema that they hold changed. */
function mapped(
  schema: Schema,
  keywords: readonly string[],
  change: (inner: unknown, samePlaceIn: (other: Schema) => unknown) => unknown,
): Schema {
  const changed: Schema = {};
  for (const keyword of keywords.filter((keyword) => keyword in schema)) {
    const held = schema[keyword];
    const changeAt = (inner: unknown, key: string | number): unknown =>
      change(inner, (other) => Object(other[keyword])[key]);
    if (Array.isArray(held)) {
      changed[keyword] = held.map(changeAt);
    } else if (BY_NAME.includes(keyword)) {
      const entries = Object.entries(held as Schema).map(([key, inner]) => [key, changeAt(inner, key)]);
      changed[keyword] = Object.fromEntries(entries);
    } else {
      changed[keyword] = change(held, (other) => other[keyword]);
    }
  }
  return changed;
}

function statesType(schema: Schema): boolean {
  return "type" in schema || "const" in schema || "enum" in schema;
}

function statedBy(schema: Schema): string[] {
  if ("type" in schema) return [schema.type, ...schema.nullable ? ["null"] : []].flat() as string[];
  return (Array.isArray(schema.enum) ? schema.enum : [schema.const]).map(typeName);
}

/**
 * The types that the schemas of one value allow, or none if they leave it open. With a choice, as in "an order, or
 * null", they are those of all its branches.
 */
function impliedBy(parts: readonly Schema[], root: unknown, seen: ReadonlySet<unknown> = new Set()): string[] {
  const stated = parts.find(statesType);
  if (stated) return statedBy(stated);
  const own = Object.entries(IMPLYING)
    .filter(([, keywords]) => parts.some((part) => keywords.some((keyword) => keyword in part)))
    .map(([type]) => type);
  const choice = parts.flatMap(({ anyOf, oneOf }) => [anyOf, oneOf]).find(Array.isArray);
  if (!choice || seen.has(choice)) return own;
  const byBranch = choice.map((branch) => {
    const types = impliedBy([...appliedWith(branch, root)], root, new Set([...seen, choice]));
    return types.length > 0 ? types : own;
  });
  return byBranch.every((types) => types.length > 0) ? [...new Set(byBranch.flat())] : [];
}

/** The schema, and those that `allOf` and `$ref` apply to the same value. */
function appliedWith(schema: unknown, root: unknown, found = new Set<Schema>()): Set<Schema> {
  if (!isRecord(schema) || found.has(schema)) return found;
  found.add(schema);
  for (const part of Array.isArray(schema.allOf) ? schema.allOf : []) appliedWith(part, root, found);
  if (typeof schema.$ref === "string") appliedWith(targetOf(schema.$ref, root), root, found);
  return found;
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
