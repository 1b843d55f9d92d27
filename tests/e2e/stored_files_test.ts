// The files in tests/stored are what earlier releases wrote. Never edit them: add one for each new format version.
import assert from "node:assert/strict";
import { join } from "node:path";
import { FORMAT_NAMES } from "../../core/report/formats.ts";
import { evalsmith, evalsmithJson, EXAMPLES, ROOT } from "../support/cli.ts";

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
