import type { Fields } from "../fields.ts";
import type { CallLog } from "../log.ts";

/** How one SDK writes calls and results. Real logs mix them, so every message is offered to each. */
export interface Dialect {
  name: string;
  /** Reads one block of a message's content or one item of a list. False when it is not this dialect's. */
  readPart(part: Fields, type: string, log: CallLog): boolean;
}
