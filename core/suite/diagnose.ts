import { allOrProblems } from "../base/error.ts";
import { isRecord } from "../base/values.ts";
import type { RunContext } from "../input/context.ts";
import { type Data, readData } from "../input/data.ts";
import type { Path } from "../input/parsed.ts";
import { pathField } from "../input/path_field.ts";
import { openFile, type Source } from "../input/source.ts";
import { runSuite } from "./run.ts";
import { SECTION_KEYS, suiteSchema } from "./schema.ts";
import { type Suite, suiteFrom } from "./suite.ts";

/** Reads a suite and all its data, calling no judge. Throws every problem, also those behind a fault in the config. */
export async function diagnose(source: Source, context: RunContext): Promise<Suite> {
  const data = await readData(source);
  const named: Source[] = [];
  const field = pathField(source).transform((file) => (named.push(file), file));
  let suite: Suite | undefined;
  await allOrProblems([
    async () => suite = await suiteFrom(data, suiteSchema(field)),
    async () => {
      const usable = suite ?? await salvage(data);
      const prompts = usable?.prompts && { ...usable.prompts, judge: { enabled: false } };
      if (usable) await runSuite({ ...usable, prompts, failOnDrop: [] }, context);
    },
    () => allOrProblems(named.map((file) => () => file.kind === "file" && openFile(file).close())),
  ]);
  return suite!;
}

/** What is left of a faulty suite once the faulty parts are dropped. */
async function salvage(data: Data): Promise<Suite | undefined> {
  if (!isRecord(data.value)) return undefined;
  const written = data.value, schema = suiteSchema(pathField(data.source));
  const value = JSON.parse(JSON.stringify(Object.fromEntries(SECTION_KEYS.map((key) => [key, written[key]]))));
  for (let issue; (issue = schema.safeParse(value).error?.issues[0]);) {
    const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]] : issue.path;
    if (!remove(value, path)) return undefined;
  }
  return await suiteFrom({ ...data, value }, schema).catch(() => undefined);
}

/** Removes the deepest part of `path` that exists. */
function remove(parent: unknown, [key, ...rest]: Path): boolean {
  if (typeof parent !== "object" || parent === null || key === undefined || !Object.hasOwn(parent, key)) return false;
  if (remove(Reflect.get(parent, key), rest)) return true;
  return Array.isArray(parent) ? parent.splice(key as number, 1).length > 0 : Reflect.deleteProperty(parent, key);
}
