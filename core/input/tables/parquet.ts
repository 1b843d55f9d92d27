import { isUtf8 } from "node:buffer";
import { gunzipSync, zstdDecompressSync } from "node:zlib";
import {
  type ColumnData,
  type ColumnMetaData,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from "hyparquet";
import { compressors as codecs } from "hyparquet-compressors";
import * as z from "zod";
import { InputError } from "../../base/error.ts";
import { exactInteger, parsedOrNothing } from "../../base/values.ts";
import { inMebibytes, LIMITS } from "../limits.ts";
import { checkPages } from "./parquet_pages.ts";
import { dateText, type TableFile } from "./table_file.ts";

/** What pandas calls an index that has no name. */
const UNNAMED_INDEX = /^__index_level_\d+__$/;

const range = z.object({ name: z.string(), start: z.int(), stop: z.int(), step: z.int() });
const pandasNote = z.object({ index_columns: z.array(range) });

/** A column of JSON is already the text that a cell needs, and parsing it would round long integers. */
const parsers = { jsonFromBytes: textOf, stringFromBytes: textOf };

const decoder = new TextDecoder();

/** Bytes that are no text, such as a hash, are given in hexadecimal, so that different ones stay different. */
function textOf(bytes: Uint8Array): string {
  return bytes && (isUtf8(bytes) ? decoder.decode(bytes) : bytes.toHex());
}

type Codec = (input: Uint8Array, length: number) => Uint8Array;

const compressors = {
  ...codecs,
  // The library's own codecs make as much as a damaged stream asks for.
  GZIP: orEmpty((input, length) => new Uint8Array(gunzipSync(input, { maxOutputLength: length }))),
  ZSTD: orEmpty((input, length) => new Uint8Array(zstdDecompressSync(input, { maxOutputLength: length }))),
  LZ4_RAW: orEmpty(codecs.LZ4_RAW!),
};

/** A column of nulls has an empty page, which these codecs take for damage. */
function orEmpty(codec: Codec): Codec {
  return (input, length) => length === 0 ? new Uint8Array() : codec(input, length);
}

/** The column names, and then the rows of one row group at a time. */
export async function* readParquet(stored: TableFile, name: string): AsyncGenerator<Iterable<string[]>> {
  const file = { byteLength: stored.size, slice: (start: number, end = stored.size) => stored.read(start, end).buffer };
  // The library's search for geographic columns never ends on some damaged schemas.
  const metadata = await parquetMetadataAsync(file, { geoparquet: false });
  markStoredBytes(metadata);
  const schema = parquetSchema(metadata);
  const columns = schema.children.map(({ element }) => element.name).filter((column) => !UNNAMED_INDEX.test(column));
  const ranges = namedRanges(metadata).filter((range) => !columns.includes(range.name));
  if (new Set(columns).size < columns.length) {
    throw new InputError(`${name}: two columns have the same name. Keep one.`);
  }
  const names = [...ranges.map((range) => range.name), ...columns];
  yield [names];

  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const count = Number(group.num_rows);
    if (count === 0) continue;
    const chunks = group.columns.map(({ meta_data }) => meta_data!);
    checkGroupSize(chunks, count, name);
    for (const chunk of chunks) checkPages(stored, chunk, schema, compressors);
    const values = new Map(columns.map((column) => [column, new Array<unknown>(count)]));
    let filled = 0;
    // Asking the library for whole rows or columns is slower.
    const onChunk = ({ columnName, columnData, rowStart: chunkStart }: ColumnData): void => {
      filled += columnData.length;
      const column = values.get(columnName)!;
      for (let at = 0; at < columnData.length; at++) column[chunkStart - rowStart + at] = columnData[at];
    };
    await parquetRead({ file, metadata, columns, compressors, parsers, rowStart, rowEnd: rowStart + count, onChunk });
    if (filled !== count * columns.length) throw new Error("a column is cut short");
    const indexes = ranges.map(({ start, step }) =>
      Array.from({ length: count }, (_, row) => start + step * (rowStart + row))
    );
    const floats = chunks.filter(({ type }) => type === "FLOAT").map(({ path_in_schema: [column] }) => column);
    yield rowsOf([...indexes, ...values.values()], names.map((column) => floats.includes(column)), count);
    rowStart += count;
  }
  if (rowStart !== Number(metadata.num_rows)) throw new Error("rows are missing");
}

