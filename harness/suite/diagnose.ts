import { allOrProblems } from "../../core/base/error.ts";
import { isRecord } from "../../core/base/values.ts";
import type { RunContext } from "../../core/input/context.ts";
import { type Data, readData } from "../../core/input/data.ts";
import type { Path } from "../../core/input/parsed.ts";
import { pathField } from "../../core/input/path_field.ts";
import { type FieldMap, isFolder, openFile, type Source } from "../../core/input/source.ts";
import { SECTION_KEYS } from "../../core/suite/schema.ts";
import { addFields, schemaFor, type Suite, suiteFrom } from "../../core/suite/suite.ts";
import type { Access } from "../run/settings.ts";
import { runSuite } from "./run.ts";

/** Reads a suite and all its data, calling no judge or target. Throws every problem, also those behind a fault in the config. */
export async function diagnose(
  source: Source,
  context: RunContext,
  access: Access,
  fields?: FieldMap,
): Promise<Suite> {
  const data = await readData(source);
  const named: Source[] = [];
  const field = pathField(source).transform((file) => {
    named.push(file);
    return file;
  });
  let suite: Suite | undefined;
  await allOrProblems([
    async () => suite = await suiteFrom(data, await schemaFor(data, field)),
    async () => {
      const usable = suite ?? await salvage(data);
      if (!usable) return;
      if (fields) addFields(usable, fields);
      const prompts = usable.prompts && { ...usable.prompts, judge: { enabled: false } };
      const checked = { ...usable, source, prompts, failOnDrop: [] };
      await runSuite(checked, { ...context, onlyValidates: true }, access);
    },
    () => allOrProblems(named.map((file) => () => file.kind === "file" && !isFolder(file) && openFile(file).close())),
  ]);
  return suite!;
}

/** What is left of a faulty suite once the faulty parts are dropped. */
async function salvage(data: Data): Promise<Suite | undefined> {
  if (!isRecord(data.value)) return undefined;
  const written = data.value;
  const schema = await schemaFor(data, pathField(data.source));
  const keys = [...SECTION_KEYS, "providers", "target", "targets"];
  const value = JSON.parse(JSON.stringify(Object.fromEntries(keys.map((key) => [key, written[key]]))));
  while (true) {
    const issue = schema.safeParse(value).error?.issues[0];
    if (!issue) break;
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
