import type { Report } from "../base/report.ts";
import { unicodeEscape } from "../base/text.ts";
import { outlineOf } from "./outline/outline.ts";
import reportScript from "./page/script.generated.txt" with { type: "text" };
import base from "./page/styles/base.css" with { type: "text" };
import cases from "./page/styles/cases.css" with { type: "text" };
import layout from "./page/styles/layout.css" with { type: "text" };
import tables from "./page/styles/tables.css" with { type: "text" };
import viewerScript from "./page/viewer.generated.txt" with { type: "text" };

const style = [base, layout, tables, cases].join("");

const MOUNT = '<div id="page"></div>\n';
const SCRIPT_TAG = '<script type="module">';

/** Writes the HTML frame and the data, which the components in page/ draw. With no report it is the viewer. */
export async function* renderPage(report?: Report): AsyncIterable<string> {
  const script = report ? reportScript : viewerScript;
  const policy = [
    "default-src 'none'",
    `script-src ${await hashOf(script)}`,
    `style-src ${await hashOf(style)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  yield `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>evalsmith</title>
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript. Save the file and open it in a browser.</noscript>
${MOUNT}`;
  if (report) {
    yield* dataBlock("outline", "application/json", [JSON.stringify(outlineOf(report))]);
    yield* dataBlock("result", "application/json", [JSON.stringify(report.data)]);
  }
  if (report?.rows) yield* dataBlock("rows", "application/jsonl", report.rows());
  yield `${SCRIPT_TAG}${script}</script>\n</body>\n</html>\n`;
}

/** Whether the text is a page of ours with no data between its frame and its script. */
export function isViewer(html: string): boolean {
  return html.includes(MOUNT + SCRIPT_TAG);
}

async function* dataBlock(id: string, type: string, json: AsyncIterable<string> | string[]): AsyncIterable<string> {
  yield `<script type="${type}" id="${id}">`;
  // JSON has these only inside strings. "<" could end the block, and a terminal obeys the others.
  for await (const piece of json) yield piece.replace(/[<\u007f-\u009f]/g, unicodeEscape);
  yield "</script>\n";
}

async function hashOf(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return `'sha256-${new Uint8Array(digest).toBase64()}'`;
}
