import assert from "node:assert/strict";
import { test } from "node:test";
import { bootstrapIntervals } from "../../core/stats/bootstrap.ts";
import { suiteFiles } from "../core/report/page/fixtures.ts";
import {
  assertAccessible,
  assertFits,
  casesIn,
  chosen,
  FIREFOX,
  openEverything,
  openPage,
  openTab,
  rowsOf,
  typeAddress,
} from "../support/browser.ts";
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

  const dialog = page.getByRole("dialog");

  await t.test("opens with the verdict, and each cause with its cases", async () => {
    assert.equal(await page.locator(".stamp").innerText(), "FAIL");
    const causes = await page.locator(".cause").allInnerTexts();
    assert.equal(causes.length, 3);
    assert.match(causes[2], /^mrr is 0\.688.*q2.*q3/s);
    assert.match(causes[1], /How long for a refund\?\s+contains: "30 days" not found/);
  });

  await t.test("draws a metric with the interval that core computes", async () => {
    const [{ low, high }] = bootstrapIntervals([Float64Array.of(1, 0.25, 0.5, 1)], [[0, 1]]);
    const name = `0.688, interval ${low.toFixed(3)} to ${high.toFixed(3)}`;
    const bar = section(page, "Retrieval").getByRole("img", { name });
    const [whole, fill] = [await bar.boundingBox(), await bar.locator(".fill").boundingBox()];
    assert.ok(Math.abs(fill.width / whole.width - 0.6875) < 0.01);
  });

  await t.test("lists queries weakest first, and sorts and filters them", async () => {
    const retrieval = section(page, "Retrieval");
    assert.equal(await chosen(retrieval, "Metric"), "mrr");
    assert.deepEqual(await casesIn(retrieval), ["q2", "q3", "q1", "q4"]);
    await retrieval.getByRole("button", { name: "mrr" }).dblclick();
    assert.deepEqual(await casesIn(retrieval), ["q1", "q4", "q3", "q2"]);
    for (const [text, ids] of [["Q3", ["q3"]], ["(", []]]) {
      await retrieval.getByLabel("Find a case").fill(text);
      assert.deepEqual(await casesIn(retrieval), ids);
    }
  });

  await t.test("lists a comparison's largest differences first", async () => {
    await openTab(page, "Comparison");
    assert.deepEqual(await casesIn(section(page, "Comparison")), ["q2", "q1", "q3", "q4"]);
  });

  await t.test("puts each expected call beside the actual one, and marks the fields that differ", async () => {
    await typeAddress(page, "#agent/overpaid");
    const refund = dialog.locator(".pair", { hasText: "expected 2" });
    assert.deepEqual(await refund.locator(".expected mark").allTextContents(), ["48", '"twice"']);
    assert.deepEqual(await refund.locator(".actual mark").allTextContents(), ["84", "absent"]);
    await assertAccessible(page);
    await dialog.getByRole("button", { name: "Next" }).click();
    assert.equal(await dialog.locator(".pair.good").count(), 3);
  });

  await t.test("shows a regression with the changed words and the failed check", async () => {
    await typeAddress(page, "#prompts/window");
    assert.deepEqual(await dialog.locator("del, ins").allTextContents(), ["30", "14"]);
    assert.match(await dialog.locator(".marks").innerText(), /contains: "30 days" not found/);
    await typeAddress(page, "#prompts?find=hello+there");
    assert.deepEqual(await casesIn(section(page, "Prompts")), ["greeting"]);
  });

  await t.test("is accessible, follows the colour scheme and fits a phone", async () => {
    await openEverything(page);
    await assertAccessible(page);
    const background = async (colorScheme) => {
      await page.emulateMedia({ colorScheme });
      return await page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]));
    };
    // Playwright cannot set Firefox's colour scheme.
    if (!FIREFOX) assert.ok(await background("light") > 200 && await background("dark") < 50);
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
  await openTab(page, "Prompts");
  await openEverything(page);
  assert.match(await section(page, "Prompts").textContent(), /candidate 0, baseline 1/);
  await typeAddress(page, "#prompts/window");
  assert.match(await page.getByRole("dialog").innerText(), /vote: baseline.*It is right\./);

  await using refusing = scriptedEndpoint(() => Response.json({ error: { message: "bad key" } }, { status: 401 }));
  const passing = {
    ...files,
    "evalsmith.yaml": { prompts: files["evalsmith.yaml"].prompts },
    "candidate.json": { ...files["baseline.json"], greeting: "Hello again" },
  };
  await using down = await pageOf(passing, ["--live"], { env: { EVALSMITH_JUDGE_BASE_URL: refusing.url }, code: 2 });
  assert.match(await down.locator(".verdict").innerText(), /judge.*bad key/s);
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
  await page.getByRole("button", { name: "Next" }).click();
  assert.equal((await casesIn(page))[0], "c20");
  await page.getByLabel("Find a case").fill("c3");
  assert.equal((await casesIn(page))[0], "c3");
  await page.locator("td.cell button").first().click();
  assert.deepEqual(await page.locator("mark").allTextContents(), ["9007199254740992", "9007199254740993"]);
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
  assert.match(await page.locator(".headline").first().innerText(), /^mrr fell/);
  await openTab(page, "Baseline");
  const [first] = await rowsOf(page, "Change in each metric");
  assert.deepEqual(first.slice(0, 5), ["mrr", "4", "0.875", "0.688", "-0.188"]);
  assert.match(first[5], /^-0\.\d+ to 0\.\d+$/);
  assert.deepEqual((await rowsOf(page, "Cases that lost most"))[0].slice(0, 4), ["q2", "mrr", "1.000", "0.250"]);
  assert.deepEqual(await rowsOf(page, "Cases that newly fail"), [["overpaid", "tool calls"], ["window", "prompts"]]);
  assert.deepEqual(await rowsOf(page, "Left out of the comparison"), [["polite", "tool calls", "not in the baseline"]]);
  await assertAccessible(page);
  await typeAddress(page, "#agent/overpaid");
  assert.equal(await page.getByRole("article", { name: "stored baseline" }).locator(".pair.good").count(), 3);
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
  await page.locator("td.cell button").first().click();
  assert.deepEqual(await page.locator(".marks .badge").allTextContents(), ["undecided", "undecided"]);
  assert.match(await page.locator(".marks").last().innerText(), /rubric/);
});

