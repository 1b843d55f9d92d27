import { Names } from "../../input/names.ts";
import type { Purpose } from "./scanner.ts";

/** Which field holds what. `value` is the grade, score or distance. -1 is a column that the file does not have. */
export interface Columns {
  query: number;
  doc: number;
  value: number;
  rank: number;
}

export function namedColumns(written: readonly string[], purpose: Purpose): Columns {
  const names = new Names(written);
  const score = hasDistances(written) ? "distance" : "score";
  return {
    query: names.indexOf("query"),
    doc: names.indexOf("doc"),
    value: names.indexOf(purpose === "qrels" ? "grade" : score),
    rank: purpose === "qrels" ? -1 : names.indexOf("rank"),
  };
}

export function hasDistances(written: readonly string[]): boolean {
  const names = new Names(written);
  return names.has("distance") && !names.has("score");
}

/** Why these named columns cannot be read, if they cannot. */
export function columnsFault(names: readonly string[], columns: Columns, purpose: Purpose): string | undefined {
  if (columns.query < 0) return 'no query column. Name it "query_id" or "qid".';
  if (columns.doc < 0) return 'no document column. Name it "doc_id" or "docno".';
  const used = Object.values(columns).filter((index) => index >= 0);
  if (used.some((index) => names.lastIndexOf(names[index]) !== index)) return "a column name is a duplicate. Keep one.";
  return used.length > 2 ? undefined : missingValueFault(names, purpose);
}

/** For rows with no grade, score or rank. A column that we do not know may be one of those under another name. */
export function missingValueFault(names: readonly string[], purpose: Purpose): string | undefined {
  const unknown = new Names(names).others("query", "doc", "tags", "docText", "remark", "oneSnippet", "snippets");
  if (purpose === "rank" || unknown.length === 0) return undefined;
  return purpose === "qrels"
    ? 'no grade column. Name it "relevance" or "label".'
    : 'no "score" or "rank" column. Name one, or use --order-by rank (orderBy: rank) for the order of the rows.';
}
