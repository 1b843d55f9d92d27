import { InputError } from "../base/error.ts";
import { countKeys } from "../base/values.ts";
import { readDocument } from "./bytes.ts";
import { refuseFormattedText } from "./formatted_cells.ts";
import { findHeader, type Header } from "./header.ts";
import { parseJsonOrLines } from "./json.ts";
import { LIMITS } from "./limits.ts";
import { isMappedHeader, Mapper, rolesOf } from "./mapping.ts";
import { type Parsed, type Path, tooDeep } from "./parsed.ts";
import { headOf } from "./path.ts";
import type { Source } from "./source.ts";
import type { WorkbookNotes } from "./table_file.ts";

/** A parsed source that can say where any part of it was written. */
export interface Data {
  source: Source;
  format: Parsed["format"];
  value: unknown;
  workbook?: WorkbookNotes;
  /** `file:line`, or the name alone for inline data. Slow: call it for errors only. */
  placeOf(path: Path): string;
}

type Column = string | readonly string[];
type Columns = readonly Column[] | undefined;

export interface DataOptions {
  /** Also accept a spreadsheet whose header has all of these columns. A list gives the names that one may have. */
  columns?: Columns;
  /** Whether a column's cells are compared as text, so that a workbook's number format would change them. */
  isText?(column: string): boolean;
}

/** Reads JSON, JSONL, YAML or, when `columns` is given, CSV, .xlsx and Parquet, which all have the format `csv`. */
export async function readData(source: Source, options: DataOptions = {}): Promise<Data> {
  return mapped(await readAsWritten(source, options));
}

/** The data with the records and roles that its source's `fields` give. */
export function mapped(data: Data): Data {
  const { fields } = data.source;
  if (!fields) return data;
  const mapper = new Mapper(data.source);
  const value = mapper.map(data.value, data.format === "csv");
  mapper.finish();
  return { ...data, value, placeOf: (path) => data.placeOf([...fields.records?.split(".") ?? [], ...path]) };
}

async function readAsWritten(source: Source, options: DataOptions): Promise<Data> {
  if (source.kind !== "value") {
    const { text, isTable, workbook } = await readDocument(source);
    if (!isTable) return await parseData(text, source, options);
    const header = headerIn(text, source, options.columns, [","]);
    if (!header) throw new InputError(`${source.name}: ${tableFault(text, source, options.columns)}`);
    if (workbook && options.isText) refuseFormattedText(source, text, header, workbook.formatted, options.isText);
    return { ...placed((await import("./csv.ts")).parseCsv(text, source.name, header, true), source), workbook };
  }
  if (countKeys(source.value, LIMITS.nesting) === undefined) throw tooDeep(source.name);
  return { source, format: "json", value: source.value, placeOf: () => source.name };
}

export async function parseData(text: string, source: Source, options: DataOptions = {}): Promise<Data> {
  return placed(await parse(text, source, options), source);
}

function placed({ value, format, lineOf }: Parsed, source: Source): Data {
  const placeOf = (path: Path): string => {
    const line = lineOf(path);
    return line === undefined ? source.name : `${source.name}:${line}`;
  };
  return { source, format, value, placeOf };
}

/** The part of `data` at `path`, still knowing its place in the file. */
export function partOf(data: Data, path: Path): Data {
  const value = path.reduce((parent, key) => (parent as Record<PropertyKey, unknown>)?.[key], data.value);
  return { ...data, value, placeOf: (inner) => data.placeOf([...path, ...inner]) };
}

async function parse(text: string, source: Source, { columns }: DataOptions): Promise<Parsed> {
  const { name } = source;
  if (!/\S/.test(text)) throw new InputError(`${name}: the file is empty. Check the step that wrote it.`);
  const extension = /\.(\w+)(?:\.gz)?$/i.exec(name)?.[1].toLowerCase() ?? "";
  if (!["yaml", "yml"].includes(extension)) {
    const isTable = ["csv", "tsv"].includes(extension);
    if (!isTable && /^\s*(?:[[{]|\/[/*])/.test(text)) return parseJsonOrLines(text, name);
    const header = headerIn(text, source, columns);
    if (header) return (await import("./csv.ts")).parseCsv(text, name, header);
    if (isTable) throw new InputError(`${name}: ${tableFault(text, source, columns)}`);
    if (["json", "jsonl", "ndjson"].includes(extension)) return parseJsonOrLines(text, name);
  }
  return (await import("./yaml.ts")).parseYaml(text, name);
}

function headerIn(text: string, source: Source, columns: Columns, delimiters?: readonly string[]): Header | undefined {
  if (!columns) return undefined;
  const isHeader = (names: string[]): boolean =>
    isMappedHeader(source, names) || columns.every((column) => hasColumn(names, column));
  return findHeader(text, isHeader, delimiters);
}

function hasColumn(names: readonly string[], column: Column): boolean {
  return [column].flat().some((name) => names.includes(name));
}

function columnLabel(column: Column): string {
  const [usual, ...others] = [column].flat();
  return others.length === 0 ? usual : `${usual} (or ${others.join(", ")})`;
}

function tableFault(text: string, source: Source, columns: Columns): string {
  if (!columns) return "a spreadsheet cannot hold this data. Use JSON or YAML.";
  const partial = findHeader(text, (names) => names.length > 1 && columns.some((column) => hasColumn(names, column)));
  const missing = columns.filter((column) => !hasColumn(partial?.names ?? [], column)).map(columnLabel);
  const fault = partial ? `the header has no ${missing.join(" or ")} column` : "found no header row";
  const mapped = rolesOf(source).map(([, path]) => headOf(path)).join(" and ") || "others that --fields (fields) names";
  return `${fault}. It needs the columns ${columns.map(columnLabel).join(" and ")}, or ${mapped}.`;
}
