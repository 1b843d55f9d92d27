import * as z from "zod";
import { someOf } from "../../base/text.ts";
import { asFloat, isLongInteger } from "../../base/values.ts";
import { numbersCell } from "./cells.ts";
import { checkType, type Finding } from "./check.ts";
import { excerpt } from "./excerpt.ts";

/** A name such as GPT-4.1, whose digits are no number, or else a number. The hyphen in 3-5 is no minus. */
const IN_TEXT =
  /[a-z]\w*(?:-\d\w*|(?<=\d)\.\d\w*)*|((?<!\w)[-\u2010-\u2013\u2212\ufe63\uff0d][$€£¥]?)?((?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)(e[-+]?\d+)?/gi;
/** Suffixes that change the value, unlike a unit: 5k, 5 million, 5½, 5². */
const SCALE =
  /^(?:(?:[kKMBT]|MM|\s?[bBmM]n)\b|[\s-]?(?:[Hh]undred|[Tt]housand|[MmBb]illion|[Tt]rillion|dozen|lakh|crore)|\s?[¼-¾⅐-⅞]|[²³¹⁰⁴-⁹])/;
/** After an amount of money these are no units either: $5m, £5 B. */
const MONEY_SCALE = /^\s?[kmbt]\b/i;
const MINUS_WORD = /(?<!plus\W(?:or )?)\b(?:minus|negative) [$€£¥]?$/i;
/** Notation that makes a number part of an expression: \sqrt{3}, √3, 2\pi, \frac{1}{x}, e^2. */
const BEFORE_EXPRESSION =
  /(?:[√∛∜^±]|\\(?:[dt]?frac|pm)|(?<![a-z])(?:sqrt|cbrt|ln|log|exp|sin|cos|tan)(?=\s*[({[]|(?<=\\\w+)))[\s({[]*$/;
const AFTER_EXPRESSION = /^\s?(?:[π√]|\\(?:pi|sqrt)\b|\^(?!\{?\\circ))/;
const IN_CELL = /^(?<value>[-+]?\d*\.?\d+(?:e[-+]?\d+)?)(?: *(?:±|\+\/?-) *(?<tolerance>\d*\.?\d+))?$/i;

const value = z.number({ error: ({ input }) => isLongInteger(input) ? "beyond 2^53. Use json_equals." : undefined });

export const NUMBER_CHECK = checkType("number", { value, tolerance: z.number().min(0).default(0) }, {
  summary: "The one number in the output is within the tolerance of the value.",
  fromCell: (cell) => numbersCell(cell, [IN_CELL], "1234.5 or 1234.5 ± 0.1"),
  compile: (written) => (output) => {
    const [value, tolerance] = [written.value, written.tolerance].map(asFloat);
    const matches = output.matchAll(IN_TEXT).filter(([, , digits]) => digits).toArray();
    const numbers = [...new Set(matches.map(valueOf))];
    const wanted = tolerance > 0 ? `${value} ± ${tolerance}` : String(value);
    const finding = (holds: Finding["holds"], expected: string, found: string): Finding => ({
      holds,
      describe: () => `expected ${expected}, found ${found} in ${excerpt(output, matches[0]?.index)}`,
    });
    if (numbers.length === 0) return finding(false, wanted, "no number");
    if (numbers.length > 1) {
      return finding(undefined, `one number, ${wanted}`, someOf(numbers.slice(0, 5).map(String), numbers.length));
    }
    for (const { 0: text, index } of matches) {
      const after = output.slice(index + text.length);
      const before = textBefore(output, index);
      const isScaled = SCALE.test(after) || (MONEY_SCALE.test(after) && /[$€£¥]/.test(before.slice(-1) + text));
      if (isScaled || BEFORE_EXPRESSION.test(before) || AFTER_EXPRESSION.test(after)) {
        return finding(undefined, wanted, `${numbers[0]} in an expression, or with a scale or fraction`);
      }
    }
    // 1.1 - 1 is a little more than 0.1 in doubles.
    const noise = tolerance > 0 ? 2 * Number.EPSILON * (Math.abs(value) + tolerance) : 0;
    const holds = Math.abs(numbers[0] - value) <= tolerance + noise;
    return finding(holds, holds ? `anything but ${wanted}` : wanted, String(numbers[0]));
  },
});

function textBefore(output: string, index: number): string {
  return output.slice(Math.max(0, index - 20), index);
}

function valueOf({ 1: sign, 2: digits, 3: exponent = "", index, input }: RegExpExecArray): number {
  const isNegative = sign || MINUS_WORD.test(textBefore(input, index));
  return Number(`${isNegative ? "-" : ""}${digits.replaceAll(",", "")}${exponent}`);
}
