import { InputError, quote } from "../base/error.ts";
import { someOf } from "../base/text.ts";
import { isRecord } from "../base/values.ts";
import { idOf, unpacked } from "../input/lists.ts";

/** One retrieved chunk or document. */
export interface Hit {
  id?: string;
  /** What `docId` names. */
  doc?: string;
  text?: string;
}

/** Where frameworks put a hit's fields: on it, or inside LlamaIndex's, LangChain's, Elasticsearch's or Qdrant's key. */
const WRAPPERS = ["node", "kwargs", "document", "_source", "payload"];

const PATHS = {
  id: pathsOf(
    "id _id id_ chunk_id chunkId node_id doc_id docId docid document_id documentId docno corpus_id passage_id pid " +
      "metadata.id metadata.chunk_id metadata.doc_id",
  ),
  text: pathsOf(
    "text page_content pageContent content contents chunk_text passage body text_resource.text metadata.text",
  ),
  /** Lists of hits inside a search engine's response. */
  hits: pathsOf("hits.hits hits matches points documents source_nodes retriever.documents"),
};

function pathsOf(paths: string): string[][] {
  return paths.split(" ").map((path) => path.split("."));
}

/** The value at a path, where a step may also lead into JSON in a cell. */
function valueAt(value: unknown, path: readonly string[]): unknown {
  for (const key of path) {
    const parent = unpacked(value);
    if (typeof parent !== "object" || parent === null || !Object.hasOwn(parent, key)) return undefined;
    value = (parent as Record<string, unknown>)[key];
  }
  return value;
}

function firstAt(hit: Record<string, unknown>, paths: readonly string[][]): string | undefined {
  for (const path of paths) {
    const found = idOf(valueAt(hit, path));
    if (found !== undefined) return found;
  }
  for (const key of WRAPPERS) {
    const inner = hit[key];
    const found = isRecord(inner) ? firstAt(inner, paths) : undefined;
    if (found !== undefined) return found;
  }
}

/** A list of hits, or the one inside a response. */
export function hitList(value: unknown): unknown[] | undefined {
  return [[], ...PATHS.hits].map((path) => valueAt(value, path)).find(Array.isArray);
}

/** Reads an id, an object, or a pair of either with a score. */
export function hitOf(value: unknown, docId?: string): Hit {
  const item = Array.isArray(value) && value.length === 2 && typeof value[1] === "number" ? value[0] : value;
  if (isRecord(item)) {
    const text = firstAt(item, PATHS.text) ?? (PATHS.text.some((path) => valueAt(item, path) === "") ? "" : undefined);
    return { id: firstAt(item, PATHS.id), doc: documentOf(item, docId), text };
  }
  const id = idOf(item);
  if (id === undefined) throw new InputError("a list must hold ids, [id, score] pairs or objects. Correct this one.");
  if (docId !== undefined) throw new InputError(noFields(docId));
  return { id };
}

export function noFields(docId: string): string {
  return `the hits are plain ids, with no field ${quote(docId)}. To take a part of each id, use --doc-id-pattern.`;
}

export function documentOf(hit: Record<string, unknown>, docId: string | undefined): string | undefined {
  if (docId === undefined) return undefined;
  // A sheet's column may have the whole path for its name, and is known in lower case.
  const found = firstAt(hit, [docId.split("."), [docId], [docId.toLowerCase().replace(/[\s-]+/g, "_")]]);
  if (found !== undefined) return found;
  const fields = fieldsOf(hit);
  throw new InputError(`a hit has no id at ${quote(docId)} (--doc-id). It has ${someOf(fields, fields.length, 12)}.`);
}

function fieldsOf(record: Record<string, unknown>): string[] {
  return Object.entries(record).flatMap(([key, value]) =>
    isRecord(value) ? fieldsOf(value).map((inner) => `${key}.${inner}`) : key
  );
}
