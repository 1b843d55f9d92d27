import { quote } from "../../base/error.ts";
import { DECIMAL } from "../../base/text.ts";
import { gradeOfWord } from "../records/grades.ts";
import { scanDecimal } from "./decimal.ts";
import type { Window } from "./window.ts";

/** What the file is read as. A run is ordered by its scores, its distances, or its ranks or else its file order. */
export type Purpose = "qrels" | "score" | "distance" | "rank";

/** Feeds a `Collector` from a window. */
export interface Scanner {
  /** Reads every record that starts before `window.stop`. */
  scan(): void;
  /** Called at the end of the source. */
  finish(): void;
}

export type NumberRole = "grade" | "score" | "rank";

/** Reads the bytes from `start` to `end` into `into[index]`, or throws if they are no finite number. */
export function readNumber(
  window: Window,
  start: number,
  end: number,
  role: NumberRole,
  into: Float64Array,
  index: number,
): void {
  if (scanDecimal(window.view, start, into, index) !== end) into[index] = unusualNumber(window, start, end, role);
}

function unusualNumber(window: Window, start: number, end: number, role: NumberRole): number {
  const text = window.text(start, end);
  if (DECIMAL.test(text) && Number.isFinite(Number(text))) return Number(text);
  const word = role === "grade" ? gradeOfWord(text) : undefined;
  if (word !== undefined) return word;
  // Other text is not quoted: the file may not be evaluation data at all.
  const shown = /^([-+\d.,%e]{0,24}|[-+]?(nan|inf(inity)?|null|none|n\/?a))$/i.test(text) ? ` ${quote(text)}` : "";
  const remedy = text.includes(",")
    ? "Write it with a decimal point"
    : "Correct it, or remove a title, total or repeated header";
  throw window.error(`the ${role}${shown} is not a finite number. ${remedy}.`);
}
