import { InputError } from "../base/error.ts";
import { LIMITS } from "./limits.ts";
import type { Source } from "./source.ts";
import type { OnWorkbook, TableFile } from "./table_file.ts";

/** Gives a table's rows in batches, with empty text for an empty cell. */
export type TableReader = (
  file: TableFile,
  name: string,
  onWorkbook?: OnWorkbook,
) => AsyncIterable<Iterable<readonly string[]>>;

export interface TableFormat {
  name: string;
  matches(start: Uint8Array): boolean;
  load(): Promise<TableReader>;
}

const TABLE_FORMATS: readonly TableFormat[] = [
  {
    name: "an .xlsx workbook",
    matches: (start) => startsWith(start, "PK\x03\x04"),
    load: async () => (await import("./xlsx.ts")).readXlsx,
  },
  {
    name: "a Parquet file",
    // Text may start with these letters too, as a query id.
    matches: (start) => startsWith(start, "PAR1") && (start[4] === 0x15 || start.includes(0)),
    load: async () => (await import("./parquet.ts")).readParquet,
  },
  {
    name: "an Excel file",
    matches: (start) => startsWith(start, "\xd0\xcf\x11\xe0"),
    load: refusing("an old .xls file, or a workbook with a password. Save it as .xlsx with no password."),
  },
  {
    name: "an Arrow file",
    matches: (start) => startsWith(start, "ARROW1\0"),
    load: refusing("an Arrow or Feather file. Save it as Parquet."),
  },
];

/** The binary table format that a file's first bytes show, if any. */
export function tableFormatOf(start: Uint8Array): TableFormat | undefined {
  return TABLE_FORMATS.find((format) => format.matches(start));
}

function startsWith(start: Uint8Array, signature: string): boolean {
  return String.fromCharCode(...start.subarray(0, signature.length)) === signature;
}

function refusing(reason: string): TableFormat["load"] {
  const refuse: TableReader = (_file, name) => {
    throw new InputError(`${name}: ${reason}`);
  };
  return () => Promise.resolve(refuse);
}

/** A binary table as CSV text, in pieces of whole rows and of about `pieceLength` characters. */
export async function* tableAsCsv(
  format: TableFormat,
  file: TableFile,
  source: Source,
  pieceLength: number,
  onWorkbook?: OnWorkbook,
): AsyncGenerator<string, void> {
  const read = await format.load();
  // Both formats store a repeated text once, so a small file can stand for any amount.
  let allowed = Math.max(LIMITS.tableFreeBytes, file.size * LIMITS.gzipExpansion);
  let piece = "";
  try {
    for await (const rows of read(file, source.name, onWorkbook)) {
      for (const row of rows) {
        piece += row.map(csvCell).join(",") + "\n";
        if (piece.length < pieceLength) continue;
        allowed -= piece.length;
        if (allowed < 0) {
          throw new InputError(
            `${source.name}: the table expands more than the limit of ${LIMITS.gzipExpansion} times. ` +
              "If it is genuine, save it as CSV.",
          );
        }
        yield piece;
        piece = "";
      }
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `${source.name}: starts like ${format.name}, but is cut short, damaged or of a kind that cannot be read. ` +
        "Copy or create the file again, or save it as CSV.",
    );
  }
  yield piece;
}

function csvCell(text: string): string {
  return /[",;|\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
