import { InputError } from "../../base/error.ts";
import { isRecord } from "../../base/values.ts";
import { findHeader, type Header } from "../../input/header.ts";
import { Names } from "../../input/names.ts";
import { type Columns, columnsFault, hasDistances, namedColumns } from "../scan/columns.ts";
import type { Layout, RecordLayout } from "../scan/layout.ts";
import { SAMPLE_BYTES } from "../scan/opened.ts";
import { positionalLayout } from "../scan/positional.ts";
import type { Purpose } from "../scan/scanner.ts";
import { MAX_FIELDS } from "../scan/splitters.ts";
import { Window } from "../scan/window.ts";
import { firstValue, looksLikeJson } from "./batches.ts";
import { isDataOrComment } from "./route.ts";

/** Detects the format from the window's first bytes, and skips any title and header. */
export function detectLayout(window: Window, purpose: Purpose): Layout {
  const sample = window.text(0, Math.min(window.end, SAMPLE_BYTES));
  const isWhole = window.end <= SAMPLE_BYTES;
  if (isWhole && holdsNothing(sample)) {
    throw new InputError(`${window.source.name}: the file is empty. Check the step that wrote it.`);
  }
  if (looksLikeJson(sample)) return jsonLayout(window, sample, purpose);
  const header = findHeader(sample, (names) => isHeader(names, purpose), [",", "\t", ";", "|", " "]);
  if (!header) return positionalLayout(window, sample, isWhole, purpose);
  window.line = header.line;
  const layout = headerLayout(window, header, purpose);
  window.line = header.lastLine;
  window.at = new TextEncoder().encode(sample.slice(0, header.end)).length;
  return layout;
}

export function holdsNothing(sample: string): boolean {
  return !/[^\s[\]]/.test(sample);
}

function isHeader(names: string[], purpose: Purpose): boolean {
  const { query, doc } = namedColumns(names, purpose);
  return query >= 0 && doc >= 0 && names[0] !== "#" && !isDataOrComment(names);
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

function jsonLayout(window: Window, sample: string, purpose: Purpose): Layout {
  const value = firstValue(sample);
  const isList = Array.isArray(value);
  const record = isList ? value[0] : value;
  if (isList && !isRecord(record)) throw window.error("expected a list of objects with query_id and doc_id.");
  const names = Object.keys(record ?? {});
  // A query may be called "query" too, but holds a list or an object.
  const isRow = names.some((name) => typeof record[name] !== "object") && namedColumns(names, purpose).query >= 0;
  if (!isList && !isRow) return { syntax: "nested", description: "JSON by query" };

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
