import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonLines, sweepRows } from "../core/report/page/fixtures.ts";
import {
  assertAccessible,
  assertFits,
  casesIn,
  choose,
  chosen,
  openEverything,
  openPage,
  rowsOf,
  typeAddress,
} from "../support/browser.ts";
import { folder } from "../support/cli.ts";
import { questions as asking, sweepFolder } from "../support/sweep.ts";

async function pageOf(rows, ...args) {
  using dir = folder({ "runs.jsonl": jsonLines(rows) });
  const { result } = await dir.json(["report", "runs.jsonl", "--report", "sweep.html", ...args]);
  return Object.assign(await openPage(dir.file("sweep.html")), { summary: result });
}

test("a sweep's page", async (t) => {
  const rows = sweepRows();
  await using page = await pageOf(rows, "--fail-under", "score=3.5");
  const [plain] = page.summary.profiles;
  const section = page.getByRole("region", { name: "Profile: plain" });

  await t.test("has the verdict, its one cause, and the leaderboard of the JSON", async () => {
    assert.equal(await page.locator(".stamp").innerText(), "FAIL");
    assert.equal(await page.locator(".cause").count(), 1);
    assert.match(await page.locator(".headline").innerText(), /score is .* below 3\.5/);
    assert.deepEqual(
      (await rowsOf(page, "Leaderboard of plain")).map(([name, score]) => [name.split(" ")[0], score]),
      plain.models.map(({ model, score: { mean, low, high } }) => [
        model,
        `${mean.toFixed(2)} [${low.toFixed(2)}, ${high.toFixed(2)}]`,
      ]),
    );
  });

  await t.test("places a dearer model further right and a better one higher, and breaks down by category", async () => {
    const place = (model) => page.locator(".chart g g", { hasText: `${model}:` }).first().boundingBox();
    const [large, tiny] = [await place("large"), await place("tiny")];
    assert.ok(large.x > tiny.x && large.y < tiny.y);
    await openEverything(page);
    const account = (await rowsOf(page, "score by tag")).find(([tag]) => tag === "account");
    const scores = ["large", "medium", "small", "tiny"]
      .map((name) => plain.models.find(({ model }) => model === name).categories[0].score.toFixed(3));
    assert.deepEqual(account, ["account", "3", ...scores]);
  });

  await t.test("filters the grid by tag, text, status and target", async () => {
    await choose(section, "Tag", "billing");
    assert.deepEqual((await casesIn(section)).sort(), ["q4", "q5", "q6"]);
    await section.getByLabel("Find a case").fill("our ACCOUNTANT");
    assert.deepEqual(await casesIn(section), ["q6"]);
    await typeAddress(page, "#profile-plain?status=model+error");
    assert.deepEqual(await casesIn(section), ["q1"]);
    await choose(section, "Target", "large");
    assert.deepEqual(await casesIn(section), []);
    await typeAddress(page, "");
    await openEverything(page);
    await assertAccessible(page);
  });

  await t.test("opens a cell, and reads a second model beside it", async () => {
    await page.getByRole("button", { name: "model error" }).click();
    await choose(page, "Compare with", "large");
    const [tiny, large] = ["tiny", "large"].map((name) => page.getByRole("article", { name }));
    assert.match(await tiny.innerText(), /No answer.*the context is too long/s);
    await openEverything(page);
    const { answer, judge_reasons, transcript } = rows[0];
    const shown = await large.innerText();
    const call = transcript[2].tool_calls[0].function;
    for (const text of [answer, judge_reasons.faithfulness, "contains", call.arguments, transcript[3].content]) {
      assert.ok(shown.includes(text), text);
    }
    assert.equal((await tiny.boundingBox()).y, (await large.boundingBox()).y);
    await assertAccessible(page);
    await page.keyboard.press("Escape");
    await page.getByRole("dialog", { includeHidden: true }).waitFor({ state: "detached" });
  });

  await t.test("fits a phone", async () => {
    await page.setViewportSize({ width: 360, height: 700 });
    await assertFits(page);
  });
});

test("an unfinished sweep with no judge, prices or transcripts is incomplete, and an outage is no score", async () => {
  const rows = sweepRows().slice(0, 7).map((row) => ({
    ...row,
    scores: { faithfulness: null, helpfulness: null },
    judging: "off",
    cost_usd: null,
    transcript: null,
    sweep: { ...row.sweep, judge: null },
  }));
  Object.assign(rows[0], { status: "infra_error", passed: null, answer: null, errors: ["HTTP 503"] });
  Object.assign(rows[4], { passed: true });
  await using page = await pageOf(rows);
  assert.equal(await page.locator(".stamp").innerText(), "INCOMPLETE");
  assert.match(await page.locator("header").innerText(), /--resume/);
  const grid = await rowsOf(page, "Cases");
  const large = 1 + page.summary.profiles[0].models.findIndex(({ model }) => model === "large");
  assert.deepEqual(grid.map((cells) => cells[large].trim()).sort(), ["infra error", "pass"]);
  assert.ok(grid.flat().includes("not run"));
  await page.getByRole("button", { name: "infra error" }).click();
  assert.match(await page.getByRole("dialog").innerText(), /HTTP 503/);
  assert.doesNotMatch(await page.locator("#page").innerText(), /NaN|undefined|null/);
});

