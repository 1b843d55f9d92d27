import * as z from "zod";
import { type DataField, fieldMap, reporting } from "./fields.ts";
import { relativeTo, type Source } from "./source.ts";

/** A path, relative to the file it is written in, alone or with the fields of its records. */
export function pathField(parent: Source): DataField {
  const file = z.string().min(1).transform(reporting((path) => relativeTo(parent, path)));
  const mapped = z.strictObject({ file, fields: fieldMap.describe("By role, the path to it in each record.") });
  return z.union([file, mapped.transform(({ file, fields }) => ({ ...file, fields }))]);
}
