import * as z from "zod";

type Node = z.core.JSONSchema.BaseSchema;

/** The JSON Schema of an object in the part of the language that every client reads, and reads alike in each draft. */
export function portableSchema(schema: z.ZodType): { type: "object" } {
  const override = ({ jsonSchema: node }: { jsonSchema: Node }): void => {
    if (typeof node.exclusiveMinimum === "number") node.minimum = node.exclusiveMinimum;
    if (Number(node.maximum) >= 1e6) delete node.maximum;
    // Limits of length would be a tenth of the list. The server still refuses what is past any limit.
    for (const key of ["propertyNames", "exclusiveMinimum", "minLength", "maxLength", "maxItems"]) delete node[key];
    // Some clients refuse a schema with no keyword, and `true` means the same.
    if (JSON.stringify(node.additionalProperties) === "{}") node.additionalProperties = true;
  };
  const { $schema: _draft, ...json } = z.toJSONSchema(schema, { io: "input", reused: "inline", override });
  return { ...json, type: "object" };
}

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
