import Table from "cli-table3";
import { type Block, type Cell, type Document, firstRows, textOf } from "../base/blocks.ts";
import { clip, printable } from "../base/text.ts";
import { STAMPS, type Tone } from "../base/verdict.ts";

const STYLES: Record<Tone | "bold", number> = { good: 32, bad: 31, warning: 33, bold: 1 };
const CELL_LENGTH = 100;

type Paint = (text: string, style?: keyof typeof STYLES) => string;

export function renderTerminal({ title, blocks }: Document, colour: boolean): string {
  const paint: Paint = (text, style) =>
    colour && style ? `\x1b[${STYLES[style]}m${printable(text)}\x1b[0m` : printable(text);
  return `${[paint(title, "bold"), ...blocks.map((block) => renderBlock(block, paint))].join("\n")}\n`;
}

function renderBlock(block: Block, paint: Paint): string {
  switch (block.kind) {
    case "heading":
      return `\n${paint(block.text, "bold")}`;
    case "note":
      return paint(block.text, block.tone);
    case "list":
      return block.items.map((item) => `  - ${paint(item)}`).join("\n");
    case "verdict":
      return `\n${paint(STAMPS[block.status].label, STAMPS[block.status].tone ?? "bold")}: ${paint(block.reason)}`;
    case "table": {
      const draw = (cell: Cell): string =>
        paint(clip(textOf(cell), CELL_LENGTH), typeof cell === "string" ? undefined : cell.tone);
      const table = new Table({
        head: block.columns.map((column) => paint(column.title, "bold")),
        colAligns: block.columns.map((column) => column.align ?? "left"),
        // Left to itself the library colours heads and borders, even under NO_COLOR.
        style: { head: [], border: [], compact: true },
      });
      const { rows, rest } = firstRows(block);
      table.push(...rows.map((row) => row.map(draw)));
      return [table.toString(), ...rest.map((note) => renderBlock(note, paint))].join("\n");
    }
  }
}
