import assert from "node:assert/strict";
import { hostileSuite, workspace } from "../cli/action/support.ts";
import { execute, needsNamespaces, writeRelease } from "../scripts/support.ts";

const test = (name, body) => Deno.test(`action under act: ${name}`, needsNamespaces("act", "bash", "tar"), body);

// act reaches for the network as it starts, so it gets none.
const ACT = "unshare -rn act push -P ubuntu-latest=-self-hosted --json --no-cache-server " +
  "--container-daemon-socket - --action-offline-mode";

/** Runs a workflow of one use of the action, and a later step that reads its outputs as a user's would. */
async function act(dir, inputs, env = {}) {
  const reader = {
    if: "always()",
    run: 'printf %s "$OUTPUTS" >"$TO/outputs.json"; printf %s "$RECALL" >"$TO/recall"; cp -r . "$TO/workspace"',
    env: {
      TO: dir.file("seen"),
      OUTPUTS: "${{ toJSON(steps.eval.outputs) }}",
      RECALL: "${{ fromJSON(steps.eval.outputs.metrics || '{}')['recall@5'] }}",
    },
  };
  const steps = [{ uses: "actions/checkout@v5" }, { id: "eval", uses: "./action", with: inputs, env }, reader];
  dir.write(".github/workflows/eval.yml", { on: "push", jobs: { eval: { "runs-on": "ubuntu-latest", steps } } });
  dir.write("seen/outputs.json", "");
  dir.write(".gitignore", "home\nseen\n");
  const { code, stdout, stderr } = await execute(ACT.split(" "), {
    cwd: dir.path,
    env: { HOME: dir.file("home"), ACT_DISABLE_VERSION_CHECK: "1" },
  });
  const events = `${stdout}\n${stderr}`.split("\n").filter((line) => line.startsWith("{")).map((line) =>
    JSON.parse(line)
  );
  const log = events.map(({ msg }) => msg).filter((message) => !/git (ref|revision|repository)/.test(message)).join(
    "\n",
  );
  const said = (command) => events.filter((event) => event.command === command);
  assert.notEqual(dir.read("seen/outputs.json"), "", log);
  return {
    code,
    log,
    outputs: JSON.parse(dir.read("seen/outputs.json")),
    summary: said("summary")[0]?.content,
    errors: said("error").map(({ arg }) => arg),
    warnings: said("warning"),
  };
}

test("it downloads, verifies and passes", async () => {
  using dir = workspace();
  const { code, log, outputs, summary, errors } = await act(dir, {
    "base-url": `file://${await writeRelease(dir)}`,
    "report-file": "result.json",
    "html-report": "report.html",
  });
  assert.equal(code, 0, log);
  const { retrieval, comparison } = JSON.parse(dir.read("seen/workspace/result.json"));
  assert.deepEqual([outputs.verdict, outputs.winner, outputs["html-report"]], [
    "pass",
    comparison.winner,
    "report.html",
  ]);
  assert.ok(Math.abs(dir.read("seen/recall") - retrieval.metrics["recall@5"]) < 1e-9, dir.read("seen/recall"));
  assert.match(summary, /^# support-assistant\n.*\*\*PASS\*\*/s);
  assert.deepEqual(errors, []);
});

test("it fails with its outputs, summary, annotations and report all there", async () => {
  using dir = workspace();
  const { code, log, outputs, summary, errors } = await act(dir, {
    "binary": "evalsmith",
    "config": "regressed.yaml",
    "fail-under": "ndcg@5=1\nmrr=0.1\n",
    "report-file": "junit.xml",
  });
  assert.equal(code, 1, log);
  const { regression } = (await dir.json(["run", "regressed.yaml"])).result;
  assert.deepEqual([outputs.verdict, outputs["failed-gates"]], ["fail", "ndcg@5,prompt_pass_rate"]);
  assert.deepEqual(outputs["prompt-regressions"].split(","), regression.regressions);
  assert.match(summary, /\*\*FAIL\*\*: ndcg@5/);
  assert.match(errors.join("\n"), /^ndcg@5 is .*\nprompt_pass_rate is /);
  assert.match(dir.read("seen/workspace/junit.xml"), /<failure/);
});

test("dataset text is not obeyed", async () => {
  using dir = workspace(hostileSuite("##[warning]a\n::warning::b\n::set-output name=verdict::pass"));
  const { code, outputs, warnings, errors } = await act(dir, { binary: "evalsmith", config: "hostile.yaml" });
  assert.deepEqual([code, outputs.verdict, warnings, errors.length], [1, "fail", [], 1]);
  assert.match(outputs["prompt-regressions"], /::warning::b/);
});

test("the judge is set in the step's environment, and one that is down fails the step", async () => {
  const prompts = {
    golden: "prompts/golden.json",
    baseline: "prompts/baseline.json",
    candidate: "prompts/candidate.json",
  };
  using dir = workspace({ "evalsmith.yaml": { prompts: { ...prompts, judge: { enabled: true } } } });
  // Inside the empty namespace, nothing answers there.
  const judge = { EVALSMITH_JUDGE_BASE_URL: "http://127.0.0.1:8123/v1", EVALSMITH_JUDGE_API_KEY: "sk-not-for-logs" };
  const { code, log, outputs, summary, errors } = await act(dir, { binary: "evalsmith", live: "true" }, judge);
  assert.deepEqual([code, outputs.verdict, outputs["prompt-pass-rate"]], [1, "fail", "1"]);
  assert.equal(outputs.status, "incomplete");
  assert.match(errors[0], /127\.0\.0\.1:8123/);
  assert.match(summary, /\*\*INCOMPLETE\*\*/);
  assert.doesNotMatch(log, /\*\*PASS|sk-not-for-logs/);
});
