import { readDecimal } from "./decimal.ts";
import { JsonRecordSplitter } from "./json_records.ts";
import type { RecordLayout } from "./layout.ts";
import type { RowCollector } from "./rows.ts";
import { type Purpose, readUnusualNumber, type Scanner } from "./scanner.ts";
import { DelimitedSplitter, type Splitter, WhitespaceSplitter } from "./splitters.ts";
import { CR, LF, type Window } from "./window.ts";

const HASH = 0x23;

/** Reads every format that has one record per document: TREC, CSV, TSV and JSONL. */
export class RecordScanner implements Scanner {
  readonly #window: Window;
  readonly #layout: RecordLayout;
  readonly #purpose: Purpose;
  readonly #collector: RowCollector;
  readonly #splitter: Splitter;
  readonly #number = new Float64Array(1);
  /** Where the record being read starts. */
  recordStart = 0;

  constructor(window: Window, layout: RecordLayout, purpose: Purpose, collector: RowCollector) {
    this.#window = window;
    this.#layout = layout;
    this.#purpose = purpose;
    this.#collector = collector;
    const { syntax } = layout;
    this.#splitter = "keys" in syntax
      ? new JsonRecordSplitter(window, syntax.keys, syntax.isList)
      : syntax.delimiter === " "
      ? new WhitespaceSplitter()
      : new DelimitedSplitter(syntax.delimiter);
  }

  scan(): void {
    const window = this.#window, { bytes, stop } = window;
    const { minFields, fields, hasComments } = this.#layout;
    const isJson = "keys" in this.#layout.syntax;
    while (window.at < stop) {
      const start = this.recordStart = window.at;
      if (hasComments && this.#startsComment()) {
        while (bytes[window.at] !== LF && bytes[window.at] !== CR) window.at++;
        window.checkLength(start, window.at);
      } else {
        const count = this.#splitter.split(window);
        window.checkLength(start, window.at);
        if (!isJson && bytes[window.at] !== LF && bytes[window.at] !== CR) {
          throw window.error("a control character is in this line. The file is damaged: create it again.");
        }
        if (count > 0) {
          if (count < minFields || count > fields) this.#checkFieldCount(count);
          this.#addRow();
        }
      }
      if (isJson) continue;
      window.at += bytes[window.at] === CR && bytes[window.at + 1] === LF ? 2 : 1;
      window.line++;
    }
  }

  finish(): void {
    this.#splitter.finish?.(this.#window);
  }

  #startsComment(): boolean {
    const bytes = this.#window.bytes;
    let at = this.#window.at;
    while (bytes[at] === 0x20) at++;
    return bytes[at] === HASH;
  }

  #addRow(): void {
    const window = this.#window, { bytes, view } = window, bounds = this.#splitter.bounds;
    const { query, doc, value, rank } = this.#layout.columns;
    if (bounds[2 * query] === bounds[2 * query + 1] || bounds[2 * doc] === bounds[2 * doc + 1]) {
      throw window.error("the query or document id is empty. Give every row both.");
    }
    this.#collector.select(view, bounds[2 * query], bounds[2 * query + 1]);
    const rows = this.#collector.rows;
    const row = rows.add(view, bounds[2 * doc], bounds[2 * doc + 1]);
    const values = rows.values, number = this.#number;

    if (value < 0) values[row] = 1;
    else if (!readDecimal(bytes, bounds[2 * value], bounds[2 * value + 1], values, row)) {
      values[row] = this.#unusualNumber(value, this.#purpose === "qrels" ? "grade" : "score");
    }
    if (rank < 0) {
      rows.marks[row] = this.#purpose === "qrels" ? window.line : 0;
      if (this.#purpose === "rank") values[row] = 0;
      return;
    }
    if (!readDecimal(bytes, bounds[2 * rank], bounds[2 * rank + 1], number, 0)) {
      number[0] = this.#unusualNumber(rank, "rank");
    }
    if ((rows.marks[row] = number[0] | 0) !== number[0] && this.#layout.isRankAssumed) {
      throw window.error(
        `the rank is not a whole number, and the columns were taken as ${this.#layout.description}. ` +
          'If they are not, add a header such as "query_id doc_id score".',
      );
    }
    if (this.#purpose === "rank") values[row] = -number[0];
  }

  #unusualNumber(field: number, what: "grade" | "score" | "rank"): number {
    const { syntax } = this.#layout, bounds = this.#splitter.bounds;
    const hasDecimalComma = "delimiter" in syntax && syntax.delimiter === ";";
    return readUnusualNumber(this.#window, bounds[2 * field], bounds[2 * field + 1], what, hasDecimalComma);
  }

  #checkFieldCount(count: number): void {
    const { minFields, fields, hasTrailingText, columns, description } = this.#layout;
    const bounds = this.#splitter.bounds, next = 2 * (columns.value + 1);
    // One more number means that the columns have shifted, as when an id holds a space.
    const isText = (): boolean => !readDecimal(this.#window.bytes, bounds[next], bounds[next + 1], this.#number, 0);
    if (count >= minFields && hasTrailingText && isText()) return;
    throw this.#window.error(
      `${count} columns where ${fields} are expected (${description}). ` +
        (count < minFields
          ? "Complete or remove the line."
          : "Check for a separator inside an id or number, and that qrels and run are not swapped."),
    );
  }
}
