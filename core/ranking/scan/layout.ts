import { InputError } from "../../base/error.ts";
import { fieldsHint } from "../../input/mapping.ts";
import { Names } from "../../input/names.ts";

/** What the file is read as. A run is ordered by its scores, its distances, or its ranks or else its file order. */
export type Purpose = "qrels" | "score" | "distance" | "rank";

/** Which field holds what. `value` is the grade, score or distance. -1 is a column that the file does not have. */
export type Columns = Record<"query" | "doc" | "value" | "rank", number>;

/** How to scan a file. Plain data, so it can cross to a worker. */
export type Layout = RecordLayout | NestedLayout;

interface NestedLayout {
  syntax: "nested";
  description: string;
  purpose: Purpose;
  /** The byte and line at which any header ends. */
  start?: { at: number; line: number };
}

/** A record for each document. */
export interface RecordLayout extends Omit<NestedLayout, "syntax"> {
  syntax: { delimiter: string } | { keys: string[]; isList: boolean };
  columns: Columns;
  minFields: number;
  fields: number;
  hasTrailingText?: boolean;
  hasComments?: boolean;
  /** No name says that the rank column is one, so a fraction in it means that we have guessed wrong. */
  isRankAssumed?: boolean;
  /** The field that names the system, as TREC's tag does. */
  system?: number;
}

/** The columns of rows that have these names, and what orders the rows. */
export function namedColumns(written: readonly string[], asked: Purpose): { columns: Columns; purpose: Purpose } {
  const names = new Names(written);
  const value = asked === "qrels" ? "grade" : names.has("score") ? "score" : "distance";
  const columns = {
    query: names.indexOf("query"),
    doc: names.indexOf("doc"),
    value: names.indexOf(value),
    rank: asked === "qrels" ? -1 : names.indexOf("rank"),
  };
  if (columns.value < 0 && columns.rank < 0) {
    requireNoValue(names, asked, Object.fromEntries(written.map((name) => [name, ""])));
  }
  if (asked !== "score" || value === "score") return { columns, purpose: asked };
  return { columns, purpose: columns.value < 0 ? "rank" : "distance" };
}

/** For rows with no grade, score or rank. A column that we do not know may be one of those under another name. */
export function requireNoValue(names: Names, purpose: Purpose, row: unknown): void {
  const unknown = names.others("query", "doc", "tags", "docText", "remark", "oneSnippet", "snippets");
  if (purpose === "rank" || unknown.length === 0) return;
  throw new InputError(
    purpose === "qrels"
      ? `no grade column. ${fieldsHint(row, "relevance=PATH or snippets=PATH")}`
      : 'no "score" or "rank" column. Name one, or use --order-by rank (orderBy: rank) for the order of the rows.',
  );
}
