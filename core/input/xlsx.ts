import { type CellObject, read, SSF, utils, type WorkBook, type WorkSheet } from "@e965/xlsx";
import { unzipSync, zipSync } from "fflate";
import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import { InputError, quote } from "../base/error.ts";
import { someOf } from "../base/text.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { dateText, type OnWorkbook, type TableFile, type WorkbookNotes } from "./table_file.ts";

/** The cells of a visible sheet that hold something. Rows and columns count from 0. */
interface Sheet {
  name: string;
  cells: { r: number; c: number; cell: CellObject }[];
  merges: NonNullable<WorkSheet["!merges"]>;
}

/** Excel keeps 15 digits. */
const FIRST_ROUNDED = 1e15;
/** The number formats that show a cell as it is read. */
const PLAIN_FORMAT = /^(?:general|@)$/i;
const DAY_SECONDS = 24 * 60 * 60;
/** Stubs are how the library reports a formula with no result. */
const OPTIONS = { dense: true, cellNF: true, cellText: false, cellHTML: false, sheetStubs: true };

/** The rows of the workbook's one table. Empty rows stay, so that messages give the sheet's own row numbers. */
export async function* readXlsx(
  file: TableFile,
  name: string,
  onWorkbook?: OnWorkbook,
): AsyncGenerator<Iterable<string[]>> {
  // The library unpacks without a limit, so it gets only what was unpacked here.
  const workbook = read(zipSync(unpack(file, name), { level: 0 }), OPTIONS);
  const sheet = onlyTable(visibleSheets(workbook), name);
  const height = sheet.cells.reduce((most, { r }) => Math.max(most, r + 1), 0);
  const width = sheet.cells.reduce((most, { c }) => Math.max(most, c + 1), 0);
  if (height * width > LIMITS.tableCells) {
    throw new InputError(
      `${name}: the sheet reaches ${utils.encode_cell({ r: height - 1, c: width - 1 })}, past the limit of ` +
        `${LIMITS.tableCells} cells. Delete stray cells far from the table, or save it as CSV.`,
    );
  }
  const notes: WorkbookNotes = { formatted: [], unread: workbook.SheetNames.filter((other) => other !== sheet.name) };
  const rows = Array.from({ length: height }, () => new Array<string>(width).fill(""));
  for (const { r, c, cell } of sheet.cells) {
    const fault = faultIn(cell, workbook);
    if (fault) throw new InputError(`${name}:${r + 1}: cell ${utils.encode_cell({ r, c })} holds ${fault}`);
    if (cell.t === "n" && !PLAIN_FORMAT.test(String(cell.z ?? "@"))) {
      notes.formatted.push({ row: r + 1, column: c + 1 });
    }
    rows[r][c] = cellText(cell, workbook);
  }
  // The value of cells that are merged downward belongs to each of their rows.
  for (const { s: first, e: last } of sheet.merges.filter(({ s }) => s.c < width)) {
    for (const row of rows.slice(first.r + 1, last.r + 1)) row[first.c] = rows[first.r][first.c];
  }
  onWorkbook?.(notes);
  yield rows;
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
      if (!/\.(?:xml|rels)$/i.test(part.name)) return false;
      unpacked += Math.max(part.originalSize, part.size);
      checkSize(unpacked);
      return true;
    },
  });
  if (!Object.values(parts).every((part) => isWhole(part, archive))) throw new Error("a damaged part");
  if (!Object.keys(parts).some((part) => /^xl[\\/]/i.test(part))) {
    throw new InputError(
      `${name}: a zip archive that is not an .xlsx workbook. Unpack it, or save it as .xlsx or CSV.`,
    );
  }
  return parts;
}

/** Neither library checks a part's checksum, which is at the archive's end, or that a list of cells or texts ends. */
function isWhole(part: Uint8Array, archive: Uint8Array): boolean {
  const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32LE(crc32(part));
  const root = /<((?:\w+:)?(?:worksheet|sst))\b[^>]*(?<!\/)>/.exec(bufferOf(part).toString("utf8", 0, 4096))?.[1];
  return bufferOf(archive).lastIndexOf(checksum) >= 0 && (!root || bufferOf(part).lastIndexOf(`</${root}`) >= 0);
}

function visibleSheets({ SheetNames, Sheets, Workbook }: WorkBook): Sheet[] {
  return SheetNames.filter((_, index) => !Workbook?.Sheets?.[index].Hidden).map((name) => {
    const cells: Sheet["cells"] = [];
    // These lists have holes where a sheet has no cells, which only forEach passes over.
    Sheets[name]["!data"]?.forEach((row, r) =>
      row.forEach((cell, c) => (cell.t !== "z" || cell.f) && cells.push({ r, c, cell }))
    );
    return { name, cells, merges: Sheets[name]["!merges"] ?? [] };
  });
}

/** Reading the first of several tables would drop the others' cases unseen. One column beside a table is notes. */
function onlyTable(sheets: Sheet[], name: string): Sheet {
  const filled = sheets.filter(({ cells }) => cells.length > 0);
  const wide = filled.filter(({ cells }) => cells.some(({ c }) => c !== cells[0].c));
  const tables = wide.length > 0 ? wide : filled;
  if (tables.length === 1) return tables[0];
  if (tables.length === 0) throw new InputError(`${name}: every visible sheet is empty. Check the step that wrote it.`);
  throw new InputError(
    `${name}: ${tables.length} sheets hold a table (${someOf(tables.map(({ name }) => quote(name)))}). ` +
      "Hide all but the one to read, or save that one as a file of its own.",
  );
}

function faultIn({ t: type, f: formula, v: value }: CellObject, { Workbook }: WorkBook): string | undefined {
  if (type === "e") return "an error, such as #N/A, in place of a value. Correct it or empty it.";
  // Libraries that cannot calculate set this, and store nothing or 0 as each formula's result.
  const { fullCalcOnLoad } = (Workbook as { CalcPr?: { fullCalcOnLoad?: string } }).CalcPr ?? {};
  if (formula && (type === "z" || value === undefined || fullCalcOnLoad === "1" || fullCalcOnLoad === "true")) {
    return "a formula that was never calculated. Open the workbook in a spreadsheet and save it. " +
      "If it is text that starts with =, write it as text, or use CSV or Parquet.";
  }
  if (typeof value === "number" && !(Math.abs(value) < FIRST_ROUNDED)) {
    return "a number too long for a spreadsheet, so its last digits are lost. Write the column again as text.";
  }
}

function cellText({ v: value = "", z: format = "" }: CellObject, { Workbook }: WorkBook): string {
  if (typeof value !== "number" || !SSF.is_date(format)) return String(value);
  const dayZero = Workbook?.WBProps?.date1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);
  const text = dateText(new Date(dayZero + Math.round(value * DAY_SECONDS * 1000)));
  // A time of day is stored as a moment of day zero.
  return value < 1 ? text.replace(/^.*T/, "") : text;
}
