import Table from "cli-table3";
import {
  type Block,
  type CaseNote,
  caseTitle,
  type Document,
  firstRows,
  heading,
  note,
  rich,
  type RichCell,
  type TableBlock,
} from "../base/blocks.ts";
import { clip, COLUMNS, printable } from "../base/text.ts";
import { STAMPS, type Tone } from "../base/verdict.ts";

const STYLES: Record<Tone | "bold", number> = { good: 32, bad: 31, warning: 33, bold: 1 };
/** The short report of a failure fits on one screen. */
const LINES = 25;
/** A column of text is not squeezed below this. */
const NARROWEST = 12;
const NO_BORDERS = Object.fromEntries(
  ["top", "bottom"].flatMap((edge) => ["", "-mid", "-left", "-right"].map((part) => edge + part))
    .concat("left", "left-mid", "mid", "mid-mid", "right", "right-mid", "middle").map((name) => [name, ""]),
);

interface Pen {
  paint(text: string, style?: keyof typeof STYLES): string;
  /** Nothing is wrapped or squeezed when this is infinite. */
  columns: number;
}

export interface View {
  colour?: boolean;
  verbose?: boolean;
  /** The command that shows the stored result again. */
  command?: string;
  /** Replaces the document's hint. */
  advice?: string;
}

/** With `verbose`, every table comes first, so that the verdict is still on the screen. */
export function renderTerminal({ title, blocks, detail, hint }: Document, view: View): string {
  const pen: Pen = {
    paint: (text, style) => view.colour && style ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text,
    columns: view.verbose ? Infinity : COLUMNS,
  };
  if (view.verbose && detail) {
    const verdict = blocks.filter(({ kind }) => kind === "verdict" || kind === "cases");
    return renderBlocks([heading(title), ...detail(), ...verdict], pen);
  }
  const hints = hint && (view.advice ? [view.advice] : hint(view.command));
  const next = hints ? `\n${renderBlocks(hints.map((line) => note(line)), pen)}` : "";
  let shown = blocks;
  // What follows a heading was asked for, so it takes no room from the cases.
  const end = blocks.findIndex(({ kind }) => kind === "heading");
  const height = (): number => (renderBlocks(end < 0 ? shown : shown.slice(0, end), pen) + next).split("\n").length - 1;
  while (shown.some(hasSeveralCases) && height() > LINES) shown = shown.map(withoutLastCase);
  return renderBlocks(shown, pen) + next;
}

function hasSeveralCases(block: Block): boolean {
  return block.kind === "cases" && block.items.length > 1;
}

function withoutLastCase(block: Block): Block {
  if (block.kind !== "cases") return block;
  return { ...block, items: block.items.slice(0, -1), more: block.more + (block.items.at(-1)!.targets?.length ?? 1) };
}

function renderBlocks(blocks: readonly Block[], pen: Pen): string {
  return blocks.map((block, index) => {
    const before = blocks[index - 1]?.kind;
    const isRunOn = index === 0 || before === "heading" ||
      (before === "note" && block.kind !== "heading" && block.kind !== "verdict");
    return `${isRunOn ? "" : "\n"}${renderBlock(block, pen)}\n`;
  }).join("");
}

function renderBlock(block: Block, pen: Pen): string {
  const { paint, columns } = pen;
  switch (block.kind) {
    case "heading":
      return paint(wrapped(block.text, columns), "bold");
    case "note":
      return paint(wrapped(block.text, columns), block.tone);
    case "list":
      return block.items.map((item) => `  - ${wrapped(item, columns, 4)}`).join("\n");
    case "verdict": {
      const { label, tone = "bold" } = STAMPS[block.status];
      const indent = label.length + 2;
      const whole = [block.reason, ...block.more ?? []];
      const lines = (columns === Infinity ? whole : block.brief ?? whole).map((line) => wrapped(line, columns, indent));
      return `${paint(label, tone)}: ${lines.join(`\n${" ".repeat(indent)}`)}`;
    }
    case "cases":
      return renderCases(block.items, pen) + (block.more > 0 ? `\n  and ${block.more} more` : "");
    case "table":
      return renderTable(block, pen);
  }
}

function renderCases(items: readonly CaseNote[], { paint, columns }: Pen): string {
  return items.map((item) => {
    const { id, question = id, why = "" } = item;
    const name = clip(printable(caseTitle(item)), columns - 3);
    const room = columns - name.length - 5;
    const asked = question === id || room < 1 ? "" : `  ${clip(printable(question), room)}`;
    const reason = wrapped(why, columns, 6).split("\n");
    if (reason.length > 2) reason[1] = `${reason[1].slice(0, columns - 1)}…`;
    return `  ${paint(name, "bold")}${asked}\n      ${reason.slice(0, 2).join("\n")}`;
  }).join("\n");
}

function renderTable(block: TableBlock, pen: Pen): string {
  const { rows, rest } = firstRows(block);
  const head = block.columns.map(({ title }): RichCell => ({ text: title }));
  const cells = [head, ...rows].map((row) => row.map(rich).map((cell) => ({ ...cell, text: printable(cell.text) })));
  const widths = head.map((_, at) => Math.min(COLUMNS, Math.max(...cells.map((row) => row[at]?.text.length ?? 0))));
  while (widths.reduce((sum, width) => sum + width + 2, 0) > pen.columns && Math.max(...widths) > NARROWEST) {
    widths[widths.indexOf(Math.max(...widths))]--;
  }
  const table = new Table({
    colAligns: block.columns.map((column) => column.align ?? "left"),
    chars: NO_BORDERS,
    // Left to itself the library colours heads and borders, even under NO_COLOR.
    style: { head: [], border: [], compact: true, "padding-left": 2, "padding-right": 0 },
  });
  table.push(
    ...cells.map((row, index) =>
      row.map(({ text, tone }, at) =>
        pen.paint(shortened(text, widths[at], at === 0 || index === 0), index === 0 ? "bold" : tone)
      )
    ),
  );
  return [table.toString().replace(/ +$/gm, ""), ...rest.map((note) => renderBlock(note, pen))].join("\n");
}

/** A name keeps both its ends, as names often differ only at one. */
function shortened(text: string, width: number, isName: boolean): string {
  if (text.length <= width) return text;
  const tail = isName ? text.slice(-Math.floor(width / 3)) : "";
  return `${text.slice(0, width - tail.length - 1)}…${tail}`.toWellFormed();
}

/** Breaks lines between words. The first line already stands at `indent`. */
function wrapped(text: string, columns: number, indent = 0): string {
  if (columns === Infinity) return printable(text);
  const line = new RegExp(`\\S.{0,${columns - indent - 1}}(?= |$)|\\S+`, "gu");
  return printable(text).match(line)?.join(`\n${" ".repeat(indent)}`) ?? "";
}
