import { InputError, quote } from "../../base/error.ts";
import { clip, someOf } from "../../base/text.ts";
import { isRecord } from "../../base/values.ts";
import type { Data } from "../../input/data.ts";
import { tagFields } from "../../input/fields.ts";
import { cleanCell, idOf, isBlank } from "../../input/lists.ts";
import { fieldsHint } from "../../input/mapping.ts";
import { LIST_ROLES, Names, plainName, type Role, type Side } from "../../input/names.ts";
import { at } from "../../input/parsed.ts";
import { tagsOf } from "../../input/tags.ts";
import { remembered } from "../../matching/remembered.ts";
import { comparable } from "../../matching/text.ts";
import { hitList } from "../../trials/hits.ts";

/** What is known of a query besides its labels. */
export interface QueryDetails {
  text?: string;
  tags?: string[];
}

/** Records nearly always have the keys of the one before. */
const knownNames = remembered<Names>();

/** One record, whose fields are found by role. */
export class Fields {
  readonly names: Names;

  constructor(readonly values: Record<string, unknown>, isTable = false) {
    const keys = Object.keys(values);
    this.names = knownNames(keys.join("\0"), () => new Names(keys));
    for (const name of isTable ? keys : []) values[name] = cleanCell(values[name] as string);
  }

  get(role: Role): unknown {
    const name = this.names.get(role);
    return name === undefined ? undefined : this.values[name];
  }

  /** What the role's fields hold, of those that are filled. */
  all(role: Role): unknown[] {
    return this.names.all(role).map((name) => this.values[name]).filter((value) => !isBlank(value));
  }

  /** What is in the filled fields that `other` lacks or leaves blank, besides those that describe the query. */
  newValues(other: Fields): unknown[] {
    const names = this.names.others("recordId", "recordQuestion", "tags");
    const added = names.filter((name) => !Object.hasOwn(other.values, name) || isBlank(other.values[name]));
    return added.map((name) => this.values[name]).filter((value) => !isBlank(value));
  }

  /** A row for one document has a `text` and an `id` that are not the query's. */
  query(isRow: boolean): QueryDetails & { id: string } {
    const text = idOf(this.get(isRow ? "question" : "recordQuestion"));
    const id = isRow ? idOf(this.get("query") ?? this.get("recordId")) : idOf(this.get("recordId")) ?? text;
    if (id === undefined) {
      throw new InputError(
        `the query id is empty or missing. Add an "id" or a "question". ${fieldsHint(this.values, "question=PATH")}`,
      );
    }
    return { id, text, tags: this.#tags() };
  }

  #tags(): string[] | undefined {
    if (!this.names.has("tags")) return undefined;
    const field = (name: string): unknown => Object.entries(this.values).find(([key]) => plainName(key) === name)?.[1];
    const tags = tagFields.tags.safeParse(field("tags"));
    const category = tagFields.category.safeParse(field("category"));
    if (tags.success && category.success) return tagsOf({ tags: tags.data, category: category.data });
    throw new InputError('"category" must be one name, and "tags" a list of names. Correct them.');
  }
}

/** Rows that ask different things under one id would be merged, and each would count the other's documents. */
export function oneQuestion(id: string, known: string | undefined, text: string | undefined): string | undefined {
  if (known === undefined || text === undefined || known === text) return known ?? text;
  if (comparable(known.trim(), false) === comparable(text.trim(), false)) return known;
  throw new InputError(
    `the id ${quote(id)} has two questions, ${quote(known)} and ${quote(text)}. Give each question its own id.`,
  );
}

/** A record, and its key or position in its batch. */
export type Entry = [key: string | number, record: unknown];

