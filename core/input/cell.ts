import { parseJson } from "./json.ts";
import { unlessRefused } from "./parsed.ts";
import { pythonLiteral } from "./python_literal.ts";

/** The value in a table's cell, as JSON or as pandas writes it, or `undefined` when it is neither. */
export function valueInCell(cell: string): unknown {
  // Failing as JSON is slow, and a single quote shows at once that it would.
  const json = /^[\s[{(]*'/.test(cell) ? undefined : unlessRefused(() => parseJson(cell, ""));
  return json === undefined ? pythonLiteral(cell) : json;
}
