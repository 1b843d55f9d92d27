import * as z from "zod";
import { InputError, quote } from "../../base/error.ts";
import { someOf } from "../../base/text.ts";
import { textDifference } from "../../matching/json.ts";
import { compileRegex, LITERAL } from "../../matching/regex.ts";
import { comparable, nfc, searchIn } from "../../matching/text.ts";
import { listCell } from "./cells.ts";
import { cannotFail, checkType, regexFields, someText, type Test } from "./check.ts";
import { excerpt, excerptNear } from "./excerpt.ts";

const value = z.string().min(1, cannotFail("every output has the empty text"));
const values = z.array(value).min(1);
const caseSensitive = z.boolean().default(false);

/** Outputs often end in a newline that nobody sees. */
const OUTPUT = { finalNewline: true };

export const TEXT_CHECKS = [
  checkType("exact", { value: z.string(), trim: z.boolean().default(true) }, {
    summary: "The output is the value.",
    compile: ({ value, trim }) => (output) => {
      const [wanted, found] = trim ? [value.trim(), output.trim()] : [value, output];
      const holds = nfc(wanted) === nfc(found);
      return { holds, describe: () => holds ? `the output is ${excerpt(found)}` : difference(wanted, found) };
    },
  }),
  checkType("contains", { value, caseSensitive }, {
    summary: "The output has the value somewhere in it.",
    compile: ({ value, caseSensitive }) => search([value], "some", caseSensitive),
  }),
  checkType("contains_any", { values, caseSensitive }, {
    summary: "The output has at least one of the values.",
    fromCell: listCell,
    compile: ({ values, caseSensitive }) => search(values, "some", caseSensitive),
  }),
  checkType("contains_all", { values, caseSensitive }, {
    summary: "The output has every one of the values.",
    fromCell: listCell,
    compile: ({ values, caseSensitive }) => search(values, "every", caseSensitive),
  }),
  checkType("starts_with", { value: someText, caseSensitive }, {
    summary: "The output starts with the value, after any white space.",
    compile: ({ value, caseSensitive }) => (output) => {
      const text = output.trimStart();
      const holds = comparable(text, caseSensitive).startsWith(comparable(value.trimStart(), caseSensitive));
      return { holds, describe: () => `${excerpt(text)} ${holds ? "starts" : "does not start"} with ${quote(value)}` };
    },
  }),
  checkType("regex", regexFields, {
    summary: "The pattern matches somewhere in the output.",
    fromCell(cell) {
      const [, pattern = cell, flags] = LITERAL.exec(cell) ?? [];
      return flags ? { pattern, flags } : { pattern };
    },
    validate({ pattern, flags }) {
      const { shown, matchesEverything } = compileRegex(pattern, flags, OUTPUT);
      if (matchesEverything()) throw new InputError(cannotFail(`${shown} matches any output`));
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
  }),
];

function difference(wanted: string, found: string): string {
  const looksAlike = comparable(wanted, true) === comparable(found, true);
  return textDifference(wanted, found) +
    (looksAlike ? "; they differ only in white space or look-alike characters" : "");
}

function search(values: readonly string[], needed: "some" | "every", caseSensitive: boolean): Test {
  return (output) => {
    const isFound = searchIn(output, caseSensitive);
    const holds = values[needed](isFound);
    const describe = (): string => {
      const telling = values.filter((value) => isFound(value) === holds);
      const names = someOf(telling.map((value) => quote(value, 55)));
      return `${names} ${holds ? "found" : "not found"} in ${excerptNear(output, telling[0])}`;
    };
    return { holds, describe };
  };
}
