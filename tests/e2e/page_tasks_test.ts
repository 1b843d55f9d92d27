import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  assertFits,
  casesIn,
  choose,
  chosen,
  loadAt,
  openEverything,
  openPage,
  settled,
} from "../support/browser.ts";
import { calling, completion } from "../support/endpoint.ts";
import { sweepFolder, toolServer } from "../support/sweep.ts";
import { tool } from "../support/tool_server.ts";

const contains = (value) => [{ type: "contains", value }];
const READS = { readOnlyHint: true };
const TOOLS = [
  { ...tool("search", READS), inputSchema: { type: "object", properties: { query: { type: "string" } } } },
  tool("fetch", READS),
];

const ASKED = [
  {
    id: "chat",
    turns: [{ question: "Hello?", checks: contains("first") }, { question: "And?", checks: contains("x") }],
  },
  { id: "state", question: "Save?", verify: [{ tool: "fetch", args: { key: "drawer" }, checks: contains("sock") }] },
  { id: "recall", question: "Refund?", snippets: ["refund", "thirty days"], checks: contains("30") },
  { id: "broken", question: "Broken?" },
  { id: "misused", question: "Misused?" },
];

const CALLS = {
  "Refund?": ["search", { query: "refund" }],
  "Broken?": ["fetch", { fail: ["disk", "full"] }],
  "Misused?": ["search", { query: 7 }],
};

function model({ body: { messages } }) {
  const { role, content } = messages.at(-1);
  if (role === "user" && CALLS[content]) return completion(calling(CALLS[content]));
  return content === "Hello?" ? "The **first** reply." : "Done.";
}

test("a sweep's tasks on the page", async (t) => {
  const mcp = { stdio: toolServer({ tools: TOOLS }) };
  await using place = sweepFolder({ mcp, asked: ASKED, model, judge: null });
  await place.run(["sweep", "--recording", "recording"]);
  const replay = await place.run(["sweep", "--recording", "recording", "--offline", "--report", "sweep.html"]);
  assert.equal(replay.code, 0, replay.stderr);
  await using page = await openPage(place.file("sweep.html"));
  const dialog = page.getByRole("dialog");
  const ids = () => settled(page).then(() => casesIn(page)).then((all) => all.sort());

  await t.test("with one model, the headline is its result", async () => {
    assert.match(
      await page.locator(".decision").innerText(),
      /^pass_rate is 0\.000\s+We are 95% sure that it is 0\.000 to 0\.\d+/,
    );
  });

  await t.test("a row of the tool table leads to the answers where that tool failed", async () => {
    const failures = [["fetch", "broken", "server error"], ["search", "misused", "invalid arguments"]];
    for (const [name, question, fault] of failures) {
      await loadAt(page, "");
      await openEverything(page);
      await page.getByRole("table", { name: /^Tools/ }).getByRole("link", { name }).click();
      assert.deepEqual(await ids(), [question]);
      assert.equal(await chosen(page, "Status"), `a call of ${name} failed`);
      await page.locator("td.cell button").click();
      assert.equal(await dialog.locator(".steps .badge").textContent(), fault);
    }
  });

  await t.test("each turn has its own question, answer and checks", async () => {
    await loadAt(page, "#profile-plain/chat");
    assert.match(
      await dialog.innerText(),
      /Turn 1\s+Hello\?\s+The first reply\.\s+✓ pass.*Turn 2\s+And\?\s+Done\.\s+✕ fail/s,
    );
    assert.equal(await dialog.getByText('"x" not found').count(), 1);
    await assertAccessible(page);
  });

  await t.test("a verify call shows its arguments, its result and why it failed", async () => {
    await loadAt(page, "#profile-plain/state");
    const shown = await dialog.innerText();
    assert.match(
      shown,
      /✕ fail\s+end state\s+fetch \{"key":"drawer"\}\s+contains: "sock" not found[^]*result of fetch\s+fetch found/,
    );
  });

  await t.test("snippets say what the tools returned, and a replay says that it is one", async () => {
    await loadAt(page, "#profile-plain/recall");
    assert.match(
      await dialog.innerText(),
      /2 of 2 replies replayed.*\nreturned\s+snippet\s+refund\s+not returned\s+snippet\s+thirty/s,
    );
  });

  await t.test("search and the status filter find all of these", async () => {
    const searches = { "thirty days": "recall", "drawer": "state", "first**": "chat", "invalid arguments": "misused" };
    for (const [text, question] of Object.entries(searches)) {
      await loadAt(page, `#profile-plain?find=${encodeURIComponent(text)}`);
      assert.deepEqual(await ids(), [question], text);
    }
    await loadAt(page, "#profile-plain");
    const statuses = { "a turn failed": ["chat"], "wrong end state": ["state"], "replayed": ASKED.map(({ id }) => id) };
    for (const [status, questions] of Object.entries(statuses)) {
      await choose(page, "Status", status);
      assert.deepEqual(await ids(), questions.sort(), status);
    }
  });

  await t.test("they fit a phone", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    for (const question of ["chat", "state", "recall"]) {
      await loadAt(page, `#profile-plain/${question}`);
      await assertFits(page);
      assert.ok(await dialog.evaluate((element) => element.scrollWidth <= element.clientWidth), question);
    }
  });
});
