import assert from "node:assert/strict";
import { judgeVariables } from "../../harness/providers/judge_variables.ts";
import { assertRefused, folder } from "../support/cli.ts";
import { failure, scriptedEndpoint } from "../support/endpoint.ts";
import { stdioClient } from "../support/mcp_client.ts";

const KEY = "sk-test-judge-key";
const JUDGED = ["prompts", "golden.json", "baseline.json", "candidate.json", "--judge"];
const SECTION = "prompts: { golden: golden.json, baseline: baseline.json, candidate: candidate.json";

const judgedBy = ({ url }) => ({
  env: { EVALSMITH_JUDGE_BASE_URL: url, EVALSMITH_JUDGE_MODEL: "judge-1", EVALSMITH_JUDGE_API_KEY: KEY },
});
const vote = (winner) => JSON.stringify({ reason: "It is clearer.", winner });
const shown = ({ body }, name) => new RegExp(`<data name="${name}">\n(.*)`).exec(body.messages[1].content)[1];

/** Cases whose input is their id, and whose checks pass on both sides. */
function suite(...ids) {
  return folder({
    "golden.json": ids.map((id) => ({ id, input: id, checks: [{ type: "length", min: 1 }] })),
    "baseline.json": Object.fromEntries(ids.map((id) => [id, "old"])),
    "candidate.json": Object.fromEntries(ids.map((id) => [id, "new"])),
  });
}

Deno.test("a side wins only in both orders, and no vote changes the verdict", async () => {
  const replies = {
    better: (request) => vote(shown(request, "A") === "new" ? "A" : "B"),
    worse: (request) => "```json\n" + vote(shown(request, "A") === "old" ? "a" : "b") + "\n```",
    biased: () => vote("A"),
    even: () => vote("tie"),
    prose: (request) => shown(request, "A") === "old" ? "I think A is the winner." : vote("tie"),
    long: () => failure(400, "maximum context length exceeded"),
  };
  // No reply leaves until two cases are in flight, so this ends only if they are judged concurrently.
  const together = Promise.withResolvers();
  await using endpoint = scriptedEndpoint(async (request) => {
    if (endpoint.requests.length === 4) together.resolve();
    await together.promise;
    return replies[shown(request, "input")](request);
  });
  using dir = suite(...Object.keys(replies));
  const { code, result: { regression } } = await dir.json([...JUDGED, "--report", "r.md"], judgedBy(endpoint));
  assert.equal(code, 0);
  assert.deepEqual(regression.judge, { model: "judge-1", baseline: 1, candidate: 1, tie: 1, order: 1, unjudged: 2 });
  assert.deepEqual(
    regression.perCase.map(({ judge }) => judge.vote),
    ["candidate", "baseline", "order", "tie", "unjudged", "unjudged"],
  );
  assert.match(dir.read("r.md"), /better: candidate: It is clearer/);
  const asked = endpoint.requests.filter((request) => shown(request, "input") === "better");
  assert.deepEqual(asked.map((request) => shown(request, "A")).sort(), ["new", "old"]);
  for (const { path, body, headers } of endpoint.requests) {
    assert.deepEqual([path, body.model, body.temperature], ["/v1/chat/completions", "judge-1", 0]);
    assert.equal(headers.get("authorization"), `Bearer ${KEY}`);
  }
});

