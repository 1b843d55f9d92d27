import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { jsonLines, suiteFiles, sweepRows } from "../core/report/page/fixtures.ts";
import { assertAccessible, chosen, dropFiles, FIREFOX, openPage, pickFiles, rowsOf } from "../support/browser.ts";
import { folder } from "../support/cli.ts";

test("the viewer", async (t) => {
  const rows = sweepRows();
  const runs = jsonLines(rows);
  using dir = folder({ ...suiteFiles(), "runs_1.jsonl": runs });
  await dir.run(["run", "--report", "result.json"]);
  await dir.run(["report", "runs_1.jsonl", "--report", "sweep.html", "--report", "scores.json"]);
  assert.equal((await dir.run(["report", "--viewer", "viewer.html"])).code, 0);
  const result = dir.read("result.json");
  await using page = await openPage(dir.file("viewer.html"));
  const stampAfter = async (files) => {
    await dropFiles(page, files);
    await page.locator(".opened", { hasText: Object.keys(files).join(", ") }).waitFor();
    return await page.locator(".stamp").innerText();
  };

  await t.test("is accessible", async () => {
    await assertAccessible(page);
  });

  await t.test("shows a picked result", async () => {
    await pickFiles(page, "Choose files", dir.file("result.json"));
    assert.equal(await page.locator(".stamp").innerText(), "FAIL");
    assert.equal((await rowsOf(page, "Cases")).length, 4);
  });

  await t.test("shows a dropped runs file as the sweep's own page does", async () => {
    assert.equal(await stampAfter({ "runs_1.jsonl": runs }), "SCORED");
    await using own = await openPage(dir.file("sweep.html"));
    assert.equal(await page.locator("main").textContent(), await own.locator("main").textContent());
  });

  await t.test("merges files, and does not pass a sweep that was killed", async () => {
    assert.equal(
      await stampAfter({ "a.jsonl": jsonLines(rows.slice(0, 40)), "b.jsonl": jsonLines(rows.slice(40)) }),
      "SCORED",
    );
    assert.equal(await stampAfter({ "torn.jsonl": runs.slice(0, -100) }), "INCOMPLETE");
  });

  await t.test("reads files that were gzipped, or saved by PowerShell", async () => {
    assert.equal(await stampAfter({ "runs.jsonl.gz": gzipSync(runs) }), "SCORED");
    assert.equal(await stampAfter({ "packed.jsonl": gzipSync(runs) }), "SCORED");
    assert.equal(await stampAfter({ "unpacked.jsonl.gz": runs }), "SCORED");
    assert.equal(
      await stampAfter({ "16.json": Buffer.from(`\uFEFF${result.replaceAll("\n", "\r\n")}`, "utf16le") }),
      "FAIL",
    );
  });

  await t.test("says what is wrong with another file, and leaves the open report alone", async () => {
    const wrong = {
      "artifact.zip": ["PK\x03\x04", /an archive\. Unpack it/],
      "notes.txt": ["KEY=secret", /not an evalsmith result/],
      "cut.json": [result.slice(0, 500), /cut\.json:\d+: not valid JSON/],
      "scores.json": [dir.read("scores.json"), /runs_\*\.jsonl file beside it/],
      "later.json": [result.replace('"formatVersion": 1', '"formatVersion": 2'), /newer than this release/],
      "damaged.json": [JSON.stringify({ ...JSON.parse(result), retrieval: {} }), /retrieval\.queries: missing/],
      "edited.json": [JSON.stringify({ ...JSON.parse(result), passed: true }), /marked as passed, but mrr/],
      "cut.jsonl.gz": [gzipSync(runs).subarray(0, 200), /cannot read it/],
    };
    for (const [name, [content, pattern]] of Object.entries(wrong)) {
      await dropFiles(page, { [name]: content });
      assert.match(await page.getByRole("alert").filter({ hasText: name }).innerText(), pattern);
      assert.equal(await page.locator(".stamp").innerText(), "FAIL");
      assert.match(await page.locator(".opened").innerText(), /^16\.json/);
    }
    assert.equal(await stampAfter({ "result.json": result }), "FAIL");
    assert.equal(await page.getByRole("alert").count(), 0);
  });

  const shard = (index) =>
    jsonLines(
      rows.filter((row) => row.question_index % 2 === index - 1)
        .map((row) => ({ ...row, sweep: { ...row.sweep, shard: { index, count: 2 } } })),
    );

  await t.test("joins a shard that is dropped later, and takes one that is dropped again once", async () => {
    assert.equal(await stampAfter({ "runs_s1.jsonl": shard(1) }), "INCOMPLETE");
    assert.equal(await stampAfter({ "runs_s2.jsonl": shard(2) }), "SCORED");
    await dropFiles(page, { "again.jsonl": shard(1) });
    await page.locator(".opened", { hasText: "again.jsonl, runs_s2.jsonl" }).waitFor();
    assert.equal(await page.locator(".stamp").innerText(), "SCORED");
  });

  await t.test("says why a shard of another sweep does not join", async () => {
    assert.equal(await stampAfter({ "result.json": result }), "FAIL");
    assert.equal(await stampAfter({ "runs_s1.jsonl": shard(1) }), "INCOMPLETE");
    await stampAfter({ "runs_other.jsonl": shard(2).replaceAll('"repeats":1', '"repeats":2') });
    assert.match(await page.getByRole("alert").innerText(), /from another sweep than runs_s1\.jsonl.*repeats/);
    await stampAfter({ "result.json": result });
  });

  // Playwright can neither choose nor drop a folder in Firefox.
  await t.test(
    "opens the newest sweep of a results folder, and offers the others",
    { skip: Boolean(FIREFOX) },
    async () => {
      using results = folder({
        "runs_20260101.jsonl": runs.slice(0, -100),
        "runs_20260102_1.jsonl": shard(1),
        "later/runs_20260102_2.jsonl": shard(2),
        "scores_20260102.json": dir.read("scores.json"),
        "report_20260102.html": "<p>",
        "questions.jsonl": '{"id": "q1"}',
        "result.json": result,
      });
      await pickFiles(page, "Choose a folder", results.file("."));
      const reports = page.getByLabel("Report, of 3");
      assert.equal(await chosen(page, "Report, of 3"), "runs_20260102_1.jsonl, runs_20260102_2.jsonl");
      assert.equal(await page.locator(".stamp").innerText(), "SCORED");
      assert.equal(await page.getByRole("alert").count(), 0);
      await reports.selectOption({ label: "runs_20260101.jsonl" });
      await page.locator(".stamp", { hasText: "INCOMPLETE" }).waitFor();

      const session = await page.context().newCDPSession(page);
      const data = { items: [], files: [results.file("later")], dragOperationsMask: 1 };
      for (const type of ["dragEnter", "dragOver", "drop"]) {
        await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
      }
      await page.locator(".opened > span", { hasText: "runs_20260102_2.jsonl" }).waitFor();
    },
  );
});
