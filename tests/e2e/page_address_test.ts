import assert from "node:assert/strict";
import { test } from "node:test";
import { suiteFiles } from "../core/report/page/fixtures.ts";
import {
  assertAccessible,
  assertFits,
  assertFocusInView,
  choose,
  chosen,
  hashOf,
  loadAt,
  openPage,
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
  const names = () => calls.locator("summary b").allTextContents();
  const open = () => calls.locator("details[open] > summary b").allTextContents();

  await t.test("puts failing sections first, and shows a near miss as one", async () => {
    assert.deepEqual(await page.locator("nav a").allTextContents(), [
      "Retrieval",
      "Tool calls",
      "Prompts",
      "Comparison",
    ]);
    assert.match(await page.locator(".gate").nth(1).textContent(), /0\.6875 needs ≥ 0\.68751/);
  });

  await t.test("keeps the open case and the filters over a reload, and Back closes the case", async () => {
    await choose(calls, "Status", "fail (2)");
    assert.deepEqual(await names(), ["reckless, trial 1", `${ODD_ID}, trial 2`]);
    await calls.getByText(`${ODD_ID}, trial 2`).click();
    assert.equal(await hashOf(page), `#agent/${encodeURIComponent(ODD_ID)}/2?status=fail`);
    await page.reload();
    assert.deepEqual(await open(), [`${ODD_ID}, trial 2`]);
    assert.equal(await chosen(calls, "Status"), "fail (2)");
    await page.goBack();
    await calls.locator("details[open]").waitFor({ state: "detached" });
  });

  await t.test("turns to the page of an addressed case, and says when there is none", async () => {
    await loadAt(page, "#agent/task-17/2");
    assert.deepEqual(await open(), ["task-17, trial 2"]);
    await assertFocusInView(page);
    await loadAt(page, "#agent/100%?status=unheard-of");
    assert.match(await calls.innerText(), /names 100%, which is not in this report/);
    assert.equal(await chosen(calls, "Status"), "all");
  });

  await t.test("finds what is on screen, and one id exactly", async () => {
    const find = async (text) => {
      await calls.getByLabel("Find a case").fill(text);
      return await names();
    };
    assert.deepEqual(await find("task-0, trial 1"), ["task-0, trial 1"]);
    assert.deepEqual(await find('"task-1"'), ["task-1, trial 1", "task-1, trial 2"]);
    assert.deepEqual(await find('{"value": 84'), [`${ODD_ID}, trial 2`]);
  });

  await t.test("links a gate and its reason to the failing metric and cutoff", async () => {
    for (const link of [page.locator(".gate").first(), page.locator(".reasons a").first()]) {
      await loadAt(page, "");
      await link.click();
      await assertFocusInView(page);
      const queries = page.locator(".card", { has: page.locator(":focus") });
      assert.equal(await chosen(queries, "Cutoff"), "1");
      assert.match(await queries.innerText(), /lowest recall@1 first.*recall@1 is 0\.5000, and its gate needs 0\.9/s);
    }
    await page.getByRole("button", { name: "recall@1" }).click();
    await page.getByText("highest recall@1 first").waitFor();
  });

  await t.test("links a reason to the cases that it names", async () => {
    await page.getByRole("link", { name: "1 prompt regression" }).click();
    assert.match(await hashOf(page), /^#prompts\/window\?/);
    await page.getByRole("link", { name: "tool-call cases passed" }).click();
    assert.equal((await names()).length, 3);
    await calls.getByRole("button", { name: "Show all" }).click();
    assert.equal((await names()).length, 15);
  });

  await t.test("keeps the focus on the last page", async () => {
    await calls.getByRole("button", { name: "Next" }).focus();
    for (let turn = 0; turn < 4; turn++) await page.keyboard.press("Enter");
    assert.equal(await calls.locator(".pager span").innerText(), "31–43 of 43");
    assert.equal(await page.locator(":focus").innerText(), "Next");
    await assertFocusInView(page);
  });

  await t.test("gives the picked pair its own gap and verdict, also after leaving the page", async () => {
    await choose(page, "Config", "same");
    await choose(page, "Against", "old");
    await page.goto("about:blank");
    await page.goBack();
    assert.deepEqual([await chosen(page, "Config"), await chosen(page, "Against")], ["same", "old"]);
    assert.match(await page.locator(".pair-verdict").textContent(), /cannot tell.*-0\.1875.*-0\.\d+ to 0\.\d+/);
    assert.deepEqual((await rowsOf(page, "Difference on each query"))[0], ["q2", "0.2500", "1.0000", "-0.7500"]);
  });

  await t.test("shows the deciding figures on a phone, and the others on request", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    await assertFits(page);
    const pairs = page.locator(".card", { has: page.getByRole("table", { name: "Pairs" }) });
    assert.match(await pairs.innerText(), /\+0\.1875\s+cannot tell/);
    assert.doesNotMatch(await pairs.innerText(), /2\/1\/1/);
    await pairs.getByRole("button", { name: "more columns" }).click();
    assert.match(await pairs.innerText(), /2\/1\/1/);
    await assertFits(page);
    await assertAccessible(page);
  });
});

test("every one of many reasons can be read", async () => {
  const files = suiteFiles();
  files["evalsmith.yaml"].gates = Object.fromEntries(Array.from({ length: 14 }, (_, k) => [`precision@${k + 1}`, 1]));
  using dir = folder(files);
  await dir.run(["run", "--report", "report.html"]);
  await using page = await openPage(dir.file("report.html"));
  await page.getByText("4 more reasons").click();
  await page.locator(".reasons a").nth(15).waitFor();
});
