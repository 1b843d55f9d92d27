import { InputError } from "../../core/base/error.ts";
import type { Tool } from "../../core/llm/types.ts";
import { mapGuarded } from "../../core/matching/guard.ts";
import { compileSchema } from "../../core/matching/json_schema.ts";

type Fits = (args: unknown) => Promise<boolean | undefined>;

const tests = new WeakMap<Tool, Promise<Fits | undefined>>();

/** Whether arguments fit a tool's own schema. `undefined` when the schema cannot be used. */
export async function fitsSchema(tool: Tool, args: unknown): Promise<boolean | undefined> {
  if (!tests.has(tool)) tests.set(tool, testOf(tool).catch(unusable));
  const fits = await tests.get(tool);
  return await fits?.(args).catch((error) => {
    tests.set(tool, Promise.resolve(undefined));
    return unusable(error);
  });
}

async function testOf({ parameters }: Tool): Promise<Fits> {
  const test = await compileSchema(parameters);
  const fits = (args: unknown): boolean => test(args).length === 0;
  // The guard costs more than most tests, and only a regex can run away.
  const hasRegex = /"(?:pattern|patternProperties|format)"/.test(JSON.stringify(parameters));
  return async (args) => hasRegex ? (await mapGuarded([args], fits))[0] : fits(args);
}

/** The schema is the server's, so a fault in it must not stop a sweep. */
function unusable(error: unknown): undefined {
  if (error instanceof InputError || error instanceof TypeError) return undefined;
  throw error;
}
