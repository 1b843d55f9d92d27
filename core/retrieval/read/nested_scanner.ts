import { readDecimal } from "./decimal.ts";
import { CLOSE_LIST, CLOSE_OBJECT, JsonCursor, OPEN_LIST, OPEN_OBJECT } from "./json_cursor.ts";
import type { RowCollector } from "./rows.ts";
import { type Purpose, readUnusualNumber, type Scanner } from "./scanner.ts";
import { COMMA, type Window } from "./window.ts";

/** Reads `{query: {doc: number}}` and `{query: [doc]}`, one document at a time. */
export class NestedScanner implements Scanner {
  readonly #window: Window;
  readonly #purpose: Purpose;
  readonly #collector: RowCollector;
  readonly #cursor: JsonCursor;
  #next: "start" | "query" | "document" | "end" = "start";
  #closing = CLOSE_OBJECT;
  #position = 0;

  constructor(window: Window, purpose: Purpose, collector: RowCollector) {
    this.#window = window;
    this.#purpose = purpose;
    this.#collector = collector;
    this.#cursor = new JsonCursor(window);
  }

  scan(): void {
    const window = this.#window, cursor = this.#cursor;
    while (window.at < window.stop) {
      const start = window.at;
      if (this.#next === "document") this.#readDocument();
      else if (this.#next === "query") this.#readQuery();
      else if (this.#next === "start") {
        cursor.expect(OPEN_OBJECT);
        this.#next = cursor.take(CLOSE_OBJECT) ? "end" : "query";
      } else if (cursor.peek() !== 0 || window.at < window.end) {
        throw window.error("more follows the JSON object. Use one object, or JSONL with query_id and doc_id keys.");
      }
      window.checkLength(start, window.at);
    }
  }

  finish(): void {
    if (this.#next !== "end") throw this.#cursor.unexpected('"}"');
  }

  #readQuery(): void {
    const cursor = this.#cursor;
    cursor.key();
    this.#requireId();
    this.#collector.select(this.#window.view, cursor.start, cursor.end);
    if (cursor.take(OPEN_LIST)) this.#closing = CLOSE_LIST;
    else if (cursor.take(OPEN_OBJECT)) this.#closing = CLOSE_OBJECT;
    else throw cursor.unexpected("a query's documents, as [doc, ...] or {doc: number},");
    this.#position = 0;
    this.#next = "document";
    if (cursor.take(this.#closing)) this.#closeQuery();
  }

  #readDocument(): void {
    const window = this.#window, cursor = this.#cursor, rows = this.#collector.rows, purpose = this.#purpose;
    const isList = this.#closing === CLOSE_LIST;
    if (isList) cursor.id();
    else cursor.key();
    this.#requireId();
    const row = rows.add(window.view, cursor.start, cursor.end);
    rows.marks[row] = purpose === "qrels" ? window.line : 0;
    if (isList) rows.values[row] = purpose === "qrels" ? 1 : -this.#position++;
    else {
      cursor.scalar("a number");
      if (!readDecimal(window.bytes, cursor.start, cursor.end, rows.values, row)) {
        rows.values[row] = readUnusualNumber(window, cursor.start, cursor.end, purpose === "qrels" ? "grade" : "score");
      }
    }
    if (purpose === "rank") rows.values[row] = 0;
    if (this.#hasMore(this.#closing)) return;
    this.#closeQuery();
  }

  #closeQuery(): void {
    this.#next = this.#hasMore(CLOSE_OBJECT) ? "query" : "end";
  }

  /** Reads a comma or the closing bracket. People who type JSON leave both. */
  #hasMore(closing: number): boolean {
    const hadComma = this.#cursor.take(COMMA);
    if (this.#cursor.take(closing)) return false;
    if (!hadComma) throw this.#cursor.unexpected(`"," or "${String.fromCharCode(closing)}"`);
    return true;
  }

  #requireId(): void {
    if (this.#cursor.start === this.#cursor.end) throw this.#window.error("an id is empty. Give it a value.");
  }
}
