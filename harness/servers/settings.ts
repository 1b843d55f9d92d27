import * as z from "zod";
import { headers, nameField, scalarField, variables } from "../../core/llm/settings.ts";

export const mcp = z.strictObject({
  transport: z.enum(["stdio", "http"]).optional().describe("Default: the one that is configured."),
  stdio: z.strictObject({
    command: z.string().trim().describe('"evalsmith" means the running program itself.'),
    args: z.array(scalarField).default([]),
    env: variables.describe("Values may hold ${NAME}, an environment variable."),
    cwd: nameField.optional().describe("Default: the current directory."),
  }).optional(),
  http: z.strictObject({ url: z.string().trim(), headers }).optional(),
  tools: z.array(nameField).min(1).optional().describe("The only tools that models are offered."),
});
