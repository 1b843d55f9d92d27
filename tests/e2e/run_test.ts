import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../core/base/version.ts";
import { assertRefused, evalsmith, evalsmithJson, EXAMPLES, folder, spawnEvalsmith } from "../support/cli.ts";

const DATA = {
  "qrels.json": { q1: ["a"], q2: ["b"], q3: ["c"] },
  "run.json": { q1: ["a"], q2: ["x", "b"], q3: ["x"] },
};
const RETRIEVAL = "retrieval: { qrels: qrels.json, run: run.json, k: [1] }\n";

Deno.test("--version and --help succeed, and a usage mistake is exit 2", async () => {
  assert.deepEqual(await evalsmith(["--version"]), { code: 0, stdout: `${VERSION}\n`, stderr: "" });
  const help = await evalsmith(["--help"]);
  assert.equal(help.code, 0);
  assert.match(help.stdout, /Start here:\n {2}init [^]*doctor[^]*retrieval /);
  for (const [, name] of help.stdout.matchAll(/^ {2}(?!help)([a-z][a-z-]+) {2}/gm)) {
    assert.match((await evalsmith(["help", name])).stdout, new RegExp(`^Usage: evalsmith ${name} `));
  }
  assert.match((await evalsmith(["help", "run"])).stdout, /Gates[^]*--fail-under/);
  assertRefused(await evalsmith([]), /Usage/);
  assertRefused(await evalsmith(["rnu"]), /Did you mean run/);
  assertRefused(await evalsmith(["run", "a.yaml", "b.yaml"]), /too many arguments/);
});

Deno.test("init writes a suite that passes, fails on the regressed candidate, and is never overwritten", async () => {
  using dir = folder();
  assert.equal((await dir.run(["init"])).code, 0);
  const passing = await dir.run(["run", "--verbose"]);
  assert.deepEqual([passing.code, passing.stderr], [0, ""]);
  assert.match(passing.stdout, /Retrieval[^]*Comparison[^]*Tool calls[^]*Prompt[^]*Gates[^]*\nPASS: 4 gates met/);
  assert.ok(!passing.stdout.includes("\x1b"));
  assert.match((await dir.run(["doctor"])).stdout, /qrels.json: 12 queries[^]*golden.json[^]*No problems/);

  const edited = dir.read("evalsmith.yaml").replace("prompts/candidate.json", "prompts/candidate-regressed.json");
  dir.write("evalsmith.yaml", edited);
  const failing = await dir.run(["run", "--fail-under", "prompt_pass_rate=0"]);
  assert.equal(failing.code, 1);
  assert.match(failing.stdout, /^FAIL: .*regress/);
  assertRefused(await dir.run(["init"]), /already exists/);
  assert.equal(dir.read("evalsmith.yaml"), edited);
});

Deno.test("the result is the same bytes from any folder", async () => {
  const here = await evalsmithJson(["run"], { cwd: EXAMPLES });
  assert.equal((await evalsmithJson(["run", join(EXAMPLES, "evalsmith.yaml")])).stdout, here.stdout);
  assert.deepEqual(Object.keys(here.result), [
    "formatVersion",
    "passed",
    "status",
    "name",
    "retrieval",
    "comparison",
    "toolCalls",
    "regression",
    "gates",
    "slices",
  ]);
});

Deno.test("gates compare unrounded values, compute their own metric and yield to flags", async () => {
  using dir = folder({ ...DATA, "evalsmith.yaml": `${RETRIEVAL}gates: { Recall@2: 0.6667, mrr: 0.5 }` });
  const failing = await dir.json(["run"]);
  assert.equal(failing.code, 1);
  assert.deepEqual(failing.result.gates, [
    { metric: "recall@2", beyond: 1, threshold: 0.6667, actual: 2 / 3, passed: false, weakest: ["q3"] },
    { metric: "mrr", threshold: 0.5, actual: 0.5, passed: true },
  ]);
  assert.match((await dir.run(["run"])).stdout, /FAIL: recall@2 is 0.6666666666666666, below 0.6667/);
  const overridden = await dir.json(["run", "--fail-under", "RECALL@2=0.6666666666666667", "--fail-under", "map=0.1"]);
  assert.deepEqual([overridden.code, overridden.result.gates.map(({ metric }) => metric)], [0, [
    "recall@2",
    "mrr",
    "map",
  ]]);
  for (const gate of ["mrr", "mrr=", "mrr=0,5", "mrr=80", "mrr=-1", "recall=0.5", "tool_calls=1"]) {
    assertRefused(await dir.run(["run", "--fail-under", gate]), /^error: /);
  }
});

