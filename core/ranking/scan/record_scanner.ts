import { count as counted, DECIMAL } from "../../base/text.ts";
import { BLANK_GRADE, type NumberRole } from "../records/numbers.ts";
import { type Collector, twoSystems } from "./collector.ts";
import { IdList } from "./ids.ts";
import { JsonRecordSplitter } from "./json_records.ts";
import type { RecordLayout } from "./layout.ts";
import type { Rows } from "./rows.ts";
import { DelimitedSplitter, type Splitter, WhitespaceSplitter } from "./splitters.ts";
import { Template } from "./template.ts";
import { COMMA, CR, HASH, LF, QUOTE, SPACE, type Window } from "./window.ts";

const POINT = 0x2e;

/** Reads every format that has one record per document: TREC, CSV, TSV and JSONL. */
export class RecordScanner {
  readonly #window: Window;
  readonly #layout: RecordLayout;
  readonly #isQrels: boolean;
  readonly #collector: Collector;
  readonly #splitter: Splitter;
  readonly #template: Template;
  /** Unset for JSON, whose records are not lines. */
  readonly #delimiter: string | undefined;
  /** The last system named, as bytes and as text. */
  readonly #systemBytes = new IdList();
  #system = "";

  constructor(window: Window, layout: RecordLayout, collector: Collector) {
    this.#window = window;
    this.#layout = layout;
    this.#isQrels = layout.purpose === "qrels";
    this.#collector = collector;
    const { syntax } = layout;
    if ("keys" in syntax) this.#splitter = new JsonRecordSplitter(window, syntax.keys, syntax.isList);
    else {
      this.#delimiter = syntax.delimiter;
      this.#splitter = syntax.delimiter === " " ? new WhitespaceSplitter() : new DelimitedSplitter(syntax.delimiter);
    }
    this.#template = new Template(this.#delimiter ?? "\\", {
      wholeRanks: layout.isRankAssumed,
      marksLines: this.#isQrels,
    });
  }

  scan(): void {
    const window = this.#window;
    while (window.at < window.stop) this.readNext();
  }

  /** Reads one record, and as many after it as the template can. */
  readNext(): void {
    const window = this.#window;
    const { bytes, at: start, line } = window;
    const { columns, hasComments, minFields, fields, system: systemField = Infinity } = this.#layout;
    const isLine = this.#delimiter !== undefined;
    const count = hasComments && this.#skipComment() ? 0 : this.#splitter.split(window);
    window.checkLength(start, window.at);
    if (isLine && bytes[window.at] !== LF && bytes[window.at] !== CR) {
      throw window.error("a control character is in this line. The file is damaged: create it again.");
    }
    if (count > 0 && (count < minFields || count > fields)) this.#checkFieldCount(count);
    const rows = count > 0 ? this.#addRow() : undefined;
    const system = count > systemField ? this.#checkedSystem(systemField) : undefined;
    if (isLine) {
      window.at += bytes[window.at] === CR && bytes[window.at + 1] === LF ? 2 : 1;
      window.line++;
    }
    const bounds = this.#splitter.bounds;
    // The template needs the query before the document, to stop early at a new query.
    if (!rows || bounds[2 * columns.query] > bounds[2 * columns.doc] || !this.#isText(columns.doc)) return;
    if (rows.values[rows.docs.count - 1] === BLANK_GRADE) return;
    const collector = this.#collector.switchTo && this.#isText(columns.query) ? this.#collector : undefined;
    this.#template.readAlike(window, rows, { start, lines: window.line - line, bounds, columns, system, collector });
  }

  finish(): void {
    this.#splitter.finish?.(this.#window);
  }

  #skipComment(): boolean {
    const window = this.#window;
    const bytes = window.bytes;
    let at = window.at;
    while (bytes[at] === SPACE) at++;
    if (bytes[at] !== HASH) return false;
    while (bytes[at] !== LF && bytes[at] !== CR) at++;
    window.at = at;
    return true;
  }

  #addRow(): Rows {
    const window = this.#window;
    const bounds = this.#splitter.bounds;
    const { query, doc, value, rank } = this.#layout.columns;
    if (bounds[2 * query] === bounds[2 * query + 1] || bounds[2 * doc] === bounds[2 * doc + 1]) {
      throw window.error("the query or document id is empty. Give every row both.");
    }
    const rows = this.#collector.select(window.view, bounds[2 * query], bounds[2 * query + 1]);
    const row = rows.next();
    rows.docs.push(window.view, bounds[2 * doc], bounds[2 * doc + 1]);
    if (value < 0) rows.values[row] = 1;
    else this.#readField(value, this.#isQrels ? "grade" : "score", rows.values, row);
    if (rank < 0) rows.marks[row] = this.#isQrels ? window.line : 0;
    else this.#readField(rank, "rank", rows.marks, row);
    if (this.#layout.isRankAssumed && !Number.isInteger(rows.marks[row])) {
      throw window.error(
        `the rank is not a whole number, and the columns were taken as ${this.#layout.description}. ` +
          'If they are not, add a header such as "query_id doc_id score".',
      );
    }
    return rows;
  }

  #checkedSystem(field: number): string | undefined {
    const window = this.#window;
    const bounds = this.#splitter.bounds;
    const start = bounds[2 * field];
    const end = bounds[2 * field + 1];
    if (start === end) return;
    if (this.#systemBytes.count === 0 || !this.#systemBytes.is(0, window.view, start, end)) {
      this.#systemBytes.count = 0;
      this.#systemBytes.push(window.view, start, end);
      // Between tabs, the text that may follow a TREC tag is in its cell.
      this.#system = this.#layout.hasTrailingText ? window.text(start, end).split(" ")[0] : window.text(start, end);
    }
    const first = this.#collector.firstSystem(this.#system);
    if (first === this.#system) return first;
    const { query } = this.#layout.columns;
    throw window.error(twoSystems(window.text(bounds[2 * query], bounds[2 * query + 1]), first, this.#system));
  }

  #readField(field: number, role: NumberRole, into: Float64Array, row: number): void {
    const bounds = this.#splitter.bounds;
    const start = bounds[2 * field];
    const end = bounds[2 * field + 1];
    if (role === "grade" && start === end) return void (into[row] = BLANK_GRADE);
    // Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
    if (this.#delimiter === ";") {
      const bytes = this.#window.bytes;
      for (let at = start; at < end; at++) if (bytes[at] === COMMA) bytes[at] = POINT;
    }
    this.#window.readNumber(start, end, role, into, row);
  }

  /** A JSON id without quotes has its own rules. */
  #isText(field: number): boolean {
    return this.#delimiter !== undefined || this.#window.bytes[this.#splitter.bounds[2 * field] - 1] === QUOTE;
  }

  #checkFieldCount(count: number): void {
    const { minFields, fields, hasTrailingText, columns, description } = this.#layout;
    const bounds = this.#splitter.bounds;
    const next = 2 * (columns.value + 1);
    const hasBlankGrade = this.#isQrels && count < minFields && (this.#splitter.cells ?? 0) >= minFields;
    if (hasBlankGrade) return;
    // One more number means that the columns have shifted, as when an id holds a space.
    if (count > fields && hasTrailingText && !DECIMAL.test(this.#window.text(bounds[next], bounds[next + 1]))) return;
    throw this.#window.error(
      `${counted(count, "filled column")} where ${fields} are expected (${description}). ` +
        (count < minFields
          ? "Complete or remove the line."
          : "Check for a separator inside an id or number, and that qrels and run are not swapped."),
    );
  }
}
