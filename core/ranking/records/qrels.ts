import { InputError } from "../../base/error.ts";
import type { OnProgress } from "../../input/bytes.ts";
import { fieldsHint } from "../../input/mapping.ts";
import { Names } from "../../input/names.ts";
import type { Source } from "../../input/source.ts";
import { refuseFormattedText, unreadSheets } from "../../input/tables/table_file.ts";
import { Interleaved, type OnQuery } from "../scan/collector.ts";
import { IdIndex, IdList, IdNumbers } from "../scan/ids.ts";
import type { Layout } from "../scan/layout.ts";
import { largeFile, open, type Opened } from "../scan/opened.ts";
import { Rows } from "../scan/rows.ts";
import { scanByQuery } from "../scan/scan.ts";
import { batchesOf } from "./batches.ts";
import { formatOf } from "./format.ts";
import { gradeConflict, type LabelKind, type QueryLabels, readLabels } from "./labels.ts";
import { BLANK_GRADE } from "./numbers.ts";
import type { QueryDetails } from "./records.ts";

const MOST_RESERVED_BYTES = 128 * 1024 * 1024;
const SHORT_LINE_BYTES = "1 0 7 1\n".length;

/** Judgments grouped by query, each document once. */
export interface Qrels {
  name: string;
  format: string;
  kind: LabelKind;
  /** The queries that have only snippets, when ids were chosen by default. */
  leftOut?: string[];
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

export async function readQrels(source: Source, asked?: LabelKind, onProgress?: OnProgress): Promise<Qrels> {
  const mapped = new Names(Object.keys(source.fields ?? {}));
  const mapsSnippets = mapped.has("snippets", "oneSnippet");
  const kind = asked ?? (mapsSnippets && !mapped.has("doc", "relevant", "oneRelevant") ? "snippets" : undefined);
  await using opened = await open(source, onProgress);
  const { layout, header } = formatOf(opened, { purpose: "qrels" });
  if (opened.workbook && header && kind !== "ids") {
    const isSnippet = (column: string): boolean => new Names([column]).has("snippets", "oneSnippet");
    refuseFormattedText(source, opened.sample, header, opened.workbook, isSnippet);
  }
  const labels = layout ? undefined : await readLabels(batchesOf(opened, header), kind, mapsSnippets);
  const qrels = labels ? qrelsOf(source.name, labels.queries, kind) : await scanQrels(opened, layout!);
  if (kind && (kind !== qrels.kind || qrels.grades.length === 0)) {
    const column = kind === "ids" ? "relevant_ids" : "snippets";
    const hint = labels?.first ? ` ${fieldsHint(labels.first, `${column}=PATH`)}` : "";
    throw new InputError(
      `${source.name}: it has no ${kind} to score against. Name their column "${column}", or leave out --labels (labels).${hint}`,
    );
  }
  // If cells hold JSON lists, their ids are unambiguous.
  return {
    ...qrels,
    format: qrels.format + unreadSheets(opened.workbook),
    isTable: qrels.isTable || (header !== undefined && !/\[["']/.test(opened.sample)),
  };
}

export function qrelsOf(name: string, labels: ReadonlyMap<string, QueryLabels>, asked?: LabelKind): Qrels {
  const has = (kind: LabelKind): boolean => labels.values().some((query) => query[kind]);
  const kind = has("snippets") && (asked === "snippets" || !has("ids")) ? "snippets" : "ids";
  const leftOut: string[] = [];
  const queries = new IdList();
  const judgments = new Rows();
  const starts = [0];
  const details: QueryDetails[] = [];
  for (const [id, query] of labels) {
    queries.pushText(id);
    details.push({ text: query.text, tags: query.tags });
    if (query.snippets && !query[kind]) leftOut.push(id);
    for (const [doc, grade] of query[kind] ?? []) if (grade !== BLANK_GRADE) judgments.add(doc, grade, 0);
    starts.push(judgments.docs.count);
  }
  const format = `records with ${kind}`;
  return { name, format, kind, leftOut, isTable: false, queries, details, ...columnsOf(judgments, starts) };
}

async function scanQrels(opened: Opened, layout: Layout): Promise<Qrels> {
  const { description: format, syntax } = layout;
  const { queries, judgments, starts } = await scanByQuery(opened, layout, () => new RowsReader(opened.source));
  const isTable = syntax !== "nested" && "delimiter" in syntax && syntax.delimiter !== " ";
  const { name } = opened.source;
  return { name, format, kind: "ids", isTable, queries: queries.ids, details: [], ...columnsOf(judgments, starts) };
}

function columnsOf({ docs, values }: Rows, starts: number[]): Pick<Qrels, "starts" | "docs" | "keys" | "grades"> {
  return { starts: Int32Array.from(starts), docs, keys: docs.composed(), grades: values.subarray(0, docs.count) };
}

/** Collects a scanner's judgments, one query after another. */
class RowsReader {
  readonly queries = new IdNumbers();
  readonly judgments: Rows;
  readonly starts = [0];
  readonly #index = new IdIndex();

  constructor(readonly source: Source) {
    // Memory costs nothing until it is written, and growing would copy it.
    const bytes = Math.min(largeFile(source)?.size ?? 64, MOST_RESERVED_BYTES);
    this.judgments = new Rows(new IdList(Math.ceil(bytes / SHORT_LINE_BYTES), bytes, SharedArrayBuffer));
  }

  readonly onQuery: OnQuery = (ids, query, { docs, values, marks }) => {
    const { queries, judgments, starts } = this;
    if (queries.numberOf(ids.view, ids.bounds[query], ids.bounds[query + 1]) < starts.length - 1) {
      throw new Interleaved();
    }
    const index = this.#index.reset(docs, docs.count);
    for (let row = 0; row < docs.count; row++) {
      if (values[row] === BLANK_GRADE) continue;
      const earlier = index.put(row);
      if (earlier < 0) {
        const judgment = judgments.next();
        judgments.values[judgment] = values[row];
        judgments.docs.pushFrom(docs, row);
      } else if (values[earlier] !== values[row]) {
        const before = `${values[earlier]} on line ${marks[earlier]}`;
        const conflict = gradeConflict(ids.text(query), docs.text(row), values[row], before);
        throw new InputError(`${this.source.name}:${marks[row]}: ${conflict}`);
      }
    }
    starts.push(judgments.docs.count);
  };
}
