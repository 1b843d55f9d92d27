import { crc32 } from "node:zlib";
import { InputError, quote } from "../../base/error.ts";

/** An id that ends in a chunk's number, such as `plans.md#3` or `plans_chunk_3`. */
const NUMBERED_CHUNK = /^(.+)(?:#|::|[#:_-](?:chunk|part)[_-]?)(\d{1,6})$/i;
/** Finding no hit in any document's last third is suspect only if chance would give this many. */
const ENOUGH_EXPECTED = 30;

/**
 * Tells when a corpus is not the one that a run searched, though it has every id that the run retrieves. That happens
 * with two chunk sizes: `a#1` is in both, with other texts.
 */
export class CorpusFit {
  /** A checksum of the text of each retrieved id, once the corpus has given it. */
  readonly #texts = new Map<string, number | undefined>();
  /** For each document that the run has chunks of: their numbers, and the corpus's lowest and highest. */
  readonly #documents = new Map<string, { retrieved: number[]; first: number; last: number }>();

  addRetrieved(id: string): void {
    this.#texts.set(id, undefined);
    const [, name, number] = NUMBERED_CHUNK.exec(id) ?? [];
    if (name) {
      this.#documents.getOrInsert(name, { retrieved: [], first: Infinity, last: -1 }).retrieved.push(Number(number));
    }
  }

  addStored(id: string, text: string): void {
    if (this.#texts.has(id)) {
      const checksum = crc32(text);
      if ((this.#texts.get(id) ?? checksum) !== checksum) {
        throw new InputError(
          `the id ${quote(id)} has a second, different text. Give each chunk its own id, or each run its own corpus.`,
        );
      }
      this.#texts.set(id, checksum);
    }
    const [, name, number] = NUMBERED_CHUNK.exec(id) ?? [];
    const document = this.#documents.get(name);
    if (!document) return;
    document.first = Math.min(document.first, Number(number));
    document.last = Math.max(document.last, Number(number));
  }

  /**
   * A run of larger chunks has fewer of them, so it never reaches the corpus's high numbers. Nor does that of an index
   * that cuts documents short, so this is no proof.
   */
  doubt(): string | undefined {
    let expected = 0;
    for (const { retrieved, first, last } of this.#documents.values()) {
      const chunks = last - first + 1;
      const lastThird = Math.floor(chunks / 3);
      if (retrieved.some((number) => number > last - lastThird)) return undefined;
      expected += retrieved.length * lastThird / chunks;
    }
    if (expected < ENOUGH_EXPECTED) return undefined;
    return `none of the ${this.#texts.size} chunks that it retrieves is from the last third of its document, so the ` +
      "corpus seems to have smaller chunks under the same ids. Name the corpus that each run searched, even if it is " +
      "the same one: --corpus once for each run, a corpus in each of configs, or --baseline-corpus (baselineCorpus).";
  }
}
