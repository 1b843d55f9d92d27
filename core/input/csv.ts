import { parse } from "csv-parse/sync";
import { InputError, quote } from "../base/error.ts";
import type { Header } from "./header.ts";
import { lineAt, type Parsed } from "./parsed.ts";

/**
 * Parses the text after a header into records, without empty rows or an index column. A binary table has no lines to
 * point at, so its `places` are rows.
 */
export function parseRows(text: string, name: string, header: Header, places: "lines" | "rows" = "lines"): Parsed {
  const { names, delimiter } = header;
  const repeated = names.find((column, index) => column !== "" && names.indexOf(column) < index);
  if (repeated) throw new InputError(`${name}:${header.line}: the column ${quote(repeated)} is a duplicate. Keep one.`);

  // Start with a blank row of full width: the library is slow on rows of another length than the first.
  const body = delimiter.repeat(names.length - 1) + (places === "rows" ? text : text.replace(/\r\n?/g, "\n"));
  let isCutShort = false;
  const rows: string[][] = parse(body, {
    delimiter,
    record_delimiter: "\n",
    relax_column_count: true,
    relax_quotes: true,
    // The one fault left is an open quote, and the rows before it say on which line it starts.
    skip_records_with_error: true,
    on_skip: () => void (isCutShort = true),
  });

  const firstNamed = names.findIndex(Boolean);
  const value: Record<string, string>[] = [];
  const lines: number[] = [];
  let line = header.lastLine;
  const refusal = (message: string): InputError => new InputError(`${name}:${line}: ${message}`);
  for (const [index, row] of rows.entries()) {
    // pandas numbers an empty row too.
    const isEmpty = row.every((cell, at) => at < firstNamed ? /^\s*\d*\s*$/.test(cell) : cell.trim() === "");
    if (!isEmpty && !isMarkdown(row, index)) {
      if (row.findLastIndex(Boolean) >= names.length) {
        const remedy = `Put quotes around text that contains ${quote(delimiter)}.`;
        throw refusal(`${row.length} cells under a header of ${names.length}. ${remedy}`);
      }
      // Unnamed columns at the start are pandas' index. Anywhere else, one may hold a check that would be lost.
      const unnamed = names.findIndex((column, at) => column === "" && at > firstNamed && row[at]?.trim());
      if (unnamed >= 0) throw refusal(`column ${unnamed + 1} has no header. Name it or empty it.`);
      const record: Record<string, string> = {};
      names.forEach((column, at) => {
        if (column) record[column] = row[at] ?? "";
      });
      value.push(record);
      lines.push(line);
    }
    line += places === "rows" ? 1 : row.reduce((sum, cell) => sum + lineAt(cell) - 1, 1);
  }
  if (isCutShort) throw refusal("not valid CSV: a quote is never closed. Close it.");
  return { value, format: "csv", lineOf: (path) => lines[path[0] as number] ?? header.line };
}

/** A Markdown table's rule, or its closing code fence. The opening fence is skipped as a title. */
function isMarkdown(row: readonly string[], index: number): boolean {
  if (row.length === 1) return row[0].trim() === "```";
  return index === 1 && row.every((cell) => /^\s*(?::?-{3,}:?\s*)?$/.test(cell));
}
