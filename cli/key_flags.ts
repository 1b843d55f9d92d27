import { type Command, Option } from "commander";
import * as z from "zod";
import { commaList, numberFlag } from "./command.ts";

type Node = z.core.JSONSchema.BaseSchema;

/** Adds a flag for each key of a suite's section: `docIdPattern` is `--doc-id-pattern`. The suite checks the values. */
export function defineKeyFlags(command: Command, keys: Record<string, z.ZodType>): Command {
  for (const [key, schema] of Object.entries(keys)) {
    const whole = z.toJSONSchema(schema, { io: "input" });
    const { type, items, enum: choices } = whole.anyOf?.[0] ?? whole;
    const name = key.length === 1 ? `-${key}, --${key}` : `--${key.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
    const option = new Option(type === "boolean" ? name : `${name} <${items ? "list" : "value"}>`, schema.description);
    const parse: (text: string) => unknown = /integer|number/.test(String((items as Node)?.type ?? type))
      ? numberFlag
      : String;
    if (choices) option.choices(choices.map(String));
    else if (items) option.argParser((text, earlier: unknown[] = []) => [...earlier, ...commaList(text).map(parse)]);
    else if (type !== "boolean") option.argParser(parse);
    command.addOption(option);
  }
  return command;
}

/** The values of those flags, by key. */
export function keysIn<Keys extends z.ZodRawShape>(flags: object, keys: Keys): z.output<z.ZodObject<Keys>> {
  return Object.fromEntries(Object.keys(keys).map((key) => [key, Reflect.get(flags, key)])) as z.output<
    z.ZodObject<Keys>
  >;
}
