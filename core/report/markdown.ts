import { type Block, caseTitle, type Cell, type Document, firstRows, textOf } from "../base/blocks.ts";
import { clip, printable } from "../base/text.ts";
import { STAMPS } from "../base/verdict.ts";

const TEXT_LENGTH = 2000;

export function renderMarkdown({ title, blocks, detail }: Document): string {
  const folded = detail ? ["<details><summary>Every table</summary>", ...detail().map(renderBlock), "</details>"] : [];
  return `${[`# ${escape(title)}`, ...blocks.map(renderBlock), ...folded].join("\n\n")}\n`;
}

function renderBlock(block: Block): string {
  switch (block.kind) {
    case "heading":
      return `## ${escape(block.text)}`;
    case "note":
      return escapeLine(block.text);
    case "list":
      return block.items.map((item) => `- ${escapeLine(item)}`).join("\n");
    case "verdict":
      return [
        `**${STAMPS[block.status].label}**: ${escape(block.reason, Infinity)}`,
        ...block.more?.map((line) => escapeLine(line, Infinity)) ?? [],
      ].join("\n\n");
    case "cases": {
      const lines = block.items.map((item) => {
        const { id, question = id, why = "" } = item;
        const asked = question === id ? "" : ` ${escape(question)}`;
        return `- **${escape(caseTitle(item).trim())}**${asked}<br>${escape(why)}`;
      });
      return [...lines, ...block.more > 0 ? [`- and ${block.more} more`] : []].join("\n");
    }
    case "table": {
      const { rows, rest } = firstRows(block);
      const lines = [
        block.columns.map((column) => escape(column.title)),
        block.columns.map((column) => column.align ? "---:" : "---"),
        ...rows.map((row) => row.map(renderCell)),
      ].map((cells) => `| ${cells.join(" | ")} |`);
      return [lines.join("\n"), ...rest.map(renderBlock)].join("\n\n");
    }
  }
}

function renderCell(cell: Cell): string {
  const text = escape(textOf(cell));
  return typeof cell !== "string" && cell.tone === "bad" && text ? `**${text}**` : text;
}

function escape(text: string, length = TEXT_LENGTH): string {
  return printable(clip(text, length))
    // An underscore between letters or digits is never emphasis, and metric names read better without the backslash.
    .replace(/[\\`*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\./giu, "\\$&")
    .replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
    // A word joiner keeps a name in the data from notifying someone when the report is posted.
    .replace(/(?<![\p{L}\p{N}])@(?=\p{L})/gu, "@\u2060");
}

/** At the start of a line, more characters open a block. */
function escapeLine(text: string, length?: number): string {
  return escape(text, length).trimStart().replace(/^[#+=-]/, "\\$&").replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}
