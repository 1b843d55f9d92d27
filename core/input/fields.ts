import * as z from "zod";
import { InputError, quote } from "../base/error.ts";
import { relativeTo, type Source } from "./source.ts";
import { isLongInteger } from "../base/values.ts";

/** An id as text. A number keeps its digits. */
export const idField = z.preprocess(
  (id) => isLongInteger(id) ? id.rawJSON : typeof id === "number" ? String(id) : id,
  z.string().min(1),
);

/** The schema of a key that names data. Section schemas take one, so that each interface brings its own kind. */
export type DataField = z.ZodType<Source, unknown>;

/** A path, relative to the file it is written in. */
export function pathField(parent: Source): DataField {
  return z.string().min(1).transform(reporting((path) => relativeTo(parent, path)));
}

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
