import * as z from "zod";
import { type DataField, reporting } from "./fields.ts";
import { relativeTo, type Source } from "./source.ts";

/** A path, relative to the file it is written in. */
export function pathField(parent: Source): DataField {
  return z.string().min(1).transform(reporting((path) => relativeTo(parent, path)));
}
