import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { jsonLines, suiteFiles, sweepRows } from "../core/report/page/fixtures.ts";
import { assertFits, dropFiles, openEverything, openPage, openTab } from "../support/browser.ts";
import { folder } from "../support/cli.ts";

const MARKUP = `</script><script>ran=1</script><!--<script><img src=x.png onerror=ran=1>"'&amp;$&日本語\u009b`;
const marked = (text) => `${text}${MARKUP}`;

/** Returns how often the markup is shown. */
async function assertOnlyText(page) {
  await openEverything(page);
  assert.equal(await page.evaluate(() => globalThis.ran), undefined);
  assert.equal(await page.locator("img, #page script").count(), 0);
  await page.setViewportSize({ width: 360, height: 700 });
  await assertFits(page);
  const texts = await page.locator("header, section:not([hidden])").allTextContents();
  return texts.join().split(MARKUP).length - 1;
}

async function assertEveryTabIsText(page) {
  let shown = 0;
  for (const tab of ["Retrieval", "Comparison", "Tool calls", "Prompts"]) {
    await openTab(page, tab);
    const listed = await assertOnlyText(page);
    await page.locator("td.cell button").first().click();
    assert.ok(await assertOnlyText(page) > listed, tab);
    await page.keyboard.press("Escape");
    await page.locator("dialog").waitFor({ state: "detached" });
    shown += listed;
  }
  assert.ok(shown >= 30, `the markup is shown as text ${shown} times`);
}

test("markup in every text of a suite stays text, in its page and in the viewer", async () => {
  using dir = folder(suiteFiles(marked));
  const { code, stdout, stderr } = await dir.run(["run", "--format", "html", "--report", "result.json"]);
  assert.equal(code, 1, stderr);
  assert.doesNotMatch(stdout, /\u009b/);
  await using page = await openPage(dir.write("report.html", stdout));
  assert.equal(await page.locator("h1").textContent(), marked("support"));
  await assertEveryTabIsText(page);

  await dir.run(["report", "--viewer", "viewer.html"]);
  await using viewer = await openPage(dir.file("viewer.html"));
  await dropFiles(viewer, { [marked("result")]: dir.read("result.json") });
  await viewer.locator(".stamp").waitFor();
  await assertEveryTabIsText(viewer);
});

test("markup in every text of a sweep stays text", async () => {
  using dir = folder({ "runs.jsonl": jsonLines(sweepRows(marked)) });
  const { code, stderr } = await dir.run(["report", "runs.jsonl", "--report", "sweep.html"]);
  assert.equal(code, 0, stderr);
  await using page = await openPage(dir.file("sweep.html"));
  await page.getByRole("button", { name: "model error" }).click();
  await page.getByLabel("Compare with").selectOption({ label: marked("large") });
  assert.ok(await assertOnlyText(page) >= 100);
});

test("the policy allows no network and only the page's own script, and the browser obeys it", async () => {
  using dir = folder();
  await dir.run(["report", "--viewer", "viewer.html"]);
  const html = dir.read("viewer.html");
  const hashOf = (pattern) => `'sha256-${createHash("sha256").update(pattern.exec(html)[1]).digest("base64")}'`;
  assert.deepEqual(/Content-Security-Policy" content="(.*?)"/.exec(html)[1].split("; "), [
    "default-src 'none'",
    `script-src ${hashOf(/<script type="module">(.*)<\/script>/s)}`,
    `style-src ${hashOf(/<style>(.*?)<\/style>/s)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ]);
  await using page = await openPage(dir.write("edited.html", html.replace("<body>", "<body><script>ran=1</script>")));
  assert.equal(await page.evaluate(() => globalThis.ran), undefined);
  assert.match(page.incidents.pop(), /Content.Security.Policy/);
});
