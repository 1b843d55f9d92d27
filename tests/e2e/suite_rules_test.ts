import assert from "node:assert/strict";
import { dropFiles, openPage } from "../support/browser.ts";
import { assertRefused, folder } from "../support/cli.ts";
import { stdioClient } from "../support/mcp_client.ts";

const FILES = {
  "cases.json": ["a", "b"].map((id) => ({ id, input: `${id}?`, contains: "yes" })),
  "out.json": { a: "yes", b: "no" },
};
const SUITE = { cases: "cases.json", target: "out.json" };

Deno.test("a suite's runs file fails on a failed case in every reader, unless a gate on pass_rate decides", async () => {
  using dir = folder({ ...FILES, "evalsmith.yaml": SUITE });
  assert.equal((await dir.run(["run", "--outdir", "results", "--commit", "abc"])).code, 1);
  const runsPath = `results/${[...Deno.readDirSync(`${dir.path}/results`)][0].name}`;
  await using mcp = await stdioClient({ cwd: dir.path });
  const statusWith = async (gates) => (await mcp.call("generate_report", { runsPath, gates })).status;
  assert.equal(await statusWith({}), "fail");
  assert.equal(await statusWith({ contains: 0.4 }), "fail");
  assert.equal(await statusWith({ pass_rate: 0.4 }), "pass");
  assert.equal((await dir.json(["report", "results"])).result.commits[0].status, "fail");
  assert.partialDeepStrictEqual((await dir.json(["report", runsPath])).result, { status: "fail", commit: "abc" });
});

Deno.test("every reader takes a suite's runs file for a suite's, and none passes a drop gate with no baseline", async () => {
  const suites = { pass: SUITE, incomplete: { ...SUITE, failOnDrop: ["pass_rate"] } };
  for (const [status, suite] of Object.entries(suites)) {
    const files = { ...FILES, "out.json": { a: "yes", b: "yes" }, "evalsmith.yaml": { ...suite, name: "support" } };
    using dir = folder(files);
    await dir.run(["run", "--outdir", "results", "--baseline", "none", "--commit", "abc"]);
    const runsPath = `results/${[...Deno.readDirSync(dir.file("results"))][0].name}`;
    const { result } = await dir.json(["report", runsPath, "--report", "report.html"]);
    assert.partialDeepStrictEqual(result, { status, name: "support" });

    await using mcp = await stdioClient({ cwd: dir.path });
    const { report } = await mcp.call("generate_report", { runsPath, format: "json" });
    assert.partialDeepStrictEqual(JSON.parse(report), { status, name: "support", cases: { failed: 0 } });

    dir.write("stored/result.json", result);
    const historyOf = async (name) => (await dir.json(["report", name])).result;
    const [ofRuns, ofResult] = [await historyOf("results"), await historyOf("stored")];
    assert.deepEqual([ofRuns.commits[0].status, ofRuns.tracks], [status, ofResult.tracks]);

    await dir.run(["report", "--viewer", "viewer.html"]);
    await using viewer = await openPage(dir.file("viewer.html"));
    await using page = await openPage(dir.file("report.html"));
    await dropFiles(viewer, { "runs.jsonl": dir.read(runsPath) });
    for (const part of ["header", "main"]) {
      assert.equal(await viewer.locator(part).textContent(), await page.locator(part).textContent());
    }
  }
});

Deno.test("run_suite names a suite of any name, and does not pass the example in its place", async () => {
  using dir = folder({ ...FILES, "evals/support.yaml": { cases: "../cases.json", target: "../out.json" } });
  await using mcp = await stdioClient({ cwd: dir.path });
  assert.match(await mcp.error("run_suite"), /Name one of its suites: evals.support\.yaml\./);
});

Deno.test("the only target keeps its baseline under a new name", async () => {
  using dir = folder({ ...FILES, "evalsmith.yaml": SUITE });
  await dir.run(["run", "--report", "main.json"]);
  dir.write("evalsmith.yaml", JSON.stringify({ cases: "cases.json", targets: { app: "out.json" } }));
  const gated = ["run", "--baseline", "main.json", "--fail-on-drop", "pass_rate"];
  assert.equal((await dir.run(gated)).code, 0);
  dir.write("out.json", JSON.stringify({ a: "no", b: "no" }));
  assert.equal((await dir.run(gated)).code, 1);
});

Deno.test("a file with fields is no target, and a target stands only where a system's output does", async () => {
  const calls = [{ tool: "search", args: {} }];
  using dir = folder({ "log.json": { steps: calls }, "expected.json": calls, "qrels.json": { q: ["d"] } });
  const run = (suite) => {
    dir.write("evalsmith.yaml", JSON.stringify(suite));
    return dir.run(["run"]);
  };
  const trace = { file: "log.json", fields: { records: "steps" } };
  assert.equal((await run({ agent: { trace, expected: "expected.json" } })).code, 0);
  const configs = [{ name: "a", run: "qrels.json" }, { name: "b", run: "qrels.json", corpus: { command: ["x"] } }];
  assertRefused(await run({ compare: { qrels: "qrels.json", configs } }), /configs\[1\]\.corpus/);
});

Deno.test("doctor does not blame a label for a snippet that only main's corpus lacks", async () => {
  const retrieval = { qrels: "qrels.json", run: "run.json", corpus: "corpus.json" };
  using dir = folder({
    "qrels.json": [{ id: "q", snippets: ["within 30 days"] }],
    "run.json": { q: ["a"] },
    "main.json": { q: ["a"] },
    "corpus.json": { a: "Refunds are given within 30 days." },
    "old.json": { a: "There are no refunds." },
    "evalsmith.yaml": { retrieval: { ...retrieval, baselineRun: "main.json", baselineCorpus: "old.json" } },
  });
  assert.match((await dir.run(["doctor"])).stdout, /No problems found/);
});
