import { parse as parseStart } from "jsonc-parser";
import { Buffer } from "node:buffer";
import { isRecord } from "../../base/values.ts";
import { type Cutter, cutUp, SAMPLE_BYTES } from "../../input/bytes.ts";
import { type Data, placed, unmappedBatches } from "../../input/data.ts";
import type { Header } from "../../input/header.ts";
import { isNamedJsonl, parseJson, startsAsLines } from "../../input/json.ts";
import { mapped } from "../../input/mapping.ts";
import { NAMES, Names, type Role } from "../../input/names.ts";
import { looksLikeJson, type Opened } from "../scan/opened.ts";

/** An object with one of these keys makes sense only as a whole. */
const WHOLE_KEYS = ["mteb_model_meta", "queries", "corpus", "relevant_docs"];
const USUAL_ROLES = "id question tags relevant_ids grades snippets doc_id relevance retrieved score rank text";
const SAMPLED_BRACKETS = 2000;
const [QUOTE, BACKSLASH, COMMA, LINE_FEED] = Buffer.from('"\\,\n');
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from("[]{}");

/** As much of the first JSON value as the sample holds. The parser recurses, so it is not shown every bracket. */
export function firstValue(sample: string): unknown {
  const tooMany = sample.matchAll(/[[{]/g).drop(SAMPLED_BRACKETS).next().value;
  return parseStart(sample.slice(0, tooMany?.index), [], { allowTrailingComma: true });
}

/** Reads a table with this header, or else JSON, JSONL or YAML, some records or keys at a time. */
export function batchesOf(opened: Opened, header?: Header): AsyncGenerator<Data> {
  const { source, chunks } = opened;
  const batches = header
    ? tableBatches(opened, header)
    : isLargeCollection(opened)
    ? memberBatches(opened)
    : unmappedBatches(source, {}, chunks);
  if (!source.fields) return batches;
  // In a row for each document, "id" and "input" would not be taken for the query's.
  const { id, input, ...others } = source.fields;
  const renamed = { ...source, fields: { ...id && { qid: id }, ...input && { question: input }, ...others } };
  return mapped(
    batches,
    renamed,
    USUAL_ROLES.split(" "),
    (role) => new Names([role]).has(...Object.keys(NAMES) as Role[]),
  );
}

/** Whether it is one JSON list or object, with no comments, whose members can be read apart. */
function isLargeCollection({ source, sample }: Opened): boolean {
  if (sample.length < SAMPLE_BYTES / 4 || source.fields?.records || isNamedJsonl(source.name)) return false;
  if (!looksLikeJson(sample) || /^\s*\/[/*]/m.test(sample) || startsAsLines(sample)) return false;
  const first = firstValue(sample);
  const keys = isRecord(first) ? Object.keys(first) : [];
  return !new Names(keys).has("recordId", "question") && !keys.some((key) => WHOLE_KEYS.includes(key));
}

async function* tableBatches({ source, sample, chunks }: Opened, header: Header): AsyncGenerator<Data> {
  const { parseRows } = await import("../../input/csv.ts");
  const beforeCell = Buffer.from(`"\n\r${header.delimiter}`);
  let headerLeft = Buffer.byteLength(sample.slice(0, header.end));
  let isQuoted = false;
  let previous = LINE_FEED;
  const atRowEnd: Cutter = (chunk) => {
    let cut = 0;
    for (let at = 0; at < chunk.length; previous = chunk[at++]) {
      // A quote in the middle of a bare cell, as in 5" disk, opens nothing.
      if (chunk[at] === QUOTE) isQuoted = !isQuoted && beforeCell.includes(previous);
      else if (chunk[at] === LINE_FEED && !isQuoted && at >= headerLeft) cut = at + 1;
    }
    headerLeft -= chunk.length;
    return cut;
  };
  const names = new Names(header.names);
  // Where semicolons separate the cells, a comma in a number is its decimal mark.
  const numbers = header.delimiter === ";" ? names.all("score", "distance", "grade") : [];
  for await (const { text, line } of cutUp(source, chunks, atRowEnd)) {
    const rows = line === 1
      ? parseRows(text.slice(header.end), source.name, header)
      : parseRows(`\n${text}`, source.name, { ...header, lastLine: line - 1 });
    for (const row of rows.value as Record<string, string>[]) {
      for (const name of numbers) row[name] = row[name].replace(/^(\s*-?\d+),(?=\d+(?:e[+-]?\d+)?\s*$)/i, "$1.");
    }
    yield placed(rows, source);
  }
}

/** One large list or object, cut at its outermost commas. */
async function* memberBatches({ source, sample, chunks }: Opened): AsyncGenerator<Data> {
  const [opening, closing] = sample.trimStart().startsWith("[") ? "[]" : "{}";
  let depth = 0;
  let isInString = false;
  let isEscaped = false;
  const atComma: Cutter = (chunk) => {
    let cut = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (isEscaped) isEscaped = false;
      else if (byte === QUOTE) isInString = !isInString;
      else if (isInString) isEscaped = byte === BACKSLASH;
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
      else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
      else if (byte === COMMA && depth === 1) cut = at + 1;
    }
    return cut;
  };
  let before = "";
  for await (const { text, line, isLast } of cutUp(source, chunks, atComma)) {
    const value = parseJson(before + (isLast ? text : text.slice(0, -1) + closing), source.name, line);
    yield { source, format: "json", value, placeOf: () => `${source.name}, from line ${line}` };
    before = opening;
  }
}
