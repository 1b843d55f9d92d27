import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { dropFiles, openPage, openTab, rowsOf } from "../support/browser.ts";
import { assertRefused, ROOT } from "../support/cli.ts";
import { stdioClient } from "../support/mcp_client.ts";
import {
  callsThenAnswers,
  questions,
  searches,
  sweepFolder,
  swept,
  toolResults,
  toolServer,
} from "../support/sweep.ts";
import { tool } from "../support/tool_server.ts";

const V1 = join(ROOT, "tests", "stored", "runs_v1.jsonl");

const serverSaying = (description) => ({
  stdio: toolServer({ tools: [{ ...tool("search", { readOnlyHint: true }), description }] }),
});

/** Main's sweep is in main.jsonl, and the server's description has since become one that puts the model off. */
async function worsened(count = 6) {
  const place = sweepFolder({
    judge: null,
    mcp: serverSaying("Finds articles."),
    asked: questions(count, { checks: [{ type: "contains", value: "Answer" }] }),
    model(request) {
      const isWilling = toolResults(request).length > 0 || JSON.stringify(request.body.tools).includes("Finds");
      return isWilling ? searches(request) : "No idea.";
    },
  });
  Deno.copyFileSync((await place.sweep()).runsFile, place.file("main.jsonl"));
  place.edit((config) => config.mcp = serverSaying("Internal."));
  return place;
}

