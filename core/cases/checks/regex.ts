import { InputError } from "../../base/error.ts";
import { reporting } from "../../input/fields.ts";
import { regexFields } from "../../matching/fields.ts";
import { compileRegex, LITERAL } from "../../matching/regex.ts";
import { cannotFail, checkSchema, type CheckType, checkType } from "./check.ts";
import { excerpt, excerptNear } from "./excerpt.ts";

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