/** Gives `read` each of the records that `entriesIn` finds, and counts them. */
export async function eachRecord(
  batches: AsyncIterable<Data>,
  entriesIn: (value: unknown) => Entry[],
  read: (record: Fields) => void,
): Promise<number> {
  let total = 0;
  for await (const { value, placeOf, format } of batches) {
    for (const [key, record] of at(() => placeOf([]), () => entriesIn(value))) {
      at(() => placeOf([key]), () => {
        if (!isRecord(record)) throw new InputError('expected an object with a query\'s "id" and its documents.');
        read(new Fields(record, format === "csv"));
      });
      total++;
    }
  }
  return total;
}

/** A record for each query or row, however the file arranges them. */
export function recordsIn(value: unknown, side: Side): Entry[] {
  if (Array.isArray(value)) return [...value.entries()];
  if (!isRecord(value)) throw new InputError("expected a list of records, or an object with a key for each query.");
  const listName = side === "qrels" ? "relevant_ids" : "retrieved";
  const { queries, relevant_docs: relevant } = value;
  if (side === "qrels" && isRecord(queries) && isRecord(relevant)) {
    return Object.entries(relevant).map(([id, docs]) => [id, { id, question: queries[id], [listName]: docs }]);
  }
  if ("mteb_model_meta" in value) return recordsIn(mtebPredictions(value), side);

  const fields = new Fields(value);
  const query = fields.get("recordId") ?? fields.get("question");
  if (fields.names.has("doc", ...LIST_ROLES[side])) {
    if (idOf(query) !== undefined) return [["", value]];
    if (Array.isArray(query)) return query.map((_, index) => ["", rowOf(value, index)]);
  }
  const wrapper = Object.keys(value).find((key) => isWrapper(value[key], side));
  const stray = Object.keys(value).find((key) => idOf(value[key]) !== undefined);
  if (wrapper !== undefined || stray !== undefined) {
    const key = wrapper ?? Object.keys(value).findLast((key) => typeof value[key] === "object") ?? stray!;
    throw new InputError(
      `expected queries at the top level, but the data seems to be wrapped in the key ${quote(key)}. ` +
        `Use --fields records=${clip(key, 80)} (fields), or save records with "id" and "${listName}".`,
    );
  }
  return Object.entries(value).map(([id, held]) => [
    id,
    isQueryRecord(held, side) ? { ...held, qid: id } : { id, [listName]: held },
  ]);
}

/** One row of an object that holds a list for each column. */
function rowOf(columns: Record<string, unknown>, index: number): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(columns).map(([name, cells]) => [name, Array.isArray(cells) ? cells[index] : cells]),
  );
}

function isQueryRecord(value: unknown, side: Side): value is Record<string, unknown> {
  if (!isRecord(value)) return false;
  const fields = new Fields(value);
  return LIST_ROLES[side].some((role) => typeof fields.get(role) === "object");
}

/** Whether a key's value holds queries, where one query's documents should be. */
function isWrapper(value: unknown, side: Side): boolean {
  if (Array.isArray(value)) {
    const [first] = value;
    if (!isRecord(first)) return false;
    const names = new Names(Object.keys(first));
    const isRow = names.has("query") && value.some((row) => row?.[names.get("query")!] !== first[names.get("query")!]);
    return isRow || (names.has("query", "recordId") && isQueryRecord(first, side));
  }
  if (!isRecord(value) || isQueryRecord(value, side) || hitList(value)) return false;
  return Object.values(value).some((inner) => !isBlank(inner) && (Array.isArray(inner) || isRecord(inner)));
}

/** MTEB nests predictions by subset and split. */
function mtebPredictions({ mteb_model_meta: _model, ...subsets }: Record<string, unknown>): unknown {
  const splits = Object.entries(subsets).flatMap(([subset, held]) =>
    Object.entries(held ?? {}).map(([split, predictions]) => ({ name: `${subset}.${split}`, predictions }))
  );
  if (splits.length === 1) return splits[0].predictions;
  const names = someOf(splits.map(({ name }) => name)) || "none";
  throw new InputError(`MTEB predictions must hold one subset and split, and these hold ${names}. Keep one.`);
}
