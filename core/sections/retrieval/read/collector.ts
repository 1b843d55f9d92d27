import { quote } from "../../../base/error.ts";
import { grown, IdIndex, IdList } from "./ids.ts";
import { Rows } from "./rows.ts";

/** Receives the rows of id `query` of `queries`, in file order. They are overwritten after the call. */
export type OnQuery = (queries: IdList, query: number, rows: Rows) => void;

/** Groups rows by query. */
export interface Collector {
  /** Gives the place for rows of the query with these bytes. */
  select(from: DataView, start: number, end: number): Rows;
  /** Says which system the selected query's row is from, and gives the one that its first row was from. */
  firstSystem(system: string): string;
  finish(): void;
}

export function twoSystems(query: string, first: string, second: string): string {
  return `the query ${quote(query)} is under two tags, ${quote(first)} and ${quote(second)}, and would score as the ` +
    "best of both. Give each system a file of its own.";
}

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

/** Held rows are spread over this many bins by query, so that sorting one stays within the processor's cache. */
const BINS = 128;

interface Bin {
  rows: Rows;
  /** For each of the first `labelled` rows, which of the bin's queries it belongs to. */
  labels: Int32Array;
  labelled: number;
}

/** Holds every row and delivers each query once, at the end. */
export class HoldingCollector implements Collector {
  readonly #queries = new IdList();
  readonly #index = new IdIndex().reset(this.#queries, 1);
  readonly #bins: Bin[] = [];
  readonly #onQuery: OnQuery;
  readonly #systems: string[] = [];
  #current = -1;

  constructor(onQuery: OnQuery) {
    this.#onQuery = onQuery;
  }

  select(from: DataView, start: number, end: number): Rows {
    if (this.#current < 0 || !this.#queries.is(this.#current, from, start, end)) {
      this.#labelNewRows();
      this.#current = this.#numberOf(from, start, end);
    }
    return (this.#bins[this.#current % BINS] ??= { rows: new Rows(), labels: new Int32Array(8), labelled: 0 }).rows;
  }

  firstSystem(system: string): string {
    return this.#systems[this.#current] ??= system;
  }

  finish(): void {
    this.#labelNewRows();
    const group = new Rows();
    this.#bins.forEach(({ rows, labels, labelled }, bin) => {
      const { order, ends } = countingSort(labels.subarray(0, labelled), Math.ceil((this.#queries.count - bin) / BINS));
      for (let label = 0, at = 0; label < ends.length; label++) {
        group.docs.count = 0;
        for (; at < ends[label]; at++) group.copy(rows, order[at]);
        this.#onQuery(this.#queries, label * BINS + bin, group);
      }
    });
  }

  /** Queries are numbered as they first appear. */
  #numberOf(from: DataView, start: number, end: number): number {
    const queries = this.#queries, added = queries.count;
    queries.push(from, start, end);
    const known = this.#index.find(queries, added);
    if (known >= 0) return queries.count--, known;
    const isPowerOfTwo = (added & added - 1) === 0;
    if (isPowerOfTwo) this.#index.reset(queries, added).putAll();
    else this.#index.put(added);
    return added;
  }

  #labelNewRows(): void {
    if (this.#current < 0) return;
    const bin = this.#bins[this.#current % BINS], count = bin.rows.docs.count;
    if (count > bin.labels.length) bin.labels = grown(bin.labels, bin.rows.values.length);
    while (bin.labelled < count) bin.labels[bin.labelled++] = this.#current / BINS;
  }
}

/** The indices of `keys` in stable key order, and where each key's stretch ends. */
function countingSort(keys: Int32Array, keyCount: number): { order: Int32Array; ends: Int32Array } {
  const next = new Int32Array(keyCount + 1);
  for (let index = 0; index < keys.length; index++) next[keys[index] + 1]++;
  for (let key = 1; key < keyCount; key++) next[key] += next[key - 1];
  const order = new Int32Array(keys.length);
  for (let index = 0; index < keys.length; index++) order[next[keys[index]]++] = index;
  return { order, ends: next.subarray(0, keyCount) };
}
