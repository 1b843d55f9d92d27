import * as z from "zod";
import { schemaField } from "../../matching/fields.ts";
import { mismatchText, preview } from "../../matching/json.ts";
import { compileSchema } from "../../matching/json_schema.ts";
import { acceptsEverything } from "../../matching/schema_keywords.ts";
import { jsonCell } from "./cells.ts";
import { cannotFail, checkSchema, type CheckType, checkType } from "./check.ts";
import { onJson } from "./json_output.ts";

/** A long list that is wrong throughout has an error for every item. */
const LISTED_ERRORS = 100;

export const jsonSchema: CheckType = checkType({
  summary: "The output is JSON that satisfies the schema.",
  schema: checkSchema("json_schema", {
    schema: schemaField.refine((schema) => !acceptsEverything(schema), cannotFail("the schema accepts any JSON")),
    unwrap: z.boolean().default(false),
  }),
  fromCell: (cell) => ({ schema: jsonCell(cell) }),
  async compile({ schema, unwrap }) {
    const errorsIn = await compileSchema(schema);
    return (output) =>
      onJson(output, unwrap, false, (value) => {
        const errors = errorsIn(value);
        const describe = (): string => {
          if (errors.length === 0) return `${preview(value)} satisfies the schema`;
          const listed = errors.slice(0, LISTED_ERRORS).map((error) => mismatchText(error)).join("; ");
          return errors.length > LISTED_ERRORS ? `${listed}; and ${errors.length - LISTED_ERRORS} more` : listed;
        };
        return { holds: errors.length === 0, describe };
      });
  },
});
