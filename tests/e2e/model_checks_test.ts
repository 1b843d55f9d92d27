import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";
import { failure, scriptedEndpoint } from "../support/endpoint.ts";
import { carefulJudge, isModelCheck } from "../support/judge.ts";
import { stdioClient } from "../support/mcp_client.ts";

const KEY = "sk-test-judge-key";
const PROMPTS = ["prompts", "golden.json", "old.json", "new.json"];
const FACT = "Refunds take 30 days.";

const answering = (output) => [{ id: "a", output, context: [FACT] }, { id: "b", output: "Hello." }];
const FILES = {
  "golden.json": [
    { id: "a", input: "How long?", checks: [{ type: "grounded" }, { type: "rubric", value: "Says 30" }] },
    { id: "b", checks: [{ type: "contains", value: "hello" }] },
  ],
  "old.json": answering(FACT),
  "new.json": answering(`${FACT} Shipping is free.`),
  "evalsmith.yaml": "prompts: { golden: golden.json, baseline: old.json, candidate: new.json }\n" +
    "gates: { prompt_pass_rate: 0.9 }",
};

const judgedBy = ({ url }) => ({
  env: { EVALSMITH_JUDGE_BASE_URL: url, EVALSMITH_JUDGE_MODEL: "judge-1", EVALSMITH_JUDGE_API_KEY: KEY },
});
const judge = (request) => isModelCheck(request) ? carefulJudge(request) : '{"reason": "Alike.", "winner": "tie"}';

Deno.test("through MCP, judge.enabled allows model checks, and one with no vote is an error", async () => {
  let script = judge;
  await using endpoint = scriptedEndpoint((request) => script(request));
  using dir = folder(FILES);
  await using server = await stdioClient({ cwd: dir.path, ...judgedBy(endpoint) });
  const data = { goldenPath: "golden.json", baselinePath: "old.json", candidate: FILES["new.json"] };
  assert.match(await server.error("detect_prompt_regression", data), /Set judge\.enabled to true/);
  assert.match(await server.error("run_suite", {}), /Set judge\.enabled to true/);
  const files = { golden: "golden.json", baseline: "old.json", candidate: "new.json" };
  dir.write("on.yaml", { prompts: { ...files, judge: { enabled: true } } });
  assert.match(await server.error("run_suite", { config: "on.yaml" }), /Set judge\.enabled to true/);
  assert.equal(endpoint.requests.length, 0);

  const enabled = { judge: { enabled: true } };
  const regression = await server.call("detect_prompt_regression", { ...data, ...enabled });
  assert.deepEqual([regression.regressions, regression.modelChecks], [["a"], { model: "judge-1", votes: 4 }]);
  assert.match((await server.call("generate_report", { regression })).report, /Shipping is free/);
  assert.equal((await server.call("run_suite", enabled)).status, "fail");

  script = () => failure(401, `bad key ${KEY}`);
  const error = await server.error("detect_prompt_regression", { ...data, ...enabled });
  assert.match(error, /incomplete: .*1 prompt case is undecided \(a\): the judge judge-1 .* HTTP 401/s);
  assert.doesNotMatch(error, new RegExp(`${KEY}|enabled to false`));
});

Deno.test("the judge is asked only with --live, and a replay passes no output that it has not seen", async () => {
  await using endpoint = scriptedEndpoint(judge);
  using dir = folder(FILES);
  const options = judgedBy(endpoint);
  for (const args of [PROMPTS, [...PROMPTS, "--judge"], ["run"]]) assertRefused(await dir.run(args, options), /--live/);
  assert.equal(endpoint.requests.length, 0);

  const live = await dir.json([...PROMPTS, "--live"], options);
  assert.deepEqual([live.code, live.result.regression.regressions, endpoint.requests.length], [1, ["a"], 4]);
  for (const args of [PROMPTS, ["run"]]) {
    assert.deepEqual((await dir.json(args, options)).result.regression.perCase, live.result.regression.perCase);
  }
  assert.match((await dir.run(PROMPTS, options)).stdout, /a .*\n.*grounded: .* does not support "Shipping is free\."/);

  dir.write("new.json", answering("take 30 days."));
  assertRefused(await dir.run(["run"], options), /no recorded reply/);
  assert.equal(endpoint.requests.length, 4);
  assert.equal((await dir.run(["run", "--live", "--reuse"], options)).code, 0);
  assert.equal(endpoint.requests.length, 6);
});

Deno.test("doctor finds a missing context, and asks no judge", async () => {
  await using endpoint = scriptedEndpoint(judge);
  using dir = folder(FILES);
  assert.match((await dir.run(["doctor"], judgedBy(endpoint))).stdout, /No problems found/);
  dir.write("new.json", { a: FACT, b: "Hello." });
  assertRefused(await dir.run(["doctor"], judgedBy(endpoint)), /new\.json: "a": no context for the grounded check/);
  assert.equal(endpoint.requests.length, 0);
});

