import * as z from "zod";
import type { Problem } from "../../core/input/validate.ts";
import { headers, isHttpUrl, nameField, NOT_A_URL, scalarField, variables } from "../../core/llm/settings.ts";
import { variablesIn } from "../providers/environment.ts";

export const TASK_DIR = "TASK_DIR";

const program = z.strictObject({
  command: z.string().trim().describe('"evalsmith" means the running program itself.'),
  args: z.array(scalarField).default([]).describe("Each may hold ${NAME}, an environment variable."),
  env: variables.describe("Values may hold ${NAME}, an environment variable."),
  cwd: nameField.optional().describe("Default: the current directory."),
});

const hook = z.union([
  nameField.describe("A line for the shell."),
  z.array(scalarField).min(1).describe("A program and its arguments, run with no shell."),
  program,
]);

export const mcp = z.strictObject({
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
});

export type Program = z.output<typeof program>;
export type Hook = z.output<typeof hook>;
export type ServerSettings = z.output<typeof mcp> & {
  /** Servers from a host's config, in place of `stdio` and `http`. */
  group?: Address[];
};

/** How to reach a server. One of the two is set. */
export type Address = Pick<z.output<typeof mcp>, "stdio" | "http"> & {
  /** Its name in a host's config. */
  name?: string;
};

/** The settings with only the transport in use, and their problems, with paths from the top of the section. */
export function checkServer(written: ServerSettings): { settings: ServerSettings; problems: Problem[] } {
  const { stdio, http } = written;
  const transport = written.transport ?? (stdio && http ? undefined : http ? "http" : "stdio");
  const settings = { ...written, [transport === "http" ? "stdio" : "http"]: undefined };
  const problem = transportProblem(written, transport);
  return { settings, problems: problem ? [problem] : isolationProblems(settings) };
}

export function addressesOf({ group, stdio, http }: ServerSettings): Address[] {
  return group ?? [{ stdio, http }];
}

export function usesTaskDir(settings: ServerSettings): boolean {
  return variablesIn(addressesOf(settings)).includes(TASK_DIR);
}

export function usesHttp(settings: ServerSettings): boolean {
  return addressesOf(settings).some(({ http }) => http);
}

/** Checked here and not by the schema, because the transport that is not in use often holds a placeholder. */
function transportProblem(written: ServerSettings, transport: ServerSettings["transport"]): Problem | undefined {
  if (!transport) return { path: ["transport"], message: "missing. Valid choices: stdio, http." };
  if (!written[transport]) return { path: [transport], message: "missing. Add it." };
  if (transport === "stdio") {
    return written.stdio!.command ? undefined : { path: ["stdio", "command"], message: "must not be empty." };
  }
  // A URL with variables is checked once they are filled in.
  const { url } = written.http!;
  return url.includes("$") || isHttpUrl(url) ? undefined : { path: ["http", "url"], message: NOT_A_URL };
}

export function isolationProblems(settings: ServerSettings): Problem[] {
  const { isolate, http, fixture, setup, teardown } = settings;
  if (isolate !== "task") {
    const remedy = 'Set "isolate": "task" in the mcp section, or remove it.';
    const problems = (["fixture", "setup", "teardown"] as const).filter((key) => settings[key] !== undefined)
      .map((key): Problem => ({ path: [key], message: `applies only to isolated tasks. ${remedy}` }));
    if (usesTaskDir(settings)) {
      const key = settings.group ? "config" : http ? "http" : "stdio";
      problems.push({ path: [key], message: `only isolated tasks have \${TASK_DIR}. ${remedy}` });
    }
    return problems;
  }
  if (setup || teardown) return [];
  if (addressesOf(settings).some(({ http }) => http && !variablesIn(http).includes(TASK_DIR))) {
    const message = "an HTTP server keeps its state between tasks. Add a setup or teardown command that resets it.";
    return [{ path: ["isolate"], message }];
  }
  const message = "the server would never see it. Use ${TASK_DIR} in its args, env or cwd.";
  return fixture && !usesTaskDir(settings) ? [{ path: ["fixture"], message }] : [];
}
