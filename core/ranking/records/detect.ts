import { InputError } from "../../base/error.ts";
import { DECIMAL } from "../../base/text.ts";
import { findHeader, type Header } from "../../input/header.ts";
import { LIMITS } from "../../input/limits.ts";
import { looksLikeJson } from "./batches.ts";
import { type Columns, columnsFault, hasDistances, namedColumns } from "../scan/columns.ts";
import { CLOSE_OBJECT, JsonCursor, OPEN_LIST, OPEN_OBJECT } from "../scan/json_cursor.ts";
import type { Layout, RecordLayout } from "../scan/layout.ts";
import { Names } from "../../input/names.ts";
import { lineBreaksIn, SAMPLE_BYTES } from "../scan/opened.ts";
import { positionalLayout } from "../scan/positional.ts";
import type { Purpose } from "../scan/scanner.ts";
import { MAX_FIELDS } from "../scan/splitters.ts";
import { COMMA, Window } from "../scan/window.ts";

/** An object whose first values are all lists or objects holds queries, and is no record. */
const LEADING_KEYS = 4;

/** Tells the format from the first filling of the window, and moves it past any title and header. */
export function detectLayout(window: Window, purpose: Purpose): Layout {
  const sample = window.text(0, Math.min(window.end, SAMPLE_BYTES));
  const isWhole = window.end <= SAMPLE_BYTES;
  if (isWhole && holdsNothing(sample)) {
    throw new InputError(`${window.source.name}: the file is empty. Check the step that wrote it.`);
  }
  if (looksLikeJson(sample)) return jsonLayout(window, purpose);
  const header = findHeader(sample, (names) => isHeader(names, purpose), [",", "\t", ";", "|", " "]);
  if (!header) return positionalLayout(window, sample, isWhole, purpose);
  window.line = header.line;
  const layout = headerLayout(window, header, purpose);
  window.line += lineBreaksIn(sample.slice(header.start, header.end));
  window.at = new TextEncoder().encode(sample.slice(0, header.end)).length;
  return layout;
}

export function holdsNothing(sample: string): boolean {
  return !/[^\s[\]]/.test(sample);
}

function isHeader(names: string[], purpose: Purpose): boolean {
  const { query, doc } = namedColumns(names, purpose);
  // Numbers mean a row of data whose ids happen to be column names, and "#" a comment.
  return query >= 0 && doc >= 0 && !names.some((name) => DECIMAL.test(name) && name !== "0") && !/^#/.test(names[0]);
}

function headerLayout(window: Window, { names, delimiter }: Header, purpose: Purpose): RecordLayout {
  if (names.length > MAX_FIELDS) throw window.error(`more than the limit of ${MAX_FIELDS} columns. Drop some.`);
  const columns = checkedColumns(window, names, purpose);
  const used = usedNames(names, columns);
  const system = new Names(names).indexOf("system");
  return {
    syntax: { delimiter },
    description: `a table with ${used.join(", ")}`,
    columns,
    minFields: delimiter === " " ? names.length : Math.max(...Object.values(columns)) + 1,
    fields: names.length,
    hasDistances: hasDistances(names),
    system: purpose === "qrels" || system < 0 ? undefined : system,
    hasTrailingText: false,
    hasComments: false,
    isRankAssumed: false,
  };
}

function jsonLayout(window: Window, purpose: Purpose): Layout {
  // Reading resolves escapes in place, so look at a copy.
  const copy = new Window(window.source);
  copy.append(window.bytes.subarray(0, Math.min(window.end, LIMITS.lineBytes)));
  copy.stop = copy.end;
  const cursor = new JsonCursor(copy);
  const isList = cursor.take(OPEN_LIST);
  const names: string[] = [];
  let hasScalar = false;
  try {
    if (!cursor.take(OPEN_OBJECT)) throw cursor.unexpected("objects with query_id and doc_id");
    do {
      cursor.key();
      names.push(copy.text(cursor.start, cursor.end));
      hasScalar ||= cursor.peek() !== OPEN_OBJECT && cursor.peek() !== OPEN_LIST;
      cursor.skipValue();
    } while ((hasScalar || names.length < LEADING_KEYS) && cursor.take(COMMA) && cursor.peek() !== CLOSE_OBJECT);
  } catch (error) {
    // Nested JSON does not fit the copy, and its own scanner reports its faults.
    if (isList || !(error instanceof InputError)) throw error;
  }
  if (!isList && !(hasScalar && namedColumns(names, purpose).query >= 0)) {
    return { syntax: "nested", description: "JSON by query" };
  }

  const named = checkedColumns(window, names, purpose);
  const keys = usedNames(names, named);
  const position = (column: number): number => column < 0 ? -1 : keys.indexOf(names[column]);
  return {
    syntax: { keys, isList },
    description: `JSON records with ${keys.join(", ")}`,
    columns: { query: 0, doc: 1, value: position(named.value), rank: position(named.rank) },
    minFields: keys.length,
    fields: keys.length,
    hasDistances: hasDistances(names),
    hasTrailingText: false,
    hasComments: false,
    isRankAssumed: false,
  };
}

function checkedColumns(window: Window, names: string[], purpose: Purpose): Columns {
  const columns = namedColumns(names, purpose);
  const fault = columnsFault(names, columns, purpose);
  if (fault) throw window.error(fault);
  return columns;
}

function usedNames(names: string[], { query, doc, value, rank }: Columns): string[] {
  return [query, doc, value, rank].filter((column) => column >= 0).map((column) => names[column]);
}
