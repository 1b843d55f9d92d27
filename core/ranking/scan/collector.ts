import { quote } from "../../base/error.ts";
import { IdList } from "./ids.ts";
import { Rows } from "./rows.ts";

/** Receives the rows of id `query` of `queries`, in file order. They are overwritten after the call. */
export type OnQuery = (queries: IdList, query: number, rows: Rows) => void;

/** Groups rows by query. */
export interface Collector {
  /** Returns the buffer for the rows of the query with these bytes. */
  select(from: DataView, start: number, end: number): Rows;
  /** Records the system of the selected query's row, and returns that of its first row. */
  firstSystem(system: string): string;
  /**
   * For collectors with one buffer for all queries: selects the query of the next rows. Returns false if it had another
   * system.
   */
  switchTo?(from: DataView, start: number, end: number, system: string | undefined): boolean;
  finish(): void;
}

export function twoSystems(query: string, first: string, second: string): string {
  return `the query ${quote(query)} is under two tags, ${quote(first)} and ${quote(second)}, and would score as the ` +
    "best of both. Give each system a file of its own.";
}

/** Thrown by an `OnQuery` when a query comes back after it was dealt with. */
export class Interleaved extends Error {}

/** Delivers a query as soon as the next begins, in constant memory, and again if it comes back. */
export class StreamingCollector implements Collector {
  readonly #rows = new Rows();
  readonly #query = new IdList();
  readonly #onQuery: OnQuery;
  #system: string | undefined;

  constructor(onQuery: OnQuery) {
    this.#onQuery = onQuery;
  }

  select(from: DataView, start: number, end: number): Rows {
    if (this.#query.count === 0 || !this.#query.is(0, from, start, end)) {
      this.finish();
      this.#query.push(from, start, end);
    }
    return this.#rows;
  }

  firstSystem(system: string): string {
    return this.#system ??= system;
  }

  finish(): void {
    this.#system = undefined;
    if (this.#query.count > 0) this.#onQuery(this.#query, 0, this.#rows);
    this.#rows.docs.count = this.#query.count = 0;
  }
}
