import { InputError } from "../../../core/base/error.ts";
import type { Tool } from "../../../core/llm/types.ts";
import { mapGuarded } from "../../../core/matching/guard.ts";
import { compileSchema } from "../../../core/matching/json_schema.ts";

type Fits = (args: unknown) => boolean;

const tests = new WeakMap<Tool, Promise<Fits | undefined>>();

/** Whether arguments fit a tool's own schema. `undefined` when the schema cannot be used. */
export async function fitsSchema(tool: Tool, args: unknown): Promise<boolean | undefined> {
  if (!tests.has(tool)) tests.set(tool, testOf(tool).catch(unusable));
  const fits = await tests.get(tool);
  try {
    return fits?.(args);
  } catch (error) {
    tests.set(tool, Promise.resolve(undefined));
    return unusable(error);
  }
}

async function testOf({ parameters }: Tool): Promise<Fits> {
  // A format is only a hint, and generators make up their own, such as uint64.
  const json = JSON.stringify(
    parameters,
    (key, value) => key === "format" && typeof value === "string" ? undefined : value,
  );
  const test = await compileSchema(JSON.parse(json), { isLiteral: true });
  const fits = (args: unknown): boolean => test(args).length === 0;
  // The guard costs more than most tests, and only a regex can run away.
  const hasRegex = json.includes('"pattern');
  return (args) => hasRegex ? mapGuarded([args], fits)[0] : fits(args);
}

/** The schema is the server's, so a fault in it must not stop a sweep. */
function unusable(error: unknown): undefined {
  if (error instanceof InputError || error instanceof TypeError) return undefined;
  throw error;
}
