import { InputError } from "../base/error.ts";
import { countKeys } from "../base/values.ts";
import { atLineEnd, checkSize, cutUp, type OnProgress, readUtf8 } from "./bytes.ts";
import { findHeader, type Header } from "./header.ts";
import { parseJsonLines, parseJsonOrLines, startsAsLines } from "./json.ts";
import { LIMITS } from "./limits.ts";
import { isMappedHeader, mapped, rolesOf } from "./mapping.ts";
import { type Parsed, type Path, type Placed, tooDeep } from "./parsed.ts";
import { headOf } from "./path.ts";
import type { Source } from "./source.ts";
import { refuseFormattedText, type WorkbookNotes } from "./tables/table_file.ts";

/** A parsed source, or a batch of its records, that can say where any part of it was written. */
export interface Data extends Placed {
  source: Source;
  workbook?: WorkbookNotes;
}

export interface DataOptions {
  /** Also accept a spreadsheet whose header has all of these columns. A list gives the names that one may have. */
  columns?: readonly (string | readonly string[])[];
  /** Whether a column's cells are compared as text, so that a workbook's number format would change them. */
  isText?(column: string): boolean;
  /** Rewrites a text that is in none of the formats into one that is. */
  prepare?(text: string): string;
  /** All that `fields` may name. */
  roles?: readonly string[];
  onProgress?: OnProgress;
  /** JSONL too comes as one batch. */
  isWhole?: boolean;
}

/** Reads JSON, JSONL, YAML or, when `columns` is given, CSV, .xlsx and Parquet, which all have the format `csv`. */
export async function readData(source: Source, options: DataOptions = {}): Promise<Data> {
  const [data] = await Array.fromAsync(readBatches(source, { ...options, isWhole: true }));
  return data;
}

/** As `readData`, but JSONL comes in batches of lines, so it may be larger than memory. */
export function readBatches(source: Source, options: DataOptions): AsyncGenerator<Data> {
  return mapped(unmappedBatches(source, options), source, options.roles);
}

/** `chunks` are the source's content, if it is already open. */
export async function* unmappedBatches(
  source: Source,
  options: DataOptions,
  chunks?: AsyncIterable<Uint8Array>,
): AsyncGenerator<Data> {
  const { name } = source;
  if (source.kind === "value" && !chunks) {
    if (countKeys(source.value, LIMITS.nesting) === undefined) throw tooDeep(name);
    return yield { source, format: "json", value: source.value, placeOf: () => name };
  }
  let workbook: WorkbookNotes | undefined;
  let isLines = options.isWhole || source.fields?.records ? false : undefined;
  let held = "";
  chunks ??= readUtf8(source, options.onProgress, (notes) => workbook = notes);
  for await (const { text, line } of cutUp(source, chunks, (chunk) => isLines === false ? 0 : atLineEnd(chunk))) {
    checkSize(source, held.length + text.length);
    const firstLine = held === "" ? line : 1;
    held += text;
    isLines ??= startsAsLines(held);
    if (!isLines) continue;
    yield placed(parseJsonLines(held, name, firstLine), source);
    held = "";
  }
  if (isLines) return;
  yield { ...placed(await parse(options.prepare?.(held) ?? held, source, options, workbook), source), workbook };
}

export function placed({ value, format, lineOf }: Parsed, source: Source): Data {
  return { source, format, value, placeOf: (path) => `${source.name}:${lineOf(path) ?? 1}` };
}

/** The part of `data` at `path`, still knowing its place in the file. */
export function partOf({ source, format, value: whole, placeOf }: Data, path: Path): Data {
  const value = path.reduce((parent, key) => (parent as Record<PropertyKey, unknown>)?.[key], whole);
  return { source, format, value, placeOf: (inner) => placeOf([...path, ...inner]) };
}

async function parse(text: string, source: Source, options: DataOptions, workbook?: WorkbookNotes): Promise<Parsed> {
  const { name } = source;
  const { columns, isText } = options;
  if (!/\S/.test(text)) throw new InputError(`${name}: the file is empty. Check the step that wrote it.`);
  const extension = workbook ? "csv" : /\.(\w+)(?:\.gz)?$/i.exec(name)?.[1].toLowerCase() ?? "";
  if (!["yaml", "yml"].includes(extension)) {
    const isSheet = ["csv", "tsv"].includes(extension);
    if (!isSheet && /^\s*(?:[[{]|\/[/*])/.test(text)) return parseJsonOrLines(text, name);
    const header = columns &&
      findHeader(text, (names) => isMappedHeader(source, names) || missingFrom(names, columns).length === 0);
    if (header) {
      if (workbook && isText) refuseFormattedText(source, text, header, workbook, isText);
      const { parseRows } = await import("./csv.ts");
      return parseRows(text.slice(header.end), name, header, workbook ? "rows" : "lines");
    }
    if (isSheet) throw new InputError(`${name}: ${headerFault(text, source, columns)}`);
    if (["json", "jsonl", "ndjson"].includes(extension)) return parseJsonOrLines(text, name);
  }
  return (await import("./yaml.ts")).parseYaml(text, name);
}

/** The columns that a header lacks, as a message names them. */
function missingFrom(header: Header["names"], columns: DataOptions["columns"] = []): string[] {
  return columns.map((column) => [column].flat()).filter((names) => !names.some((name) => header.includes(name)))
    .map(([usual, ...others]) => others.length === 0 ? usual : `${usual} (or ${others.join(", ")})`);
}

function headerFault(text: string, source: Source, columns: DataOptions["columns"]): string {
  if (!columns) return "a spreadsheet cannot hold this data. Use JSON or YAML.";
  const partial = findHeader(text, (names) => names.length > 1 && missingFrom(names, columns).length < columns.length);
  const fault = partial
    ? `the header has no ${missingFrom(partial.names, columns).join(" or ")} column`
    : "found no header row";
  const others = rolesOf(source).map(([, path]) => headOf(path)).join(" and ") || "others that --fields (fields) names";
  return `${fault}. It needs the columns ${missingFrom([], columns).join(" and ")}, or ${others}.`;
}
