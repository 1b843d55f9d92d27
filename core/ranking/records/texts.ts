import { InputError } from "../../base/error.ts";
import { clip } from "../../base/text.ts";
import { isRecord } from "../../base/values.ts";
import { atLineEnd, cutUp } from "../../input/bytes.ts";
import type { RunContext } from "../../input/context.ts";
import { type Data, placed } from "../../input/data.ts";
import { findHeader } from "../../input/header.ts";
import { parseJsonLines } from "../../input/json.ts";
import { idOf } from "../../input/lists.ts";
import { isMappedHeader } from "../../input/mapping.ts";
import { Names } from "../../input/names.ts";
import { isFolder, type Source } from "../../input/source.ts";
import { unreadSheets } from "../../input/tables/table_file.ts";
import { nfc, singleSpaced } from "../../matching/text.ts";
import { hitOf } from "../../trials/hits.ts";
import { readDocuments } from "../documents.ts";
import { looksLikeJson, open, type Opened } from "../scan/opened.ts";
import { batchesOf } from "./batches.ts";
import { eachRecord, type Entry, type Fields, type QueryDetails } from "./records.ts";

const TABLE_NAME = /\.(?:csv|tsv|xlsx|parquet)(?:\.gz)?$/i;

export function excerptOf(text: string, length: number): string {
  const start = text.slice(0, length + 1);
  const spaced = /[\t-\r]| {2}/.test(start) ? singleSpaced(text.slice(0, 4 * length)) : start;
  return clip(spaced, length).trim();
}

/** Streams the documents past `take`. */
export function readCorpus(
  source: Source,
  take: (id: string, text: string) => void,
  context: RunContext,
): Promise<void> {
  if (isFolder(source)) return readDocuments(source, take, context);
  return eachText(source, "corpus", context, (record) => {
    const hit = hitOf(record.values);
    const id = source.fields?.id
      ? idOf(record.get("recordId"))
      : hit.id ?? idOf(record.get("doc") ?? record.get("recordId"));
    const text = hit.text ?? record.get("docText");
    if (id === undefined || typeof text !== "string") throw new InputError('a document needs an "id" and a "text".');
    take(nfc(id), text);
  });
}

export function readQueries(
  source: Source,
  take: (id: string, details: QueryDetails, record: Fields) => void,
  context: RunContext,
): Promise<void> {
  return eachText(source, "queries", context, (record) => {
    const { id, ...details } = record.query(false);
    take(id, details, record);
  });
}

/** Reads records, `{id: text}`, lines of an id, a tab and a text, or that part of a LlamaIndex question set. */
async function eachText(
  source: Source,
  part: "corpus" | "queries",
  { onProgress, onRead }: RunContext,
  read: (record: Fields) => void,
): Promise<void> {
  await using opened = await open(source, onProgress);
  const isHeader = (written: string[]): boolean => {
    if (isMappedHeader(source, written)) return true;
    const names = new Names(written);
    return names.has("recordId", "doc", "question") && names.has("docText", "recordQuestion", "tags") &&
      (written.length > 1 || part === "queries");
  };
  const header = looksLikeJson(opened.sample) ? undefined : findHeader(opened.sample, isHeader);
  const isTabbed = !header && !looksLikeJson(opened.sample) && /^[^\t\n]+\t/.test(opened.sample);
  if (!header && !isTabbed && TABLE_NAME.test(source.name)) {
    throw new InputError(`${source.name}: found no header row. It needs the columns id and text.`);
  }
  const batches = isTabbed ? tabbedBatches(opened) : batchesOf(opened, header);
  const total = await eachRecord(
    batches,
    (value) => textsIn(isRecord(value) && isRecord(value[part]) ? value[part] : value),
    read,
  );
  onRead?.(source.name, `${total} ${part === "corpus" ? "documents" : "queries"}${unreadSheets(opened.workbook)}`);
}

function textsIn(value: unknown): Entry[] {
  const recordOf = (item: unknown): object => isRecord(item) ? item : { text: item };
  if (Array.isArray(value)) return value.map((item, index) => [index, recordOf(item)]);
  if (!isRecord(value)) throw new InputError('expected records with an "id" and a "text", or {id: text}.');
  if (idOf(value.id ?? value._id) !== undefined && "text" in value) return [["", value]];
  return Object.entries(value).map(([id, item]) => {
    if (Array.isArray(item)) throw new InputError(`the data seems to be wrapped in the key "${clip(id, 80)}".`);
    return [id, { ...recordOf(item), id }];
  });
}

async function* tabbedBatches({ source, chunks }: Opened): AsyncGenerator<Data> {
  const parseLine = (line: string): object => {
    const [id, ...rest] = line.split("\t").map(unquoted);
    return { id: id.trim(), text: rest.length > 0 ? rest.join(" ") : undefined };
  };
  for await (const { text, line } of cutUp(source, chunks, atLineEnd)) {
    yield placed(parseJsonLines(text, source.name, line, parseLine), source);
  }
}

/** Only a cell that a CSV writer could have quoted: plain lines of tabs leave a text's own quotes as they are. */
function unquoted(cell: string): string {
  const inner = /^"(.*)"$/s.exec(cell)?.[1];
  return inner === undefined || inner.replaceAll('""', "").includes('"') ? cell : inner.replaceAll('""', '"');
}
