import { isFilled } from "../../../base/values.ts";
import { type Fields, fieldsOf } from "../fields.ts";

export const MISSING_PAGES = "the API's reply has more pages than this file, so calls may be missing. " +
  "Save every page, one on each line.";

/** The replies of the Langfuse, LangSmith and Phoenix APIs that a file holds. Each may have only some of a trace. */
export class Pages {
  #count = 0;
  #total = 0;
  #hasLast = false;

  add(item: Fields): void {
    if (!Array.isArray(item.data ?? item.runs)) return;
    const { cursor, totalPages, total_pages } = fieldsOf(item.meta);
    this.#count++;
    this.#total = Math.max(this.#total, Number(totalPages ?? total_pages) || 0);
    this.#hasLast ||= !isFilled(cursor ?? item.next_cursor ?? fieldsOf(item.cursors).next);
  }

  get areComplete(): boolean {
    return this.#count === 0 || this.#hasLast && this.#count >= this.#total;
  }
}
