import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { marked } from "marked";
import { PAGES, withTables } from "../scripts/docs/tables.ts";
import { ROOT } from "./support/cli.ts";

const read = (path) => Deno.readTextFileSync(path);

Deno.test("the generated tables are current", () => {
  // The formatter pads a table's cells.
  const unpadded = (page) => page.replace(/ +/g, " ").replace(/-{3,}/g, "---");
  for (const path of PAGES) {
    assert.equal(unpadded(read(path)), unpadded(withTables(read(path))), `${path} is stale. Run "deno task docs".`);
  }
});

Deno.test("a stale table is drawn again, and the text around it is kept", () => {
  const page = withTables("Before\n\n<!-- table: suite.run -->\n\n| Key |\n| --- |\n| `gone` |\n\nAfter\n");
  assert.match(page, /^Before\n\n<!-- table: suite.run -->\n\n(\|.*\n)+\nAfter\n$/);
  assert.match(page, /`retries` \|.*Default: `2`/);
  assert.doesNotMatch(page, /gone/);
});

Deno.test("every link leads to a file, and to a heading in it", () => {
  const anchorsIn = (path) =>
    marked.lexer(read(path)).filter(({ type }) => type === "heading")
      .map(({ text }) => text.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
  const broken = [];
  for (const path of [...PAGES, join(ROOT, "CHANGELOG.md")]) {
    marked.walkTokens(marked.lexer(read(path)), ({ href }) => {
      if (!href || URL.canParse(href)) return;
      const [file, anchor] = href.split("#");
      const target = file ? join(dirname(path), file) : path;
      if (!existsSync(target) || (anchor && !anchorsIn(target).includes(anchor))) {
        broken.push(`${relative(ROOT, path)}: ${href}`);
      }
    });
  }
  assert.deepEqual(broken, []);
});

Deno.test("the manual has at most 18,000 words", () => {
  const words = PAGES.flatMap((path) => read(path).split(/\s+/)).filter((word) => /[\p{L}\p{N}]/u.test(word));
  assert.ok(words.length <= 18_000, `It has ${words.length}.`);
});
