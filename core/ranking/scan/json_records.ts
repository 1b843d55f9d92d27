import { quote } from "../../base/error.ts";
import { IdList } from "./ids.ts";
import { CLOSE_LIST, CLOSE_OBJECT, JsonCursor, OPEN_LIST, OPEN_OBJECT } from "./json_cursor.ts";
import type { Splitter } from "./splitters.ts";
import { COMMA, type Window } from "./window.ts";

/** Splits JSONL, or a JSON list of objects, into the fields named by `keys`. The first two are ids. */
export class JsonRecordSplitter implements Splitter {
  readonly bounds: Int32Array;
  readonly #keys = new IdList();
  readonly #cursor: JsonCursor;
  #list: "none" | "unopened" | "open" | "closed";

  constructor(window: Window, keys: readonly string[], isList: boolean) {
    this.bounds = new Int32Array(2 * keys.length);
    this.#cursor = new JsonCursor(window);
    this.#list = isList ? "unopened" : "none";
    for (const key of keys) this.#keys.pushText(key);
  }

  split(window: Window): number {
    const cursor = this.#cursor;
    const keys = this.#keys;
    if (cursor.peek() === 0 && window.at >= window.end) return 0;
    if (this.#list !== "none" && !this.#nextItem()) return 0;
    cursor.expect(OPEN_OBJECT);
    let found = 0;
    do {
      cursor.key();
      let field = keys.count - 1;
      while (field >= 0 && !keys.is(field, window.view, cursor.start, cursor.end)) field--;
      if (field < 0) {
        cursor.skipValue();
        continue;
      }
      if (found & 1 << field) throw window.error(`the key ${quote(keys.text(field))} is a duplicate. Keep one.`);
      if (field < 2) cursor.id();
      else cursor.scalar("a number");
      this.bounds[2 * field] = cursor.start;
      this.bounds[2 * field + 1] = cursor.end;
      found |= 1 << field;
    } while (cursor.take(COMMA) && cursor.peek() !== CLOSE_OBJECT);
    cursor.expect(CLOSE_OBJECT);
    for (let field = 0; field < keys.count; field++) {
      if (!(found & 1 << field)) {
        throw window.error(`no ${quote(keys.text(field))}, which the first record has. Add it.`);
      }
    }
    return keys.count;
  }

  finish(): void {
    if (this.#list === "open") throw this.#cursor.unexpected('"]"');
  }

  #nextItem(): boolean {
    const cursor = this.#cursor;
    if (this.#list === "closed") throw cursor.unexpected("nothing more");
    if (this.#list === "unopened") cursor.expect(OPEN_LIST);
    else if (cursor.peek() !== CLOSE_LIST) cursor.expect(COMMA);
    const isLast = cursor.take(CLOSE_LIST);
    this.#list = isLast ? "closed" : "open";
    return !isLast;
  }
}
