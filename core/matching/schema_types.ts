import { isRecord, typeName } from "../base/values.ts";
import type { Path } from "../input/parsed.ts";
import { subschemasOf } from "./schema_keywords.ts";

type Schema = Record<string, unknown>;

/** The keywords that show which type a schema was written for. */
const IMPLYING = { object: ["required", "properties"], array: ["items", "prefixItems"] };

/** A stricter schema under the first two would let more through, and the last is only ever given text. */
const LEFT_ALONE = ["not", "if", "propertyNames"];
const CHOICES = ["anyOf", "oneOf"];
const ADDITIONS = ["allOf", "then", "else", "dependentSchemas", "dependencies"];
const DEFINITIONS = ["$defs", "definitions"];

/**
 * By the standard, `required` and `properties` let null and every other non-object through, and `items` every
 * non-array. Nobody means that, so where they apply to a value that is given no `type`, they imply it.
 */
export function withImpliedTypes(written: unknown): unknown {
  // Unlike structuredClone, this unshares the schemas of a YAML alias.
  const root = JSON.parse(JSON.stringify(written));
  const implied = new Map<Schema, string[]>();
  /** `beside` are other schemas that apply to the same value. `needsType` is false where another gives it its type. */
  const visit = (schema: unknown, beside: readonly Schema[], needsType: boolean): void => {
    if (!isRecord(schema)) return;
    const parts = [...appliedWith(schema, root), ...beside];
    const isOpen = needsType && !statedBy(parts);
    const types = isOpen ? impliedBy(parts, root) : [];
    const isLeftToBranches = isOpen && types.length !== 1 && CHOICES.some((keyword) => keyword in schema);
    if (!isLeftToBranches && types.some((type) => type in IMPLYING)) implied.set(schema, types);
    for (const keyword of Object.keys(schema).filter((keyword) => !LEFT_ALONE.includes(keyword))) {
      for (const [path, inner] of subschemasOf(keyword, schema[keyword])) {
        if (DEFINITIONS.includes(keyword)) visit(inner, [], false);
        else if (ADDITIONS.includes(keyword)) visit(inner, parts, false);
        else if (CHOICES.includes(keyword)) visit(inner, parts.map(withoutChoices), isLeftToBranches);
        else visit(inner, parts.flatMap((part) => [...appliedWith(follow(part, path), root)]), true);
      }
    }
  };
  visit(root, [], true);
  for (const [schema, types] of implied) schema.type = types;
  return root;
}

function withoutChoices({ anyOf: _anyOf, oneOf: _oneOf, ...others }: Schema): Schema {
  return others;
}

function follow(schema: unknown, path: Path): unknown {
  return path.reduce((parent, step) => Object(parent)[step], schema);
}

/** The types that one of the schemas gives by `type`, `enum` or `const`. */
function statedBy(parts: readonly Schema[]): string[] | undefined {
  const schema = parts.find((part) => "type" in part || "const" in part || "enum" in part);
  if (schema?.type) return [schema.type, ...schema.nullable ? ["null"] : []].flat() as string[];
  return schema && (Array.isArray(schema.enum) ? schema.enum : [schema.const]).map(typeName);
}

/**
 * The types that the schemas of one value allow, or none if they leave it open. With a choice, as in "an order, or
 * null", they are those of all its branches.
 */
function impliedBy(parts: readonly Schema[], root: unknown, seen: ReadonlySet<unknown> = new Set()): string[] {
  const stated = statedBy(parts);
  if (stated) return stated;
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
  if (/^[^/]/.test(fragment)) return schemaWith(base, (one) => one.$anchor === fragment || one.$id === `#${fragment}`);
  const steps = fragment.split("/").slice(1).map(decodeURIComponent);
  return follow(base, steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~")));
}

function schemaWith(value: unknown, isWanted: (schema: Schema) => boolean): Schema | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (isRecord(value) && isWanted(value)) return value;
  return Object.values(value).values().map((inner) => schemaWith(inner, isWanted)).find(Boolean);
}
