import * as z from "zod";

/** The JSON Schema of an object in the part of the language that every client reads, and reads alike in each draft. */
export function portableSchema(schema: z.ZodType): { type: "object" } {
  const { $schema: _draft, ...json } = z.toJSONSchema(schema, { io: "input", reused: "inline" });
  return { ...portable(json), type: "object" };
}

type Node = z.core.JSONSchema.BaseSchema;

function portable({ propertyNames: _keys, exclusiveMinimum, ...node }: Node): Node {
  // The server still refuses the bound itself.
  if (typeof exclusiveMinimum === "number") node.minimum = exclusiveMinimum;
  if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
  if (node.properties) {
    node.properties = Object.fromEntries(
      Object.entries(node.properties).map(([name, property]) => [name, portable(property as Node)]),
    );
  }
  for (const key of ["items", "additionalProperties"] as const) {
    if (typeof node[key] === "object") node[key] = portable(node[key] as Node);
  }
  // Some clients refuse a schema with no keyword, and `true` means the same.
  if (JSON.stringify(node.additionalProperties) === "{}") node.additionalProperties = true;
  if (node.anyOf) node.anyOf = node.anyOf.map(portable);
  return node;
}