const BAD_SUITES = {
  "an unknown key": [`${RETRIEVAL}gate: { mrr: 1 }`, /evalsmith.yaml:2: .*unknown key "gate". Did you mean "gates"/],
  "an unknown metric": [
    `${RETRIEVAL}gates:\n  ndgc@5: 1`,
    /evalsmith.yaml:3: .*unknown metric "ndgc@5".*Did you mean "ndcg@5"/,
  ],
  "a hidden gate": [`${RETRIEVAL}gates: { __proto__: 1 }`, /unknown metric "__proto__"/],
  "a hidden gate with no value": [`${RETRIEVAL}gates: { __proto__: x }`, /__proto__/],
  "a gate set twice": [`${RETRIEVAL}gates: { mrr: 1, MRR: 0 }`, /set twice/],
  "a gate with no value": [
    `${RETRIEVAL}gates:\n  mrr:`,
    /^error: evalsmith.yaml:3: gates.mrr: expected a number, found nothing \(null\).\n$/,
  ],
  "no section": ["name: empty", /no section/],
  "only comments": ["# soon", /not a suite/],
  "a gate on an absent section": [`${RETRIEVAL}gates: { prompt_pass_rate: 1 }`, /needs the prompts section/],
  "twin configs": [
    `${RETRIEVAL}compare: { configs: [{ name: a, run: run.json }, { name: a, run: run.json }] }`,
    /duplicate name "a"/,
  ],
  "one config": [`${RETRIEVAL}compare: { configs: [{ name: a, run: run.json }] }`, /at least 2/],
  "too many resamples": [`${RETRIEVAL}compare: { bootstrap: { samples: 1000001 } }`, /at most 1000000/],
  "a missing file": ["retrieval: { qrels: qrels.json, run: gone.json }", /gone.json: cannot read it/],
};

for (const [name, [suite, message]] of Object.entries(BAD_SUITES)) {
  Deno.test(`a suite with ${name} is exit 2`, async () => {
    using dir = folder({ ...DATA, "evalsmith.yaml": suite });
    const outcome = await dir.run(["run"]);
    assertRefused(outcome, message);
    assert.equal(outcome.stdout, "");
  });
}

Deno.test("doctor reports problems in the config and in the data together", async () => {
  using dir = folder({
    ...DATA,
    "bad.run": "q1 Q0 a 1 1 t\nq1 Q0 b 2 NaN t\n",
    "evalsmith.yaml":
      "retrieval: { qrels: qrels.json, run: bad.run, levle: 2 }\nagent: { trace: gone.json }\ngates: { ndgc@5: 1 }",
  });
  const outcome = await dir.run(["doctor"]);
  assertRefused(outcome, /levle/, /ndgc@5/, /bad.run:2/, /gone.json: cannot read/, /expected/);
  assert.match(outcome.stdout, /qrels.json: 3 queries, 3 judgments/);
});

Deno.test("reports are written on a failing verdict, in the format of their name or flag", async () => {
  using dir = folder({ ...DATA, "evalsmith.yaml": `${RETRIEVAL}gates: { mrr: 0.9 }` });
  const { code, stdout } = await dir.json(["run", "--report", "out/r.json", "--report", "r.MD", "--report", "r.xml"]);
  assert.equal(code, 1);
  assert.equal(dir.read("out/r.json"), stdout);
  assert.match(dir.read("r.MD"), /\*\*FAIL\*\*: mrr is 0.500, below 0.9/);
  assert.match(dir.read("r.xml"), /<testsuites [^>]*failures="1"/);
  await dir.run(["run", "--report", "r.txt", "--report-format", "junit"]);
  assert.equal(dir.read("r.txt"), dir.read("r.xml"));
  assertRefused(await dir.run(["run", "--report", "r.txt"]), /r.txt: unknown format/);
});

