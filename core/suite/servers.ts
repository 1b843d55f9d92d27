import * as z from "zod";
import { nameField } from "../input/fields.ts";
import { headers, scalarField, variables } from "../llm/settings.ts";

const program = z.strictObject({
  command: z.string().trim().describe('"evalsmith" means the running program itself.'),
  args: z.array(scalarField).default([]).describe("Each may hold ${NAME}, an environment variable."),
  env: variables.describe("Values may hold ${NAME}, an environment variable."),
  cwd: nameField.optional().describe("Default: the current directory in a sweep, and a suite's own folder."),
});

const hook = z.union([
  nameField.describe("A line for the shell."),
  z.array(scalarField).min(1).describe("A program and its arguments, run with no shell."),
  program,
]);

export const serverSchema = z.strictObject({
  transport: z.enum(["stdio", "http"]).optional().describe("Default: the one that is configured."),
  stdio: program.optional(),
  http: z.strictObject({ url: z.string().trim(), headers }).optional(),
  tools: z.array(nameField).min(1).optional().describe("The only tools that models are offered."),
  later_tools: z.array(nameField).default([]).describe("Tools that the server lists only after some other call."),
  instructions: z.boolean().default(true).describe("Whether the server's instructions join the system prompt."),
  isolate: z.enum(["task", "none"]).optional()
    .describe("task: each task gets its own server and folder, ${TASK_DIR}. none: all share one server."),
  fixture: nameField.optional().describe("A folder, relative to this file, that is copied into each ${TASK_DIR}."),
  setup: hook.optional().describe("A command to run before each task."),
  teardown: hook.optional().describe("A command to run after each task."),
  config: nameField.optional().describe("A host's list of servers, such as .mcp.json, relative to this file."),
  servers: z.array(nameField).min(1).optional().describe("Which servers of config to offer. Default: all."),
});

export type Program = z.output<typeof program>;
export type Hook = z.output<typeof hook>;
export type ServerSettings = z.output<typeof serverSchema> & {
  /** Servers from a host's config, in place of `stdio` and `http`. */
  group?: Address[];
};

/** How to reach a server. One of the two is set. */
export type Address = Pick<z.output<typeof serverSchema>, "stdio" | "http"> & {
  /** Its name in a host's config. */
  name?: string;
};