test("an agent's case shows what was asked, and a tool's error with its text", async () => {
  const trace = [
    { role: "assistant", tool_calls: [{ id: "1", type: "function", function: { name: "pay", arguments: "{}" } }] },
    { role: "tool", tool_call_id: "1", content: "Error: the card expired" },
  ];
  const files = {
    "c.json": [{ id: "a", input: "Pay my bill", expected: [{ tool: "pay" }] }],
    "o.json": [{ id: "a", trace }],
  };
  await using page = await pageOf({ "evalsmith.yaml": "{ cases: c.json, target: o.json }", ...files });
  await page.getByRole("link", { name: "Pay my bill" }).or(page.locator("td.cell button")).first().click();
  assert.match(await page.getByRole("dialog").innerText(), /Pay my bill.*the card expired/s);
});

test("every metric of a suite's own cases has its value in the grid", async () => {
  const checks = [{ type: "contains", value: "yes" }, { type: "regex", pattern: "no" }];
  await using page = await pageOf({
    "evalsmith.yaml": "{ cases: c.json, target: o.json }",
    "c.json": [{ id: "a", input: "Well?", checks }],
    "o.json": [{ id: "a", output: "yes", retrieved: [{ id: "d", text: "four" }] }],
  });
  for (const [metric, value] of Object.entries({ contains: "1.000", regex: "0.000", context_chars: "4" })) {
    await page.getByLabel("Metric").selectOption({ label: metric });
    assert.equal(await page.locator("td.cell b").innerText(), value, metric);
  }
});

test("a report is at most 200 kB before its data", async () => {
  using dir = folder(suiteFiles());
  const { stdout } = await dir.run(["run", "--format", "html"]);
  assert.ok(stdout.replace(/<script type="application.*\n/g, "").length <= 200_000);
});
