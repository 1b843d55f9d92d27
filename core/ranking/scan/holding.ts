import { InputError } from "../../base/error.ts";
import { type Collector, type OnQuery, twoSystems } from "./collector.ts";
import { grown, IdList, IdNumbers } from "./ids.ts";
import { emptyPages, pack, type Pages, unpack } from "./packed.ts";
import { Rows } from "./rows.ts";

/** Held rows are spread over this many bins by query, so that grouping one stays within the processor's cache. */
const BIN_BITS = 7;
export const BINS = 1 << BIN_BITS;
const BATCH_ROWS = 2048;

/** The rows that one thread has read. Plain data, so it can cross to another. */
export interface Held {
  queries: IdList;
  /** By query, the system of its first row that names one. */
  systems: (string | undefined)[];
  /** A row's label is the position of its query in its bin's `queries`. */
  bins: ({ queries: number[]; pages: Pages } | undefined)[];
}

/** Holds every row, and delivers each query once, at the end. Without `onQuery`, that is left to a `Grouper`. */
export class HoldingCollector implements Collector {
  readonly #numbers = new IdNumbers();
  readonly held: Held = { queries: this.#numbers.ids, systems: [], bins: Array.from({ length: BINS }) };
  readonly #onQuery: OnQuery | undefined;
  /** By query, its label and its bin. */
  #places = new Int32Array(8);
  #current = -1;
  /** Rows of any query that are not packed yet, and the place of each of the first `#placed`. */
  readonly #batch = new Rows();
  #rowPlaces = new Int32Array(8);
  #placed = 0;

  constructor(onQuery?: OnQuery) {
    this.#onQuery = onQuery;
  }

  select(from: DataView, start: number, end: number): Rows {
    if (this.#batch.docs.count >= BATCH_ROWS) this.#packBatch();
    this.switchTo(from, start, end, undefined);
    return this.#batch;
  }

  switchTo(from: DataView, start: number, end: number, system: string | undefined): boolean {
    this.#placeNewRows();
    this.#current = this.#numbers.numberOf(from, start, end);
    if (this.#current === this.held.systems.length) this.#addQuery(this.#current);
    return system === undefined || this.firstSystem(system) === system;
  }

  firstSystem(system: string): string {
    return this.held.systems[this.#current] ??= system;
  }

  finish(): void {
    this.#packBatch();
    if (!this.#onQuery) return;
    const grouper = new Grouper([this.held], this.#onQuery);
    for (let bin = 0; bin < BINS; bin++) grouper.deliver(bin);
  }

  #addQuery(query: number): void {
    const { queries, systems, bins } = this.held;
    // Threads must agree on a query's bin. One thread uses the number, to keep a small file's order.
    const bin = this.#onQuery ? query % BINS : binOf(queries.hashes[query]);
    const members = (bins[bin] ??= { queries: [], pages: emptyPages() }).queries;
    if (query === this.#places.length) this.#places = grown(this.#places, 2 * query);
    this.#places[query] = members.length << BIN_BITS | bin;
    members.push(query);
    systems.push(undefined);
  }

  #placeNewRows(): void {
    const count = this.#batch.docs.count;
    if (count > this.#rowPlaces.length) this.#rowPlaces = grown(this.#rowPlaces, 2 * count);
    while (this.#placed < count) this.#rowPlaces[this.#placed++] = this.#places[this.#current];
  }

  #packBatch(): void {
    this.#placeNewRows();
    const batch = this.#batch;
    const places = this.#rowPlaces;
    const bins = this.held.bins;
    for (let row = 0, count = batch.docs.count; row < count; row++) {
      pack(bins[places[row] & BINS - 1]!.pages, places[row] >> BIN_BITS, batch, row);
    }
    batch.docs.count = this.#placed = 0;
  }
}

/** Brings together the rows of each query, from the parts of a file in their order. */
export class Grouper {
  readonly #parts: readonly Held[];
  readonly #onQuery: OnQuery;
  /** Reused from bin to bin. */
  readonly #groups: Rows[] = [];

  constructor(parts: readonly Held[], onQuery: OnQuery) {
    this.#parts = parts.map((part) => ({ ...part, queries: IdList.revive(part.queries) }));
    this.#onQuery = onQuery;
  }

  deliver(bin: number): void {
    if (!this.#parts.some(({ bins }) => bins[bin])) return;
    const numbers = new IdNumbers();
    const firstSystems: (string | undefined)[] = [];
    for (const { queries, systems, bins } of this.#parts) {
      if (!bins[bin]) continue;
      const groups = bins[bin].queries.map((query) => {
        const number = numbers.numberOf(queries.view, queries.bounds[query], queries.bounds[query + 1]);
        const system = systems[query];
        const first = firstSystems[number] ??= system;
        if (system !== undefined && system !== first) {
          throw new InputError(twoSystems(queries.text(query), first!, system));
        }
        return this.#groups[number] ??= new Rows();
      });
      unpack(bins[bin].pages, groups);
    }
    for (let number = 0; number < numbers.ids.count; number++) {
      this.#onQuery(numbers.ids, number, this.#groups[number]);
      this.#groups[number].docs.count = 0;
    }
  }
}

/** Mixed again, as an `IdIndex` of a bin's queries needs their hashes to differ in the top bits. */
function binOf(hash: number): number {
  return Math.imul(hash ^ hash >>> 16, 0x85ebca6b) >>> 32 - BIN_BITS;
}
