import { InputError } from "../base/error.ts";
import { count } from "../base/text.ts";
import { readText } from "../input/bytes.ts";
import type { RunContext } from "../input/context.ts";
import { type FileSource, filesUnder, fileUnder } from "../input/source.ts";
import { nfc } from "../matching/text.ts";
const EXTENSIONS = /\.(?:txt|md|mdx|markdown|rst|html?)$/i;

/** Keeps a page's own words, and adds none. */
const HTML_OPTIONS = {
  wordwrap: false,
  selectors: [
    ...["img", "nav", "hr"].map((selector) => ({ selector, format: "skip" })),
    ...["h1", "h2", "h3", "h4", "h5", "h6", "blockquote"].map((selector) => ({ selector, format: "paragraph" })),
    ...["ul", "ol", "li", "tr", "td", "th", "dt", "dd"].map((selector) => ({ selector, format: "block" })),
    { selector: "a", format: "inline" },
  ],
};

/** Streams a folder's documents past `take`. The id of each is its path from the folder. */
export async function readDocuments(
  folder: FileSource,
  take: (id: string, text: string) => void,
  { onRead }: RunContext,
): Promise<void> {
  const paths = filesUnder(folder).filter((path) => EXTENSIONS.test(path));
  if (paths.length === 0) {
    throw new InputError(`${folder.name}: the folder has no .txt, .md, .rst or .html file. Name one that has.`);
  }
  for (const path of paths) {
    const file = fileUnder(folder, path);
    const text = await readText(file);
    onRead?.(file.name, "");
    take(nfc(path), /\.html?$/i.test(path) ? (await import("html-to-text")).convert(text, HTML_OPTIONS) : text);
  }
  onRead?.(folder.name, count(paths.length, "document"));
}
