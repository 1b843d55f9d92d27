import { CsvError, parse } from "csv-parse/sync";
import { InputError, quote } from "../base/error.ts";
import { columnName, type Header } from "./header.ts";
import type { Parsed } from "./parsed.ts";

/**
 * The rows below a header as records of text by column name. Empty rows and an index column are left out.
 * Text made from a binary table (`isTable`) has no lines that the user could look up, so its places are rows.
 */
export function parseCsv(text: string, name: string, header: Header, isTable = false): Parsed {
  const body = text.slice(header.start);
  const lines: number[] = [];
  let rows: string[][];
  try {
    rows = parse(isTable ? body : body.replace(/\r\n?/g, "\n"), {
      delimiter: header.delimiter,
      record_delimiter: "\n",
      relax_column_count: true,
      relax_quotes: true,
      on_record(row, context) {
        lines.push(header.line - 1 + (isTable ? context.records : context.lines));
        return row;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError(`${name}:${(lines.at(-1) ?? 0) + 1}: not valid CSV: a quote is never closed. Close it.`);
  }

  const names = rows[0].map(columnName);
  const repeated = names.find((column, index) => column !== "" && names.indexOf(column) < index);
  if (repeated) throw new InputError(`${name}:${header.line}: the column ${quote(repeated)} is a duplicate. Keep one.`);

  const firstNamed = names.findIndex(Boolean);
  const value: Record<string, string>[] = [];
  const starts: number[] = [];
  rows.forEach((row, index) => {
    // pandas numbers an empty row too.
    const isEmpty = row.every((cell, at) => at < firstNamed ? /^\s*\d*\s*$/.test(cell) : cell.trim() === "");
    if (index === 0 || isEmpty) return;
    if (isMarkdown(row, index)) return;
    const line = lines[index - 1] + 1;
    if (row.slice(names.length).some((cell) => cell !== "")) {
      throw new InputError(
        `${name}:${line}: ${row.length} cells under a header of ${names.length}. ` +
          `Put quotes around text that contains ${quote(header.delimiter)}.`,
      );
    }
    // Unnamed columns at the start are pandas' index. Anywhere else, one may hold a check that would be lost.
    const unnamed = names.findIndex((column, at) => column === "" && at > firstNamed && row[at]?.trim());
    if (unnamed >= 0) {
      throw new InputError(`${name}:${line}: column ${unnamed + 1} has no header. Name it or empty it.`);
    }
    value.push(Object.fromEntries(names.flatMap((column, at) => column === "" ? [] : [[column, row[at] ?? ""]])));
    starts.push(line);
  });
  return { value, format: "csv", lineOf: (path) => starts[path[0] as number] ?? header.line };
}

/** A table copied from a chat has a rule under its header, or ends in a code fence. The opening one is a title. */
function isMarkdown(row: readonly string[], index: number): boolean {
  if (row.length === 1) return row[0].trim() === "```";
  return index === 1 && row.every((cell) => /^\s*(?::?-{3,}:?\s*)?$/.test(cell));
}
