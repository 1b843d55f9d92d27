import assert from "node:assert/strict";
import { test } from "node:test";
import { bootstrapIntervals } from "../../core/stats/bootstrap.ts";
import { suiteFiles } from "../core/report/page/fixtures.ts";
import { assertAccessible, assertFits, openEverything, openPage, rowsOf } from "../support/browser.ts";
import { folder } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";

async function pageOf(files, args = [], options = {}) {
  using dir = folder(files);
  const { code, stderr } = await dir.run(["run", "--report", "report.html", ...args], options);
  assert.ok(code === (options.code ?? 1), stderr);
  return await openPage(dir.file("report.html"));
}

const section = (page, name) => page.getByRole("region", { name });

test("a suite's page", async (t) => {
  await using page = await pageOf(suiteFiles());

  await t.test("opens with the verdict, its reasons and a card for each gate", async () => {
    assert.equal(await page.locator(".stamp").innerText(), "FAIL");
    assert.deepEqual(await page.locator(".reasons li").allTextContents(), [
      "mrr is 0.6875, below 0.9000 (weakest: q2, q3)",
      "1 of 2 tool-call cases passed",
      "1 prompt regression (window)",
    ]);
    assert.deepEqual(await page.locator(".gate").allTextContents(), [
      "mrr ✕ fail0.6875 needs ≥ 0.9",
      "recall@3 ✓ pass0.7500 needs ≥ 0.7",
    ]);
  });

  await t.test("draws a metric with the interval that core computes, and its gate", async () => {
    const [{ low, high }] = bootstrapIntervals([Float64Array.of(1, 0.25, 0.5, 1)]);
    const name = `0.6875, interval ${low.toFixed(4)} to ${high.toFixed(4)}, gate 0.9`;
    const bar = section(page, "Retrieval").getByRole("img", { name });
    const [whole, fill] = [await bar.boundingBox(), await bar.locator(".fill").boundingBox()];
    assert.ok(Math.abs(fill.width / whole.width - 0.6875) < 0.01);
  });

  await t.test("lists queries weakest first, and sorts and filters them", async () => {
    const ids = async () => (await rowsOf(page, "Metrics per query")).map(([id]) => id);
    assert.deepEqual(await ids(), ["q2", "q3", "q1", "q4"]);
    await page.getByRole("button", { name: "ndcg@3" }).click();
    assert.deepEqual(await ids(), ["q1", "q4", "q3", "q2"]);
    await page.getByLabel("Find a query").fill("Q3");
    assert.deepEqual(await ids(), ["q3"]);
    await page.getByLabel("Find a query").fill("(");
    assert.deepEqual(await ids(), []);
    await page.getByLabel("Find a query").fill("");
  });

  await t.test("plots the comparison's difference per query", async () => {
    const comparison = section(page, "Comparison");
    assert.match(
      await comparison.locator(".callout").textContent(),
      /cannot tell whether old.*0\.1875.*No result on 4/,
    );
    assert.deepEqual(await comparison.locator("rect title").allTextContents(), [
      "q2: +0.7500",
      "q3: +0.5000",
      "q4: +0.0000",
      "q1: -0.5000",
    ]);
  });

  await t.test("puts each expected call beside the actual one, and marks the fields that differ", async () => {
    const calls = section(page, "Tool calls");
    assert.equal(await calls.getByRole("img", { name: "matched by" }).count(), 1);
    const refund = calls.locator(".pair", { hasText: "step 2" });
    assert.deepEqual(await refund.locator(".expected mark").allTextContents(), ["48", '"twice"']);
    assert.deepEqual(await refund.locator(".actual mark").allTextContents(), ["84", "absent"]);
    await calls.getByLabel("Status").selectOption({ label: "pass (1)" });
    await calls.getByText("polite").click();
    await calls.locator(".pair").first().waitFor();
    assert.equal(await calls.getByRole("img", { name: "matched by" }).count(), 3);
    assert.equal(await calls.getByText("overpaid").count(), 0);
    await calls.getByLabel("Status").selectOption({ label: "all" });
  });

  await t.test("shows a regression with the changed words and the failed check", async () => {
    const prompts = section(page, "Prompts");
    assert.deepEqual(await prompts.locator("del, ins").allTextContents(), ["30", "14"]);
    assert.match(await prompts.locator(".failures").innerText(), /contains: "30 days" not found/);
    await prompts.getByLabel("Find a case").fill("hello there");
    assert.deepEqual(await prompts.locator("summary b").allTextContents(), ["greeting"]);
    await prompts.getByLabel("Find a case").fill("");
  });

  await t.test("is accessible, follows the colour scheme and fits a phone", async () => {
    await openEverything(page);
    await assertAccessible(page);
    const background = async (colorScheme) => {
      await page.emulateMedia({ colorScheme });
      return await page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]));
    };
    assert.ok(await background("light") > 200 && await background("dark") < 50);
    await page.setViewportSize({ width: 360, height: 700 });
    await assertFits(page);
  });
});

