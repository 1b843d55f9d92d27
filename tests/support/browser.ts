import assert from "node:assert/strict";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { launchChromium } from "../../scripts/chromium.ts";

/** Long, because it is only ever waited out by a test that fails. */
const PATIENCE_MS = 60_000;

/** The path of a Firefox to test in, in place of Chromium. */
export const FIREFOX = Deno.env.get("EVALSMITH_FIREFOX");

/** Later releases of Playwright send a WebDriver BiDi command that Firefox 157 does not have. */
async function launchFirefox() {
  const { firefox } = await import("playwright-for-firefox");
  return await firefox.launch({ channel: "moz-firefox", executablePath: FIREFOX });
}

let browser;
after(async () => await (await browser)?.close());

/**
 * Opens an HTML file in the browser, for `await using`. Leaving the block asserts that the page logged no error, opened
 * no dialog and asked for nothing but its own file.
 */
export async function openPage(path, options = {}) {
  browser ??= FIREFOX ? launchFirefox() : launchChromium();
  const context = await (await browser).newContext({ offline: true, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  // The page must work in a browser from mid-2025, which lacks these.
  await context.addInitScript(() => {
    for (const { prototype } of [Map, WeakMap]) {
      delete prototype.getOrInsert;
      delete prototype.getOrInsertComputed;
    }
  });
  const page = await context.newPage();
  const url = pathToFileURL(path).href;
  const incidents = [];
  context.on(
    "request",
    (request) => request.url().split("#")[0] !== url && incidents.push(`request for ${request.url()}`),
  );
  page.on("pageerror", (error) => incidents.push(String(error)));
  page.on("console", (message) => message.type() === "error" && incidents.push(message.text()));
  page.on("dialog", (dialog) => {
    incidents.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(url);
  await page.locator("h1").waitFor();
  return Object.assign(page, {
    incidents,
    async [Symbol.asyncDispose]() {
      await context.close();
      assert.deepEqual(incidents, []);
    },
  });
}

/** The text of each cell of a table's body, row by row. */
export function rowsOf(page, name) {
  return page.getByRole("table", { name, exact: true }).first().locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

/** Opens every disclosure, and those inside them. */
export async function openEverything(page) {
  const closed = page.locator("details:not([open])");
  while (await closed.count() > 0) {
    await closed.evaluateAll((all) => all.forEach((details) => details.open = true));
    await page.waitForFunction(() => !document.querySelector("details[open]:not(:has(> .disclosed))"));
  }
}

/** Drops files, given as `{ name: text or bytes }`, on the page. */
export async function dropFiles(page, files) {
  const entries = Object.entries(files)
    .map(([name, content]) => [name, typeof content === "string" ? content : [...content]]);
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, content] of entries) {
      transfer.items.add(new File([typeof content === "string" ? content : new Uint8Array(content)], name));
    }
    return transfer;
  }, entries);
  await page.dispatchEvent("body", "drop", { dataTransfer });
}

/** Asserts that axe finds no serious or critical violation, in light and in dark mode. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { violations, passes } = await page.evaluate(async () => {
      // axe takes what lies behind a dialog to overlap it, and then checks none of its colours.
      const dialog = document.querySelector("dialog[open]");
      if (dialog) [document.body.style.visibility, dialog.style.visibility] = ["hidden", "visible"];
      const results = await globalThis.axe.run({ preload: false });
      document.body.style.visibility = "";
      return results;
    });
    assert.ok(passes.some(({ id }) => id === "color-contrast"), "axe checked no colours");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    assert.deepEqual(serious, []);
  }
}

/** Waits until the page has drawn what the last action led to, and run its effects. */
export function settled(page) {
  return page.evaluate(() =>
    new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(resolve))))
  );
}

/** Asserts that nothing scrolls sideways, and that no table cell is clipped or spills. */
export async function assertFits(page) {
  await settled(page);
  const { scrollWidth, clientWidth } = await page.locator("html")
    .evaluate(({ scrollWidth, clientWidth }) => ({ scrollWidth, clientWidth }));
  assert.equal(scrollWidth, clientWidth);
  const clipped = await page.locator(".table :is(td, th)").evaluateAll((cells) =>
    cells.filter((cell) => {
      const room = cell.closest(".table").getBoundingClientRect();
      return cell.getBoundingClientRect().right > room.right + 1 || cell.scrollWidth > cell.clientWidth + 1;
    }).map((cell) => cell.textContent)
  );
  assert.deepEqual(clipped, []);
}

export function hashOf(page) {
  return page.evaluate(() => location.hash);
}

/** Loads the page afresh at an address, as someone who was sent it would. */
export async function loadAt(page, hash) {
  const [file] = page.url().split("#");
  await page.goto("about:blank");
  await page.goto(file + hash);
  await page.locator("h1").waitFor();
  await settled(page);
}

/** Changes the address without loading the page again. */
export async function typeAddress(page, hash) {
  await page.evaluate((hash) => location.hash = hash, hash);
  await settled(page);
}

/** Asserts that the focus is in the window, and that nothing covers it. */
export async function assertFocusInView(page) {
  await settled(page);
  const seen = await page.evaluate(() => {
    const focused = document.activeElement;
    const { left, top } = focused.getBoundingClientRect();
    return focused !== document.body && focused.contains(document.elementFromPoint(left + 8, top + 4));
  });
  assert.ok(seen, "the focus is out of sight");
}

export function choose(scope, name, label) {
  return scope.getByLabel(name, { exact: true }).selectOption({ label });
}

/** The text of the option that a menu shows. */
export function chosen(scope, name) {
  return scope.getByLabel(name, { exact: true }).evaluate((select) => select.selectedOptions[0].text);
}

/** What the grid of cases calls each of its rows: the id, or else the input. */
export async function casesIn(scope) {
  return await scope.locator(".grid tbody th").evaluateAll((all) =>
    all.map((name) => name.querySelector("b").textContent || name.querySelector(".question").textContent)
  );
}

export async function openTab(page, name) {
  await page.getByRole("navigation").getByRole("link", { name }).click();
}

/** Picks files in the dialog that the button opens. */
export async function pickFiles(page, name, path) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name }).click()]);
  await chooser.setFiles(path);
}
