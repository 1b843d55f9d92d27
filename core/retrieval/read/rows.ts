import { grown, IdIndex, IdList } from "./ids.ts";

/** Rows of a run or of qrels, a typed array per column. */
export class Rows {
  readonly docs = new IdList();
  /** A grade, or the score to order by. */
  values: Float64Array = new Float64Array(256);
  /** A run's rank column, or the line number in qrels. */
  marks: Int32Array = new Int32Array(256);

  /** Adds a document and gives its row, for the caller to fill in. */
  add(from: DataView, start: number, end: number): number {
    const row = this.docs.count;
    if (row === this.values.length) {
      this.values = grown(this.values, 2 * row);
      this.marks = grown(this.marks, 2 * row);
    }
    this.docs.push(from, start, end);
    return row;
  }

  copy(other: Rows, index: number): void {
    const row = this.add(other.docs.view, other.docs.bounds[index], other.docs.bounds[index + 1]);
    this.values[row] = other.values[index];
    this.marks[row] = other.marks[index];
  }
}

/** Receives the rows of id `query` of `queries`, in file order. They are overwritten after the call. */
export type OnQuery = (queries: IdList, query: number, rows: Rows) => void;

/** Groups rows by query. */
export class RowCollector {
  readonly rows = new Rows();
  readonly #queries = new IdList();
  readonly #index = new IdIndex().reset(this.#queries, 256);
  readonly #onQuery: OnQuery;
  readonly #holdAll: boolean;
  #current = -1;
  /** When holding: the query of each row before `#labelled`. */
  #rowQueries: Int32Array = new Int32Array(256);
  #labelled = 0;

  /**
   * With `holdAll`, each query is delivered once, at the end. Without it a query is delivered as soon as the next
   * begins, in constant memory, and again if it comes back.
   */
  constructor(onQuery: OnQuery, holdAll: boolean) {
    this.#onQuery = onQuery;
    this.#holdAll = holdAll;
  }

  /** Names the query that the next rows belong to. */
  select(from: DataView, start: number, end: number): void {
    if (this.#current < 0 || !this.#queries.is(this.#current, from, start, end)) this.#change(from, start, end);
  }

  finish(): void {
    this.#leaveQuery();
    if (this.#holdAll) this.#deliverHeld();
    this.#current = -1;
  }

  #change(from: DataView, start: number, end: number): void {
    this.#leaveQuery();
    const queries = this.#queries;
    const added = queries.count;
    queries.push(from, start, end);
    const known = this.#holdAll ? this.#index.find(queries, added) : -1;
    this.#current = known < 0 ? added : known;
    if (known >= 0) queries.count--;
    else if (added >= 256 && (added & added - 1) === 0) this.#index.reset(queries, 2 * added - 1).putAll();
    else if (this.#holdAll) this.#index.put(added);
  }

  #leaveQuery(): void {
    if (this.#current < 0) return;
    const docs = this.rows.docs;
    if (this.#holdAll) {
      if (docs.count > this.#rowQueries.length) this.#rowQueries = grown(this.#rowQueries, this.rows.values.length);
      while (this.#labelled < docs.count) this.#rowQueries[this.#labelled++] = this.#current;
    } else {
      this.#onQuery(this.#queries, this.#current, this.rows);
      docs.count = this.#queries.count = 0;
    }
  }

  #deliverHeld(): void {
    const { order, ends } = countingSort(this.#rowQueries.subarray(0, this.#labelled), this.#queries.count);
    const group = new Rows();
    for (let query = 0, at = 0; query < ends.length; query++) {
      group.docs.count = 0;
      for (; at < ends[query]; at++) group.copy(this.rows, order[at]);
      this.#onQuery(this.#queries, query, group);
    }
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
