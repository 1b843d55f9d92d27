import * as z from "zod";

/** The JSON Schema of an object in the part of the language that every client reads, and reads alike in each draft. */
export function portableSchema(schema: z.ZodType): { type: "object" } {
  const { $schema: _draft, ...json } = z.toJSONSchema(schema, { io: "input", reused: "inline" });
  return { ...portable(json), type: "object" };
}

type Node = z.core.JSONSchema.BaseSchema;

/** The fields that every result has, and their types. A client reads the rest from the result itself. */
export function outlineOf(schema: z.ZodType): { type: "object" } {
  const { properties, required = [] } = portableSchema(schema) as Node;
  const outline = required.map((name) => {
    const { type, items, enum: values, anyOf } = properties![name] as Node;
    // Some clients refuse an array that does not say what it holds.
    const held = items && { type: (items as Node).type };
    return [name, { type, items: held, enum: values, anyOf: anyOf?.map(({ type }) => ({ type })) }];
  });
  return JSON.parse(JSON.stringify({ type: "object", properties: Object.fromEntries(outline) }));
}

/** Limits of length are left out, as they would be a tenth of the list. The server still refuses what is past them. */
function portable(whole: Node): Node {
  const { propertyNames: _keys, minLength: _min, maxLength: _max, maxItems: _most, exclusiveMinimum, ...node } = whole;
  // The server still refuses the bound itself.
  if (typeof exclusiveMinimum === "number") node.minimum = exclusiveMinimum;
  if (Number(node.maximum) >= 1e6) delete node.maximum;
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
