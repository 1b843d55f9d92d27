export type Tone = "good" | "bad" | "warning";

/** Plain text. Renderers escape it, so sections never do. */
export type Cell = string | { text: string; tone: Tone };

export interface Column {
  title: string;
  align?: "right";
}

export type Block =
  | { kind: "heading"; text: string }
  | { kind: "note"; text: string; tone?: Tone }
  | { kind: "table"; columns: Column[]; rows: Cell[][] }
  | { kind: "list"; items: string[] }
  | { kind: "verdict"; passed: boolean; reason: string };

/** What the terminal and Markdown renderers both print. */
export interface Document {
  title: string;
  blocks: Block[];
}

/** Rows shown of a list that grows with the input. The JSON result has them all. */
export const SHOWN_ROWS = 20;

export const heading = (text: string): Block => ({ kind: "heading", text });
export const note = (text: string, tone?: Tone): Block => ({ kind: "note", text, tone });
export const left = (title: string): Column => ({ title });
export const right = (title: string): Column => ({ title, align: "right" });
export const status = (passed: boolean): Cell =>
  passed ? { text: "pass", tone: "good" } : { text: "FAIL", tone: "bad" };
export const textOf = (cell: Cell): string => typeof cell === "string" ? cell : cell.text;

/** A table of the first items, then how many of `total` it leaves out. Nothing for no items. */
export function table<Item>(
  columns: Column[],
  items: readonly Item[],
  row: (item: Item) => Cell[],
  { limit = SHOWN_ROWS, total = items.length } = {},
): Block[] {
  const rows = items.slice(0, limit).map(row);
  return rows.length === 0 ? [] : [{ kind: "table", columns, rows }, ...leftOut(total - rows.length)];
}

/** A list, capped as `table` is. */
export function list<Item>(
  items: readonly Item[],
  line: (item: Item) => string,
  { limit = SHOWN_ROWS, total = items.length } = {},
): Block[] {
  const lines = items.slice(0, limit).map(line);
  return lines.length === 0 ? [] : [{ kind: "list", items: lines }, ...leftOut(total - lines.length)];
}

function leftOut(count: number): Block[] {
  return count > 0 ? [note(`… and ${count} more.`)] : [];
}
