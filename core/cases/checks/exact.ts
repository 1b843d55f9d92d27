import * as z from "zod";
import { textDifference } from "../../matching/json.ts";
import { comparable, nfc } from "../../matching/text.ts";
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
    return { holds, describe: () => holds ? `the output is ${excerpt(found)}` : difference(wanted, found) };
  },
});

function difference(wanted: string, found: string): string {
  const shown = textDifference(wanted, found);
  if (comparable(wanted, true) !== comparable(found, true)) return shown;
  const theirs = [...nfc(found)];
  const ours = [...nfc(wanted)];
  const index = ours.findIndex((character, at) => character !== theirs[at]);
  if (index < 0 || index >= theirs.length || comparable(ours[index], true) !== comparable(theirs[index], true)) {
    return `${shown}; they differ only in white space or look-alike characters`;
  }
  return `${shown}; they differ only in look-alikes, first ${named(theirs[index])} for ${named(ours[index])}`;
}

function named(character: string): string {
  const code = `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
  return /\s/.test(character) ? `white space (${code})` : `${character} (${code})`;
}
