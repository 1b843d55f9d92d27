import * as z from "zod";
import { InputError, quote } from "../base/error.ts";
import { idOf } from "./lists.ts";
import type { FieldMap, Source } from "./source.ts";
import { tagsInText } from "./tags.ts";

/** An id as text. A number keeps its digits. */
export const idField = z.preprocess((id) => idOf(id) ?? id, z.string().min(1));

/** One tag or several: a list, or a text split at commas, semicolons or bars, as a spreadsheet's cell holds them. */
const tagList = z.preprocess(
  (tags) => typeof tags === "string" ? tagsInText(tags) : typeof tags === "number" ? [tags] : tags,
  z.array(idField),
);

/** Tags that reports group by. They are in no digest. */
export const tagFields = {
  tags: tagList.nullish().describe("Reports show the metrics by tag, and a gate can be set on one."),
  category: idField.nullish().describe("More tags."),
};

/** The schema of a key that names data. It is a parameter, as suites, flags and MCP tools name data differently. */
export type DataField = z.ZodType<Source, unknown>;

const fieldPath = z.string().min(1);

export const fieldMap = z.object({
  records: fieldPath.optional(),
  notes: z.union([z.array(fieldPath), fieldPath.transform((name) => [name])]).optional(),
}).catchall(fieldPath) as z.ZodType<FieldMap>;

/** A source that the caller has already made, from a flag or a tool argument. */
export const sourceField: DataField = z.custom<Source>((source) => source !== undefined, "missing. Add it.");

/** Makes a Zod transform of a function that throws `InputError`, so that its problems gain a place. */
export function reporting<In, Out>(convert: (value: In) => Out): (value: In, context: z.RefinementCtx) => Out {
  return (value, context) => {
    try {
      return convert(value);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const message of error.problems) context.addIssue({ code: "custom", message });
      return z.NEVER;
    }
  };
}

/** A refinement for lists: no two items have the same `key`. */
export function uniqueBy<Key extends string>(
  key: Key,
): (items: readonly Record<Key, string>[], context: z.RefinementCtx) => void {
  return (items, context) => {
    const seen = new Set<string>();
    items.forEach((item, index) => {
      if (seen.has(item[key])) {
        const message = `duplicate ${key} ${quote(item[key])}. Give each its own.`;
        context.addIssue({ code: "custom", path: [index, key], message });
      }
      seen.add(item[key]);
    });
  };
}

export const nameField = z.string().trim().min(1);
