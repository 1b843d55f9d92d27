import type { Tool as ListedTool } from "@modelcontextprotocol/sdk/types";
import * as z from "zod";
import type { Tool } from "./tool.ts";

type Node = z.core.JSONSchema.BaseSchema;

export function listed(tool: Tool, isLive: boolean): ListedTool {
  const { name, title, description, input, output, mayCallJudge = false } = tool;
  // A target may be an agent, which can do anything.
  const mayWrite = isLive && tool.mayCallTargets === true;
  return {
    name,
    title,
    description,
    inputSchema: portableSchema(input),
    outputSchema: outlineOf(output),
    annotations: {
      readOnlyHint: !mayWrite,
      destructiveHint: mayWrite,
      idempotentHint: !mayCallJudge,
      openWorldHint: mayCallJudge,
    },
  };
}

/** The JSON Schema of an object in the part of the language that every client reads, and reads alike in each draft. */
function portableSchema(schema: z.ZodType): { type: "object" } {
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
function outlineOf(schema: z.ZodType): { type: "object" } {
  const { properties, required = [] } = portableSchema(schema) as Node;
  const outline = required.map((name) => {
    const { type, items, enum: values, anyOf } = properties![name] as Node;
    // Some clients refuse an array that does not say what it holds.
    const held = items && { type: (items as Node).type };
    return [name, { type, items: held, enum: values, anyOf: anyOf?.map(({ type }) => ({ type })) }];
  });
  return JSON.parse(JSON.stringify({ type: "object", properties: Object.fromEntries(outline) }));
}
