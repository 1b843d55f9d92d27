import * as z from "zod";
import type { DataField } from "../../input/fields.ts";
import { headers, modelFields, nameField, scalarField, variables } from "../../llm/settings.ts";

const replyFields = {
  pick: nameField.optional().describe('Where the output is in the reply, as in "hits.hits". Default: the whole reply.'),
  context: nameField.optional().describe("Where the passages are in the reply, for the check grounded."),
};

const command = z.strictObject({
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

const mcp = z.strictObject({
  mcp: z.strictObject({
    stdio: z.strictObject({
      command: nameField.describe('"evalsmith" means the running program itself.'),
      args: z.array(scalarField).default([]),
      env: variables,
      cwd: nameField.optional().describe("Default: the suite's folder."),
    }).optional(),
    http: z.strictObject({ url: nameField, headers }).optional(),
  }).refine(({ stdio, http }) => !stdio !== !http, "give one of stdio and http."),
  tool: nameField,
  args: z.record(z.string(), z.unknown()).describe("Values may hold {{input}} and {{input.field}}."),
  ...replyFields,
});

function model(file: DataField) {
  return z.strictObject({
    model: z.strictObject(modelFields),
    prompt: file.optional().describe("A text file that holds {{input}}. Default: the input alone."),
    system: file.optional().describe("A text file with the system prompt."),
    context: nameField.optional().describe('The passages for the check grounded, as in "{{input.passages}}".'),
  });
}

/** Every kind of target, by the key that marks it. */
export interface TargetKinds {
  command: z.output<typeof command>;
  http: z.output<typeof http>;
  mcp: z.output<typeof mcp>;
  model: z.output<ReturnType<typeof model>>;
}

export type Target = TargetKinds[keyof TargetKinds];

export function targetSchemas(file: DataField): z.ZodType<Target>[] {
  return [command, http, mcp, model(file)];
}