Deno.test("a judge that is down is exit 2 after the checks are out, and the key stays out", async () => {
  await using endpoint = scriptedEndpoint(() => failure(503, `no capacity for ${KEY}`, { "retry-after-ms": "1" }));
  using dir = suite(...Array.from({ length: 50 }, (_, index) => `c${index}`));
  const outcome = await dir.run(
    [...JUDGED, "--verbose", "--report", "r.json", "--report", "r.xml"],
    judgedBy(endpoint),
  );
  assertRefused(outcome, /the judge judge-1 at http:\/\/127\.0\.0\.1.*HTTP 503/);
  assert.match(outcome.stdout, /50 cases: 0 regressions/);
  assert.equal(JSON.parse(dir.read("r.json")).regression.judge.unjudged, 50);
  assert.match(dir.read("r.xml"), /<error message="the judge/);
  assert.ok(endpoint.requests.length < 50);
  assert.ok(![outcome.stdout, outcome.stderr, dir.read("r.json"), dir.read("r.xml")].join().includes(KEY));
});

Deno.test("a suite file can turn the judge on, but cannot say where it is", async () => {
  await using endpoint = scriptedEndpoint(() => vote("tie"));
  using dir = suite("a");
  dir.write("off.yaml", `${SECTION} }`);
  dir.write("on.yaml", `${SECTION}, judge: { enabled: true } }`);
  dir.write("aimed.yaml", `${SECTION}, judge: { enabled: true, baseUrl: "${endpoint.url}" } }`);
  assert.equal((await dir.run(["run", "off.yaml"], judgedBy(endpoint))).code, 0);
  assert.equal((await dir.run(["doctor", "on.yaml"], judgedBy(endpoint))).code, 0);
  assertRefused(await dir.run(["run", "aimed.yaml"], judgedBy(endpoint)), /unknown key "baseUrl"/);
  assert.equal(endpoint.requests.length, 0);
  assert.equal((await dir.json(["run", "on.yaml", "--live"], judgedBy(endpoint))).result.regression.judge.tie, 1);
});

Deno.test("a suite file alone sends no key: its votes are replayed, or said to be missing", async () => {
  await using endpoint = scriptedEndpoint(() => vote("tie"));
  using dir = suite("a", "b");
  dir.write("evalsmith.yaml", `${SECTION}, judge: { enabled: true } }`);
  const options = judgedBy(endpoint);
  const action = (live) => dir.run(["action"], { env: { ...options.env, INPUT_LIVE: live } });
  await using mcp = await stdioClient({ cwd: dir.path, ...options });
  for (const { code, stdout } of [await dir.run(["run"], options), await action("false")]) {
    assert.equal(code, 0);
    assert.match(stdout, /PASS.*judge was not asked about 2 cases.*--live/s);
  }
  const { status, report } = await mcp.call("run_suite", {});
  assert.equal(status, "pass");
  assert.match(report, /judge was not asked about 2 cases/);
  assert.equal(endpoint.requests.length, 0);

  assert.equal((await mcp.call("run_suite", { judge: { enabled: true } })).regression.judge.tie, 2);
  assert.equal((await action("true")).code, 0);
  assert.equal(endpoint.requests.splice(0).length, 8);

  dir.write("candidate.json", { a: "new", b: "newer" });
  const { code, result } = await dir.json(["run"], options);
  const { tie, unjudged, notAsked } = result.regression.judge;
  assert.deepEqual([code, tie, unjudged, notAsked, endpoint.requests.length], [0, 1, 1, 1, 0]);
});

Deno.test("doctor --judge tests the endpoint, with or without a suite", async () => {
  let script = () => '{"verdict": "yes"}';
  await using endpoint = scriptedEndpoint((request) => script(request));
  using dir = folder();
  const doctor = (...args) => dir.run(["doctor", "--judge", ...args], judgedBy(endpoint));
  assert.match((await doctor()).stdout, /ok {2}judge: judge-1 at .* votes, and was not tested.*No problems/s);
  script = () => "Hello!";
  assertRefused(await doctor(), /reply was unreadable/);
  script = () => failure(404, "no such model");
  assertRefused(await doctor("absent.yaml"), /absent\.yaml: cannot read/, /no such model/);
});

Deno.test("the settings have defaults, which an empty variable keeps", () => {
  assert.deepEqual(judgeVariables(() => ""), {
    base_url: "http://localhost:11434/v1",
    model: "llama3.1:8b",
    apiKey: undefined,
  });
  assert.throws(() => judgeVariables(() => "host:80"), /EVALSMITH_JUDGE_BASE_URL is not an http/);
});
