import * as z from "zod";
import { isRecord } from "../../base/values.ts";
import { valueField } from "../../matching/fields.ts";
import { firstMismatch, type Likeness, mismatchText, preview } from "../../matching/json.ts";
import { jsonCell } from "./cells.ts";
import { checkSchema, type CheckType, checkType } from "./check.ts";
import { onJson } from "./json_output.ts";

export const jsonEquals: CheckType = likenessCheck("json_equals", "equal", "The output is JSON equal to the value.");
export const jsonSubset: CheckType = likenessCheck(
  "json_subset",
  "subset",
  "The output is JSON with at least the value's keys.",
);

function likenessCheck(type: string, likeness: Likeness, summary: string): CheckType {
  const asksSomething = (value: unknown): boolean =>
    likeness === "equal" || !isRecord(value) || Object.keys(value).length > 0;
  return checkType({
    summary,
    schema: checkSchema(type, {
      value: valueField.refine(asksSomething, "{} is in every object, so the check cannot fail. Add a key."),
      unwrap: z.boolean().default(false),
    }),
    fromCell: (cell) => ({ value: jsonCell(cell) }),
    compile: ({ value, unwrap }) => (output) =>
      // Broken JSON may well hold the value, so it must not pass the reversed check.
      onJson(output, unwrap, undefined, (actual) => {
        const mismatch = firstMismatch(value, actual, likeness);
        const describe = (): string =>
          mismatch ? mismatchText(mismatch) : `${preview(actual)} matches ${preview(value)}`;
        return { holds: !mismatch, describe };
      }),
  });
}
