import type { OnProgress } from "../../../input/bytes.ts";
import { InputError, quote } from "../../../base/error.ts";
import type { Source } from "../../../input/source.ts";
import { batchesOf } from "./batches.ts";
import { BLANK_GRADE } from "./grades.ts";
import type { OnQuery } from "./collector.ts";
import { HoldingCollector } from "./holding.ts";
import { IdIndex, IdList } from "./ids.ts";
import { type QueryLabels, readLabels } from "./labels.ts";
import { open, type Opened } from "./opened.ts";
import type { QueryDetails } from "./records.ts";
import { recordFormat } from "./route.ts";
import { Rows } from "./rows.ts";
import { scanSource } from "./scan.ts";

export type LabelKind = "ids" | "snippets";

/** Judgments grouped by query, each document once. */
export interface Qrels {
  name: string;
  format: string;
  kind: LabelKind;
  /** Whether ids came from cells, where one may be several run together. */
  isTable: boolean;
  queries: IdList;
  /** By the query's index, where anything is known. */
  details: QueryDetails[];
  /** The judgments of query `q` are `starts[q]` up to `starts[q + 1]`. */
  starts: Int32Array;
  /** The ids or snippets as they were written, which digests are made of. */
  docs: IdList;
  /** The same in Unicode's composed form, which they are matched in. */
  keys: IdList;
  grades: Float64Array;
}

/** What it takes to find a run's queries and documents in the qrels. */
export type QrelsKeys = Pick<Qrels, "queries" | "details" | "starts" | "keys">;

export async function readQrels(source: Source, kind?: LabelKind, onProgress?: OnProgress): Promise<Qrels> {
  const opened = await open(source, onProgress);
  const format = recordFormat(opened, { side: "qrels" });
  const qrels = format
    ? qrelsOf(source.name, await readLabels(batchesOf(opened, format.header)), kind)
    : await scanQrels(opened);
  if (kind && kind !== qrels.kind) {
    throw new InputError(
      `${source.name}: it has no ${kind} to score against. Add them, or leave out --labels (labels).`,
    );
  }
  // Where cells hold lists, one that is a list of a single id says that the id is meant whole.
  return { ...qrels, isTable: qrels.isTable || (format?.header !== undefined && !/\[["']/.test(opened.sample)) };
}

export function qrelsOf(name: string, labels: ReadonlyMap<string, QueryLabels>, asked?: LabelKind): Qrels {
  const has = (kind: LabelKind): boolean => labels.values().some((query) => query[kind]);
  const kind = has("snippets") && (asked === "snippets" || !has("ids")) ? "snippets" : "ids";
  const queries = new IdList();
  const kept = new Rows();
  const starts = [0];
  const details: QueryDetails[] = [];
  for (const [id, query] of labels) {
    queries.pushText(id);
    details.push({ text: query.text, tags: query.tags });
    for (const [doc, grade] of query[kind] ?? []) if (grade !== BLANK_GRADE) kept.add(doc, grade, 0);
    starts.push(kept.docs.count);
  }
  return { name, format: `records with ${kind}`, kind, isTable: false, queries, details, ...judgmentsOf(kept, starts) };
}

async function scanQrels(opened: Opened): Promise<Qrels> {
  const { name } = opened.source;
  const queries = new IdList(), kept = new Rows(), index = new IdIndex(), starts = [0];
  const keep: OnQuery = (ids, query, rows) => {
    queries.pushFrom(ids, query);
    index.reset(rows.docs, rows.docs.count);
    for (let row = 0; row < rows.docs.count; row++) {
      if (rows.values[row] === BLANK_GRADE) continue;
      const earlier = index.put(row);
      if (earlier < 0) kept.copy(rows, row);
      else if (rows.values[earlier] !== rows.values[row]) {
        throw new InputError(
          `${name}:${rows.marks[row]}: conflicting grades for query ${quote(ids.text(query))}, document ` +
            `${quote(rows.docs.text(row))}: ${rows.values[row]} here and ${rows.values[earlier]} on line ` +
            `${rows.marks[earlier]}. Keep one.`,
        );
      }
    }
    starts.push(kept.docs.count);
  };
  const { description, syntax } = await scanSource(opened, "qrels", () => new HoldingCollector(keep));
  const isTable = syntax !== "nested" && "delimiter" in syntax && syntax.delimiter !== " ";
  return { name, format: description, kind: "ids", isTable, queries, details: [], ...judgmentsOf(kept, starts) };
}

function judgmentsOf({ docs, values }: Rows, starts: number[]): Pick<Qrels, "starts" | "docs" | "keys" | "grades"> {
  return { starts: Int32Array.from(starts), docs, keys: docs.composed(), grades: values.subarray(0, docs.count) };
}