Deno.test("a report that cannot be written, or would replace an input, is refused before a target is asked", async () => {
  const script = 'Deno.writeTextFileSync("ran", ""); console.log(JSON.stringify({ id: "a", output: "yes" }))';
  using dir = folder({
    "cases.json": [{ id: "a", input: "Well?", checks: [{ type: "contains", value: "yes" }] }],
    "evalsmith.yaml": { cases: "cases.json", target: { command: [Deno.execPath(), "eval", "--no-config", script] } },
    "taken.md/inner": "",
  });
  const before = dir.read("cases.json");
  const mistakes = {
    "cases.json/deeper/r.md": /r.md: cannot write it: .*cases.json is not a folder/,
    "taken.md": /cannot write it: it is a folder/,
    "./cases.json": /cases.json: this run read that file/,
  };
  for (const [path, message] of Object.entries(mistakes)) {
    assertRefused(await dir.run(["run", "--live", "--report", "new/ok.md", "--report", path]), message);
  }
  assert.equal(dir.read("cases.json"), before);
  assert.deepEqual([...Deno.readDirSync(dir.path)].map(({ name }) => name).sort(), [
    "cases.json",
    "evalsmith.yaml",
    "taken.md",
  ]);
  assert.equal((await dir.run(["run", "--live", "--report", "new/ok.md"])).code, 0);
  assert.ok(existsSync(dir.file("ran")));
});

Deno.test("--fields applies to a suite's cases and labels, over the suite's own fields", async () => {
  using dir = folder({
    "cases.json": [{ key: "a", meta: { asked: "Well?" }, checks: [{ type: "contains", value: "yes" }] }],
    "outputs.json": { a: "yes" },
    "evalsmith.yaml": { cases: { file: "cases.json", fields: { id: "key", question: "key" } }, target: "outputs.json" },
    "labels.json": [{ id: "q", gold: { docs: ["d"] } }],
    "run.json": { q: ["x", "d"] },
    "rag.yaml": { retrieval: { qrels: "labels.json", run: "run.json" } },
  });
  const { result, stderr } = await dir.json(["run", "--fields", "question=meta.asked"]);
  assert.partialDeepStrictEqual(result?.cases.rows, [{ qid: "a", question: "Well?", passed: true }], stderr);
  const scored = await dir.json(["run", "rag.yaml", "--fields", "relevant_ids=gold.docs"]);
  assert.equal(scored.result?.retrieval.metrics.mrr, 0.5, scored.stderr);
});

Deno.test("a full disk is exit 2", { ignore: !existsSync("/dev/full") }, async () => {
  using dir = folder({ ...DATA, "evalsmith.yaml": RETRIEVAL });
  assertRefused(await dir.run(["run", "--report", "/dev/full", "--report-format", "json"]), /No space left/);
});

Deno.test("a closed pipe is exit 2", async () => {
  using dir = folder({ "all.json": Object.fromEntries(Array.from({ length: 2000 }, (_, query) => [query, ["a"]])) });
  const child = spawnEvalsmith(["retrieval", "all.json", "all.json", "--format", "json"], { cwd: dir.path });
  await child.stdout.cancel();
  const stderr = await new Response(child.stderr).text();
  assertRefused({ code: (await child.status).code, stderr }, /stdout: cannot write/);
});

Deno.test("control characters in data reach neither stream raw", async () => {
  const hostile = "q\x1b[2J\x9b\x07\r\n\u202E";
  using dir = folder({
    "qrels.json": { [hostile]: ["a"], q: ["a"] },
    "run.json": { q: ["a"] },
    "other.json": { r: ["a"] },
  });
  for (const args of [["run.json"], ["run.json", "--format", "markdown"], ["other.json"]]) {
    const { stdout, stderr } = await dir.run(["retrieval", "qrels.json", ...args]);
    assert.match(stdout + stderr, /u001b/);
    assert.doesNotMatch((stdout + stderr).replaceAll("\n", ""), /[\p{Cc}\u202E]/u);
  }
});

Deno.test("a command whose work never ends is exit 2, and no pass", async () => {
  // Importing a module waits for its `then`.
  using dir = folder({ "stuck.mjs": "export function then() {}" });
  const { code, stderr } = await dir.run(["example-app", "stuck.mjs"]);
  assert.equal(code, 2);
  assert.match(stderr, /ended before its work was done/);
});
