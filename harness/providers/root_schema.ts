import { isRecord } from "../../core/base/values.ts";
import type { Tool } from "../../core/llm/types.ts";
import { recordsOf } from "../../core/trials/traces/fields.ts";

type Schema = Record<string, unknown>;

const COMBINATORS = ["allOf", "anyOf", "oneOf"];
/** Bounds the work on a schema whose references multiply. */
const MOST_BRANCHES = 500;

/** The arguments that a schema allows, over all its branches. */
interface Shape {
  properties: Map<string, unknown>;
  required: string[];
  /** The choices between branches, in words. */
  choices: string[];
}

/**
 * Anthropic and OpenAI refuse `oneOf`, `anyOf` and `allOf` at the root of a tool's schema. This merges the branches
 * into one object, and tells the choice in the description. The server still checks calls against its own schema.
 */
export function withPlainRoot(tool: Tool): Tool {
  const root = tool.parameters;
  if (!COMBINATORS.some((keyword) => keyword in root)) return tool;
  const { properties, required, choices } = shapeOf(root, root, { left: MOST_BRANCHES });
  const parameters: Schema = { ...root, type: "object", properties: Object.fromEntries(properties) };
  if (required.length > 0) parameters.required = required;
  for (const keyword of COMBINATORS) delete parameters[keyword];
  const description = [tool.description, ...choices].filter(Boolean).join("\n\n") || undefined;
  return { ...tool, description, parameters: withBranchesKept(parameters, root) };
}

function shapeOf(schema: Schema, root: Schema, budget: { left: number }, parents: Schema[] = []): Shape {
  const shapesOf = (branches: unknown): Shape[] =>
    recordsOf(branches).filter((branch) => !parents.includes(branch) && budget.left-- > 0)
      .map((branch) => shapeOf(branch, root, budget, [...parents, schema]));
  const own: Shape = {
    properties: new Map(isRecord(schema.properties) ? Object.entries(schema.properties) : []),
    required: Array.isArray(schema.required) ? schema.required : [],
    choices: [],
  };
  const parts = [
    own,
    ...shapesOf([referredTo(schema.$ref, root)]),
    ...shapesOf(schema.allOf),
    ...[schema.anyOf, schema.oneOf].map(shapesOf).filter((branches) => branches.length > 0).map(eitherOf),
  ];
  return {
    properties: mergedProperties(parts, (versions) => Object.assign({}, ...versions.toReversed())),
    required: [...new Set(parts.flatMap(({ required }) => required))],
    choices: parts.flatMap(({ choices }) => choices),
  };
}

function eitherOf(branches: Shape[]): Shape {
  const sets = [...new Set(branches.map(inWords))];
  return {
    properties: mergedProperties(branches, (versions) => ({ anyOf: versions })),
    required: branches[0].required.filter((name) => branches.every(({ required }) => required.includes(name))),
    choices: sets.length > 1 ? [`Give one of these sets of arguments: ${sets.join(" or ")}.`] : [],
  };
}

function mergedProperties(shapes: Shape[], merge: (versions: unknown[]) => Schema): Shape["properties"] {
  const byName = Map.groupBy(shapes.flatMap(({ properties }) => [...properties]), ([name]) => name);
  return new Map([...byName].map(([name, entries]) => {
    const versions = [...new Map(entries.map(([, schema]) => [JSON.stringify(schema), schema])).values()];
    return [name, versions.length === 1 ? versions[0] : merge(versions)];
  }));
}

/** As in `(kind = "file", path, optional mode)`. */
function inWords({ properties, required }: Shape): string {
  const names = [...new Set([...properties.keys(), ...required])].map((name) => {
    const schema = properties.get(name);
    const value = isRecord(schema) && "const" in schema ? ` = ${JSON.stringify(schema.const)}` : "";
    return `${required.includes(name) ? "" : "optional "}${name}${value}`;
  });
  return `(${names.join(", ")})`;
}

function referredTo(reference: unknown, root: Schema): unknown {
  if (typeof reference !== "string" || !reference.startsWith("#/")) return undefined;
  const steps = reference.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return steps.reduce<unknown>((node, step) => (node as Schema | undefined)?.[step], root);
}

/** Generated schemas refer from one branch into another. Those branches move to `$defs`, and the references follow. */
function withBranchesKept(parameters: Schema, root: Schema): Schema {
  const intoBranch = /(?<="\$ref":"#\/)(?=(?:all|any|one)Of\/)/g;
  if (JSON.stringify(parameters).search(intoBranch) < 0) return parameters;
  const branches = Object.fromEntries(COMBINATORS.map((keyword) => [keyword, root[keyword]]));
  const $defs = { ...isRecord(root.$defs) && root.$defs, root_branches: branches };
  return JSON.parse(JSON.stringify({ ...parameters, $defs }).replace(intoBranch, () => "$defs/root_branches/"));
}
