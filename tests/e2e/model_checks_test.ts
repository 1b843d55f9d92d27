import assert from "node:assert/strict";
import { folder } from "../support/cli.ts";
import { failure, scriptedEndpoint } from "../support/endpoint.ts";
import { carefulJudge, isModelCheck } from "../support/judge.ts";
import { stdioClient } from "../support/mcp_client.ts";

const KEY = "sk-test-judge-key";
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
