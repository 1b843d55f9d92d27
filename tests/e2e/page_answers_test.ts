import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonLines, madeUpRows } from "../../scripts/bench/reports/sweep_rows.ts";
import {
  assertFits,
  assertFocusInView,
  casesIn,
  choose,
  chosen,
  hashOf,
  loadAt,
  openPage,
  rowsOf,
} from "../support/browser.ts";
import { folder } from "../support/cli.ts";

const LONG_NAME = "accounts/provider/models/a-very-long-model-name-instruct-fp8";
const MARKDOWN = "## Steps\n\n1. Open **Settings** now\n\n![plan](https://example.com/p.png) <b>bold</b> " +
  "[run](javascript:ran=1)\n\n| a |\n|---|\n| `1 < 2` |";

function sweep() {
  const rows = [...madeUpRows(24, { repeats: 2 })];
  const at = (qid, model, repeat) =>
    rows.find((row) => row.qid === qid && row.model === model && row.repeat === repeat);
  Object.assign(at("q1", "large", 1), { answer: MARKDOWN, passed: true });
  Object.assign(at("q1", "large", 2), { passed: false });
  at("q2", "large", 1).judge_reasons.helpfulness = "It rambles.";
  Object.assign(at("q3", "tiny", 2).transcript[3], {
    is_error: true,
    content: "quota spent…\n[truncated: the result has 91234 characters]",
  });
  Object.assign(at("q4", "tiny", 1), { transcript: null, n_tool_errors: 1, errors: ["fetch: timed out"] });
  return jsonLines(rows).replaceAll('"small"', JSON.stringify(LONG_NAME));
}

