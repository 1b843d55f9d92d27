import { type AsyncBuffer, type FileMetaData, parquetMetadataAsync, parquetRead, parquetSchema } from "hyparquet";
import { compressors as codecs, decompressLz4Raw } from "hyparquet-compressors";
import { InputError } from "../base/error.ts";
import { exactInteger } from "../base/values.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { dateText, type TableFile } from "./table_file.ts";

/** What pandas calls an index that has no name. */
const UNNAMED_INDEX = /^__index_level_\d+__$/;

/** A column of JSON is already the text that a cell needs, and parsing it would round long integers. */
const parsers = { jsonFromBytes: (bytes?: Uint8Array) => bytes && new TextDecoder().decode(bytes) };

const compressors = {
  ...codecs,
  // A column of nulls has an empty page, which this codec takes for damage.
  LZ4_RAW: (input: Uint8Array, length: number) => length === 0 ? new Uint8Array() : decompressLz4Raw(input, length),
};

/** The column names, and then the rows of one row group at a time. */
export async function* readParquet(stored: TableFile, name: string): AsyncGenerator<Iterable<string[]>> {
  const file: AsyncBuffer = {
    byteLength: stored.size,
    slice: (start, end = stored.size) => stored.read(start, end).buffer,
  };
  const metadata = await parquetMetadataAsync(file);
  checkGroupSizes(metadata, name);
  keepWholeDecimalsExact(metadata);
  const names = parquetSchema(metadata).children.map(({ element }) => element.name);
  const columns = names.filter((column) => !UNNAMED_INDEX.test(column));
  if (new Set(columns).size < columns.length) {
    throw new InputError(`${name}: two columns have the same name. Keep one.`);
  }
  yield [columns];

  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const count = Number(group.num_rows);
    if (count === 0) continue;
    const values = new Map(columns.map((column) => [column, new Array<unknown>(count)]));
    let filled = 0;
    await parquetRead({
      file,
      metadata,
      columns,
      compressors,
      parsers,
      rowStart,
      rowEnd: rowStart + count,
      onChunk({ columnName, columnData, rowStart: chunkStart }) {
        filled += columnData.length;
        const column = values.get(columnName)!;
        for (let at = 0; at < columnData.length; at++) column[chunkStart - rowStart + at] = columnData[at];
      },
    });
    if (filled !== count * columns.length) throw new Error("a column is cut short");
    yield rowsOf([...values.values()], count);
    rowStart += count;
  }
}

function checkGroupSizes(metadata: FileMetaData, name: string): void {
  for (const group of metadata.row_groups) {
    let bytes = 0;
    let values = 0;
    for (const { meta_data: column } of group.columns) {
      bytes += Number(column?.total_uncompressed_size ?? 0);
      values += Math.max(Number(column?.num_values ?? 0), Number(group.num_rows));
    }
    if (bytes <= LIMITS.documentBytes && values <= LIMITS.tableCells) continue;
    throw new InputError(
      `${name}: a row group is larger than the limit of ${inMebibytes(LIMITS.documentBytes)} or ` +
        `${LIMITS.tableCells} values. Write it with a smaller row_group_size, or with fewer columns.`,
    );
  }
}

/** Warehouses export ids as DECIMAL(38, 0), which the library would round. Unmarked, they come as they are stored. */
function keepWholeDecimalsExact(metadata: FileMetaData): void {
  for (const element of metadata.schema) {
    if (element.converted_type !== "DECIMAL" || element.scale || element.type === "BYTE_ARRAY") continue;
    element.converted_type = undefined;
    element.logical_type = undefined;
  }
}

function* rowsOf(columns: unknown[][], count: number): Generator<string[]> {
  for (let row = 0; row < count; row++) yield columns.map((column) => cellText(column[row]));
}

function cellText(value: unknown): string {
  if (typeof value === "string") return value;
  // NaN is how pandas marks a missing number.
  if (value === null || value === undefined || Number.isNaN(value)) return "";
  if (typeof value !== "object") return String(value);
  return value instanceof Date ? dateText(value) : JSON.stringify(jsonValue(value));
}

function jsonValue(value: unknown): unknown {
  if (typeof value === "bigint") return exactInteger(String(value));
  if (typeof value !== "object" || value === null) return value ?? null;
  if (value instanceof Date) return dateText(value);
  if (value instanceof Uint8Array) return jsonValue(BigInt.asIntN(value.length * 8, BigInt(`0x0${value.toHex()}`)));
  if (Array.isArray(value)) return value.map(jsonValue);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, jsonValue(member)]));
}