test("a sweep writes its page beside its results, and report gives every format again byte for byte", async () => {
  const expected_calls = [{ tool: "search", args: { query: "invoice" } }];
  await using dir = sweepFolder({
    models: [{ id: "a" }, { id: "b" }],
    asked: asking(2, { expected_calls, checks: [{ type: "contains", value: "Answer of a" }] }),
    run: { repeats: 2, concurrency: 4 },
  });
  const extensions = ["json", "md", "xml", "html"];
  const reports = (stem) => extensions.flatMap((extension) => ["--report", `${stem}.${extension}`]);
  const first = await dir.run(["sweep", "--fail-under", "pass_rate=0.5", ...reports("first")]);
  assert.equal(first.code, 1, first.stderr);
  const [runs] = dir.runsFiles();
  const beside = runs.replace(/runs_(\w+)\.jsonl$/, "report_$1.html");
  const again = await dir.run(["report", runs, ...reports("again")]);
  // Only the sweep has to name another command.
  const [said, saidAgain] = [first, again].map(({ stdout }) => stdout.split("Every table:")[0]);
  assert.deepEqual([again.code, saidAgain], [first.code, said]);
  for (const extension of extensions) {
    assert.ok(dir.read(`first.${extension}`) === dir.read(`again.${extension}`), extension);
  }
  assert.ok(Deno.readTextFileSync(beside) === dir.read("first.html"));

  await using page = await openPage(beside);
  await page.getByRole("button", { name: "fail", exact: true }).first().click();
  await page.getByLabel("Repeat").selectOption({ label: "2 ✕ failed" });
  await openEverything(page);
  const answer = page.getByRole("article", { name: "a" });
  assert.match(await answer.innerText(), /Answer of a\..*4 of 5.*quality\s+Because\..*result of search/s);
  assert.deepEqual(await answer.locator("mark").allTextContents(), ['"invoice"', '"refund"']);
});

test("an answer with top marks is green only if its checks pass", async () => {
  const scores = { faithfulness: 5, helpfulness: 5 };
  const rows = sweepRows().map((row) => ({ ...row, scores, passed: row.model !== "small" }));
  using dir = folder({ "runs.jsonl": jsonLines(rows) });
  await dir.run(["report", "runs.jsonl", "--report", "report.html"]);
  await using page = await openPage(dir.file("report.html"));
  const texts = async (tone) => [...new Set(await page.locator(`td.cell .${tone}`).allTextContents())].sort();
  assert.deepEqual(await texts("good"), ["5.0 "]);
  assert.deepEqual(await texts("warning"), ["5.0 checks fail"]);
  assert.deepEqual(await texts("bad"), ["5.0 model error"]);
});

test("a sweep's drop from its baseline comes first, and a question that newly fails opens beside its old answer", async () => {
  const passing = (isBroken) =>
    sweepRows().map((row) => ({
      ...row,
      status: "ok",
      passed: !isBroken(row),
      answer: isBroken(row) ? "No." : "Yes.",
    }));
  const isBroken = ({ profile, model, qid }) => profile === "plain" && model === "small" && qid === "q2";
  using main = folder({ "runs_main.jsonl": jsonLines(passing(() => false)) });
  const flags = ["--baseline", main.file("runs_main.jsonl"), "--fail-on-drop", "pass_rate=0.01"];
  await using page = await pageOf(passing(isBroken), ...flags);
  assert.match(await page.locator(".headline").innerText(), /pass_rate of small on plain/);
  assert.equal(await chosen(page, "Metric"), "pass_rate");
  await page.locator(".worst a").click();
  assert.match(page.url(), /#profile-plain\/q2\/small/);
  assert.deepEqual(await page.locator("article .output").allTextContents(), ["Yes.", "No."]);

  main.write("runs.jsonl", jsonLines(passing(isBroken)));
  const { stdout } = await main.run(["report", "runs.jsonl", ...flags, "--explain", "q2"]);
  assert.match(stdout, /\nstored baseline of small · ✓ pass\nAnswer: Yes\.\n\nsmall · ✕ fail[^]*?Answer: No\./);
});

test("two models that fail the same questions on different metrics are two causes", async () => {
  const worsened = (isWorse) =>
    sweepRows().filter(({ profile }) => profile === "plain").map((row) => {
      const score = row.model === "tiny" ? 1 : 5;
      const passed = !(isWorse && row.model === "small");
      return { ...row, status: "ok", passed, scores: { faithfulness: score, helpfulness: score } };
    }).map((row) => ({ ...row, sweep: { ...row.sweep, profiles: row.sweep.profiles.slice(0, 1) } }));
  using main = folder({ "runs_main.jsonl": jsonLines(worsened(false)) });
  const gates = ["--fail-on-drop", "pass_rate=0.01", "--fail-under", "score=3"];
  await using page = await pageOf(worsened(true), "--baseline", main.file("runs_main.jsonl"), ...gates);
  assert.match((await page.locator(".headline").allInnerTexts()).join("\n"), /^pass_rate of small.*\ntiny.*score/);
});

test("the worst drop leads, each drop links to the cases that fell, and a question opens its worst answer", async () => {
  const broken = { large: ["q1"], small: ["q2", "q3"] };
  const rows = (isWorse) =>
    sweepRows().map((row) => {
      const passed = !(isWorse && row.profile === "plain" && broken[row.model]?.includes(row.qid));
      return { ...row, status: "ok", passed };
    });
  using main = folder({ "runs_main.jsonl": jsonLines(rows(false)) });
  const flags = ["--baseline", main.file("runs_main.jsonl"), "--fail-on-drop", "pass_rate=0.01"];
  await using page = await pageOf(rows(true), ...flags);
  assert.match(await page.locator(".headline").innerText(), /^pass_rate of small on plain/);
  await page.getByRole("link", { name: /^pass_rate of large on plain/ }).first().click();
  assert.equal(await chosen(page, "Status"), "worse than the baseline");
  assert.equal(await page.locator(".grid tbody tr").count(), 1);
  await page.locator(".grid tbody .question").first().click();
  assert.match(page.url(), /#profile-plain\/q1\/large/);
});
