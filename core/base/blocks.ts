import { decimal, signed, someOf } from "./text.ts";
import type { Status, Tone } from "./verdict.ts";

export interface Span {
  low: number;
  high: number;
}

/** A picture of a cell's `value`, which only the page draws. A `gap` is set around zero. */
export type Plot =
  | { kind: "bar"; scale: readonly [number, number]; interval?: Span }
  | { kind: "gap"; interval: Span; reach: number }
  | { kind: "heat"; scale: readonly [number, number] };

/** The evidence behind a cell or a reason, which the page links to. With no `id`, it is a filtered list. */
export interface Link {
  /** A section's key in the result, or a sweep's profile. It defaults to the section that the block is in. */
  section?: string;
  /** A query, case or question. */
  id?: string;
  metric?: string;
  tag?: string;
  /** A run or model, and the one to put beside it. */
  variant?: string;
  against?: string;
  /** Only the answers in which a call of this tool failed. */
  failedTool?: string;
}

export interface RichCell {
  text: string;
  tone?: Tone;
  /** What the page sorts by. Null is unknown, and sorts last. */
  value?: number | null;
  plot?: Plot;
  link?: Link;
}

/** Plain text. Renderers escape it, so sections never do. */
export type Cell = string | RichCell;

export interface Column {
  title: string;
  align?: "right";
  /** A phone shows the first column and these. The rest are shown on request. */
  decides?: boolean;
}

/** Rows are made on demand: the terminal and Markdown draw the first `limit`, and the page turns through them all. */
export interface TableBlock {
  kind: "table";
  /** The table's title on the page. */
  label: string;
  columns: Column[];
  length: number;
  rowAt(index: number): Cell[];
  limit: number;
  /** Above `length` when the result was cut short. */
  total: number;
}

/** A failed case, printed in two lines. */
export interface CaseNote {
  id: string;
  /** The targets that failed it in this way, where there are several. */
  targets?: string[];
  question?: string;
  why?: string;
}

type Content =
  | { kind: "heading"; text: string }
  | { kind: "note"; text: string; tone?: Tone }
  | TableBlock
  | { kind: "list"; items: string[]; tone?: Tone }
  | { kind: "cases"; items: CaseNote[]; more: number }
  /** `brief` replaces the reason and `more` in the terminal's short report. */
  | { kind: "verdict"; status: Status; reason: string; more?: string[]; brief?: string[] };

/** The page folds a block `under` a title. `isLead` marks a section's main blocks, for short reports. */
export type Block = Content & { under?: string; isLead?: boolean };

/** What the terminal and Markdown renderers both print. */
export interface Document {
  title: string;
  blocks: Block[];
  /** Every table, which the terminal prints on request and Markdown folds. */
  detail?(): Block[];
  /** What to type next. `command` shows the stored result, where running again would cost something. */
  hint?(command?: string): string[];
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
export const deciding = (column: Column): Column => ({ ...column, decides: true });
export const rich = (cell: Cell): RichCell => typeof cell === "string" ? { text: cell } : cell;
export const linked = (cell: Cell, link: Link): RichCell => ({ ...rich(cell), link });

/** Folds blocks on the page. Those with the same title open together. */
export function under(title: string, blocks: readonly Block[]): Block[] {
  return blocks.map((block) => ({ ...block, under: title }));
}

export function lead(blocks: readonly Block[]): Block[] {
  return blocks.map((block) => ({ ...block, isLead: true }));
}

/** The `isLead` blocks, or all if there are none. */
export function leadOf(blocks: Block[]): Block[] {
  return blocks.some(({ isLead }) => isLead) ? blocks.filter(({ isLead }) => isLead) : blocks;
}

/** A number, or a dash for none. */
export function figure(value: number | null | undefined, format: (value: number) => string = decimal): RichCell {
  return typeof value === "number" ? { text: format(value), value } : { text: "-", value: null };
}

/** Makes the cells of a column of differences, which share one axis. */
export function gapCells(gaps: readonly Span[]): (gap: Span & { mean: number }, tone?: Tone) => Cell {
  const reach = 1.1 * gaps.reduce((widest, { low, high }) => Math.max(widest, -low, high), 1e-4);
  return (gap, tone) => ({ ...figure(gap.mean, signed), tone, plot: { kind: "gap", interval: gap, reach } });
}

/** Returns no block if there are no items. */
export function table<Item>(
  columns: Column[],
  items: readonly Item[],
  row: (item: Item) => Cell[],
  { label = columns[0].title, limit = SHOWN_ROWS, total = items.length } = {},
): Block[] {
  const rowAt = (index: number): Cell[] => row(items[index]);
  return items.length === 0 ? [] : [{ kind: "table", label, columns, length: items.length, rowAt, limit, total }];
}

/** The rows that a text format prints, and an "and N more" note. */
export function firstRows({ length, limit, total, rowAt }: TableBlock): { rows: Cell[][]; rest: Block[] } {
  const rows = Array.from({ length: Math.min(length, limit) }, (_, index) => rowAt(index));
  return { rows, rest: leftOut(total - rows.length) };
}

/** A list of the first items, then how many of `total` it leaves out. */
export function list<Item>(
  items: readonly Item[],
  line: (item: Item) => string,
  { limit = SHOWN_ROWS, total = items.length, tone }: { limit?: number; total?: number; tone?: Tone } = {},
): Block[] {
  const lines = items.slice(0, limit).map(line);
  return lines.length === 0 ? [] : [{ kind: "list", items: lines, tone }, ...leftOut(total - lines.length)];
}

function leftOut(count: number): Block[] {
  return count > 0 ? [note(`… and ${count} more.`)] : [];
}

export function caseTitle({ id, targets = [] }: CaseNote): string {
  return targets.length > 0 ? `${id} (${someOf(targets, targets.length, 3)})` : id;
}
