import Table from "cli-table3";
import {
  type Block,
  type CaseNote,
  type Document,
  firstRows,
  heading,
  note,
  rich,
  type RichCell,
  type TableBlock,
} from "../base/blocks.ts";
import { clip, printable } from "../base/text.ts";
import { STAMPS, type Tone } from "../base/verdict.ts";

const STYLES: Record<Tone | "bold", number> = { good: 32, bad: 31, warning: 33, bold: 1 };
const COLUMNS = 100;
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

/** With `verbose`, every table comes first, so that the verdict is still on the screen. */
export function renderTerminal(document: Document, view: { colour?: boolean; verbose?: boolean }): string {
  const { title, blocks, detail, hint } = document;
  const pen: Pen = {
    paint: (text, style) => view.colour && style ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text,
    columns: view.verbose ? Infinity : COLUMNS,
  };
  const shown = view.verbose && detail
    ? [heading(title), ...detail(), ...blocks.filter(({ kind }) => kind === "verdict" || kind === "cases")]
    : [...blocks, ...hint ? [note(hint)] : []];
  const isRunOn = (index: number): boolean =>
    shown[index - 1]?.kind === "heading" ||
    (shown[index - 1]?.kind === "note" && shown[index].kind !== "heading" && shown[index].kind !== "verdict" &&
      (view.verbose || !hint || index < blocks.length));
  const gapBefore = (index: number): string => index === 0 || isRunOn(index) ? "" : "\n";
  return shown.map((block, index) => `${gapBefore(index)}${renderBlock(block, pen)}\n`).join("");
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
      const lines = [block.reason, ...block.more ?? []].map((line) => wrapped(line, columns, indent));
      return `${paint(label, tone)}: ${lines.join(`\n${" ".repeat(indent)}`)}`;
    }
    case "cases":
      return renderCases(block.items, pen) + (block.more > 0 ? `\n  and ${block.more} more` : "");
    case "table":
      return renderTable(block, pen);
  }
}

function renderCases(items: readonly CaseNote[], { paint, columns }: Pen): string {
  return items.map(({ id, question = id, why = "" }) => {
    const name = clip(printable(id), columns - 3);
    const asked = question === id ? "" : `  ${clip(printable(question), Math.max(0, columns - name.length - 5))}`;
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
