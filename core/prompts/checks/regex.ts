import { InputError } from "../../input/error.ts";
import { reporting } from "../../input/fields.ts";
import { regexFields } from "../../matching/fields.ts";
import { compileRegex } from "../../matching/regex.ts";
import { cannotFail, checkSchema, type CheckType, checkType } from "./check.ts";
import { excerpt, excerptNear } from "./excerpt.ts";

export const regex: CheckType = checkType({
  summary: "The pattern matches somewhere in the output.",
  schema: checkSchema("regex", regexFields).superRefine(reporting(({ pattern, flags }) => {
    const { shown, matchesEverything } = compileRegex(pattern, flags);
    if (matchesEverything()) throw new InputError(cannotFail(`${shown} matches any output`));
  })),
  fromCell(cell) {
    const [, pattern = cell, flags] = /^\/(.+)\/([gimsux]+)$/s.exec(cell) ?? [];
    return { pattern, flags };
  },
  compile({ pattern, flags }) {
    const { shown, find } = compileRegex(pattern, flags);
    return (output) => {
      const match = find(output);
      const describe = (): string =>
        match
          ? `${shown} matches in ${excerpt(output, match.index)}`
          : `${shown} does not match ${excerptNear(output, pattern.replace(/\\./g, " "))}`;
      return { holds: match !== null, describe };
    };
  },
});
