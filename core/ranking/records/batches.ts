import { parse as parseStart } from "jsonc-parser";
import { InputError, quote } from "../../base/error.ts";
import { suggest } from "../../base/suggest.ts";
import { isRecord } from "../../base/values.ts";
import { isOverruled, NAMES, Names, type Role } from "../../cases/names.ts";
import { parseData } from "../../input/data.ts";
import type { Header } from "../../input/header.ts";
import { filledLines, parseJson } from "../../input/json.ts";
import { inMebibytes, LIMITS } from "../../input/limits.ts";
import { Mapper, rolesOf } from "../../input/mapping.ts";
import type { Source } from "../../input/source.ts";
import { lineBreaksIn, type Opened, SAMPLE_BYTES, textOf } from "../scan/opened.ts";

/** Some of a file's records as a list, or some of its keys as an object. */
export interface Batch {
  value: unknown;
  /** `file:line` of an item or key. For errors only. */
  placeOf(key: string | number): string;
  isTable?: boolean;
}

/** Where a piece of text may be cut between records, or -1. It is shown every piece, in order. */
type Cutter = (piece: string) => number;

/** An object with one of these keys makes sense only as a whole. */
const WHOLE_KEYS = ["mteb_model_meta", "queries", "corpus", "relevant_docs"];
const NUMBER_ROLES = ["score", "distance", "grade"] as const;
const USUAL_ROLES = "id question tags relevant_ids grades snippets doc_id relevance retrieved score rank text".split(
  " ",
);
const SAMPLED_BRACKETS = 2000;

