import * as z from "zod";
import { InputError } from "../../base/error.ts";
import { nfc } from "../../matching/text.ts";
import { count } from "../../base/text.ts";
import { numbersCell } from "./cells.ts";
import { cannotFail, type CheckType, checkType } from "./check.ts";
import { excerpt } from "./excerpt.ts";

const bound = z.int().min(0).optional();
const RANGES = [
  /^(?<min>\d+) *[-–] *(?<max>\d+)$/,
  /^(?<min>\d*) *\.\. *(?<max>\d*)$/,
  /^<= *(?<max>\d+)$/,
  /^>= *(?<min>\d+)$/,
];

/** Chinese and Japanese put no spaces between words, so each character counts as one, as in a word processor. */
const UNSPACED = "\\u3040-\\u30ff\\u3400-\\u9fff";
const WORD = new RegExp(`[${UNSPACED}]|[^\\s${UNSPACED}\\u3001-\\u303f\\uff01-\\uff0f\\uff1a-\\uff1f]+`, "g");

export const SIZE_CHECKS = [
  sizeCheck("length", "character", (output) => nfc(output).replace(/[\ud800-\udbff][\udc00-\udfff]/g, ".").length),
  sizeCheck("word_count", "word", (output) => output.match(WORD)?.length ?? 0),
];

function sizeCheck(type: string, unit: string, measure: (output: string) => number): CheckType {
  return checkType(type, { min: bound, max: bound }, {
    summary: `The output has from min to max ${unit}s.`,
    validate({ min = 0, max }) {
      if (min === 0 && max === undefined) throw new InputError(cannotFail("there is no max, and no min above 0"));
      if (max !== undefined && min > max) throw new InputError(`min ${min} is above max ${max}. Swap them.`);
    },
    fromCell: (cell) => numbersCell(cell, RANGES, "10..100, <=100 or >=10"),
    compile: ({ min = 0, max = Infinity }) => (output) => {
      const size = measure(output);
      const describe = (): string => {
        const fact = size < min ? `below the min of ${min}` : size > max ? `above the max of ${max}` : "within range";
        return `${count(size, unit)}, ${fact}, in ${excerpt(output)}`;
      };
      return { holds: size >= min && size <= max, describe };
    },
  });
}
