import * as z from "zod";
import { quote } from "../../base/error.ts";
import { comparable } from "../../matching/text.ts";
import { textCell } from "./cells.ts";
import { cannotFail, caseSensitive, checkSchema, type CheckType, checkType } from "./check.ts";
import { excerpt } from "./excerpt.ts";

export const startsWith: CheckType = checkType({
  summary: "The output starts with the value, after any white space.",
  schema: checkSchema("starts_with", {
    value: z.string().regex(/\S/, cannotFail("the value is blank")),
    caseSensitive,
  }),
  fromCell: textCell,
  compile: ({ value, caseSensitive }) => (output) => {
    const text = output.trimStart();
    const holds = comparable(text, caseSensitive).startsWith(comparable(value.trimStart(), caseSensitive));
    return { holds, describe: () => `${excerpt(text)} ${holds ? "starts" : "does not start"} with ${quote(value)}` };
  },
});
