import { quote } from "../../input/error.ts";
import { readDecimal } from "./decimal.ts";
import type { Window } from "./window.ts";

/** What the file is read as. A run is ordered by its scores, or by its ranks or else its file order. */
export type Purpose = "qrels" | "score" | "rank";

/** Feeds a `RowCollector` from a window. */
export interface Scanner {
  /** Reads every record that starts before `window.stop`. */
  scan(): void;
  /** Called at the end of the source. */
  finish(): void;
}

const scratch = new Float64Array(1);

/** Reads a number that `readDecimal` refused, as spreadsheets write it, or throws. */
export function readUnusualNumber(
  window: Window,
  start: number,
  end: number,
  what: "grade" | "score" | "rank",
  hasDecimalComma = false,
): number {
  const text = window.text(start, end);
  if (what === "grade" && /^(true|false)$/i.test(text)) return Number(/^t/i.test(text));
  const comma = window.bytes.subarray(start, end).indexOf(0x2c);
  if (hasDecimalComma && comma >= 0) {
    window.bytes[start + comma] = 0x2e;
    if (readDecimal(window.bytes, start, end, scratch, 0)) return scratch[0];
  }
  // Other text is not quoted: the file may not be evaluation data at all.
  const shown = /^([-+\d.,%]{0,24}|[-+]?(nan|inf(inity)?|null|none|n\/?a))$/i.test(text) ? ` ${quote(text)}` : "";
  const remedy = comma >= 0
    ? "Write it with a decimal point"
    : "Correct it, or remove a title, total or repeated header";
  throw window.error(`the ${what}${shown} is not a finite number. ${remedy}.`);
}
