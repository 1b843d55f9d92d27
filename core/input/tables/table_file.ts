import { InputError } from "../../base/error.ts";
import { columnName, type Header } from "../header.ts";
import { LIMITS } from "../limits.ts";
import { rolesOf } from "../mapping.ts";
import type { Source } from "../source.ts";
/** Random access to a table's bytes. */
export interface TableFile {
  size: number;
  read(start: number, end: number): Uint8Array<ArrayBuffer>;
}

export function tableOnDisk(file: Deno.FsFile): TableFile {
  const { size } = file.statSync();
  const read: TableFile["read"] = (start, end) => {
    const bytes = new Uint8Array(Math.min(end, size) - start);
    file.seekSync(start, Deno.SeekMode.Start);
    for (let filled = 0; filled < bytes.length;) {
      const count = file.readSync(bytes.subarray(filled));
      if (!count) throw new Error("cut short");
      filled += count;
    }
    return bytes;
  };
  return { size, read };
}

/** ISO 8601 in UTC, without a time of midnight. */
export function dateText(date: Date): string {
  return date.toISOString().replace(/T00:00:00\.000Z$|(?:\.000)?Z$/, "");
}

/** What a table's text does not show. */
export interface WorkbookNotes {
  /** The numbers and dates that a sheet shows as other text, such as 50% for 0.5. Rows count from 1, columns from 0. */
  formatted: { row: number; column: number }[];
  /** The names of the other sheets. */
  unread: string[];
}

export type OnWorkbook = (notes: WorkbookNotes) => void;

/** A suffix for the `onRead` description. */
export function unreadSheets(notes: WorkbookNotes | undefined): string {
  return notes?.unread.length ? `; sheets not read: ${notes.unread.join(", ")}` : "";
}

/**
 * Typing 50%, $40.00 or a date makes a number with a format. What was typed is not kept, so it cannot be compared as
 * text. `csv` is the workbook as far as its header, or further.
 */
export function refuseFormattedText(
  source: Source,
  csv: string,
  { names, start }: Header,
  { formatted }: WorkbookNotes,
  isText: (column: string) => boolean,
): void {
  // A line break inside a title's cell starts no row.
  const headerRow = csv.slice(0, start).replace(/"[^"]*"/g, "").split("\n").length;
  const roleOf = new Map(rolesOf(source).map(([role, path]) => [columnName(path), role]));
  const holdsText = names.map((column) => isText(roleOf.get(column) ?? column));
  const refused = formatted.filter(({ row, column }) => row > headerRow && holdsText[column]).slice(0, LIMITS.problems);
  if (refused.length === 0) return;
  const fault = "the cell holds a formatted number or date, and not the text that it shows. " +
    "Format it as text and type it again, or save the sheet as CSV.";
  throw new InputError(refused.map(({ row, column }) => `${source.name}:${row}: ${names[column]}: ${fault}`));
}
