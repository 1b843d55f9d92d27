import * as z from "zod";
import { type DataField, nameField } from "../../input/fields.ts";
import { headers, modelFields, scalarField, variables } from "../../llm/settings.ts";
import { serverSchema } from "../servers.ts";

const path = nameField.optional();

const replyFields = {
  pick: z.union([
    nameField,
    z.strictObject({
      output: path,
      retrieved: path,
      context: path,
      trace: path,
      latency_s: path,
      usage: z.union([nameField, z.strictObject({ input_tokens: path, output_tokens: path, cost_usd: path })])
        .optional(),
    }),
  ]).optional().describe(
    'Where the output is in the reply, as in "hits.hits", or a path for each field of an output line.',
  ),
  context: path.describe("Where the passages are in the reply, for the check grounded."),
};

export const commandSchema = z.strictObject({
  command: z.array(scalarField).min(1).describe(
    "A program and its arguments, run in the suite's folder with no shell.",
  ),
  env: variables.describe("Further variables. Values may hold ${NAME}."),
});

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"] as const;

const http = z.strictObject({
  http: z.strictObject({
    url: nameField.describe("It may hold ${NAME}, {{input}} and {{input.field}}, as may headers and body."),
    method: z.preprocess((name) => typeof name === "string" ? name.toUpperCase() : name, z.enum(METHODS).optional())
      .describe("Default: POST with a body, and GET without."),
    headers,
    body: z.unknown().optional().describe("Sent as JSON."),
  }).refine(({ method, body }) => method !== "GET" || body === undefined, "a GET request has no body. Use POST."),
  ...replyFields,
});

const tool = z.strictObject({
  mcp: serverSchema.pick({ stdio: true, http: true }).refine(
    ({ stdio, http }) => !stdio !== !http,
    "give one of stdio and http.",
  ),
  tool: nameField,
  args: z.record(z.string(), z.unknown()).describe("Values may hold {{input}} and {{input.field}}."),
  ...replyFields,
});

function model(file: DataField) {
  return z.strictObject({
    model: z.strictObject(modelFields),
    prompt: file.optional().describe("A text file that holds {{input}}. Default: the input alone."),
    system: file.optional().describe("A text file with the system prompt."),
    context: path.describe('The passages for the check grounded, as in "{{input.passages}}".'),
    mcp: serverSchema.optional().describe("The server whose tools the model may call."),
  });
}

/** Every kind of target that is asked, as a suite writes it. */
export interface TargetKinds {
  command: z.output<typeof commandSchema>;
  http: z.output<typeof http>;
  tool: z.output<typeof tool>;
  model: z.output<ReturnType<typeof model>>;
}

export type WrittenTarget = TargetKinds[keyof TargetKinds];

export function targetSchemas(file: DataField): z.ZodType<WrittenTarget>[] {
  return [commandSchema, http, tool, model(file)];
}
