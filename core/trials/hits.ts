import { InputError, quote } from "../base/error.ts";
import { isRecord } from "../base/values.ts";
import { idOf, unpacked } from "../input/lists.ts";
import { listPaths, valueAt } from "../input/path.ts";
import { partialSearchIn } from "./failure.ts";

/** One retrieved chunk or document. */
export interface Hit {
  id?: string;
  /** What `docId` names. */
  doc?: string;
  text?: string;
}

/** The paths that the user gives to a hit's document and text. */
export interface HitFields {
  docId?: string;
  docText?: string;
}

/** Where frameworks and search engines put a hit's fields, if not on the hit itself. */
const WRAPPERS = new Set(["node", "kwargs", "document", "_source", "payload", "fields", "properties"]);
const IDS = firstOf(
  "id _id id_ chunk_id chunkId node_id doc_id docId docid document_id documentId docno corpus_id passage_id pid " +
    "metadata.id metadata.chunk_id metadata.doc_id",
  idOf,
);
/** Weaviate's, OpenAI's and Bedrock's, for a hit that has no other. */
const STORE_IDS = firstOf(
  "uuid _additional.id file_id metadata.x-amz-bedrock-kb-chunk-id location.s3Location.uri",
  idOf,
);
const TEXTS = firstOf(
  "text page_content pageContent content contents chunk_text passage body " +
    "text_resource.text metadata.text content.text",
  textOf,
);
/** Where a response has its list of hits. */
const LISTS = [
  "hits.hits", // Elasticsearch
  "hits",
  "matches", // Pinecone's query
  "result.hits", // Pinecone's search
  "points", // Qdrant
  "documents", // Haystack
  "retriever.documents",
  "source_nodes", // LlamaIndex
  "objects", // Weaviate
  "root.children", // Vespa
  "value", // Azure AI Search
  "retrievalResults", // Bedrock
  "data", // OpenAI's vector stores
];

/** Reads one part of a hit, or gives `undefined`. */
type Reader = (hit: Record<string, unknown>) => string | undefined;

/** The first of these dotted paths that has a value. `valueAt` does more, at several times the cost. */
function firstOf(paths: string, read: (value: unknown) => string | undefined): Reader {
  const steps = paths.split(" ").map((path) => path.split("."));
  return (hit) => {
    const keys = Object.keys(hit);
    let found: string | undefined;
    for (const path of steps) {
      if (!keys.includes(path[0])) continue;
      found = read(path.reduce<unknown>((parent, key) => parent?.[key as keyof object], hit)) ?? found;
      if (found) break;
    }
    return found;
  };
}

/** What is in the hit, or else in its wrappers. An empty text is the last resort. */
function partOf(hit: Record<string, unknown>, read: Reader): string | undefined {
  let found = read(hit);
  if (found) return found;
  for (const key in hit) {
    if (!found && WRAPPERS.has(key) && isRecord(hit[key])) found = partOf(hit[key], read) ?? found;
  }
  return found;
}

/** A text, or a list of texts or of text blocks. */
function textOf(value: unknown): string | undefined {
  if (!Array.isArray(value)) return typeof value === "string" ? value : idOf(value);
  return idOf(value.map((part) => part?.text ?? part).filter((part) => typeof part === "string").join("\n"));
}

/** A list of hits, or the one inside a response. */
export function hitList(value: unknown): unknown[] | undefined {
  const response = unpacked(value);
  if (!isRecord(response)) return Array.isArray(response) ? response : undefined;
  return chromaHits(response) ?? blockHits(response) ??
    LISTS.map((path) => valueAt(response, path)).find(Array.isArray) ??
    // Vespa leaves out an empty list.
    (valueAt(response, "root.fields.totalCount") === 0 ? [] : undefined);
}

/** The hits of a search that partly failed would score as a worse ranking. */
export function requireWhole(response: unknown): void {
  const fault = partialSearchIn(response);
  if (fault) throw new InputError(`${fault}. Run the search again.`);
}

/** Chroma keeps each field in a list of its own, inside a list with an item for each query that was sent. */
export function chromaHits({ ids, documents, metadatas }: Record<string, unknown>): unknown[] | undefined {
  const lists = [ids, documents, metadatas].map(unpacked);
  if (!Array.isArray(lists[0]) || (documents === undefined && metadatas === undefined)) return undefined;
  const isNested = Array.isArray(lists[0][0]);
  if (isNested && lists[0].length > 1) throw new InputError("the result is of several queries. Save each one's alone.");
  const [idList, texts, metadata] = lists.map((list) => isNested ? valueAt(list, "[0]") : list) as unknown[][];
  return idList.map((id, at) => ({ id, text: texts?.[at], metadata: metadata?.[at] }));
}

/** An MCP tool that returns a list sends a text block for each item, or one block with all of it. */
function blockHits({ content }: Record<string, unknown>): unknown[] | undefined {
  if (!Array.isArray(content) || !content.every((block) => block?.type === "text")) return undefined;
  const items = content.map(({ text }) => unpacked(text));
  // A block of words may be an id or a text, and the labels show which.
  if (items.length !== 1) {
    return items.map((item) => typeof item === "string" && /\s/.test(item) ? { id: item, text: item } : item);
  }
  const [only] = items;
  // A lone text may be an apology, and an object with a list a response that we do not know.
  const isHit = isRecord(only) && !Object.values(only).some(Array.isArray);
  return hitList(only) ?? (isHit ? items : undefined);
}

/** Reads an id, an object, or a pair of either with a score. */
export function hitOf(value: unknown, fields: HitFields = {}): Hit {
  const item = Array.isArray(value) && value.length === 2 && typeof value[1] === "number" ? value[0] : value;
  if (isRecord(item)) {
    const { doc, text } = namedParts(item, fields);
    // Outside Azure AI Search, `chunk` is as often a chunk's number.
    const chunk = "@search.score" in item && typeof item.chunk === "string" ? item.chunk : undefined;
    return { id: partOf(item, IDS) ?? partOf(item, STORE_IDS), doc, text: text ?? partOf(item, TEXTS) ?? chunk };
  }
  const id = idOf(item);
  if (id === undefined) throw new InputError("a list must hold ids, [id, score] pairs or objects. Correct this one.");
  const path = fields.docId ?? fields.docText;
  if (path !== undefined) throw new InputError(noFields(path));
  return { id };
}

export function noFields(path: string): string {
  return `the hits are plain ids, with no field ${quote(path)}. To take a part of each id, use --doc-id-pattern.`;
}

/** What the user's paths lead to. Every hit must have it. */
export function namedParts(hit: Record<string, unknown>, { docId, docText }: HitFields): Omit<Hit, "id"> {
  return { doc: docId && requiredPart(hit, docId, "id"), text: docText && requiredPart(hit, docText, "text") };
}

function requiredPart(hit: Record<string, unknown>, path: string, what: "id" | "text"): string {
  const found = partOf(hit, (inner) => (what === "id" ? idOf : textOf)(valueAt(inner, path)));
  if (found !== undefined) return found;
  throw new InputError(`a hit has no ${what} at ${quote(path)} (--doc-${what}). It has ${listPaths(hit)}.`);
}
