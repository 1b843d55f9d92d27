import { InputError, quote } from "../../base/error.ts";
import { suggest } from "../../base/suggest.ts";
import { valueInCell } from "../../input/cell.ts";
import type { Data } from "../../input/data.ts";
import { located, type Problem } from "../../input/validate.ts";

type Row = Record<string, string | undefined>;

/** The columns that a sheet of cases must have. */
export const SHEET_COLUMNS = ["id", ["expected_tool", "expected"]];

const READ = ["id", "input", "question", "expected_tool", "expected_args", "expected", "trace_id", "tags", "category"];
// Any other column may have been meant as a check.
const NOTE = /^(?:(?:note|comment|remark)s?(?:_|$)|(?:owner|author|description)$)/;

/** A spreadsheet's rows as the cases that a JSON file would hold. */
export function casesOfSheet(data: Data): Data {
  const rows = data.value as Row[];
  const problems: Problem[] = Object.keys(rows[0] ?? {})
    .filter((column) => !READ.includes(column) && !NOTE.test(column))
    .map((column) => ({
      path: [],
      message: `unknown column ${quote(column)}. ${suggest(column, READ)} ` +
        `If it holds no check, call it ${quote(`notes_${column}`)}.`,
    }));
  const trials = new Set<string>();
  const cases = rows.map((row, index) => {
    const id = cellOf(row, "id");
    const traceId = cellOf(row, "trace_id");
    const trial = JSON.stringify([id, traceId]);
    try {
      // Rows that were meant as the steps of one case would be checked one at a time, and in no order.
      if (id && trials.has(trial)) {
        throw new InputError(`the id ${quote(id)} is repeated. List a case's calls in one cell of "expected".`);
      }
      trials.add(trial);
      const input = cellOf(row, "input") ?? cellOf(row, "question");
      return { id, input, traceId, tags: row.tags, category: row.category, expected: expectedOf(row) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push({ path: [index], message: error.message });
    }
  });
  if (problems.length > 0) throw located(data, problems);
  return { ...data, value: cases };
}

function expectedOf(row: Row): unknown {
  const tools = toolsIn(cellOf(row, "expected_tool") ?? "");
  const args = jsonOf(row, "expected_args", '{"city": "Oslo"}');
  const calls = jsonOf(row, "expected", '[{"tool": "search", "args": {"city": "Oslo"}}]');
  if (calls !== undefined) {
    if (tools.length > 0 || args) throw new InputError("fill in either expected, or expected_tool and expected_args.");
    return Array.isArray(calls) ? calls.map((call) => typeof call === "string" ? { tool: call } : call) : calls;
  }
  if (tools.length === 0) {
    throw new InputError('no expected call. Fill in expected_tool, or put [] in "expected" for none.');
  }
  if (args === undefined) return tools.map((tool) => ({ tool }));
  if (tools.length > 1) throw new InputError('expected_args goes with one tool. List several calls in "expected".');
  return [{ tool: tools[0], args }];
}

function toolsIn(cell: string): unknown[] {
  const list = cell.startsWith("[") ? valueInCell(cell) : undefined;
  return Array.isArray(list) ? list : cell.split(/[,;|\n→]|->/).map((name) => name.trim()).filter(Boolean);
}

function jsonOf(row: Row, column: string, example: string): object | undefined {
  const cell = cellOf(row, column);
  if (cell === undefined) return undefined;
  const value = valueInCell(cell);
  if (typeof value === "object" && value !== null) return value;
  throw new InputError(`${column}: cannot read ${quote(cell)}. Write it as JSON, such as ${example}.`);
}

function cellOf(row: Row, column: string): string | undefined {
  return row[column]?.trim() || undefined;
}
