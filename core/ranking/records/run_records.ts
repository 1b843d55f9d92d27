import { InputError, quote } from "../../base/error.ts";
import { isRecord } from "../../base/values.ts";
import type { Data } from "../../input/data.ts";
import { idOf, listIn, unpacked } from "../../input/lists.ts";
import { fieldsHint } from "../../input/mapping.ts";
import { LIST_ROLES } from "../../input/names.ts";
import { at } from "../../input/parsed.ts";
import { listPaths } from "../../input/path.ts";
import { isError } from "../../trials/failure.ts";
import { chromaHits, type Hit, type HitFields, hitList, hitOf, namedParts, requireWhole } from "../../trials/hits.ts";
import { twoSystems } from "../scan/collector.ts";
import { type Purpose, requireNoValue } from "../scan/layout.ts";
import { Rows } from "../scan/rows.ts";
import { numberOf } from "./numbers.ts";
import type { ListRanker, SeenHit } from "./list_ranker.ts";
import type { Qrels } from "./qrels.ts";
import { eachRecord, type Fields, oneQuestion, recordsIn } from "./records.ts";

/** The hits of a query that are ordered by a number, and so must all be seen first. */
interface Unordered {
  query: number;
  rows: Rows;
  hits: SeenHit[];
  purpose: Purpose;
  system?: string;
  question?: string;
}

/** Places a run that has a record for each query, or a row with text for each hit. */
export async function placeRecords(
  batches: AsyncIterable<Data>,
  { name, qrels, ranker }: { name: string; qrels: Qrels; ranker: ListRanker },
  options: HitFields & { orderBy?: Purpose },
): Promise<void> {
  const { orderBy = "score", docId } = options;
  const unordered = new Map<string, Unordered>();
  const add = (group: Unordered, hit: Hit, score: number, rank: number): void => {
    const seen = ranker.see(group.query, hit, group.hits.length);
    group.hits.push(seen);
    group.rows.add(seen.chunk, score, rank);
  };
  const sorted = ({ rows, hits, purpose }: Unordered): SeenHit[] => ranker.sorted(rows, hits, purpose);

  const readRow = (record: Fields, id: string, query: number, question: string | undefined): void => {
    const { names, values } = record;
    const isScored = names.has("score", "distance");
    const isDistance = !names.has("score");
    if (!isScored && !names.has("rank") && !docId) requireNoValue(names, orderBy, values);
    const purpose = orderBy === "rank" || !isScored ? "rank" : isDistance ? "distance" : "score";
    const system = idOf(record.get("system"));
    const group = unordered.get(id) ?? { query, rows: new Rows(), hits: [], purpose, system };
    unordered.set(id, group);
    group.question = oneQuestion(id, group.question, question);
    if (group.system !== system) throw new InputError(twoSystems(id, group.system ?? "", system ?? ""));
    const { doc, text = record.get("docText") } = namedParts(values, options);
    const hit = { id: idOf(record.get("doc")), doc, text: typeof text === "string" ? text : undefined };
    const score = isScored ? numberOf(record.get(isDistance ? "distance" : "score"), "score") : 0;
    add(group, hit, score, names.has("rank") ? numberOf(record.get("rank"), "rank") : 0);
  };

  const listedHits = (record: Fields, query: number): SeenHit[] => {
    const listed = listIn(record.get("retrieved") ?? record.get("doc"), record.names.get("retrieved") ?? "", "ids");
    requireWhole(listed);
    const items = chromaHits(record.values) ?? hitList(listed);
    if (items) return withTexts(items, record, options).map((hit, position) => ranker.see(query, hit, position));
    if (!isRecord(listed) || Object.values(listed).some((score) => isRecord(score) || Array.isArray(score))) {
      const hint = fieldsHint(record.values, "retrieved=PATH");
      throw new InputError(`the hits must be a list, or {id: score}. ${hint}`);
    }
    const group: Unordered = { query, rows: new Rows(), hits: [], purpose: orderBy };
    for (const [id, score] of Object.entries(listed)) add(group, hitOf(id, options), numberOf(score, "score"), 0);
    return sorted(group);
  };

  let first: Fields | undefined;
  await eachRecord(batches, (value) => recordsIn(value, "run"), (record) => {
    const hasList = record.names.has(...LIST_ROLES.run) || Array.isArray(unpacked(record.get("doc")));
    const isRow = !hasList && (record.names.has("doc") || (docId !== undefined && record.names.has("query")));
    first ??= record;
    // Some writers leave out an empty list. Anything in its place may be the report of a failure.
    if (!hasList && !isRow && (record === first || record.newValues(first).length > 0)) {
      refuseOutage(record);
      throw new InputError(
        'no hits in this record. Name them "retrieved" or "doc_id", or give an empty list if the search found ' +
          `nothing. Its paths are: ${listPaths(record.values)}.`,
      );
    }
    const { id, text } = record.query(isRow);
    const query = findQuery(ranker, qrels, id, text);
    if (query < 0) ranker.run.onlyInRun.add(id);
    else if (text !== undefined) (qrels.details[query] ??= {}).text ??= text;
    if (isRow) return readRow(record, id, query, text);
    if (query < 0) return;
    if (ranker.run.present[query]) {
      throw new InputError(`the query ${quote(id)} has a second list of hits. Keep one, or a file for each system.`);
    }
    refuseOutage(record);
    ranker.place(query, listedHits(record, query));
    ranker.run.spent ??= { latency_s: [], cost_usd: [] };
    for (const [name, amounts] of Object.entries(ranker.run.spent)) {
      if (typeof record.values[name] === "number") amounts[query] = record.values[name];
    }
  });
  for (const group of unordered.values()) {
    const hits = sorted(group);
    if (group.query >= 0) at(() => name, () => ranker.place(group.query, hits));
  }
}

/** A failed search is an error: scored on what it has in the baseline, it would hide a later drop. */
function refuseOutage(record: Fields): void {
  const error = record.get("error");
  if (!isError(error)) return;
  throw new InputError(
    `this query has the error ${quote(typeof error === "string" ? error : JSON.stringify(error))}. ` +
      'Run it again, or remove "error" to score what it has.',
  );
}

/** By its id, or by its question where the labels have that for an id. */
function findQuery({ queries }: ListRanker, qrels: Qrels, id: string, text: string | undefined): number {
  const byId = queries.findText(id);
  if (byId >= 0 || text === undefined) return byId;
  // A sheet's cells lose their padding, and a script that read the same sheet keeps it.
  const asked = queries.findText(text) >= 0 ? text : text.trim();
  const byText = queries.findText(asked);
  return byText >= 0 && (id === text || qrels.queries.text(byText) === asked) ? byText : -1;
}

/** Ragas keeps the hits' texts in a list beside their ids, or has no ids. */
function withTexts(items: readonly unknown[], record: Fields, fields: HitFields): Hit[] {
  const hits = items.map((item) => hitOf(item, fields));
  const name = record.names.get("retrievedTexts");
  const texts = name === undefined ? undefined : unpacked(record.values[name]);
  const textHit = (item: unknown): Hit => typeof item === "string" ? { text: item } : hitOf(item, fields);
  if (name !== undefined && hits.length === 0) return [listIn(texts, name, "texts")].flat().map(textHit);
  if (!Array.isArray(texts) || texts.length !== hits.length) return hits;
  return hits.map((hit, index) => ({ ...hit, text: hit.text ?? textHit(texts[index]).text }));
}