test("a sweep's answers", async (t) => {
  using dir = folder({ "runs.jsonl": sweep() });
  await dir.run(["report", "runs.jsonl", "--report", "sweep.html", "--fail-under", "pass_rate=0.5"]);
  await using page = await openPage(dir.file("sweep.html"));
  const dialog = page.getByRole("dialog");
  const closed = () => page.locator("dialog").waitFor({ state: "detached" });
  const ids = () => casesIn(page);

  await t.test("follow the failure's cause, and come right under the leaderboard", async () => {
    assert.match(await page.locator(".headline").first().innerText(), /pass_rate/);
    assert.equal(await page.locator(".worst a").count(), 3);
    assert.equal(await page.locator(".decision").count(), 0);
    assert.deepEqual((await page.locator("main h2").allTextContents()).slice(0, 2), [
      "Leaderboard of support",
      "24 cases",
    ]);
    assert.match(await page.locator("main").innerText(), /1\. large: 4\.\d+, \$0\.008\d+/);
    assert.doesNotMatch(await page.locator("#page").innerText(), /Holm|80% power/);
  });

  await t.test("are reached from a failed gate", async () => {
    await page.locator(".headline a").first().click();
    assert.deepEqual([await chosen(page, "Target"), await chosen(page, "Metric")], ["tiny", "pass_rate"]);
    await assertFocusInView(page);
  });

  await t.test("open at the repeat that failed, keep their comparison, and give the focus back", async () => {
    await loadAt(page, "#profile-support?sort=1");
    await page.locator("td.cell button").first().click();
    assert.match(await hashOf(page), /^#profile-support\/q1\/large\/2\?/);
    assert.deepEqual(await dialog.getByLabel("Repeat").locator("option").allTextContents(), ["1", "2 ✕ failed"]);
    await choose(dialog, "Compare with", "tiny");
    await dialog.getByRole("button", { name: "Next" }).click();
    assert.match(await hashOf(page), /^#profile-support\/q2\/large\/.*against=tiny/);
    await page.goBack();
    await closed();
    assert.equal(await page.locator("td.cell button:focus").count(), 1);
    await page.keyboard.press("Enter");
    assert.equal(await chosen(dialog, "Compare with"), "tiny");
    await dialog.getByRole("button", { name: "Close" }).click();
    await closed();
    assert.match(await hashOf(page), /^#profile-support\?/);
  });

  await t.test("have an address, from which Back leads to the report", async () => {
    await loadAt(page, `#profile-support/q23/${encodeURIComponent(LONG_NAME)}/2?against=tiny`);
    await page.reload();
    assert.ok((await dialog.locator("h3").last().innerText()).startsWith(LONG_NAME));
    await page.goBack();
    await closed();
    assert.equal((await ids()).length, 20);
  });

  await t.test("are drawn as Markdown with no HTML, image or script link, or else raw", async () => {
    await loadAt(page, "#profile-support/q1/large/1");
    const answer = dialog.locator(".markdown");
    assert.deepEqual(await answer.locator(".heading, ol strong, td code").allTextContents(), [
      "Steps",
      "Settings",
      "1 < 2",
    ]);
    assert.equal(await answer.locator("img, b, a").count(), 0);
    assert.match(await answer.innerText(), /<b>bold<\/b>/);
    await choose(dialog, "Text", "raw");
    assert.equal(await dialog.locator(".output").first().textContent(), MARKDOWN);
  });

  await t.test("are found by their text, the judge's reasons, tool results and one id", async () => {
    await loadAt(page, "#profile-support");
    const found = { "open settings now": "q1", "it rambles": "q2", "quota spent": "q3", '"q2"': "q2" };
    for (const [text, id] of Object.entries(found)) {
      await page.getByLabel("Find a case").fill(text);
      assert.deepEqual(await ids(), [id], text);
    }
  });

  await t.test("are filtered by the tool that failed, and a cut result has its true size", async () => {
    await loadAt(page, "#profile-support?status=a+call+of+fetch+failed");
    assert.deepEqual(await ids(), ["q4"]);
    await choose(page, "Status", "a call of search failed");
    await page.locator("td.cell button:not(.unmatched)").click();
    assert.match(await dialog.innerText(), /cut from 91,234 characters/);
  });

  await t.test("fit a phone, where arrow keys move in the grid", async () => {
    await page.setViewportSize({ width: 390, height: 600 });
    await assertFits(page);
    await loadAt(page, "");
    const leaderboard = page.locator(".card", { hasText: "Leaderboard" });
    assert.doesNotMatch(await leaderboard.innerText(), /48\/48/);
    await leaderboard.getByRole("button", { name: "More columns" }).click();
    assert.match(await leaderboard.innerText(), /48\/48/);
    await assertFits(page);
    await loadAt(page, "#profile-support?sort=1");
    await assertFits(page);
    assert.equal(await page.locator('td.cell [tabindex="0"]').count(), 1);
    await page.locator("td.cell button").first().focus();
    for (const key of [...Array(12).fill("ArrowDown"), "End", "ArrowLeft"]) await page.keyboard.press(key);
    for (let step = 0; step < 7; step++) {
      await page.keyboard.press("ArrowUp");
      await assertFocusInView(page);
    }
    await page.keyboard.press("Enter");
    assert.match(await hashOf(page), /^#profile-support\/q6\/accounts/);
  });
});

test("unknown costs and outages sort last, and points that coincide stay apart", async () => {
  const rows = [...madeUpRows(3)].map((row) => ({
    ...row,
    scores: { faithfulness: 4, helpfulness: 4 },
    cost_usd: row.model === "large" ? null : 0.001,
  }));
  Object.assign(rows[3], { status: "infra_error", passed: null, answer: null });
  using dir = folder({ "runs.jsonl": jsonLines(rows) });
  await dir.run(["report", "runs.jsonl", "--report", "sweep.html"]);
  await using page = await openPage(dir.file("sweep.html"));
  for (const _ of ["ascending", "descending"]) {
    await page.getByRole("button", { name: "cost/question" }).click();
    assert.equal((await rowsOf(page, "Leaderboard of support")).at(-1)[0], "large");
    await page.locator(".grid").getByRole("button", { name: "tiny" }).click();
    assert.match((await rowsOf(page, "Cases")).at(-1).join(), /infra error/);
  }
  const lefts = await page.locator(".chart circle").evaluateAll((all) =>
    all.map((one) => one.getBoundingClientRect().x)
  );
  const [first, second, third] = lefts.sort((a, b) => a - b);
  assert.ok(second - first >= 20 && third - second >= 20, String(lefts));
});
