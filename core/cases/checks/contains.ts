import * as z from "zod";
import { quote } from "../../base/error.ts";
import { searchIn } from "../../matching/text.ts";
import { someOf } from "../../base/text.ts";
import { listCell, textCell } from "./cells.ts";
import { caseSensitive, checkSchema, type CheckType, checkType, soughtText, type Test } from "./check.ts";
import { excerptNear } from "./excerpt.ts";

const values = z.array(soughtText).min(1);

export const contains: CheckType = checkType({
  summary: "The output has the value somewhere in it.",
  schema: checkSchema("contains", { value: soughtText, caseSensitive }),
  fromCell: textCell,
  compile: ({ value, caseSensitive }) => search([value], 1, caseSensitive),
});

export const containsAny: CheckType = checkType({
  summary: "The output has at least one of the values.",
  schema: checkSchema("contains_any", { values, caseSensitive }),
  fromCell: listCell,
  compile: ({ values, caseSensitive }) => search(values, 1, caseSensitive),
});

export const containsAll: CheckType = checkType({
  summary: "The output has every one of the values.",
  schema: checkSchema("contains_all", { values, caseSensitive }),
  fromCell: listCell,
  compile: ({ values, caseSensitive }) => search(values, values.length, caseSensitive),
});

function search(values: readonly string[], needed: number, caseSensitive: boolean): Test {
  return (output) => {
    const isFound = searchIn(output, caseSensitive);
    const holds = values.filter(isFound).length >= needed;
    const describe = (): string => {
      const telling = values.filter((value) => isFound(value) === holds);
      const names = someOf(telling.map((value) => quote(value, 55)));
      return `${names} ${holds ? "found" : "not found"} in ${excerptNear(output, telling[0])}`;
    };
    return { holds, describe };
  };
}
