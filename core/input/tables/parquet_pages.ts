// hyparquet trusts each count in a page and checks no checksum, so one damaged byte can keep it busy for minutes,
// exhaust the memory or change a value. Every page is therefore looked at before it is decoded.
import { crc32 } from "node:zlib";
import type { ColumnMetaData, Compressors, SchemaElement } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { decompressPage } from "hyparquet/src/datapage.js";
import { getMaxDefinitionLevel, getMaxRepetitionLevel, getSchemaPath } from "hyparquet/src/schema.js";
import { readVarInt } from "hyparquet/src/thrift.js";
import type { TableFile } from "./table_file.ts";

/** Writers pad a page's last run: DuckDB to 256 values. */
const MOST_PADDING = 1024;

type PageHeader = ReturnType<typeof parquetHeader>;

interface Reader {
  view: DataView;
  offset: number;
}

/** Throws if a page of the column chunk fails its checksum, or has a count that the chunk cannot hold. */
export function checkPages(
  file: TableFile,
  column: ColumnMetaData,
  schema: SchemaElement[],
  compressors: Compressors,
): void {
  const start = Number(column.dictionary_page_offset || column.data_page_offset);
  const chunk = file.read(start, start + Number(column.total_compressed_size));
  const reader = readerOf(chunk);
  const path = getSchemaPath(schema, column.path_in_schema);
  const levelWidths = [getMaxRepetitionLevel(path), getMaxDefinitionLevel(path)].map((most) => 32 - Math.clz32(most));
  let valuesLeft = Number(column.num_values);
  let bytesLeft = Number(column.total_uncompressed_size);

  while (reader.offset < chunk.length - 1) {
    const header = parquetHeader(reader);
    const stored = bytesFrom(reader, header.compressed_page_size);
    ensure(header.crc === undefined || header.crc >>> 0 === crc32(stored));
    ensure(isCount(header.uncompressed_page_size, bytesLeft));
    bytesLeft -= header.uncompressed_page_size;
    if (header.type === "DICTIONARY_PAGE") {
      // Only booleans take less than a byte each, and they have two values.
      ensure(isCount(header.dictionary_page_header!.num_values, header.uncompressed_page_size + 1));
      continue;
    }
    const { num_values: count } = dataHeaderOf(header);
    ensure(isCount(count, valuesLeft));
    valuesLeft -= count;
    const unpack = (bytes: Uint8Array, size: number): Uint8Array =>
      size === 0 ? new Uint8Array() : decompressPage(bytes, size, column.codec, compressors);
    checkDataPage(header, stored, unpack, levelWidths, column.type === "BOOLEAN");
  }
  ensure(valuesLeft === 0);
}

function dataHeaderOf(header: PageHeader): { num_values: number; encoding: string } {
  return header.type === "DATA_PAGE" ? header.data_page_header! : header.data_page_header_v2!;
}

/** A data page holds repetition levels, definition levels and values. Version 2 compresses only the values. */
function checkDataPage(
  header: PageHeader,
  stored: Uint8Array,
  unpack: (bytes: Uint8Array, size: number) => Uint8Array,
  levelWidths: number[],
  isBoolean: boolean,
): void {
  const { num_values: count, encoding } = dataHeaderOf(header);
  const v2 = header.type === "DATA_PAGE" ? undefined : header.data_page_header_v2!;
  const page = readerOf(v2 ? stored : unpack(stored, header.uncompressed_page_size));
  const lengths = v2 && [v2.repetition_levels_byte_length, v2.definition_levels_byte_length];
  for (const [index, width] of levelWidths.entries()) {
    if (width === 0) {
      ensure(!lengths || lengths[index] === 0);
      continue;
    }
    const levels = lengths ? bytesFrom(page, lengths[index]) : prefixedBytesFrom(page);
    ensure(checkRuns(levels, width, count) >= count);
  }
  ensure(!v2 || isCount(v2.num_nulls, count));
  if (encoding !== "RLE" && !encoding.endsWith("_DICTIONARY")) return;

  const size = header.uncompressed_page_size - page.offset;
  const rest = bytesFrom(page, page.view.byteLength - page.offset);
  const values = v2 && v2.is_compressed !== false ? unpack(rest, size) : rest;
  // Booleans start with their length in four bytes, and dictionary indexes with their width in one.
  if (v2 ? encoding === "RLE" : isBoolean) checkRuns(values.subarray(4), 1, count);
  else checkRuns(values.subarray(1), values[0], count);
}

/** Walks run-length and bit-packed runs of `width` bits a value, and gives the number of values in them. */
function checkRuns(bytes: Uint8Array, width: number, most: number): number {
  const reader = readerOf(bytes);
  let seen = 0;
  while (seen < most && reader.offset < bytes.length) {
    const header = readVarInt(reader) >>> 0;
    const isPacked = header % 2 === 1;
    const length = header >>> 1;
    seen += isPacked ? 8 * length : length;
    reader.offset += isPacked ? width * length : Math.ceil(width / 8);
  }
  ensure(seen <= most + MOST_PADDING);
  return seen;
}

function readerOf(bytes: Uint8Array): Reader {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
}

function bytesFrom(reader: Reader, length: number): Uint8Array {
  const { buffer, byteOffset, byteLength } = reader.view;
  ensure(isCount(length, byteLength - reader.offset));
  reader.offset += length;
  return new Uint8Array(buffer, byteOffset + reader.offset - length, length);
}

function prefixedBytesFrom(reader: Reader): Uint8Array {
  const length = reader.view.getUint32(reader.offset, true);
  reader.offset += 4;
  return bytesFrom(reader, length);
}

/** Damage can also remove a header's field, or change its type. */
function isCount(value: number, most: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= most;
}

function ensure(isSound: boolean): void {
  if (!isSound) throw new Error("a damaged page");
}