/** After `set_index("id")` on evenly spaced ids, pandas stores no column for them, but a note of their range. */
function namedRanges({ key_value_metadata: notes = [], num_rows: rows }: FileMetaData): z.infer<typeof range>[] {
  const note = parsedOrNothing(notes.find(({ key }) => key === "pandas")?.value ?? "");
  const indexes = pandasNote.safeParse(note).data?.index_columns ?? [];
  // A tool that filtered the rows may have kept the note.
  return indexes.filter(({ start, stop, step }) => Math.ceil((stop - start) / step) === Number(rows));
}

function checkGroupSize(chunks: ColumnMetaData[], rows: number, name: string): void {
  const bytes = chunks.reduce((sum, chunk) => sum + Number(chunk.total_uncompressed_size), 0);
  const values = chunks.reduce((sum, chunk) => sum + Math.max(Number(chunk.num_values), rows), 0);
  if (bytes <= LIMITS.documentBytes && values <= LIMITS.tableCells) return;
  throw new InputError(
    `${name}: a row group is larger than the limit of ${inMebibytes(LIMITS.documentBytes)} or ` +
      `${LIMITS.tableCells} values. Write it with a smaller row_group_size, or with fewer columns.`,
  );
}

/**
 * Warehouses export ids as DECIMAL(38, 0), which the library would round. Unmarked, they come as they are stored.
 * Bytes of a fixed length that had no mark are text, as other bytes are.
 */
function markStoredBytes(metadata: FileMetaData): void {
  for (const element of metadata.schema) {
    if (element.type === "FIXED_LEN_BYTE_ARRAY" && !element.converted_type && !element.logical_type) {
      element.converted_type = "UTF8";
    } else if (element.converted_type === "DECIMAL" && !element.scale && element.type !== "BYTE_ARRAY") {
      element.converted_type = undefined;
      element.logical_type = undefined;
    }
  }
}

function* rowsOf(columns: unknown[][], hasFloat32: boolean[], count: number): Generator<string[]> {
  for (let row = 0; row < count; row++) yield columns.map((column, at) => cellText(column[row], hasFloat32[at]));
}

function cellText(stored: unknown, hasFloat32: boolean): string {
  if (typeof stored === "string" || typeof stored === "bigint") return String(stored);
  const value = jsonValue(stored, hasFloat32);
  // NaN is how pandas marks a missing number.
  if (value === null || Number.isNaN(value)) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** A list's structs all have every field that any of them needs, so there a null field is one that was left out. */
function jsonValue(value: unknown, hasFloat32: boolean, isInList = false): unknown {
  if (typeof value === "number" && hasFloat32) return shortFloat32(value);
  if (value instanceof Uint8Array) value = BigInt.asIntN(value.length * 8, BigInt(`0x0${value.toHex()}`));
  if (typeof value === "bigint") return exactInteger(String(value));
  if (typeof value !== "object" || value === null) return value ?? null;
  if (value instanceof Date) return dateText(value);
  if (Array.isArray(value)) return value.map((item) => jsonValue(item, hasFloat32, true));
  const fields = Object.entries(value).map(([key, member]) => [key, jsonValue(member, hasFloat32, isInList)]);
  return Object.fromEntries(isInList ? fields.filter(([, member]) => member !== null) : fields);
}

/** With the fewest decimals that give the same float32, as CSV has it: 0.1, and not 0.10000000149011612. */
function shortFloat32(value: number): number {
  // Below 1, every float32 tells six decimals apart. Powers of ten past 1e22 are not exact.
  for (let scale = Math.abs(value) < 1 ? 1e6 : 1; scale <= 1e22; scale *= 10) {
    let digits = Math.round(value * scale);
    // A tie goes to the even digit.
    if (digits - value * scale === 0.5 && digits % 2 !== 0) digits--;
    const short = digits / scale;
    if (Math.fround(short) === value) return short;
  }
  return value;
}
