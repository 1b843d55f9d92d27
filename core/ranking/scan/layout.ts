import type { Columns } from "./columns.ts";

/** How to read a file with one record per document. Plain data, so it can cross to a worker. */
export interface RecordLayout {
  syntax: { delimiter: string } | { keys: string[]; isList: boolean };
  description: string;
  columns: Columns;
  minFields: number;
  fields: number;
  hasTrailingText: boolean;
  hasComments: boolean;
  /** No name says that the rank column is one, so a fraction in it means that we have guessed wrong. */
  isRankAssumed: boolean;
  hasDistances?: boolean;
  /** The field that names the system, as TREC's tag does. */
  system?: number;
}

export type Layout = RecordLayout | { syntax: "nested"; description: string };
