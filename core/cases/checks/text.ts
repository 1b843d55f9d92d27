import * as z from "zod";
import { InputError, quote } from "../../base/error.ts";
import { someOf } from "../../base/text.ts";
import { reporting } from "../../input/fields.ts";
import { regexFields } from "../../matching/fields.ts";
import { textDifference } from "../../matching/json.ts";
import { compileRegex, LITERAL } from "../../matching/regex.ts";
import { comparable, nfc, searchIn } from "../../matching/text.ts";
import { listCell } from "./cells.ts";
import { cannotFail, caseSensitive, checkSchema, type CheckType, checkType, soughtText, type Test } from "./check.ts";
import { excerpt, excerptNear } from "./excerpt.ts";

const values = z.array(soughtText).min(1);

export const contains: CheckType = checkType({
  summary: "The output has the value somewhere in it.",
  schema: checkSchema("contains", { value: soughtText, caseSensitive }),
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

export const startsWith: CheckType = checkType({
  summary: "The output starts with the value, after any white space.",
  schema: checkSchema("starts_with", {
    value: z.string().regex(/\S/, cannotFail("the value is blank")),
    caseSensitive,
  }),
  compile: ({ value, caseSensitive }) => (output) => {
    const text = output.trimStart();
    const holds = comparable(text, caseSensitive).startsWith(comparable(value.trimStart(), caseSensitive));
    return { holds, describe: () => `${excerpt(text)} ${holds ? "starts" : "does not start"} with ${quote(value)}` };
  },
});

export const exact: CheckType = checkType({
  summary: "The output is the value.",
  schema: checkSchema("exact", { value: z.string(), trim: z.boolean().default(true) }),
  compile: ({ value, trim }) => (output) => {
    const [wanted, found] = trim ? [value.trim(), output.trim()] : [value, output];
    const holds = nfc(wanted) === nfc(found);
    return { holds, describe: () => holds ? `the output is ${excerpt(found)}` : difference(wanted, found) };
  },
});

function difference(wanted: string, found: string): string {
  const looksAlike = comparable(wanted, true) === comparable(found, true);
  return textDifference(wanted, found) +
    (looksAlike ? "; they differ only in white space or look-alike characters" : "");
}

/** Outputs often end in a newline that nobody sees. */
const OUTPUT = { finalNewline: true };

export const regex: CheckType = checkType({
  summary: "The pattern matches somewhere in the output.",
  schema: checkSchema("regex", regexFields).superRefine(reporting(({ pattern, flags }) => {
    const { shown, matchesEverything } = compileRegex(pattern, flags, OUTPUT);
    if (matchesEverything()) throw new InputError(cannotFail(`${shown} matches any output`));
  })),
  fromCell(cell) {
    const [, pattern = cell, flags] = LITERAL.exec(cell) ?? [];
    return flags ? { pattern, flags } : { pattern };
  },
  compile({ pattern, flags, not }) {
    const { shown, find, findInAnyReading } = compileRegex(pattern, flags, OUTPUT);
    return (output) => {
      const match = not ? findInAnyReading(output) : find(output);
      const describe = (): string =>
        match
          ? `${shown} matches in ${excerpt(output, match.index)}`
          : `${shown} does not match ${excerptNear(output, pattern.replace(/\\./g, " "))}`;
      return { holds: match !== null, describe };
    };
  },
});
