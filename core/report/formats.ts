import type { Block, Document } from "../base/blocks.ts";
import { InputError, quote } from "../base/error.ts";
import type { Report } from "../base/report.ts";
import type { Result } from "../suite/result.ts";
import { renderResultJson } from "./json.ts";
import type { View } from "./terminal.ts";

export const FORMAT_NAMES = ["table", "json", "markdown", "junit", "html"] as const;

export type FormatName = typeof FORMAT_NAMES[number];

/** Renderers load on first use, to keep start-up short. */
export async function* renderInPieces(report: Report, format: FormatName, view: View = {}): AsyncIterable<string> {
  switch (format) {
    case "table":
      return yield (await import("./terminal.ts")).renderTerminal(await documentOf(report), view);
    case "json":
      return yield* renderResultJson(report.data);
    case "markdown":
      return yield (await import("./markdown.ts")).renderMarkdown(await documentOf(report));
    case "junit":
      return yield (await import("./junit.ts")).renderJunit(report);
    case "html":
      return yield* (await import("./html.ts")).renderPage(report);
  }
}

export async function render(report: Report, format: FormatName, view?: View): Promise<string> {
  return (await Array.fromAsync(renderInPieces(report, format, view))).join("");
}

/** The report with all that is known of one case in place of its document. */
export async function explaining(report: Report, id: string): Promise<Report> {
  const blocks = await explanationOf(report, id);
  if (blocks.length === 0) throw new InputError(`explain: no case has the id ${quote(id)}. Name one that was scored.`);
  return { ...report, document: () => ({ title: report.name, blocks }) };
}

async function explanationOf(report: Report, id: string): Promise<Block[]> {
  return await (await import("./cases/explain.ts")).explanation(report, id);
}

/**
 * Appends the query that the suite's `explain` key names. A report from `explaining` has no `detail`, and is left
 * alone.
 */
async function documentOf(report: Report): Promise<Document> {
  const document = report.document();
  const { retrieval, comparison } = report.data as Result;
  const id = retrieval?.explain ?? comparison?.explain;
  if (id === undefined || !document.detail) return document;
  return { ...document, blocks: [...document.blocks, ...await explanationOf(report, id)] };
}
