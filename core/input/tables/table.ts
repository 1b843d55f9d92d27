import { InputError } from "../../base/error.ts";
import { LIMITS } from "../limits.ts";
import type { OnWorkbook, TableFile } from "./table_file.ts";

const PIECE_LENGTH = 256 * 1024;

/** Gives a table's rows in batches, with empty text for an empty cell. */
type TableReader = (file: TableFile, name: string, onWorkbook?: OnWorkbook) => AsyncIterable<Iterable<string[]>>;

type TableFormat = { signature: RegExp; name: string } & ({ load(): Promise<TableReader> } | { remedy: string });

const TABLE_FORMATS: readonly TableFormat[] = [
  { signature: /^504b0304/, name: "an .xlsx workbook", load: async () => (await import("./xlsx.ts")).readXlsx },
  // Text may start with PAR1 too, as a query id.
  {
    signature: /^50415231(?:15|(?:..)*00)/,
    name: "a Parquet file",
    load: async () => (await import("./parquet.ts")).readParquet,
  },
  {
    signature: /^d0cf11e0/,
    name: "an old .xls file, or a workbook with a password",
    remedy: "Save it as .xlsx with no password",
  },
  { signature: /^4152524f573100/, name: "an Arrow or Feather file", remedy: "Save it as Parquet" },
];

/** Detects a binary table by its first bytes. Signatures are in hexadecimal. */
export function tableFormatOf(start: Uint8Array): TableFormat | undefined {
  return TABLE_FORMATS.find(({ signature }) => signature.test(start.subarray(0, 1024).toHex()));
}

/** A binary table as CSV text, in pieces of whole rows. */
export async function* tableAsCsv(
  format: TableFormat,
  file: TableFile,
  name: string,
  onWorkbook?: OnWorkbook,
): AsyncGenerator<string> {
  if ("remedy" in format) throw new InputError(`${name}: ${format.name}. ${format.remedy}.`);
  const read = await format.load();
  onWorkbook?.({ formatted: [], unread: [] });
  // Both formats store a repeated text once, so a small file can stand for any amount.
  let allowed = Math.max(LIMITS.tableFreeBytes, file.size * LIMITS.gzipExpansion);
  let piece = "";
  try {
    for await (const rows of read(file, name, onWorkbook)) {
      for (const row of rows) {
        piece += row.map(csvCell).join(",") + "\n";
        if (piece.length < PIECE_LENGTH) continue;
        allowed -= piece.length;
        if (allowed < 0) {
          throw new InputError(
            `${name}: the table expands more than the limit of ${LIMITS.gzipExpansion} times. ` +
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
      `${name}: starts like ${format.name}, but is cut short, damaged or of a kind that cannot be read. ` +
        "Copy or create the file again, or save it as CSV.",
    );
  }
  yield piece;
}

function csvCell(text: string): string {
  return /[",;|\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
