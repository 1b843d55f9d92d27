import { type Document, note } from "../../core/base/blocks.ts";
import { clip, printable } from "../../core/base/text.ts";
import { renderMarkdown } from "../../core/report/markdown.ts";
import { unwritable } from "../../core/report/write.ts";

/** The runner drops a larger summary whole. */
const SUMMARY_BYTES = 1024 * 1024;
const ANNOTATION_LENGTH = 2000;

export function annotation(message: string): string {
  const text = printable(clip(message, ANNOTATION_LENGTH)).replaceAll("%", "%25");
  return `::error title=evalsmith::${withoutOldCommands(text)}\n`;
}

/** One line each, with control characters spelt out, so a value can neither set another output nor start a command. */
export function outputLines(outputs: Record<string, string>): string {
  return Object.entries(outputs).map(([name, value]) => `${name}=${withoutOldCommands(printable(value))}\n`).join("");
}

/** The runner still obeys `##[name]` anywhere in a line. */
function withoutOldCommands(text: string): string {
  return text.replaceAll("##[", "## [");
}

/** The document as Markdown. When it is too large its tables go, and the verdict stays. */
export function summaryMarkdown(document: Document): string {
  const markdown = renderMarkdown(document);
  if (new Blob([markdown]).size <= SUMMARY_BYTES) return markdown;
  const kept = document.blocks.filter(({ kind }) => kind === "verdict" || kind === "cases");
  const leftOut = note("The rest is left out, to fit the job summary. The report files have it.");
  return renderMarkdown({ title: document.title, blocks: [...kept, leftOut] });
}

/** Adds to one of the files that the runner reads when the step ends. Outside a runner there are none. */
export function append(variable: string, text: string): void {
  const path = Deno.env.get(variable);
  try {
    if (path) Deno.writeTextFileSync(path, text, { append: true });
  } catch (error) {
    throw unwritable(path!, error);
  }
}
