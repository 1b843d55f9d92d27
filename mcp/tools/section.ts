import * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import { isRecord } from "../../core/base/values.ts";
import { sourceField } from "../../core/input/fields.ts";
import { sectionsIn } from "../../core/results/table.ts";
import type { Section } from "../../core/scores/section.ts";
import { buildSuite } from "../../core/suite/suite.ts";
import { dataArguments, withSources } from "./data.ts";
import { fitted, score } from "./score.ts";
import type { Arguments, Tool } from "./tool.ts";
interface Definition extends Omit<Tool, "input" | "output" | "run"> {
  /** Describes each of the section's keys that names data. */
  data: Record<string, string>;
  required(args: Arguments): string[];
  /** The section's keys that the tool does not have, and those for which it has a schema of its own. */
  leftOut?: string[];
  own?: z.ZodRawShape;
}

/** A tool that runs a suite of one section. It has every option that the section has in a suite file. */
export function sectionTool(
  { key, schema, resultSchema }: Section,
  { data, required, leftOut = [], own, ...tool }: Definition,
): Tool {
  const options = Object.entries((schema!(sourceField) as z.ZodObject).shape).filter(([name]) =>
    !leftOut.includes(name)
  );
  const run = async (args: Arguments, root: string): Promise<object> => {
    const job = withSources(args, root, Object.keys(data), required(args));
    requireKnownOrder(args.run, args.orderBy, "run");
    job.configs &&= (args.configs as Arguments[]).map((config, index) => {
      requireKnownOrder(config.run, args.orderBy, `configs[${index}].run`);
      return withSources(config, root, ["run", "corpus"], ["run"], `configs[${index}].`);
    });
    const suite = await buildSuite({ [key]: job }).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      // The caller wrote arguments, and knows nothing of the section around them.
      throw new InputError(error.problems.map((problem) => problem.replace(new RegExp(`^${key}\\.`), "")));
    });
    return await fitted(await score(suite), (result) => sectionsIn(result)[0].part as object);
  };
  const input = z.strictObject({ ...Object.fromEntries(options), ...dataArguments(data), ...own });
  return { ...tool, input, output: resultSchema, run };
}

/** JavaScript sorts an object's whole-number keys, so the order they were written in is gone before a tool sees it. */
function requireKnownOrder(run: unknown, orderBy: unknown, name: string): void {
  const isSorted = (docs: unknown): boolean => isRecord(docs) && /^\d{1,10}$/.test(Object.keys(docs)[0]);
  if (orderBy !== "rank" || !isRecord(run) || !Object.values(run).some(isSorted)) return;
  throw new InputError(
    `${name}: an object with numeric document ids has no order for orderBy "rank" to follow. Use {query: [doc, ...]}.`,
  );
}
