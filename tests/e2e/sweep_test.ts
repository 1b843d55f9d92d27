import { parse } from "csv-parse/sync";
import assert from "node:assert/strict";
import { assertRefused, evalsmithJson, EXAMPLES, folder } from "../support/cli.ts";
import { failure } from "../support/endpoint.ts";
import { callsThenAnswers, questions, sweepFolder, toolResults } from "../support/sweep.ts";

const models = [{ id: "a" }, { id: "b" }];

Deno.test("after init, the examples work without a key and without evalsmith on PATH", async () => {
  using dir = folder();
  await dir.run(["init"]);
  const bare = { env: { PATH: dir.path, OPENROUTER_API_KEY: "" } };
  const listed = await dir.run(["sweep", "--list-tools"], bare);
  assert.equal(listed.code, 0, listed.stderr);
  assert.match(listed.stdout, /search_articles\(query, limit\?\)/);
  for (
    const [config, tasks, missing] of [["config.json", 28, 1], ["sweep/openrouter.yaml", 72, 1], [
      "sweep/ollama.yaml",
      16,
      0,
    ]]
  ) {
    const { result } = await dir.json(["sweep", "--dry-run", "--config", config], bare);
    assert.deepEqual([result.tasks, result.missing_keys.length], [tasks, missing]);
  }
  assert.throws(() => Deno.statSync(dir.file("results")));
});

Deno.test("the example server answers all that it was sent, and exits 0 when its input ends", async () => {
  using dir = folder();
  const params = { name: "search_articles", arguments: { query: "refund", limit: 10 } };
  const calls = Array.from({ length: 200 }, (_, id) => ({ jsonrpc: "2.0", id, method: "tools/call", params }));
  const input = calls.map((call) => `${JSON.stringify(call)}\n`).join("");
  const { code, stdout, stderr } = await dir.run(["example-server"], { input });
  assert.deepEqual([code, stderr, stdout.trim().split("\n").map((line) => JSON.parse(line)).length], [0, "", 200]);
});

Deno.test("a sweep on the example server writes results that report renders byte for byte", async () => {
  await using place = sweepFolder({
    models,
    mcp: { stdio: { command: "evalsmith", args: ["example-server"] } },
    asked: [{ id: "=1+1", category: "@x", question: " -2\u001b[31m", checks: [{ type: "contains", value: "of a" }] }],
    model: callsThenAnswers(["search_articles", { query: "refund annual plan", limit: 1 }]),
  });
  const reports = (stem) => ["json", "md", "xml", "html"].flatMap((extension) => ["--report", `${stem}.${extension}`]);
  const swept = await place.run(["sweep", "--verbose", "--fail-under", "pass_rate=1", ...reports("first")]);
  assert.equal(swept.code, 1, swept.stderr);
  assert.match(swept.stdout, /a and b tie.*quality.*FAIL: b on plain: pass_rate is 0.000, below 1\./s);
  assert.match(swept.stderr, /2\/2 done, spend unknown/);
  assert.match(toolResults(place.requests[1])[0], /"refund-policy".*within 30 days/);

  const [runs] = place.runsFiles();
  const stamp = /runs_(\d{8}_\d{6})\.jsonl$/.exec(runs)[1];
  const again = await place.run(["report", runs, "--verbose", ...reports("second")]);
  assert.deepEqual([again.code, again.stdout], [1, swept.stdout]);
  for (const type of ["json", "md", "xml", "html"]) {
    assert.equal(place.read(`second.${type}`), place.read(`first.${type}`));
  }
  assert.equal(place.read(`results/scores_${stamp}.json`), place.read("first.json"));
  assert.equal(place.read(`results/report_${stamp}.html`), place.read("first.html"));
  assert.equal([...Deno.readDirSync(place.file("results"))].length, 4);
  const [cells] = parse(place.read(`results/rows_${stamp}.csv`), { columns: true, bom: true });
  assert.partialDeepStrictEqual(cells, { qid: "'=1+1", category: "'@x", score_quality: "4", cost_usd: "" });
  assert.match(cells.question, /^'-2/);
});

Deno.test("shards merge into the whole, and a missing or repeated one is exit 2", async () => {
  await using place = sweepFolder({ models, asked: questions(5) });
  for (const shard of ["1/2", "0/2"]) assert.equal((await place.run(["sweep", "--shard", shard])).code, 0);
  const [first, second] = place.runsFiles();
  assert.deepEqual([place.rows(first).length, place.rows(second).length], [6, 4]);
  const merged = await place.json(["report", second, first, "--fail-under", "score=4.5"]);
  assert.deepEqual([merged.code, merged.result.tasks.finished, merged.result.gates.length], [1, 10, 2]);
  const reports = ["s.xml", "s.json", "s.md"].flatMap((name) => ["--report", name]);
  assertRefused(await place.run(["report", first, ...reports]), /no rows of shard 2\/2/);
  assert.match(place.read("s.xml"), /<error/);
  assert.partialDeepStrictEqual(JSON.parse(place.read("s.json")), { passed: false, complete: false });
  assert.doesNotMatch(place.read("s.md"), /PASS/);
  assertRefused(await place.run(["report", first, second, first]), /repeats the row/);
});

Deno.test("an incomplete sweep is exit 2 even if a gate fails too, and says how to finish", async () => {
  await using place = sweepFolder({ models, model: ({ body }) => body.model === "a" ? "Hi." : failure(500) });
  const outcome = await place.json(["sweep", "--fail-under", "score=5", "--outdir", "my results"]);
  assertRefused(
    outcome,
    /incomplete/,
    /evalsmith sweep --fail-under score=5 .*--resume ['"]my results.runs_\w+\.jsonl['"]/,
  );
  assert.deepEqual([outcome.result.passed, outcome.result.complete], [false, false]);
});

Deno.test("bad flags and missing keys are refused before anything is sent or written", async () => {
  await using place = sweepFolder({ provider: { extra_headers: { "X-Key": "${EVALSMITH_TEST_UNSET}" } } });
  const cases = [
    [["--no-judge", "--fail-under", "score=4"], /needs a judge/],
    [["--profile", "plan"], /Did you mean "plain"/],
    [["--shard", "3/2"], /write i\/n/],
    [["--limit-questions", "0"], /--limit-questions: must be at least 1/],
    [["--rejudge", "x", "--no-judge"], /cannot be used with/],
    [[], /EVALSMITH_TEST_UNSET is not set/],
  ];
  for (const [flags, pattern] of cases) assertRefused(await place.run(["sweep", ...flags]), pattern);
  assert.equal(place.requests.length, 0);
  assert.throws(() => Deno.statSync(place.file("results")));
});

Deno.test("the stored sample of a real sweep still opens, whole", async () => {
  const { code, result } = await evalsmithJson(["report", `${EXAMPLES}/sweep/sample/runs_20270102_042136.jsonl`]);
  assert.deepEqual([code, result.tasks.finished], [0, 16]);
  assert.deepEqual(
    result.profiles[0].models.map(({ model, score, tool_use_rate }) => [model, score.mean, tool_use_rate]),
    [
      ["SmolLM2-360M-Instruct", 2.25, 0.875],
      ["SmolLM2-135M-Instruct", 1, 0],
    ],
  );
});
