import assert from "node:assert/strict";
import { join } from "node:path";
import { assertRefused, evalsmith, evalsmithJson, EXAMPLES, folder, REAL_DATA } from "../support/cli.ts";

const example = (name) => join(EXAMPLES, "prompts", `${name}.json`);
const EXAMPLE = ["prompts", example("golden"), example("baseline")];
const FILES = ["prompts", "golden.json", "baseline.json", "candidate.json"];

Deno.test("the example's candidate passes, also from stdin", async () => {
  const input = Deno.readTextFileSync(example("candidate"));
  const { code, result: { regression } } = await evalsmithJson([...EXAMPLE, "-"], { input });
  assert.equal(code, 0);
  assert.deepEqual([regression.verdict, regression.cases, regression.improvements], ["pass", 6, ["short-reply"]]);
  assert.deepEqual([regression.baselinePassRate, regression.candidatePassRate], [5 / 6, 1]);
});

Deno.test("a regression is exit 1 with no gate, and every report says why", async () => {
  using dir = folder();
  const reports = ["r.md", "r.xml", "r.json"];
  const flags = reports.flatMap((name) => ["--report", name]);
  const { code, stdout } = await dir.run([...EXAMPLE, example("candidate-regressed"), ...flags]);
  assert.equal(code, 1);
  assert.match(stdout, /FAIL: 2 prompt regressions[^]*refund-window[^]*ticket-json/);
  for (const text of [stdout, ...reports.map(dir.read)]) assert.match(text, /within 60 days/);
  assert.match(dir.read("r.xml"), /<testsuite name="prompts" tests="6" failures="2"/);
});

Deno.test("a case that fails on both sides is counted and skipped, until a gate is set", async () => {
  using dir = folder();
  const args = [...EXAMPLE, example("baseline")];
  const { code, stdout } = await dir.run([...args, "--report", "r.xml"]);
  assert.equal(code, 0);
  assert.match(stdout, /PASS: [^]*1 prompt case fails on both sides/);
  assert.match(
    dir.read("r.xml"),
    /failures="0" errors="0" skipped="1".*<skipped message="fails on both sides: length/s,
  );
  assert.equal((await evalsmith([...args, "--fail-under", "prompt_pass_rate=0.9"])).code, 1);
});

Deno.test("control characters in ids and outputs do not reach the terminal", async () => {
  const id = "a\x1b[2J";
  using dir = folder({
    "golden.json": [{ id, checks: [{ type: "exact", value: "yes" }] }],
    "baseline.json": { [id]: "yes" },
    "candidate.json": { [id]: "\x9b31mno\x07" },
  });
  const { code, stdout } = await dir.run(FILES);
  assert.equal(code, 1);
  assert.doesNotMatch(stdout.replaceAll("\n", ""), /\p{Cc}/u);
});

Deno.test("a runaway regex inside a schema is exit 2, naming the case and the pattern", async () => {
  using dir = folder({
    "golden.json": [{ id: "a", checks: [{ type: "json_schema", schema: { items: { pattern: "^(x+)+$" } } }] }],
    "baseline.json": { a: ["x"] },
    "candidate.json": { a: [`${"x".repeat(60)}!`] },
  });
  assertRefused(await dir.run(FILES), /golden\.json: case "a": the regex \/\^\(x\+\)\+\$\/ .*runaway/);
});

Deno.test("doctor says what it read and reports the problems of every file", async () => {
  using dir = folder({
    "evalsmith.yaml": "prompts: { golden: g.yaml, baseline: b.csv, candidate: c.jsonl }",
    "g.yaml": "- id: a\n  checks:\n    - { type: length }\n    - { type: regex, pattern: a++ }\n",
    "b.csv": "id,output\na,x\na,y\n",
    "c.jsonl": '{"id": "a"}\n',
  });
  const outcome = await dir.run(["doctor"]);
  assertRefused(outcome, /g\.yaml:3: .*cannot fail/, /g\.yaml:4: .*\+ is not supported/, /c\.jsonl:1: .*no output/);
  assert.match(outcome.stdout, /b\.csv: 2 outputs for 1 id/);
});

Deno.test(
  "on real trials of one unchanged agent, samples raise fewer false alarms",
  { ignore: !REAL_DATA },
  async () => {
    const { result } = await evalsmithJson(["run", join(REAL_DATA, "tau-bench", "evalsmith.yaml")]);
    const tasks = Map.groupBy(result.toolCalls.cases, ({ id }) => id);
    const outputs = (from, to) =>
      [...tasks.values()].flatMap((trials) => trials.slice(from, to)).map(({ id, passed }) => ({ id, output: passed }));
    const golden = [...tasks.keys()].map((id) => ({ id, checks: [{ type: "json_equals", value: true }] }));
    const compare = async (samples) => {
      using dir = folder({
        "golden.json": golden,
        "baseline.json": outputs(0, samples),
        "candidate.json": outputs(samples, 2 * samples),
      });
      return (await dir.json(FILES)).result.regression;
    };
    const [one, two] = [await compare(1), await compare(2)];
    assert.equal(one.cases, 50);
    assert.deepEqual([one.regressions.length, two.regressions.length], [7, 0]);
    assert.equal(two.overall.significantDrop, false);
  },
);

Deno.test("the executable checks formats in every draft", async () => {
  const drafts = ["draft-07/schema#", "draft/2019-09/schema", "draft/2020-12/schema"];
  const schemaOf = (draft) => ({ $schema: `http://json-schema.org/${draft}`, type: "string", format: "email" });
  const outputs = (text) => Object.fromEntries(drafts.map((id) => [id, JSON.stringify(text)]));
  using dir = folder({
    "golden.json": drafts.map((id) => ({ id, checks: [{ type: "json_schema", schema: schemaOf(id) }] })),
    "baseline.json": outputs("a@example.com"),
    "candidate.json": outputs("nobody"),
  });
  const { code, stdout } = await dir.run([...FILES, "--format", "json"]);
  assert.equal(code, 1);
  assert.deepEqual(JSON.parse(stdout).regression.regressions, drafts);
});

Deno.test("a forbidden call fails the candidate though the baseline makes it too, whatever the tolerance", async () => {
  const lines = (tool) => [{ id: "a", output: "ok", trace: [{ tool }] }, { id: "b", output: "ok", trace: [] }];
  using dir = folder({
    "golden.json": ["a", "b"].map((id) => ({ id, checks: [{ type: "contains", value: "ok" }], forbid: ["delete_*"] })),
    "bad.json": lines("delete_all"),
    "good.json": lines("search"),
  });
  const run = (...args) => dir.run(["prompts", "golden.json", ...args]);
  assert.equal((await run("bad.json", "good.json", "--report", "main.json")).code, 0);
  const tolerant = ["--baseline", "main.json", "--fail-on-drop", "prompt_pass_rate=0.9"];
  for (const { code, stdout } of [await run("bad.json", "bad.json"), await run("good.json", "bad.json", ...tolerant)]) {
    assert.equal(code, 1);
    assert.match(stdout, /1 prompt case called a forbidden tool/);
  }
});
