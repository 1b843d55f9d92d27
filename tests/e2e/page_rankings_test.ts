import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, assertFits, hashOf, loadAt, openPage, rowsOf } from "../support/browser.ts";
import { folder } from "../support/cli.ts";

const FILLER = Array.from({ length: 10 }, (_, index) => `other-${index}`);

const suite = (run) => ({
  retrieval: { qrels: "qrels.json", run, k: [1, 3], queries: "queries.json", corpus: "corpus.json" },
  compare: { metric: "mrr", configs: [{ name: "old", run: "old.json" }, { name: "new", run: "new.json" }] },
});

const FILES = {
  "qrels.json": { "q/1": { refunds: 2, invoices: 1, taxes: 1, pricing: 0 }, q2: { pricing: 1 } },
  "old.json": { "q/1": ["refunds", "invoices", "pricing"], q2: ["pricing"] },
  "new.json": { "q/1": ["pricing", "invoices", ...FILLER, "refunds"], q2: ["pricing"] },
  "queries.json": [{ id: "q/1", text: "Can I get my money back?" }, { id: "q2", text: "What does it cost?" }],
  "corpus.json": [{ id: "refunds", text: "Refunds take 30 days." }, { id: "pricing", text: "Plans start at $5." }],
  "main.yaml": suite("old.json"),
  "evalsmith.yaml": suite("new.json"),
};

test("a query opens to its evidence", async (t) => {
  using dir = folder(FILES);
  await dir.run(["run", "main.yaml", "--report", "main.json"]);
  const { code, stderr } = await dir.run([
    "run",
    "--baseline",
    "main.json",
    "--fail-on-drop",
    "mrr=0.1",
    "--report",
    "report.html",
  ]);
  assert.equal(code, 1, stderr);
  await using page = await openPage(dir.file("report.html"));
  const dialog = page.getByRole("dialog");
  const side = (name) => dialog.getByRole("article", { name, exact: true });
  const lines = async (name) =>
    (await side(name).locator(".hits li").allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());

  async function assertBothSides(before, after) {
    assert.equal(await dialog.locator("h2").innerText(), "Can I get my money back?");
    assert.equal((await lines(before))[0], "grade 2 1. refunds ↓ to 13 Refunds take 30 days.");
    const now = await lines(after);
    assert.deepEqual(now.slice(0, 3), [
      "grade 0 1. pricing ↑ from 3 Plans start at $5.",
      "grade 1 2. invoices same",
      "3. other-0 ↑ new",
    ]);
    assert.deepEqual(now.slice(10), [
      "grade 2 13. refunds ranked too low, at 13 Refunds take 30 days.",
      "grade 1 taxes never retrieved",
    ]);
    assert.match(await side(after).innerText(), /Missed: 1 ranked too low, 1 never retrieved/);
    const [left, right] = [await side(before).boundingBox(), await side(after).boundingBox()];
    assert.ok(left.y === right.y && left.x < right.x);
  }

  await t.test("beside the baseline's, from the reason that it failed the gate", async () => {
    await page.locator(".headline a").click();
    assert.deepEqual((await rowsOf(page, "Cases")).map(([, cell]) => cell.replace(/\s+/g, " ")), ["0.500 was 1.000"]);
    await page.locator("td.cell .bad").click();
    assert.match(await hashOf(page), /^#retrieval\/q%2F1\/.*metric=mrr/);
    await assertBothSides("stored baseline", "this run");
    await assertAccessible(page);
  });

  await t.test("beside another config's, also on a phone", async () => {
    await loadAt(page, "#compare/q%2F1/new?against=old");
    await assertBothSides("old", "new");
    await page.setViewportSize({ width: 390, height: 800 });
    await side("old").waitFor({ state: "hidden" });
    await dialog.getByRole("button", { name: "old" }).click();
    await side("old").waitFor();
    await assertFits(page);
  });

  await t.test("from a search for what it missed, with the cutoff marked", async () => {
    await loadAt(page, "#retrieval?metric=recall%403&find=30+days");
    await page.locator("td.cell button").click();
    assert.equal(await side("this run").locator("li:nth-child(4)").getAttribute("data-divider"), "below the top 3");
  });
});

test("a drop lists every case that fell, shows the cut, and tells hits without ids apart", async () => {
  const ids = Array.from({ length: 15 }, (_, index) => `q${index}`);
  const filler = "Some words come first. ".repeat(20);
  const run = (...texts) => Object.fromEntries(ids.map((id) => [id, texts.map((text) => ({ text }))]));
  const suite = (run) => ({ retrieval: { qrels: "labels.json", run, k: [3] } });
  using dir = folder({
    "labels.json": ids.map((id) => ({ id, snippets: ["refunds take thirty days"] })),
    "old.json": run(`${filler}All Refunds take thirty days at most.`, "Plans start at $5."),
    "new.json": {
      ...run("Plans start at $5.", `The chunks changed. ${filler}All Refunds take`),
      q0: [{ text: "Refunds take thirty days" }],
    },
    "main.yaml": suite("old.json"),
    "evalsmith.yaml": suite("new.json"),
  });
  await dir.run(["run", "main.yaml", "--report", "main.json"]);
  const flags = ["--baseline", "main.json", "--fail-on-drop", "recall@3=0.1", "--report", "report.html"];
  const { code, stderr } = await dir.run(["run", ...flags]);
  assert.equal(code, 1, stderr);
  await using page = await openPage(dir.file("report.html"));
  await page.getByRole("link", { name: "All 14 cases" }).click();
  assert.equal(await page.locator("td.cell .bad", { hasText: "was 1.000" }).count(), 14);
  await page.locator("td.cell button").last().click();
  assert.deepEqual(await page.locator(".hits ins").allTextContents(), ["Refunds take thirty days", "Refunds take"]);
  assert.match(
    await page.getByRole("article").last().innerText(),
    /↑ from 2.*↑ new.*Refunds take\s+the chunk ends here/s,
  );
});
