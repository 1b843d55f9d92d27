import { InputError } from "../base/error.ts";
import { LIMITS } from "./limits.ts";

export type Path = readonly PropertyKey[];

/** What each text format's parser gives. */
export interface Parsed {
  /** For JSONL and CSV, the list of records. */
  value: unknown;
  format: "json" | "jsonl" | "yaml" | "csv";
  /** The line of the value at `path`, or of its nearest parent. For errors only: it may parse the text again. */
  lineOf(path: Path): number | undefined;
}

export interface Placed extends Omit<Parsed, "lineOf"> {
  /** `file:line`, or the name alone for inline data. Slow: call it for errors only. */
  placeOf(path: Path): string;
  /** The keys that mapping left behind: those beside the records, and beside a path that leads into a column. */
  unread?: Set<string>;
}

/** Runs `read`, and puts the place before any problem that it finds. */
export function at<Result>(place: () => string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => `${place()}: ${problem}`));
  }
}

export function tooDeep(place: string): InputError {
  return new InputError(`${place}: nested deeper than the limit of ${LIMITS.nesting} levels. Flatten the data.`);
}

/** What `parse` gives, or `undefined` for text that it refuses. */
export function unlessRefused<Value>(parse: () => Value): Value | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** The number of the line that an offset is on. */
export function lineAt(text: string, offset = text.length): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}