Deno.test("a judge that is down or unreadable gives an incomplete result, which stays so when stored", async () => {
  for (const script of [() => failure(503, `full for ${KEY}`, { "retry-after-ms": "1" }), () => "Looks good!"]) {
    await using endpoint = scriptedEndpoint(script);
    using dir = folder({ ...FILES, "golden.json": FILES["golden.json"].slice(0, 1) });
    const outcome = await dir.run(["run", "--live", "--report", "r.json", "--report", "r.xml"], judgedBy(endpoint));
    assertRefused(outcome, /1 prompt case is undecided/);
    const { status, gates, regression } = JSON.parse(dir.read("r.json"));
    assert.deepEqual([status, gates, regression.candidatePassRate], ["incomplete", [], null]);
    assert.match(dir.read("r.xml"), /<error message="grounded: the judge/);
    assert.doesNotMatch(dir.read("r.xml") + dir.read("r.json") + outcome.stderr, new RegExp(`<failure|${KEY}`));
    const stored = await dir.run(["report", "r.json"]);
    assert.equal(stored.code, 2);
    assert.match(stored.stdout, /INCOMPLETE/);
  }
});

Deno.test("a target's context is judged, on the fresh samples too", async () => {
  await using endpoint = scriptedEndpoint(judge);
  const target = (output) => ({ command: [Deno.execPath(), "run", "--no-config", "answer.js", output] });
  const prompts = { golden: "golden.json", baseline: target(FACT), candidate: target(`${FACT} Shipping is free.`) };
  using dir = folder({
    "golden.json": FILES["golden.json"].slice(0, 1),
    "evalsmith.yaml": { prompts },
    "answer.js": `for (const line of (await new Response(Deno.stdin.readable).text()).trim().split("\\n")) {
      console.log(JSON.stringify({ id: JSON.parse(line).id, output: Deno.args[0], context: "${FACT}" }));
    }`,
  });
  const { code, result: { regression } } = await dir.json(["run", "--live"], judgedBy(endpoint));
  assert.deepEqual([code, regression.regressions, endpoint.requests.length], [1, ["a"], 4]);
  assert.match(regression.perCase[0].confirmation.candidate.failures[0], /does not support "Shipping is free\."/);
});

Deno.test("a baseline that another judge decided is not compared", async () => {
  await using endpoint = scriptedEndpoint(judge);
  using dir = folder(FILES);
  const unchanged = ["prompts", "golden.json", "old.json", "old.json", "--live"];
  const gated = [...unchanged, "--baseline", "main.json", "--fail-on-drop", "prompt_pass_rate=0"];
  const { env } = judgedBy(endpoint);
  await dir.run([...unchanged, "--report", "main.json"], { env });
  assert.equal((await dir.run(gated, { env })).code, 0);
  const other = { env: { ...env, EVALSMITH_JUDGE_MODEL: "judge-2" } };
  assertRefused(await dir.run(gated, other), /the judge was judge-1 and is now judge-2/);
});

Deno.test("--reuse asks again where the judge's reply was unreadable, and doctor names the judge", async () => {
  let script = () => "Looks good to me.";
  await using endpoint = scriptedEndpoint((request) => script(request));
  using dir = folder(FILES);
  const options = judgedBy(endpoint);
  assert.match((await dir.run(["doctor"], options)).stdout, /judge: judge-1 at http.*, not called/);
  assertRefused(await dir.run(["run", "--live"], options), /unreadable/);
  script = judge;
  assertRefused(await dir.run(["run"], options), /unreadable/);
  assert.equal((await dir.run(["run", "--live", "--reuse"], options)).code, 1);
  endpoint.requests.length = 0;
  assert.deepEqual([(await dir.run(["run", "--live", "--reuse"], options)).code, endpoint.requests.length], [1, 0]);
});

Deno.test("the judge keeps to --concurrency, and is not asked to compare equal outputs", async () => {
  let inFlight = 0;
  let most = 0;
  await using endpoint = scriptedEndpoint(async (request) => {
    most = Math.max(most, ++inFlight);
    await new Promise((resolve) => setTimeout(resolve, 20));
    inFlight--;
    return judge(request);
  });
  using dir = folder(FILES);
  const files = { golden: "golden.json", baseline: "old.json", candidate: "new.json" };
  dir.write("evalsmith.yaml", { prompts: { ...files, judge: { enabled: true } } });
  const { result } = await dir.json(["run", "--live", "--concurrency", "1"], judgedBy(endpoint));
  assert.equal(most, 1);
  assert.equal(endpoint.requests.filter((request) => !isModelCheck(request)).length, 2);
  assert.deepEqual(result.regression.perCase[1].judge, { vote: "tie", reason: "The outputs are the same." });
});
