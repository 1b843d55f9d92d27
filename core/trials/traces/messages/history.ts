import type { Call } from "../../call.ts";
import type { Fields } from "../fields.ts";
import type { CallLog } from "../log.ts";

/**
 * For a file of several requests or state snapshots, each of which repeats the conversation so far. Within one list of
 * messages nothing is a repeat: the nth copy of a call there repeats only the nth copy in earlier ones.
 */
export class History {
  readonly #log: CallLog;
  readonly #known = new Map<string, Call[]>();
  /** Copies seen in the list being read, if it is one that may repeat calls. */
  #copies: Map<string, number> | undefined;
  #repeatsLastCall = false;
  #lastMessage = "";

  constructor(log: CallLog) {
    this.#log = log;
    log.repeatOf = (call, id) => {
      const key = JSON.stringify([id, call.tool, call.args, call.rawArgs]);
      const known = this.#known.get(key) ?? this.#known.set(key, []).get(key)!;
      const copy = this.#copies ? this.#copies.get(key) ?? 0 : known.length;
      this.#copies?.set(key, copy + 1);
      if (copy === known.length) return void known.push(call);
      this.#repeatsLastCall ||= known[copy] === log.calls.at(-1);
      return known[copy];
    };
  }

  /** Runs `read` on messages that may repeat earlier ones. */
  merge(read: () => void): void {
    this.#copies = new Map();
    read();
    this.#copies = undefined;
  }

  /** As `merge`, for the whole conversation so far. It must carry on from what was read before. */
  extend(messages: readonly Fields[], read: () => void): void {
    const log = this.#log;
    const at = log.at;
    const hadCalls = log.calls.length > 0;
    this.#repeatsLastCall = false;
    this.merge(read);
    const isLast = (message: Fields): boolean => JSON.stringify(message) === this.#lastMessage;
    if (hadCalls && !this.#repeatsLastCall && !messages.some(isLast)) {
      log.at = at;
      throw log.refusal("another conversation starts here. Give each its own file, or list them in a cases file.");
    }
    this.#lastMessage = JSON.stringify(messages.at(-1)) ?? "";
  }
}
