// The files in tests/stored are what earlier releases wrote. Never edit them: add one for each new format version.
import assert from "node:assert/strict";
import { join } from "node:path";
import { FORMAT_NAMES } from "../../core/report/formats.ts";
import { evalsmith, evalsmithJson, EXAMPLES, folder, ROOT } from "../support/cli.ts";

const RESULT = join(ROOT, "tests", "stored", "result_v1.json");
const RUNS = join(ROOT, "tests", "stored", "runs_v1.jsonl");

Deno.test("version 1 files open in every format, with their verdict", async () => {
  for (const format of FORMAT_NAMES) {
    const result = await evalsmith(["report", RESULT, "--format", format]);
    assert.deepEqual([result.code, result.stdout.includes("refund-window")], [1, true], result.stderr);
    const sweep = await evalsmith(["report", RUNS, "--format", format]);
    assert.deepEqual([sweep.code, sweep.stdout.includes("SmolLM2")], [0, true], sweep.stderr);
  }
  const stored = JSON.parse(Deno.readTextFileSync(RESULT));
  assert.deepEqual((await evalsmithJson(["report", RESULT])).result, { ...stored, status: "fail", slices: [] });
});

Deno.test("a version 1 result still pairs with every query and case as a baseline", async () => {
  const { result: { baseline } } = await evalsmithJson(["run", "--baseline", RESULT], { cwd: EXAMPLES });
  assert.deepEqual([baseline.unpaired, baseline.notCompared], [[], []]);
});

const RELEASED = { cwd: join(ROOT, "tests", "stored", "e7e3c7f") };

Deno.test("a released result opens whole, its recording replays, and every case pairs unchanged", async () => {
  const stored = JSON.parse(Deno.readTextFileSync(join(RELEASED.cwd, "result.json")));
  assert.deepEqual((await evalsmithJson(["report", "result.json"], RELEASED)).result, stored);
  const gates = ["mrr", "tool_pass_rate", "prompt_pass_rate"].map((metric) => `--fail-on-drop=${metric}=0`);
  const { code, result } = await evalsmithJson(["run", "suite.yaml", "--baseline", "result.json", ...gates], RELEASED);
  assert.deepEqual([code, result.baseline.unpaired, result.baseline.notCompared], [0, [], []]);
  assert.deepEqual(result.regression.judge, stored.regression.judge);
});

Deno.test("a released sweep replays its recording, pairs as a baseline, and resumes", async () => {
  using place = folder({ "runs.jsonl": Deno.readTextFileSync(join(RELEASED.cwd, "runs.jsonl")) });
  const sweep = ["sweep", "--config", "sweep.yaml", "--recording", "sweep_recording", "--offline"];
  const gate = ["--baseline", "runs.jsonl", "--fail-on-drop", "pass_rate=0", "--fail-on-drop", "score=0"];
  const { code, result } = await evalsmithJson([...sweep, ...gate, "--outdir", place.path], RELEASED);
  assert.deepEqual([code, result.baseline.unpaired, result.baseline.setup], [0, [], []]);
  assert.equal((await evalsmith([...sweep, "--resume", place.file("runs.jsonl")], RELEASED)).code, 0);
});