test("the judge's votes stand beside each case, and a judge that is down is said at the top", async () => {
  const files = suiteFiles();
  files["evalsmith.yaml"].prompts.judge = { enabled: true };
  await using endpoint = scriptedEndpoint(({ text }) =>
    JSON.stringify({ winner: text.indexOf("30 days") < text.indexOf("14 days") ? "A" : "B", reason: "It is right." })
  );
  await using page = await pageOf(files, ["--live"], { env: { EVALSMITH_JUDGE_BASE_URL: endpoint.url } });
  assert.match(await section(page, "Prompts").textContent(), /candidate 0, baseline 1/);
  assert.match(await section(page, "Prompts").locator(".disclosed").textContent(), /judge: baseline.*It is right\./);

  await using refusing = scriptedEndpoint(() => Response.json({ error: { message: "bad key" } }, { status: 401 }));
  const passing = {
    ...files,
    "evalsmith.yaml": { prompts: files["evalsmith.yaml"].prompts },
    "candidate.json": { ...files["baseline.json"], greeting: "Hello again" },
  };
  await using down = await pageOf(passing, ["--live"], { env: { EVALSMITH_JUDGE_BASE_URL: refusing.url }, code: 2 });
  assert.match(await down.locator(".reasons").innerText(), /judge.*bad key/s);
  assert.equal(await down.locator(".stamp").innerText(), "INCOMPLETE");
});

test("long lists turn pages, and a long integer keeps its digits", async () => {
  const trace = (id) => `[{"tool": "get", "args": {"id": ${id}}}]`;
  const cases = Array.from(
    { length: 40 },
    (_, index) =>
      `{"id": "c${index}", "trace": ${trace("9007199254740993")}, "expected": ${trace("9007199254740992")}}`,
  );
  await using page = await pageOf({ "evalsmith.yaml": "agent: { cases: c.jsonl }", "c.jsonl": cases.join("\n") });
  assert.deepEqual(await page.locator("mark").allTextContents(), ["9007199254740992", "9007199254740993"]);
  await page.getByRole("button", { name: "Next" }).click();
  assert.equal(await page.locator("summary b").first().innerText(), "c15");
  await page.getByLabel("Find a case").fill("c3");
  assert.equal(await page.locator("summary b").first().innerText(), "c3");
});

test("the change from a baseline has its gate, intervals, losses and newly failing cases", async () => {
  const files = suiteFiles();
  const [good, bad] = files["cases.json"];
  using main = folder({
    ...files,
    "new.json": files["old.json"],
    "candidate.json": files["baseline.json"],
    "cases.json": [{ ...good, id: bad.id }],
  });
  await main.run(["run", "--report", "main.json"]);
  await using page = await pageOf(files, ["--baseline", main.file("main.json"), "--fail-on-drop", "mrr=0.05"]);
  assert.match(await page.locator(".gate").nth(1).textContent(), /mrr ✕ fail-0\.1875.*no drop above 0\.05/);
  const [first] = await rowsOf(page, "Change in each metric");
  assert.deepEqual(first.slice(0, 5), ["mrr", "4", "0.8750", "0.6875", "-0.1875"]);
  assert.match(first[6], /^-0\.\d+ to 0\.\d+$/);
  assert.deepEqual((await rowsOf(page, "Queries that lost most"))[0], ["q2", "mrr", "1.0000", "0.2500", "-0.7500"]);
  assert.deepEqual(await rowsOf(page, "Cases that newly fail"), [["overpaid", "tool calls"], ["window", "prompts"]]);
  assert.deepEqual(await rowsOf(page, "Left out of the comparison"), [["polite", "tool calls", "not in the baseline"]]);
  await assertAccessible(page);
});

test("a check on which the judge gave no vote is undecided, and not failed", async () => {
  const files = suiteFiles();
  const prompts = { ...files["evalsmith.yaml"].prompts, judge: { enabled: true } };
  const golden = [{ id: "greeting", checks: [{ type: "rubric", value: "Is polite" }] }];
  await using endpoint = scriptedEndpoint(() => "I would rather not say.");
  const options = { env: { EVALSMITH_JUDGE_BASE_URL: endpoint.url }, code: 2 };
  await using page = await pageOf(
    { ...files, "evalsmith.yaml": { prompts }, "golden.json": golden },
    ["--live"],
    options,
  );
  await page.locator(".cases summary").click();
  assert.deepEqual(await page.locator(".sides h4 .badge").allTextContents(), ["undecided", "undecided"]);
  assert.match(await page.locator(".sides .callout").last().innerText(), /rubric/);
});