Deno.test("a reworded tool fails against the baseline, alike in sweep, report and generate_report", async () => {
  await using place = await worsened();
  const gate = ["--baseline", "main.jsonl", "--fail-on-drop", "pass_rate"];
  const { code, stdout } = await place.run(["sweep", ...gate, "--format", "markdown"]);
  assert.equal(code, 1);
  assert.match(stdout, /q6.*"Answer" not found/);
  assert.match(
    stdout,
    /FAIL.*fell from 1.000 to 0.000[^|]*search .?\(reworded[^|]*q1[^|]*search was: Finds articles.\n- search now: Internal./,
  );

  const runsPath = `results/${basename(place.runsFiles().at(-1))}`;
  for (const flags of [[], gate]) {
    const again = await place.run(["report", runsPath, ...flags, "--format", "markdown"]);
    assert.deepEqual([again.code, again.stdout], [1, stdout]);
  }
  assert.equal((await place.run(["report", runsPath, "--baseline", "none"])).code, 0);
  const replacing = await place.run(["report", runsPath, ...gate, "--report", "main.jsonl", "--report-format", "json"]);
  assertRefused(replacing, /this run read that file/);

  await using server = await stdioClient({ cwd: place.path });
  const expected = { passed: false, status: "fail", report: stdout };
  assert.deepEqual(await server.call("generate_report", { runsPath }), expected);
  const reversed = { runsPath: "main.jsonl", baseline: runsPath, failOnDrop: ["pass_rate=0"], gates: { pass_rate: 1 } };
  assert.equal((await server.call("generate_report", reversed)).status, "pass");
  for (const outside of [{ runsPath: V1 }, { runsPath, baseline: V1 }]) {
    assert.match(await server.error("generate_report", outside), /outside/);
  }
  assert.match(await server.error("generate_report", { baseline: "main.jsonl" }), /Give runsPath/);
  assert.match(await server.error("generate_report", { runsPath, retrieval: {} }), /separate calls/);
});

Deno.test("a folder is a baseline only while it holds one runs file", async () => {
  await using place = await worsened(2);
  const gate = ["--baseline", "results", "--fail-on-drop", "pass_rate=0"];
  const [first] = place.runsFiles();
  const replacing = await place.run(["report", "main.jsonl", ...gate, "--report", first, "--report-format", "json"]);
  assertRefused(replacing, /this run read that file/);
  assert.equal((await place.run(["sweep", ...gate])).code, 1);
  assertRefused(await place.run(["sweep", ...gate]), /must hold one runs_.*this has 2/);
});

Deno.test("a replay that misses says what changed since the baseline", async () => {
  await using place = sweepFolder({ judge: null });
  const recording = place.file("recording");
  const { runsFile: baseline } = await place.sweep({ recording });
  place.edit((config) => config.mcp.stdio = toolServer({ instructions: "Never search." }));
  const { errors } = await place.sweep({ recording, baseline, offline: true });
  assert.match(errors, /no recorded reply[^]*the server's instructions changed/);
});

Deno.test("a replay does not make a model look free", async () => {
  await using place = sweepFolder({ judge: null, files: { "pricing.json": { a: { in_per_M: 1, out_per_M: 1 } } } });
  const recording = place.file("recording");
  assert.ok((await place.sweep({ recording })).summary.profiles[0].models[0].cost_usd > 0);
  const { row, summary } = await place.sweep({ recording, offline: true });
  assert.deepEqual([row.cost_usd, summary.spend.total_usd, summary.profiles[0].models[0].cost_usd], [0, 0, null]);
});

Deno.test("generate_report cuts a large sweep to fit, and keeps its verdict", async () => {
  await using place = await worsened(400);
  await place.sweep();
  const runsPath = `results/${basename(place.runsFiles().at(-1))}`;
  await using server = await stdioClient({ cwd: place.path });
  const args = { runsPath, baseline: "main.jsonl", failOnDrop: ["pass_rate"] };
  const json = await server.call("generate_report", { ...args, format: "json" });
  const [{ failures, omitted }] = JSON.parse(json.report).profiles;
  assert.deepEqual([json.status, failures.length + omitted.failures], ["fail", 400]);
  assert.match((await server.call("generate_report", args)).report, /and 380 more/);
  assert.match((await server.call("generate_report", { ...args, format: "junit" })).report, /<failure/);
});

Deno.test("a version 1 runs file is a baseline, and shows its tools", async () => {
  await using place = sweepFolder();
  const { code, result } = await place.json(["report", V1, "--baseline", V1, "--fail-on-drop", "score"]);
  assert.deepEqual([code, result.status, result.baseline.unpaired], [0, "pass", []]);
  assert.partialDeepStrictEqual(result.profiles[0].tools, [{ name: "search_articles", calls: 17, errors: 2 }]);
});

Deno.test("the viewer gives a runs file the verdict that its baseline gave it", async () => {
  await using place = await worsened();
  const { runsFile } = await place.sweep({ baseline: place.file("main.jsonl"), failOnDrop: ["pass_rate"] });
  await place.run(["report", "--viewer", "viewer.html"]);
  await using page = await openPage(place.file("viewer.html"));
  await dropFiles(page, { "runs_1.jsonl": Deno.readTextFileSync(runsFile) });
  await page.getByText(/pass.rate fell from 1.000/).waitFor();
  await openTab(page, "Baseline");
  assert.deepEqual(await rowsOf(page, "Tools that changed"), [["search", "reworded", "6 to 0", "0 to 0"]]);
  await openTab(page, "Profile");
  await page.locator(".grid tr", { hasText: "Question 2" }).getByRole("button").click();
  assert.match(await page.getByRole("dialog").innerText(), /Question 2/);
});

Deno.test("a real server's errors, snippets and end state reach the tool table and the reasons", async () => {
  const { summary } = await swept({
    judge: null,
    model: callsThenAnswers(["search", { query: "refund" }], ["search", { query: 1, fail: ["invalid"] }], ["search", {
      fail: ["not", "found"],
    }]),
    asked: questions(1, {
      snippets: ["refund", "30 days"],
      verify: [{ tool: "search", args: {}, checks: [{ type: "contains", value: "saved" }] }],
    }),
  }, { failUnder: ["tool_success_rate=0.3", "context_recall=0.6"] });
  const [{ tools, failures }] = summary.profiles;
  assert.partialDeepStrictEqual(tools, [{ calls: 3, errors: 2, server_errors: 1, invalid_arguments: 1 }]);
  assert.deepEqual(summary.gates.map(({ passed }) => passed), [true, false]);
  assert.match(
    failures[0].reason,
    /^error from search: invalid; verify search: .*"saved".*; context_recall is 0.5, below 0.6$/,
  );
  assert.equal(failures[0].cause, "never_returned");
});
