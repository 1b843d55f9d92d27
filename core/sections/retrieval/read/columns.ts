import type { Purpose } from "./scanner.ts";

/** Which field holds what. `value` is the grade or score. -1 is a column that the file does not have. */
export interface Columns {
  query: number;
  doc: number;
  value: number;
  rank: number;
}

/** Column names without case or punctuation, the most specific first. */
const NAMES = {
  query: ["qid", "queryid", "topicid", "questionid", "topic", "query", "question"],
  doc: ["docno", "docid", "documentid", "corpusid", "passageid", "pid", "chunkid", "did", "doc", "document"],
  grade: ["relevance", "label", "rel", "grade", "judgment", "judgement", "relevancescore", "relevant", "score"],
  score: ["score", "similarity", "sim", "relevancescore", "relevance"],
  rank: ["rank", "position"],
};

export function namedColumns(names: readonly string[], purpose: Purpose): Columns {
  const plain = names.map((name) => name.toLowerCase().replace(/[\s_.-]/g, ""));
  const find = (role: keyof typeof NAMES): number =>
    NAMES[role].map((name) => plain.indexOf(name)).find((index) => index >= 0) ?? -1;
  return {
    query: find("query"),
    doc: find("doc"),
    value: find(purpose === "qrels" ? "grade" : "score"),
    rank: purpose === "qrels" ? -1 : find("rank"),
  };
}

/** Why these named columns cannot be read, if they cannot. */
export function columnsFault(names: readonly string[], columns: Columns, purpose: Purpose): string | undefined {
  if (columns.query < 0) return 'no query column. Name it "query_id" or "qid".';
  if (columns.doc < 0) return 'no document column. Name it "doc_id" or "docno".';
  const used = Object.values(columns).filter((index) => index >= 0);
  if (used.some((index) => names.lastIndexOf(names[index]) !== index)) return "a column name is a duplicate. Keep one.";
  // With nothing but ids the meaning is plain. Any other column may be the grade or score under a name we do not know.
  if (used.length > 2 || purpose === "rank" || names.filter(Boolean).length === 2) return undefined;
  return purpose === "qrels"
    ? 'no grade column. Name it "relevance" or "label".'
    : 'no "score" or "rank" column. Name one, or use --order-by rank (orderBy: rank) for the order of the rows.';
}
