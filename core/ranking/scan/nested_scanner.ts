import type { Collector } from "./collector.ts";
import type { Columns, Purpose } from "./layout.ts";
import { CLOSE_LIST, CLOSE_OBJECT, JsonCursor, OPEN_LIST, OPEN_OBJECT } from "./json_cursor.ts";
import type { Rows } from "./rows.ts";
import { Template } from "./template.ts";
import { COMMA, type Window } from "./window.ts";

const COLUMNS: Columns = { query: -1, doc: 0, value: 1, rank: -1 };

/** Reads `{query: {doc: number}}` and `{query: [doc]}`, one document at a time. Trailing commas are allowed. */
export class NestedScanner {
  readonly #window: Window;
  readonly #isQrels: boolean;
  readonly #collector: Collector;
  readonly #cursor: JsonCursor;
  readonly #template = new Template("\\");
  /** Where the last document and its number start and end. */
  readonly #bounds = new Int32Array(4);
  #place: "before" | "inside" | "after" = "before";
  /** The query whose documents are being read, and the bracket that will end them. */
  #open: { rows: Rows; closing: number } | undefined;
  #position = 0;

  constructor(window: Window, purpose: Purpose, collector: Collector) {
    this.#window = window;
    this.#isQrels = purpose === "qrels";
    this.#collector = collector;
    this.#cursor = new JsonCursor(window);
  }

  scan(): void {
    while (this.#window.at < this.#window.stop) this.#step();
  }

  finish(): void {
    if (this.#place !== "after") throw this.#cursor.unexpected('"}"');
  }

  #step(): void {
    const window = this.#window;
    const cursor = this.#cursor;
    const { at: start, line } = window;
    const open = this.#open;
    let isTemplate = false;
    if (open && cursor.take(open.closing)) {
      this.#open = undefined;
      this.#endItem(CLOSE_OBJECT);
    } else if (open) {
      this.#readDocument(open.rows, open.closing === CLOSE_LIST);
      isTemplate = this.#endItem(open.closing) && open.closing === CLOSE_OBJECT && !this.#isQrels;
    } else if (this.#place === "before") {
      cursor.expect(OPEN_OBJECT);
      this.#place = "inside";
    } else if (this.#place === "inside") {
      if (cursor.take(CLOSE_OBJECT)) this.#place = "after";
      else this.#openQuery();
    } else if (cursor.peek() !== 0 || window.at < window.end) {
      throw window.error("more follows the JSON object. Use one object, or JSONL with query_id and doc_id keys.");
    }
    window.checkLength(start, window.at);
    if (!isTemplate) return;
    const sample = { start, lines: window.line - line, bounds: this.#bounds, columns: COLUMNS };
    this.#template.readAlike(window, open!.rows, sample);
  }

  #openQuery(): void {
    const cursor = this.#cursor;
    cursor.key();
    this.#requireId();
    const rows = this.#collector.select(this.#window.view, cursor.start, cursor.end);
    const closing = cursor.take(OPEN_LIST) ? CLOSE_LIST : cursor.take(OPEN_OBJECT) ? CLOSE_OBJECT : undefined;
    if (!closing) throw cursor.unexpected("a query's documents, as [doc, ...] or {doc: number},");
    this.#open = { rows, closing };
  }

  #readDocument(rows: Rows, isList: boolean): void {
    const window = this.#window;
    const cursor = this.#cursor;
    const bounds = this.#bounds;
    if (isList && (cursor.peek() === OPEN_OBJECT || cursor.peek() === OPEN_LIST)) {
      throw window.error("a query's list must hold ids only. Write {query: [doc, ...]} or {query: {doc: number}}.");
    }
    if (isList) cursor.id();
    else cursor.key();
    this.#requireId();
    const row = rows.next();
    rows.docs.push(window.view, bounds[0] = cursor.start, bounds[1] = cursor.end);
    rows.marks[row] = this.#isQrels ? window.line : 0;
    if (isList) rows.values[row] = this.#isQrels ? 1 : -this.#position++;
    else {
      cursor.scalar("a number");
      const role = this.#isQrels ? "grade" : "score";
      window.readNumber(bounds[2] = cursor.start, bounds[3] = cursor.end, role, rows.values, row);
    }
  }

  /** Reads the comma after an item, which only the last may lack, and says whether there was one. */
  #endItem(closing: number): boolean {
    if (this.#cursor.take(COMMA)) return true;
    if (this.#cursor.peek() === closing) return false;
    throw this.#cursor.unexpected(`"," or "${String.fromCharCode(closing)}"`);
  }

  #requireId(): void {
    if (this.#cursor.start === this.#cursor.end) throw this.#window.error("an id is empty. Give it a value.");
  }
}
