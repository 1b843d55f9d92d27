import { InputError, quote } from "../../base/error.ts";
import { someOf } from "../../base/text.ts";
import { isRecord } from "../../base/values.ts";
import type { Data } from "../../input/data.ts";
import { idOf, isBlank, listIn, unpacked } from "../../input/lists.ts";
import { fieldsHint } from "../../input/mapping.ts";
import { LIST_ROLES, type Role, stemOf } from "../../input/names.ts";
import { hitOf } from "../../trials/hits.ts";
import { requireNoValue } from "../scan/layout.ts";
import { numberOf } from "./numbers.ts";
import { eachRecord, Fields, oneQuestion, type QueryDetails, recordsIn } from "./records.ts";

export interface QueryLabels extends QueryDetails {
  ids?: Map<string, number>;
  snippets?: Map<string, number>;
}

export type LabelKind = "ids" | "snippets";

/**
 * Labels by query, from a record for each query or a row for each document, and the first record for
 * messages. With `kind`, a list of the other kind is not read.
 */
export async function readLabels(
  batches: AsyncIterable<Data>,
  kind: LabelKind | undefined,
  mapsSnippets: boolean,
): Promise<{ queries: Map<string, QueryLabels>; first?: unknown }> {
  const queries = new Map<string, QueryLabels>();
  let first: Fields | undefined;
  await eachRecord(batches, (value) => recordsIn(value, "qrels"), (record) => {
    const isRow = record.names.has("doc");
    first ??= record;
    const hasLabels = isRow || record.names.has(...LIST_ROLES.qrels);
    // A later query may have none, but a list under a new name is likely to be its labels, misspelt.
    if (!hasLabels && (record === first || record.newValues(first).some(Array.isArray))) {
      throw new InputError(
        'no labels in this record. Name them "relevant_ids", "snippets" or "doc_id", or give an empty list if the ' +
          `query has none. ${fieldsHint(record.values, "question=PATH,snippets=PATH")}`,
      );
    }
    const { id, text, tags } = record.query(isRow);
    const labels = queries.getOrInsert(id, {});
    labels.text = oneQuestion(id, labels.text, text);
    if (tags) labels.tags = [...new Set([...labels.tags ?? [], ...tags])];
    const skipsIds = kind === "snippets" && (mapsSnippets || !isRow);
    for (const [doc, grade] of skipsIds ? [] : isRow ? rowJudgments(record) : listedJudgments(record)) {
      labels.ids ??= new Map();
      const earlier = labels.ids.get(doc) ?? grade;
      if (earlier !== grade && Number.isFinite(earlier + grade)) {
        throw new InputError(gradeConflict(id, doc, grade, `${earlier} before`));
      }
      labels.ids.set(doc, Math.max(earlier, grade));
    }
    if (kind === "ids") return;
    const grade = isRow || record.names.has("oneSnippet") ? gradeOf(record) : 1;
    for (const snippet of snippetsOf(record, mapsSnippets)) {
      labels.snippets ??= new Map();
      labels.snippets.set(snippet, Math.max(labels.snippets.get(snippet) ?? grade, grade));
    }
  });
  return { queries, first: first?.values };
}

export function gradeConflict(query: string, doc: string, grade: number, earlier: string): string {
  const pair = `query ${quote(query)}, document ${quote(doc)}`;
  return `conflicting grades for ${pair}: ${grade} here and ${earlier}. Keep one.`;
}

function gradeOf(record: Fields): number {
  return record.names.has("grade") ? numberOf(record.get("grade"), "grade") : 1;
}

function rowJudgments(record: Fields): [string, number][] {
  if (!record.names.has("grade")) requireNoValue(record.names, "qrels", record.values);
  const docs = unpacked(record.get("doc"));
  if (isBlank(docs)) throw new InputError("the query or document id is empty. Give every row both.");
  return (Array.isArray(docs) ? docs : [record.get("doc")]).map((doc) => [labelId(doc), gradeOf(record)]);
}

function listedJudgments(record: Fields): [string, number][] {
  const single = record.all("oneRelevant").flatMap(unpacked);
  return [
    ...single.map((doc): [string, number] => [labelId(doc), gradeOf(record)]),
    ...listsOf(record, "relevant", "oneRelevant", single.length === 0).flatMap((name) => judgmentsIn(record, name)),
  ];
}

/**
 * The names of a record's lists of labels. Numbered columns continue one another, as "relevant docs 2" does "relevant
 * docs". Of others only the best counts, if `takesBest`: the rest may hold grades or another kind of id.
 */
function listsOf({ names, values }: Fields, list: Role, single: Role, takesBest: boolean): string[] {
  const numbered = names.numbered(list, single);
  if (numbered.length === 0) return takesBest && names.has(list) ? [names.get(list)!] : [];
  // Beside single documents, a column that is called "relevant" is their grade.
  const columns = names.all(list, single).filter((name) => name !== names.get("grade"));
  const grades = [
    ...names.numbered("grade"),
    ...list === "relevant" ? names.all("gradeList").filter((name) => Array.isArray(unpacked(values[name]))) : [],
  ];
  const kinds = new Set(columns.map((name) => stemOf(name).replace(/s$/, "")));
  if (kinds.size <= 1 && grades.length === 0) return columns.filter((name) => names.all(list).includes(name));
  throw new InputError(
    `cannot tell how to combine the labels in ${someOf([...columns, ...grades].map((name) => quote(name)))}. ` +
      "Write a row for each label, or keep them in one column.",
  );
}

function judgmentsIn(record: Fields, name: string): [string, number][] {
  const docs = listIn(record.values[name], name, "ids");
  if (isRecord(docs)) return Object.entries(docs).map(([doc, grade]) => [labelId(doc), numberOf(grade, "grade")]);
  if (!Array.isArray(docs)) throw new InputError("the relevant documents must be a list of ids, or {id: grade}.");
  const grades = unpacked(record.get("gradeList"));
  if (Array.isArray(grades) && grades.length !== docs.length) {
    throw new InputError(`${docs.length} ids beside ${grades.length} grades. Give each document one.`);
  }
  return docs.map((doc, index) => {
    if (Array.isArray(grades)) return [labelId(doc), numberOf(grades[index], "grade")];
    if (Array.isArray(doc)) return [labelId(doc), numberOf(doc[1], "grade")];
    return [labelId(doc), isRecord(doc) ? gradeOf(new Fields(doc)) : 1];
  });
}

function labelId(value: unknown): string {
  const { id } = hitOf(value);
  if (id === undefined) throw new InputError('a relevant document has no id. Give it an "id".');
  return id;
}

/** Ragas marks each passage of a question that needs several. */
const HOP_MARK = /^\s*<\d+-hop>/;

function snippetsOf(record: Fields, isMapped: boolean): string[] {
  const names = listsOf(record, "snippets", "oneSnippet", true);
  const lists = names.map((name) =>
    listIn(record.values[name], name, isMapped || stemOf(name).endsWith("contexts") ? "passages" : "snippets")
  );
  return [...record.all("oneSnippet"), ...lists].flat().map((item) => {
    const snippet = (isRecord(item) ? hitOf(item).text : idOf(item))?.replace(HOP_MARK, "").trim();
    if (!snippet) throw new InputError("a snippet is blank or no text, and any hit would hold it. Remove it.");
    return snippet;
  });
}
