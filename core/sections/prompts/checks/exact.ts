import * as z from "zod";
import { textDifference } from "../../../matching/json.ts";
import { nfc } from "../../../matching/text.ts";
import { textCell } from "./cells.ts";
import { checkSchema, type CheckType, checkType } from "./check.ts";
import { excerpt } from "./excerpt.ts";

export const exact: CheckType = checkType({
  summary: "The output is the value.",
  schema: checkSchema("exact", { value: z.string(), trim: z.boolean().default(true) }),
  fromCell: textCell,
  compile: ({ value, trim }) => (output) => {
    const [wanted, found] = trim ? [value.trim(), output.trim()] : [value, output];
    const holds = nfc(wanted) === nfc(found);
    return { holds, describe: () => holds ? `the output is ${excerpt(found)}` : textDifference(wanted, found) };
  },
});
