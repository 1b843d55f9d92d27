import assert from "node:assert/strict";
import { test } from "node:test";
import { suiteFiles } from "../core/report/page/fixtures.ts";
import {
  assertAccessible,
  assertFits,
  assertFocusInView,
  casesIn,
  choose,
  chosen,
  hashOf,
  loadAt,
  openEverything,
  openPage,
  openTab,
  rowsOf,
} from "../support/browser.ts";
import { folder } from "../support/cli.ts";

const ODD_ID = "a/b ?#%é";

function files() {
  const files = suiteFiles();
  const suite = files["evalsmith.yaml"];
  suite.gates = { "recall@1": 0.9, mrr: 0.68751 };
  suite.compare.configs.push({ name: "same", run: "new.json" });
  const [good, bad] = files["cases.json"];
  const trials = Array.from({ length: 20 }, (_, index) => [good, good].map((one) => ({ ...one, id: `task-${index}` })));
  files["cases.json"] = [
    ...trials.flat(),
    { ...good, id: ODD_ID },
    { ...bad, id: ODD_ID },
    { ...good, id: "reckless", forbid: ["refund"], expected: [] },
  ];
  return files;
}

test("a suite's page leads from the verdict to the cause", async (t) => {
  using dir = folder(files());
  const { code, stderr } = await dir.run(["run", "--report", "report.html"]);
  assert.equal(code, 1, stderr);
  await using page = await openPage(dir.file("report.html"));
  const calls = page.getByRole("region", { name: "Tool calls" });
  const dialog = page.getByRole("dialog");
  const closed = () => page.locator("dialog").waitFor({ state: "detached" });

  await t.test("puts failing sections first, shows one at a time, and shows a near miss as one", async () => {
    assert.deepEqual(await page.locator("nav a").allTextContents(), [
      "Retrieval",
      "Tool calls",
      "Prompts",
      "Comparison",
    ]);
    assert.deepEqual(await page.getByRole("region").evaluateAll((all) => all.map((one) => one.ariaLabel)), [
      "Retrieval",
    ]);
    await page.getByText("0 of 2 gates met").click();
    await page.getByRole("table", { name: "Gates" }).waitFor();
    assert.deepEqual((await rowsOf(page, "Gates"))[1], ["mrr", "0.6875", "at least 0.68751", "FAIL"]);
  });

  await t.test("opens the worst repeat, keeps it and the filters over a reload, and closes on Back", async () => {
    await openTab(page, "Tool calls");
    await choose(calls, "Status", "failed");
    assert.deepEqual(await casesIn(calls), ["reckless", ODD_ID]);
    await calls.locator("td button").last().click();
    assert.equal(await hashOf(page), `#agent/${encodeURIComponent(ODD_ID)}/this%20run/2?status=failed`);
    await page.reload();
    assert.equal(await chosen(dialog, "Repeat"), "2 ✕ failed");
    await page.goBack();
    await closed();
    assert.equal(await chosen(calls, "Status"), "failed");
  });

  await t.test("opens an addressed repeat, and says when a case is not there", async () => {
    await loadAt(page, "#agent/task-0/2");
    assert.equal(await chosen(dialog, "Repeat"), "2");
    await loadAt(page, "#agent/100%?status=unheard-of");
    assert.match(await calls.innerText(), /names 100%, which is not in this report/);
    assert.equal(await chosen(calls, "Status"), "all");
  });

  await t.test("finds a call's arguments, and one id exactly", async () => {
    for (const [text, id] of [['"task-1"', "task-1"], ['"value":84', ODD_ID]]) {
      await calls.getByLabel("Find a case").fill(text);
      assert.deepEqual(await casesIn(calls), [id]);
    }
  });

  await t.test("links a reason to its metric, and Back returns the focus to the link", async () => {
    await loadAt(page, "");
    await page.locator(".headline a", { hasText: "recall@1" }).click();
    await assertFocusInView(page);
    assert.equal(await chosen(page.locator(".card:focus"), "Metric"), "recall@1");
    // In Firefox, page.goBack() waits here for a load that never comes.
    await page.evaluate(() => history.back());
    await page.locator(".headline a:focus").waitFor();
  });

  await t.test("links a reason to a list that its cases head", async () => {
    await page.getByRole("link", { name: "1 prompt regression" }).click();
    const prompts = page.getByRole("region", { name: "Prompts" });
    assert.deepEqual(await casesIn(prompts), ["window", "greeting"]);
  });

  await t.test("keeps a list's page in the address, and the focus on the last page", async () => {
    await openTab(page, "Tool calls");
    await calls.getByRole("button", { name: "Next" }).focus();
    for (let turn = 0; turn < 2; turn++) await page.keyboard.press("Enter");
    assert.equal(await page.locator(":focus").innerText(), "Next");
    await assertFocusInView(page);
    await page.reload();
    assert.equal(await calls.locator(".pager span").innerText(), "21–22 of 22");
  });

  await t.test("gives the picked pair a verdict that follows the filter", async () => {
    await loadAt(page, "#compare?target=same&against=old");
    const comparison = page.getByRole("region", { name: "Comparison" });
    const verdict = comparison.locator(".callout[role=status]");
    assert.match(await verdict.innerText(), /^On 4 cases, we cannot tell.*old minus same in mrr is 0\.188/);
    await comparison.getByLabel("Find a case").fill("q2");
    assert.match(await verdict.innerText(), /^On 1 case, we cannot tell.*old minus same in mrr is 0\.750/);
  });

  await t.test("fits a phone, with tabs large enough to tap", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    await openEverything(page);
    assert.ok((await page.locator("nav a").first().boundingBox()).height >= 43);
    await assertFits(page);
    await assertAccessible(page);
  });
});

test("many reasons with one cause are grouped, and each can be read", async () => {
  const files = suiteFiles();
  files["evalsmith.yaml"].gates = Object.fromEntries(Array.from({ length: 14 }, (_, k) => [`precision@${k + 1}`, 1]));
  using dir = folder(files);
  await dir.run(["run", "--report", "report.html"]);
  await using page = await openPage(dir.file("report.html"));
  assert.equal(await page.locator(".cause").count(), 3);
  await page.getByText("13 more reasons").click();
  await page.locator(".cause", { hasText: "precision" }).locator(".reasons a").nth(12).waitFor();
});
