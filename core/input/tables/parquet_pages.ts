// hyparquet trusts each count in a page and checks no checksum, so one damaged byte can keep it busy for minutes,
// exhaust the memory or change a value. Its API shows no pages, so they are walked here before it decodes them.
import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import type { ColumnMetaData, Compressors, SchemaTree } from "hyparquet";
import type { TableFile } from "./table_file.ts";

/** Writers pad a page's last run: DuckDB to 256 values. */
const MOST_PADDING = 1024;

// The numbers of page types and encodings are those of parquet.thrift.
const DATA_PAGE = 0;
const DICTIONARY_PAGE = 2;
const RLE = 3;
/** RLE and the two dictionary encodings. */
const IN_RUNS = [RLE, 2, 8];

/** A Thrift struct's fields, by their numbers from 1. A boolean is 1 or 0. */
type Struct = (number & Struct)[];

/** Throws if a page of the column chunk fails its checksum, or has a count that the chunk cannot hold. */
export function checkPages(file: TableFile, column: ColumnMetaData, schema: SchemaTree, codecs: Compressors): void {
  const start = Number(column.dictionary_page_offset || column.data_page_offset);
  const chunk = new Reader(file.read(start, start + Number(column.total_compressed_size)));
  const widths = levelWidths(schema, column.path_in_schema);
  const unpack = (bytes: Uint8Array, size: number): Reader =>
    new Reader(size === 0 ? new Uint8Array() : codecs[column.codec]?.(bytes, size) ?? bytes);
  let valuesLeft = Number(column.num_values);
  let bytesLeft = Number(column.total_uncompressed_size);

  while (chunk.left > 1) {
    const [, type, size, storedSize, checksum, version1, , dictionary, version2] = chunk.struct();
    const stored = chunk.take(storedSize);
    ensure(checksum === undefined || checksum >>> 0 === crc32(stored));
    ensure(isCount(size, bytesLeft));
    bytesLeft -= size;
    const [, count] = type === DICTIONARY_PAGE ? dictionary : type === DATA_PAGE ? version1 : version2;
    if (type === DICTIONARY_PAGE) {
      // Only booleans take less than a byte each, and they have two values.
      ensure(isCount(count, size + 1));
      continue;
    }
    ensure(isCount(count, valuesLeft));
    valuesLeft -= count;

    // A data page holds repetition levels, definition levels and values. Version 2 compresses only the values.
    if (type === DATA_PAGE) {
      const [, , encoding] = version1;
      const page = unpack(stored, size);
      for (const width of widths) checkLevels(page.take(width && page.uint32()), width, count);
      if (IN_RUNS.includes(encoding)) checkValues(page, column.type === "BOOLEAN", count);
    } else {
      const [, , nulls, , encoding, definitionBytes, repetitionBytes, isCompressed] = version2;
      const page = new Reader(stored);
      ensure(isCount(nulls, count));
      checkLevels(page.take(repetitionBytes), widths[0], count);
      checkLevels(page.take(definitionBytes), widths[1], count);
      if (!IN_RUNS.includes(encoding)) continue;
      const values = isCompressed === 0 ? page : unpack(page.take(page.left), size - repetitionBytes - definitionBytes);
      checkValues(values, encoding === RLE, count);
    }
  }
  ensure(valuesLeft === 0);
}

/** The bits in a repetition level and in a definition level of the column at `path`. */
function levelWidths(node: SchemaTree, path: readonly string[]): number[] {
  let repeated = 0;
  let optional = 0;
  for (const name of path) {
    node = node.children.find(({ element }) => element.name === name)!;
    if (node.element.repetition_type === "REPEATED") repeated++;
    if (node.element.repetition_type !== "REQUIRED") optional++;
  }
  return [repeated, optional].map((most) => 32 - Math.clz32(most));
}

function checkLevels(levels: Uint8Array, width: number, count: number): void {
  ensure(width === 0 ? levels.length === 0 : countRuns(new Reader(levels), width, count) >= count);
}

/** Booleans start with their length in four bytes, and dictionary indexes with their width in one. */
function checkValues(values: Reader, areBooleans: boolean, count: number): void {
  if (values.left === 0) return;
  const [width] = values.take(areBooleans ? 4 : 1);
  countRuns(values, areBooleans ? 1 : width, count);
}

/** Walks run-length and bit-packed runs of `width` bits a value, and gives the number of values in them. */
function countRuns(runs: Reader, width: number, most: number): number {
  let seen = 0;
  while (seen < most && runs.left > 0) {
    const header = runs.varint();
    const isPacked = header % 2 === 1;
    const length = header >>> 1;
    seen += isPacked ? 8 * length : length;
    runs.offset += isPacked ? width * length : Math.ceil(width / 8);
  }
  ensure(seen <= most + MOST_PADDING);
  return seen;
}

class Reader {
  offset = 0;

  constructor(readonly bytes: Uint8Array) {}

  get left(): number {
    return this.bytes.length - this.offset;
  }

  take(length: number): Uint8Array {
    ensure(isCount(length, this.left));
    this.offset += length;
    return this.bytes.subarray(this.offset - length, this.offset);
  }

  uint32(): number {
    return Buffer.from(this.take(4)).readUint32LE();
  }

  varint(): number {
    for (let value = 0, shift = 0;; shift += 7) {
      ensure(this.left > 0);
      const byte = this.bytes[this.offset++];
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value >>> 0;
    }
  }

  /** Thrift's compact protocol, as far as page headers use it. Only statistics have long integers or bytes. */
  struct(): Struct {
    const fields: unknown[] = [];
    for (let id = 0, tag; (tag = this.take(1)[0]) !== 0;) {
      const type = tag & 0xf;
      ensure(tag > 0xf);
      id += tag >> 4;
      if (type === 1 || type === 2) fields[id] = 2 - type;
      else if (type === 5) fields[id] = signed(this.varint());
      else if (type === 6) this.varint();
      else if (type === 8) this.take(this.varint());
      else if (type === 12) fields[id] = this.struct();
      else ensure(false);
    }
    return fields as Struct;
  }
}

function signed(zigzag: number): number {
  return zigzag >>> 1 ^ -(zigzag & 1);
}

/** Damage can also remove a header's field, or change its type. */
function isCount(value: number, most: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= most;
}

function ensure(isSound: boolean): void {
  if (!isSound) throw new Error("a damaged page");
}
