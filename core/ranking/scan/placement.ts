import type { Around } from "../../matching/around.ts";
import { nfc } from "../../matching/text.ts";
import { IdIndex, IdList, sharedIntegers } from "./ids.ts";
import { emptyOrderCounts, type OrderCounts } from "./order.ts";
import type { Qrels, QrelsKeys } from "../records/qrels.ts";

/** All that scoring needs of a run. It is shared memory, so several threads can fill it. */
export interface Placement {
  /** For each judgment, the rank at which the run has that document, or zero. */
  ranks: Int32Array;
  /** For each judgment whose score others share, the first and last rank with that score. */
  tieStarts: Int32Array;
  tieEnds: Int32Array;
  /** For each query of the qrels, whether the run has it, and with how many hits. */
  present: Int32Array;
  hitCounts: Int32Array;
}

/** What each thread collects outside shared memory. */
export interface Findings {
  order: OrderCounts;
  repeatedRows: number;
  onlyInRun: Set<string>;
}

export interface TopHit {
  /** The document that it is graded as. */
  id: string;
  /** Null if it is unjudged. Against snippets, 1 if it holds one, or else 0. */
  grade: number | null;
  /** The chunk's id, if it differs. */
  chunk?: string;
  repeat?: boolean;
  excerpt?: string;
  around?: Around;
}

export interface PlacedRun extends Placement, Findings {
  format?: string;
  topOf(query: number): TopHit[];
  /** By query, the ranks of the hits that hold a snippet, or that repeat a judged document. */
  holding?: number[][];
  judgedRepeats?: number[][];
  /** By query, the length of each hit's text, where all are known. */
  lengths?: number[][];
  /** What the run's records say that their queries took. */
  spent?: Record<"latency_s" | "cost_usd", number[]>;
  /** The judgments whose snippet some hit has a part of, at its edge. */
  cut?: Set<number>;
  /** Why the corpus that gave the hits their texts may not be the one that the run searched. */
  corpusDoubt?: string;
}

export function shownGrade(grade = -1): number | null {
  return grade < 0 ? null : grade;
}

export function emptyPlacement({ grades, queries }: Qrels): Placement {
  return {
    ranks: sharedIntegers(grades.length),
    tieStarts: sharedIntegers(grades.length),
    tieEnds: sharedIntegers(grades.length),
    present: sharedIntegers(queries.count),
    hitCounts: sharedIntegers(queries.count),
  };
}

export function emptyFindings(): Findings {
  return { order: emptyOrderCounts(), repeatedRows: 0, onlyInRun: new Set() };
}

/** Finds a run's query in the qrels: by its id in either Unicode form, or by its question. Gives -1 for none. */
export class QueryFinder {
  readonly #qrels: QrelsKeys;
  readonly #index: IdIndex;
  readonly #asked = new IdList();
  #byText: Map<string, number> | undefined;

  constructor(qrels: QrelsKeys) {
    this.#qrels = qrels;
    this.#index = new IdIndex().reset(qrels.queries, qrels.queries.count).putAll();
  }

  find(queries: IdList, index: number): number {
    const exact = this.#index.find(queries, index);
    return exact >= 0 ? exact : this.#findLoosely(queries.text(index));
  }

  findText(text: string): number {
    if (text === "") return -1;
    this.#asked.count = 0;
    this.#asked.pushText(text);
    return this.find(this.#asked, 0);
  }

  #findLoosely(text: string): number {
    if (!this.#byText) {
      const { queries, details } = this.#qrels;
      this.#byText = new Map();
      for (const [query, known] of details.entries()) {
        if (known?.text === undefined) continue;
        // Two queries with one question cannot be told apart by it.
        this.#byText.set(nfc(known.text), this.#byText.has(nfc(known.text)) ? -1 : query);
      }
      for (let query = 0; query < queries.count; query++) this.#byText.set(nfc(queries.text(query)), query);
    }
    return this.#byText.get(nfc(text)) ?? -1;
  }
}
