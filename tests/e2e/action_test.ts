import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { VERSION } from "../../core/base/version.ts";
import { hostileSuite, workspace } from "../cli/action/support.ts";
import { execute, needs, serveFolder, succeed, writeExecutable, writeRelease } from "../scripts/support.ts";
import { questions, sweepFolder } from "../support/sweep.ts";

const test = (name, body) => Deno.test(`action: ${name}`, needs("bash", "tar", "curl"), body);

/** Runs the step as a runner does. `commands` are the lines that a runner would obey. */
async function step(dir, inputs) {
  const variables = Object.entries({ binary: "evalsmith", ...inputs })
    .map(([name, value]) => [`INPUT_${name.toUpperCase().replaceAll("-", "_")}`, value]);
  const { code, stdout, stderr } = await execute(["bash", dir.file("action/scripts/action.sh")], {
    cwd: dir.path,
    env: {
      ...Object.fromEntries(variables),
      HOME: dir.path,
      RUNNER_TEMP: dir.file("runner"),
      GITHUB_ACTION_PATH: dir.file("action"),
      GITHUB_OUTPUT: dir.write("runner/output", ""),
      GITHUB_STEP_SUMMARY: dir.write("runner/summary", ""),
      GITHUB_PATH: dir.write("runner/path", ""),
    },
  });
  assert.equal(stderr, "");
  const obeyed = stdout.replace(/^::stop-commands::([\w-]{32,})\n.*?^::\1::\n/gms, "");
  const lines = dir.read("runner/output").split("\n").filter(Boolean);
  return {
    code,
    log: stdout,
    commands: obeyed.split(/[\r\n]/).filter((line) => /^\s*::|##\[/.test(line)),
    outputs: Object.fromEntries(lines.map((line) => /^([a-z-]+)=(.*)$/.exec(line).slice(1))),
    summary: dir.read("runner/summary"),
  };
}

test("a pass sets every output, and writes the reports and the summary", async () => {
  using dir = workspace();
  const { code, log, outputs, summary, commands } = await step(dir, {
    "report-file": "out/result.json",
    "html-report": "out/page",
  });
  assert.equal(code, 0, log);
  const { retrieval, comparison } = JSON.parse(dir.read("out/result.json"));
  assert.deepEqual(outputs, {
    "status": "pass",
    "verdict": "pass",
    "failed-gates": "",
    "metrics": JSON.stringify(retrieval.metrics),
    "mrr": String(retrieval.metrics.mrr),
    "tool-calls": "1",
    "prompt-pass-rate": "1",
    "prompt-regressions": "",
    "winner": comparison.winner,
    "runs-file": "",
    "report-file": "out/result.json",
    "html-report": "out/page",
  });
  assert.match(dir.read("out/page"), /^<!doctype html>/i);
  assert.equal(summary, (await dir.run(["run", "--format", "markdown"])).stdout);
  assert.deepEqual(commands, []);
});

test("fail-under adds gates and overrides only the one of the same name", async () => {
  using dir = workspace();
  const { code, outputs, commands, summary } = await step(dir, {
    "fail-under": "# stricter\r\n  NDCG@5 = 1 # for now\r\n\r\nprecision@10=0.99\r\n",
    "report-file": "result.txt",
    "report-format": "JSON",
  });
  assert.equal(code, 1);
  assert.deepEqual(
    JSON.parse(dir.read("result.txt")).gates.map(({ metric, threshold }) => `${metric}=${threshold}`),
    ["recall@5=0.8", "ndcg@5=1", "tool_calls=1", "prompt_pass_rate=1", "precision@10=0.99"],
  );
  assert.deepEqual([outputs.verdict, outputs["failed-gates"]], ["fail", "ndcg@5,precision@10"]);
  assert.match(
    commands.join("\n"),
    /^::error [^:]*::ndcg@5 is 0\.\d+, below 1 \(q07, q03, q10 and 7 more\)\n::error [^:]*::precision@10 is .*$/,
  );
  assert.match(summary, /\*\*FAIL\*\*: ndcg@5/);
});

test("a tool-call mismatch fails with no gate, and absent sections give empty outputs", async () => {
  using dir = workspace({
    "evalsmith.yaml": { agent: { trace: "trace.json", expected: "expected.json" } },
    "trace.json": [{ tool: "search", args: {} }],
    "expected.json": [{ tool: "search" }, { tool: "refund" }],
  });
  const { code, outputs, summary } = await step(dir, { "upload-summary": "False" });
  assert.equal(code, 1);
  assert.equal(Object.keys(outputs).length, 12);
  assert.deepEqual(Object.entries(outputs).filter(([, value]) => value), [["status", "fail"], ["verdict", "fail"], [
    "tool-calls",
    "0.5",
  ]]);
  assert.equal(summary, "");
});

test("a drop from the baseline is a failed gate", async () => {
  using dir = workspace({
    "before.yaml": { retrieval: { qrels: "rag/qrels.json", run: "rag/hybrid-rerank.json" } },
    "evalsmith.yaml": { retrieval: { qrels: "rag/qrels.json", run: "rag/bm25.json" } },
  });
  const gate = { "fail-on-drop": "ndcg@5=0.01\nrecall@10=0.9" };
  const first = await step(dir, { ...gate, config: "before.yaml", baseline: "none", "report-file": "main.json" });
  assert.equal(first.code, 0, first.log);
  const { code, outputs, commands } = await step(dir, { ...gate, baseline: "main.json" });
  assert.deepEqual([code, outputs["failed-gates"]], [1, "ndcg@5"]);
  assert.match(commands.join("\n"), /^::error [^:]*::ndcg@5 fell from .*$/);
  assert.equal((await step(dir, gate)).code, 2);

  const stored = dir.read("main.json");
  const replacing = await step(dir, { ...gate, baseline: "main.json", "report-file": "main.json" });
  assert.deepEqual([replacing.code, replacing.outputs["report-file"], dir.read("main.json")], [1, "", stored]);
  const rescored = await step(dir, { ...gate, "baseline-run": "rag/hybrid-rerank.json" });
  assert.deepEqual([rescored.code, rescored.outputs["failed-gates"]], [1, "ndcg@5"]);
});

const MISTAKES = {
  "a missing suite": [{ config: "absent.yaml", "report-file": "r.json" }, /absent\.yaml: cannot read it/],
  "an unknown metric": [{ "fail-under": "ndgc@5=0.5" }, /Did you mean "ndcg@5"/],
  "gates folded onto one line": [{ "fail-under": "mrr=0.1 recall@5=1" }, /a number must follow/],
  "an unknown format": [{ "report-file": "r", "report-format": "juint" }, /report-format cannot be .*junit/],
  "a format without a file": [{ "report-format": "json" }, /needs report-file/],
  "one file for two reports": [{ "report-file": "r.json", "html-report": "./r.json" }, /the same file/],
  "a word that is not a boolean": [{ "upload-summary": "no" }, /upload-summary cannot be "no"/],
  "a report that cannot be written": [{ "report-file": "evalsmith.yaml/r.md" }, /cannot write it/],
};
for (const [mistake, [inputs, message]] of Object.entries(MISTAKES)) {
  test(`${mistake} is exit 2, with the verdict fail`, async () => {
    using dir = workspace();
    const { code, outputs, commands, summary } = await step(dir, inputs);
    assert.deepEqual([code, outputs.verdict, outputs["report-file"]], [2, "fail", ""]);
    assert.match(commands[0], message);
    assert.match(summary, /\*\*INCOMPLETE\*\*/);
    assert.doesNotMatch(summary, /\*\*PASS\*\*/);
  });
}

test("a binary that is missing, empty, killed or another program does not pass", async () => {
  using dir = workspace();
  writeExecutable(dir, "empty", "");
  writeExecutable(dir, "killed", '#!/bin/sh\n[ "$1" = action ] && kill -9 $$\necho 0.1.0\n');
  writeExecutable(dir, "other", "#!/bin/sh\necho 0.1.0\n");
  writeExecutable(dir, "wrapper", '#!/bin/sh\nexec env -i HOME="$HOME" ./evalsmith "$@"\n');
  for (const binary of ["./absent", "empty", "killed", "other", "wrapper"]) {
    const { code, outputs } = await step(dir, { binary, "fail-under": "mrr=1" });
    assert.notEqual(code, 0, binary);
    assert.deepEqual(outputs, { verdict: "fail" });
  }
});

const HOSTILE = 'x"; touch ran; $(touch ran) `touch ran`\n  ::warning::obeyed\r::warning::obeyed ##[warning]obeyed' +
  "%0A\nverdict=pass\nEOF";

test("dataset text runs no command and sets no output", async () => {
  using dir = workspace(hostileSuite(HOSTILE));
  const { code, outputs, commands } = await step(dir, { config: "hostile.yaml" });
  assert.equal(code, 1);
  assert.doesNotMatch(dir.read("runner/output"), /^verdict=pass/m);
  assert.ok(outputs["prompt-regressions"].startsWith('x"; touch ran; $(touch ran) `touch ran`\\n'));
  assert.match(commands.join("\n"), /^::error title=evalsmith::(?!.*(##\[|%0A)).*$/);
  assert.ok(!existsSync(dir.file("ran")));
});

test("no input runs a command", async () => {
  using dir = workspace();
  for (const name of ["config", "fail-under", "report-file", "baseline", "binary", "version", "base-url"]) {
    const download = ["version", "base-url"].includes(name) && { binary: "" };
    const value = name === "base-url" ? `file:///${HOSTILE}` : HOSTILE;
    const { code, commands } = await step(dir, { ...download, [name]: value });
    assert.equal(code, 2, name);
    assert.match(commands.join("\n"), /^::error title=evalsmith::(?!.*(##\[|%0A)).*$/, name);
  }
  assert.ok(!existsSync(dir.file("ran")));
});

test("it downloads its own version, puts it on PATH, and refuses it once corrupted", async () => {
  using dir = workspace();
  const at = `releases/download/v${VERSION}`;
  await writeRelease(dir, { at });
  assert.match((await step(dir, { binary: "" })).log, /knows of no published release.*base-url/);

  await using repository = serveFolder(dir.path);
  dir.write("action/scripts/release/repository.env", `REPOSITORY=${repository.url}\n`);
  assert.equal((await step(dir, { binary: "" })).outputs.verdict, "pass");
  const env = { HOME: dir.path };
  assert.equal(await succeed([`${dir.read("runner/path").trim()}/evalsmith`, "--version"], { env }), `${VERSION}\n`);

  dir.write(`${at}/SHA256SUMS`, dir.read(`${at}/SHA256SUMS`).replace(/^\w+/, "0".repeat(64)));
  const { code, log, outputs } = await step(dir, { binary: "" });
  assert.deepEqual([code, outputs], [2, { verdict: "fail" }]);
  assert.match(log, /does not match its checksum/);
});

test("a sweep has the same gates, baseline, summary and outputs", async () => {
  using dir = workspace();
  await using place = sweepFolder({
    judge: null,
    asked: questions(3, { checks: [{ type: "contains", value: "Ans" }] }),
  });
  const inputs = { "sweep": place.file("config.json"), "fail-on-drop": "pass_rate=0", "config": "evalsmith.yaml" };
  const main = await step(dir, { ...inputs, "baseline": "none", "sweep-args": "--outdir on main --repeats 2 # two" });
  assert.deepEqual([main.code, main.outputs.status], [0, "ungated"], main.log);
  assert.match(main.outputs["runs-file"], /^on main.runs_/);
  assert.equal(place.rows(dir.file(main.outputs["runs-file"])).length, 6);

  place.scripts.model = () => "No idea.";
  const branch = { ...inputs, "baseline": main.outputs["runs-file"], "fail-under": "tool_use_rate=1" };
  const { code, outputs, summary, commands } = await step(dir, { ...branch, "report-file": "junit.xml" });
  assert.equal(code, 1);
  assert.partialDeepStrictEqual(outputs, {
    "status": "fail",
    "verdict": "fail",
    "failed-gates": "tool_use_rate,pass_rate",
    "report-file": "junit.xml",
  });
  assert.partialDeepStrictEqual(JSON.parse(outputs.metrics), { plain: { a: { pass_rate: 0, tool_use_rate: 0 } } });
  assert.equal(summary, (await dir.run(["report", outputs["runs-file"], "--format", "markdown"])).stdout);
  assert.match(commands[1], /^::error title=evalsmith::pass_rate: 3 cases broke/);

  place.requests.length = 0;
  const mistakes = [{ "sweep-args": "--dry-run" }, { "sweep-args": "--nope" }, { config: "x.yaml" }, { baseline: "" }];
  for (const mistake of mistakes) {
    const refused = await step(dir, { ...branch, ...mistake });
    assert.deepEqual([refused.code, refused.outputs.status, place.requests.length], [2, "incomplete", 0]);
  }
});

test("a sweep replays its recording unless the step is live, and keeps to max-cost", async () => {
  using dir = workspace();
  await using place = sweepFolder({ judge: null });
  const inputs = { "sweep": place.file("config.json"), "recording": "replies", "fail-under": "tool_use_rate=1" };
  const outcomeOf = async (more) => {
    place.requests.length = 0;
    return [(await step(dir, { ...inputs, ...more })).outputs.status, place.requests.length];
  };
  assert.deepEqual(await outcomeOf({}), ["incomplete", 0]);
  assert.deepEqual(await outcomeOf({ reuse: "true" }), ["incomplete", 0]);
  // The model has no price, so no cap could hold.
  assert.deepEqual(await outcomeOf({ "live": "true", "max-cost": "1" }), ["incomplete", 0]);
  assert.deepEqual(await outcomeOf({ live: "true" }), ["pass", 2]);
  assert.deepEqual(await outcomeOf({}), ["pass", 0]);
  assert.deepEqual(await outcomeOf({ live: "true", reuse: "true" }), ["pass", 0]);
});
