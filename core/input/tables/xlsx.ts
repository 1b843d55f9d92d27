import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { type Cell, cellRef, type CellValue, readXlsx as readWorkbook, type Sheet } from "hucre/xlsx";
import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import { InputError, quote } from "../../base/error.ts";
import { someOf } from "../../base/text.ts";
import { inMebibytes, LIMITS } from "../limits.ts";
import { dateText, type OnWorkbook, type TableFile, type WorkbookNotes } from "./table_file.ts";

/** Excel keeps 15 digits. */
const FIRST_ROUNDED = 1e15;
/** The number formats that show a cell as it is read. */
const PLAIN_FORMAT = /^(?:general|@|)$/i;
/** Markup that the library would misread as a value: empty styled cells, phonetic guides, empty string indexes. */
const NO_VALUE =
  /<c r=[^<>]*\/>(?=<c r=|<\/row>)|<rPh\b[^<>]*><t\b[^<]*<\/t><\/rPh>| t="s"(?=[^<>]*(?:\/>|>(?:<v\/>|<v><\/v>)?<\/c>))/g;

/** The rows of the workbook's one table. Empty rows stay, so that messages give the sheet's own row numbers. */
export async function* readXlsx(
  file: TableFile,
  name: string,
  onWorkbook?: OnWorkbook,
): AsyncGenerator<Iterable<string[]>> {
  const { archive, isUncalculated } = repacked(file, name);
  const { sheets } = await readWorkbook(archive, { readStyles: true }).catch((error) => {
    if (!/over the \d+ limit/.test(error.message)) throw error;
    throw new InputError(
      `${name}: a sheet reaches past the limit of ${LIMITS.tableCells} cells. Delete stray cells far from the table.`,
    );
  });
  const sheet = onlyTable(sheets, name);
  const notes: WorkbookNotes = { formatted: [], unread: sheets.filter((one) => one !== sheet).map(({ name }) => name) };
  const rows = sheet.rows.map((values, row) =>
    values.map((value, column) => {
      const cell = sheet.cells?.get(`${row},${column}`);
      const fault = faultIn(value, cell, isUncalculated);
      if (fault) throw new InputError(`${name}:${row + 1}: cell ${cellRef(row, column)} holds ${fault}`);
      const isNumber = typeof value === "number" || value instanceof Date;
      if (isNumber && !PLAIN_FORMAT.test(cell?.style?.numFmt ?? "")) notes.formatted.push({ row: row + 1, column });
      // A time of day is stored as a moment of day zero.
      return value instanceof Date ? dateText(value).replace(/^(?:1899-12-3.|1904-01-01)T/, "") : String(value ?? "");
    })
  );
  // The value of cells that are merged downward belongs to each of their rows.
  for (const { startRow, endRow, startCol } of sheet.merges ?? []) {
    for (const row of rows.slice(startRow + 1, endRow + 1)) row[startCol] = rows[startRow][startCol] ?? "";
  }
  onWorkbook?.(notes);
  yield rows;
}

/** The XML parts in the form that the library expects. It would unpack past our limit, so it gets only these. */
function repacked(file: TableFile, name: string): { archive: Uint8Array; isUncalculated: boolean } {
  let size = 0;
  const isWithinLimit = (bytes: number): true => {
    if (bytes <= LIMITS.workbookBytes) return true;
    throw new InputError(
      `${name}: the workbook unpacks to more than the limit of ${inMebibytes(LIMITS.workbookBytes)}. ` +
        "Save the table as CSV or Parquet.",
    );
  };
  isWithinLimit(file.size);
  const archive = Buffer.from(file.read(0, file.size).buffer);
  const stored = unzipSync(archive, {
    filter: (part) =>
      /\.(?:xml|rels)$/i.test(part.name) && isWithinLimit(size += Math.max(part.originalSize, part.size)),
  });
  const parts: Record<string, Uint8Array> = {};
  let texts = 0;
  let lastUsed = -1;
  for (const [path, bytes] of Object.entries(stored)) {
    // fflate neither checks a part's checksum nor gives it. It is in the directory, at the archive's end.
    const checksum = Buffer.from(Uint32Array.of(crc32(bytes)).buffer);
    if (archive.lastIndexOf(checksum) < 0) throw new Error("a damaged part");
    // The standard has part names in any case, and CRLF in XML as LF.
    const text = strFromU8(bytes).replaceAll("\r\n", "\n").replace(NO_VALUE, "");
    // The library reads a list of cells or texts that is cut short as if it ended there.
    const root = /<((?:\w+:)?(?:worksheet|sst))\b[^>]*(?<!\/)>/.exec(text.slice(0, 4096))?.[1];
    if (root && text.lastIndexOf(`</${root}`) < 0) throw new Error("a part is cut short");
    if (root?.endsWith("sst")) texts = text.match(/<(?:\w+:)?si\b/g)?.length ?? 0;
    for (const [, index] of text.matchAll(/ t="s"[^<>]*><v>(\d+)/g)) lastUsed = Math.max(lastUsed, Number(index));
    const xml = /\.rels$/i.test(path) ? text.replace(/(?<=Target=")[^"]*/g, (target) => target.toLowerCase()) : text;
    parts[path.replaceAll("\\", "/").replace(/^xl\/.*/i, (inner) => inner.toLowerCase())] = strToU8(xml);
  }
  if (lastUsed >= texts) throw new Error("a cell's text is lost, and would be read as empty");
  const main = Object.keys(parts).find((path) => /^xl\/workbook[^/]*\.xml$/.test(path));
  if (!main) {
    throw new InputError(`${name}: a zip archive that is not an .xlsx workbook. Unpack it, or save it as .xlsx.`);
  }
  // Libraries that cannot calculate set this, and store nothing or 0 as each formula's result.
  const isUncalculated = /fullCalcOnLoad="(?:1|true)"/.test(strFromU8(parts[main]));
  return { archive: zipSync(parts, { level: 0 }), isUncalculated };
}

/** Reading the first of several tables would drop the others' cases unseen. One column beside a table is notes. */
function onlyTable(sheets: Sheet[], name: string): Sheet {
  const widthOf = ({ rows }: Sheet): number =>
    rows[0]?.filter((_, column) => rows.some((row) => row[column] !== null)).length ?? 0;
  const filled = sheets.filter((sheet) => !sheet.hidden && !sheet.veryHidden && widthOf(sheet) > 0);
  const wide = filled.filter((sheet) => widthOf(sheet) > 1);
  const tables = wide.length > 0 ? wide : filled;
  if (tables.length === 1) return tables[0];
  if (tables.length === 0) throw new InputError(`${name}: every visible sheet is empty. Check the step that wrote it.`);
  throw new InputError(
    `${name}: ${tables.length} sheets hold a table (${someOf(tables.map(({ name }) => quote(name)))}). ` +
      "Hide all but the one to read, or save that one as a file of its own.",
  );
}

function faultIn(value: CellValue, cell: Cell | undefined, isUncalculated: boolean): string | undefined {
  if (cell?.type === "error") return "an error, such as #N/A, in place of a value. Correct it or empty it.";
  if (cell?.formula !== undefined && (value === null || isUncalculated)) {
    return "a formula that was never calculated. Open the workbook in a spreadsheet and save it. " +
      "If it is text that starts with =, write it as text, or use CSV or Parquet.";
  }
  if (typeof value === "number" && !(Math.abs(value) < FIRST_ROUNDED)) {
    return "a number too long for a spreadsheet, so its last digits are lost. Write the column again as text.";
  }
}