export function looksLikeJson(sample: string): boolean {
  return /^\s*(?:\/\/|\{|\[\s*[{["\d/])/.test(sample);
}

/** As much of the first JSON value as the sample holds. The parser recurses, so it is not shown every bracket. */
export function firstValue(sample: string): unknown {
  const tooMany = sample.matchAll(/[[{]/g).drop(SAMPLED_BRACKETS).next().value;
  return parseStart(sample.slice(0, tooMany?.index), [], { allowTrailingComma: true });
}

/** Reads a table with this header, or else JSON, JSONL or YAML, holding little of it at a time. */
export function batchesOf(opened: Opened, header?: Header): AsyncGenerator<Batch> {
  const batches = writtenBatches(opened, header);
  return opened.source.fields ? mappedBatches(batches, opened.source) : batches;
}

async function* mappedBatches(batches: AsyncGenerator<Batch>, source: Source): AsyncGenerator<Batch> {
  // In a row for each document, "id" and "input" would not be taken for the query's.
  const { id, input, ...others } = source.fields!;
  const renamed = { ...source, fields: { ...id && { qid: id }, ...input && { question: input }, ...others } };
  const roles = rolesOf(renamed).map(([role]) => role);
  const [unknown] = new Names(roles).others(...Object.keys(NAMES) as Role[]);
  if (unknown) throw new InputError(`${source.name}: unknown role ${quote(unknown)}. ${suggest(unknown, USUAL_ROLES)}`);
  const mapper = new Mapper(renamed, (name) => isOverruled(name, roles));
  for await (const batch of batches) yield { ...batch, value: mapper.map(batch.value, batch.isTable ?? false) };
  mapper.finish();
}

function writtenBatches(opened: Opened, header?: Header): AsyncGenerator<Batch> {
  const { sample, source } = opened;
  if (header) return tableBatches(opened, header);
  if (source.fields?.records || !looksLikeJson(sample) || /^\s*\/[/*]/m.test(sample)) return whole(opened);
  // The first line is a whole object and another follows, or it is too long to tell and the name says so.
  if (/^\s*\{.*\}\s*[\r\n]\s*\{/.test(sample)) return lineBatches(opened, parseJson);
  if (sample.length < SAMPLE_BYTES / 4) return whole(opened);
  const first = firstValue(sample);
  const keys = isRecord(first) ? Object.keys(first) : [];
  const isOneRecord = new Names(keys).has("recordId", "question");
  const isOneLine = /^\s*\{.*$/.test(sample);
  if (isOneLine && (isOneRecord || /\.(jsonl|ndjson)\b/i.test(source.name))) return lineBatches(opened, parseJson);
  return isOneRecord || keys.some((key) => WHOLE_KEYS.includes(key)) ? whole(opened) : memberBatches(opened);
}

export async function* lineBatches(
  opened: Opened,
  parseLine: (text: string, name: string, line: number) => unknown,
): AsyncGenerator<Batch> {
  const { name } = opened.source;
  for await (const { text, line } of cutUp(opened, (piece) => piece.lastIndexOf("\n"))) {
    const lines = filledLines(text, line);
    const value = lines.map(({ content, line }) => parseLine(content, name, line));
    yield { value, placeOf: (index) => `${name}:${lines[Number(index)]?.line}` };
  }
}

async function* whole(opened: Opened): AsyncGenerator<Batch> {
  for await (const { text } of cutUp(opened, () => -1)) {
    const data = await parseData(text, opened.source);
    yield { value: data.value, placeOf: (key) => data.placeOf([key]) };
  }
}

async function* tableBatches(opened: Opened, header: Header): AsyncGenerator<Batch> {
  const { parseCsv } = await import("../../input/csv.ts");
  const { name } = opened.source;
  const headerLine = opened.sample.slice(header.start, header.end);
  let seen = 0;
  let isQuoted = false;
  let previous = "\n";
  const atRowEnd: Cutter = (piece) => {
    let cut = -1;
    for (let at = 0; at < piece.length; previous = piece[at++]) {
      // A quote in the middle of a bare cell, as in 5" disk, opens nothing.
      if (piece[at] === '"') isQuoted = !isQuoted && `"\n\r${header.delimiter}`.includes(previous);
      else if (piece[at] === "\n" && !isQuoted && seen + at > header.end) cut = at;
    }
    seen += piece.length;
    return cut;
  };
  for await (const { text, line } of cutUp(opened, atRowEnd)) {
    const { value, lineOf } = line === 1
      ? parseCsv(text, name, header)
      : parseCsv(`${headerLine}\n${text}`, name, { ...header, start: 0, line: line - 1 - lineBreaksIn(headerLine) });
    if (header.delimiter === ";") usePoints(value as Record<string, string>[], header);
    yield { value, placeOf: (index) => `${name}:${lineOf([index])}`, isTable: true };
  }
}

/** Where semicolons separate the cells, a comma in a number is its decimal mark. */
function usePoints(rows: Record<string, string>[], header: Header): void {
  const names = new Names(header.names);
  for (const column of NUMBER_ROLES.map((role) => names.get(role)).filter((name) => name !== undefined)) {
    for (const row of rows) row[column] &&= row[column].replace(/^(\s*-?\d+),(?=\d+(?:e[+-]?\d+)?\s*$)/i, "$1.");
  }
}

/** One large list or object, cut at its outermost commas. */
async function* memberBatches(opened: Opened): AsyncGenerator<Batch> {
  const { name } = opened.source;
  const [opening, closing] = opened.sample.trimStart().startsWith("[") ? "[]" : "{}";
  let depth = 0;
  let isInString = false;
  let isEscaped = false;
  const atComma: Cutter = (piece) => {
    let cut = -1;
    for (let at = 0; at < piece.length; at++) {
      const character = piece[at];
      if (isEscaped) isEscaped = false;
      else if (character === '"') isInString = !isInString;
      else if (isInString) isEscaped = character === "\\";
      else if (character === "[" || character === "{") depth++;
      else if (character === "]" || character === "}") depth--;
      else if (character === "," && depth === 1) cut = at;
    }
    return cut;
  };
  let before = "";
  for await (const { text, line, isLast } of cutUp(opened, atComma)) {
    const value = parseJson(before + text + (isLast ? "" : closing), name, line);
    yield { value, placeOf: () => `${name}, from line ${line}` };
    before = opening;
  }
}

/** The text between cuts, without the character at each cut. */
async function* cutUp(opened: Opened, cutter: Cutter): AsyncGenerator<{ text: string; line: number; isLast: boolean }> {
  let held = "";
  let line = 1;
  for await (const piece of textOf(opened)) {
    const cut = cutter(piece);
    if (cut >= 0) {
      const text = held + piece.slice(0, cut);
      yield { text, line, isLast: false };
      line += lineBreaksIn(text) + lineBreaksIn(piece[cut]);
      held = "";
    }
    held += piece.slice(cut + 1);
    if (held.length <= LIMITS.documentBytes) continue;
    const limit = inMebibytes(LIMITS.documentBytes);
    throw new InputError(`${opened.source.name}: larger than the limit of ${limit}. Save it as JSONL.`);
  }
  yield { text: held, line, isLast: true };
}
