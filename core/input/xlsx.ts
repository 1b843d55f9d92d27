import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import { unzipSync, zipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { InputError, quote } from "../base/error.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { dateText, type OnFormatted, type TableFile } from "./table_file.ts";
import { addressOf, type SheetSurvey, surveyWorkbook } from "./xlsx_survey.ts";

/** A number as the file spells it. */
interface StoredNumber {
  digits: string;
}

type Cell = string | boolean | Date | StoredNumber | null;

/** Excel keeps 15 digits. */
const FIRST_ROUNDED = 1e15;

/** The rows of the workbook's one table. Empty rows stay, so that messages give the sheet's own row numbers. */
export async function* readXlsx(
  file: TableFile,
  name: string,
  onFormatted?: OnFormatted,
): AsyncGenerator<Iterable<string[]>> {
  const parts = unpack(file, name);
  const sheet = onlyTable(surveyWorkbook(parts), name);
  if (sheet.rows * sheet.columns > LIMITS.tableCells) {
    throw new InputError(
      `${name}: the sheet reaches ${addressOf(sheet.rows, sheet.columns)}, past the limit of ${LIMITS.tableCells} ` +
        "cells. Delete stray cells far from the table, or save it as CSV.",
    );
  }
  if (sheet.fault) throw new InputError(`${name}:${sheet.fault}`);
  for (const cell of sheet.formatted) onFormatted?.(cell);

  // The library unpacks without a limit, so it gets only what was unpacked here.
  const options = { sheets: [sheet.position], trim: false, parseNumber: (digits: string) => ({ digits }) };
  const [{ data }] = await readWorkbook(zipSync(parts, { level: 0 }).buffer as ArrayBuffer, options);
  const rows = data as Cell[][];
  for (const { column, firstRow, lastRow } of sheet.merged) {
    for (const row of rows.slice(firstRow, lastRow)) row[column - 1] = rows[firstRow - 1][column - 1] ?? null;
  }
  yield textOf(rows, name);
}

function unpack(file: TableFile, name: string): Record<string, Uint8Array> {
  const checkSize = (size: number): void => {
    if (size <= LIMITS.workbookBytes) return;
    throw new InputError(
      `${name}: the workbook unpacks to more than the limit of ${inMebibytes(LIMITS.workbookBytes)}. ` +
        "Save the table as CSV or Parquet.",
    );
  };
  checkSize(file.size);
  let unpacked = 0;
  const archive = file.read(0, file.size);
  const parts = unzipSync(archive, {
    filter(part) {
      if (!/^xl\/.*\.(?:xml|rels)$/.test(part.name)) return false;
      unpacked += Math.max(part.originalSize, part.size);
      checkSize(unpacked);
      return true;
    },
  });
  if (!Object.values(parts).every((part) => holdsChecksumOf(archive, part))) throw new Error("a damaged part");
  if (!parts["xl/workbook.xml"]) {
    throw new InputError(
      `${name}: a zip archive that is not an .xlsx workbook. Unpack it, or save it as .xlsx or CSV.`,
    );
  }
  return parts;
}

/** fflate neither checks a part's checksum nor gives it. It is in the directory, at the archive's end. */
function holdsChecksumOf(archive: Uint8Array, part: Uint8Array): boolean {
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32LE(crc32(part));
  return Buffer.from(archive.buffer, archive.byteOffset, archive.length).lastIndexOf(checksum) >= 0;
}

/** Reading the first of several tables would drop the others' cases unseen. One column beside a table is notes. */
function onlyTable(sheets: SheetSurvey[], name: string): SheetSurvey {
  const filled = sheets.filter((sheet) => !sheet.isHidden && sheet.rows > 0);
  const wide = filled.filter((sheet) => sheet.columns > sheet.firstColumn);
  const tables = wide.length > 0 ? wide : filled;
  if (tables.length === 1) return tables[0];
  if (tables.length === 0) throw new InputError(`${name}: every visible sheet is empty. Check the step that wrote it.`);
  throw new InputError(
    `${name}: ${tables.length} sheets hold a table (${
      tables.slice(0, 10).map(({ name }) => quote(name)).join(", ")
    }). ` +
      "Hide all but the one to read, or save that one as a file of its own.",
  );
}

function* textOf(rows: Cell[][], name: string): Generator<string[]> {
  for (const [index, row] of rows.entries()) {
    yield row.map((cell, column) => {
      const text = cellText(cell);
      if (text !== undefined) return text;
      throw new InputError(
        `${name}:${index + 1}: cell ${addressOf(index + 1, column + 1)} holds a number too long for a spreadsheet, ` +
          "so its last digits are lost. Write the column again as text.",
      );
    });
  }
}

/** `undefined` for a number that the writer had to round. */
function cellText(cell: Cell): string | undefined {
  if (cell === null) return "";
  if (typeof cell !== "object") return String(cell);
  // A time of day is stored as a moment of day zero.
  if (cell instanceof Date) return dateText(cell).replace(/^1899-12-3[01]T/, "");
  if (/^-?\d+$/.test(cell.digits)) return cell.digits;
  const number = Number(cell.digits);
  return Math.abs(number) < FIRST_ROUNDED ? String(number) : undefined;
}
