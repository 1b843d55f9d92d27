import * as z from "zod";
import { InputError, quote } from "../../core/base/error.ts";
import { fieldMap } from "../../core/input/fields.ts";
import { confinedSource, type Source } from "../../core/input/source.ts";
import type { Arguments } from "./tool.ts";

/** Checked by the reader of its format, and not by Zod, which would copy it. */
const inlineData = z.unknown().meta({
  anyOf: [{ type: "object" }, { type: "array", items: { type: "object" } }, { type: "string" }],
});

export const pathArgument = z.string().min(1).max(4096);

/** Listed without its details, which every data argument would repeat. */
const fileArgument = z.union([pathArgument, z.strictObject({ file: pathArgument, fields: fieldMap })])
  .meta({ anyOf: [{ type: "string" }, { type: "object", required: ["file"] }] });

type FileArgument = z.output<typeof fileArgument>;

/** One word that ends in a file extension, or a URL: no format has such a text. */
const PATH_OR_URL = /^(?:[^\s[{]+\.[a-z]{2,6}|\w+:\/\/\S*)$/i;

/** For each kind of data, the argument that holds it and the one that names its file. */
export function dataArguments(descriptions: Record<string, string>): z.ZodRawShape {
  return Object.fromEntries(
    Object.entries(descriptions).flatMap(([key, description]) => [
      [key, inlineData.optional().describe(description)],
      [`${key}Path`, fileArgument.optional().describe("Or its file, or {file, fields: {role: path}}.")],
    ]),
  );
}

export function fileIn(root: string, path: string): Source {
  if (/^\w+:\/\//.test(path)) {
    throw new InputError(`${quote(path)}: no tool takes a URL. Give a path inside the root, or the content inline.`);
  }
  return confinedSource(root, path.replaceAll("\\", "/"));
}

/** `args` with one source in place of each pair of data arguments. `prefix` leads to `args` in messages. */
export function withSources(args: Arguments, root: string, keys: string[], required: string[], prefix = ""): Arguments {
  const missing = required.filter((key) => args[key] === undefined && args[`${key}Path`] === undefined);
  if (missing.length > 0) {
    throw new InputError(missing.map((key) => `${prefix}${key}: missing. Give ${key} inline, or ${key}Path.`));
  }
  const section = { ...args };
  for (const key of keys) {
    section[key] = sourceOf(args[key], args[`${key}Path`] as FileArgument | undefined, prefix + key, root);
    delete section[`${key}Path`];
  }
  return section;
}

function sourceOf(value: unknown, path: FileArgument | undefined, name: string, root: string): Source | undefined {
  if (value === undefined) {
    if (typeof path !== "object") return path === undefined ? undefined : fileIn(root, path);
    return { ...fileIn(root, path.file), fields: fieldMap.parse(path.fields) };
  }
  if (path !== undefined) throw new InputError(`${name}: given both inline and as ${name}Path. Keep one.`);
  if (typeof value !== "string") return { kind: "value", name, value };
  if (value.length < 4096 && PATH_OR_URL.test(value)) {
    throw new InputError(`${name}: takes the data itself, not ${quote(value)}. To name a file, use ${name}Path.`);
  }
  return { kind: "text", name, text: value };
}
