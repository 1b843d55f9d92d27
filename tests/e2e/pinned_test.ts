// tests/pinned holds what the first release gave for these commands. Fields may be added, and sentences reworded.
import assert from "node:assert/strict";
import { join } from "node:path";
import { evalsmithJson, ROOT } from "../support/cli.ts";

const PINNED = join(ROOT, "tests", "pinned");
const SENTENCES = ["summary", "reason", "warnings"];

function assertKept(actual, pinned, path) {
  if (typeof pinned === "number") assert.ok(Math.abs(actual - pinned) < 1e-12, `${path}: ${actual}, not ${pinned}`);
  else if (typeof pinned !== "object" || pinned === null) assert.equal(actual, pinned, path);
  else {
    if (Array.isArray(pinned)) assert.equal(actual.length, pinned.length, path);
    const isPoint = pinned.low === pinned.high;
    for (const [key, value] of Object.entries(pinned)) {
      if (SENTENCES.includes(key)) assert.equal(typeof actual[key], typeof value, `${path}.${key}`);
      // An interval that had no width now has one, around the same mean.
      else if (isPoint && (key === "low" || key === "high")) {
        assert.ok(actual.low <= value && value <= actual.high, path);
      } else assertKept(actual[key], value, `${path}.${key}`);
    }
  }
}

async function assertPinned(name, command, exitCode, loosen = () => {}) {
  const { code, result } = await evalsmithJson(command.split(" "), { cwd: join(PINNED, "input") });
  const pinned = JSON.parse(Deno.readTextFileSync(join(PINNED, name)));
  loosen(pinned);
  assert.equal(code, exitCode);
  assertKept(result, pinned, name);
}

Deno.test("a suite keeps every value of the first release", () => assertPinned("main.json", "run old_suite.json", 0));

Deno.test("a comparison with a baseline keeps every value of the first release", () =>
  assertPinned(
    "branch.json",
    "run new_suite.json --baseline ../main.json --fail-on-drop mrr --fail-on-drop tool_pass_rate=0.1",
    1,
  ));

Deno.test("a sweep's summary keeps every value of the first release", () =>
  assertPinned("sweep.json", "report ../../stored/runs_v1.jsonl --fail-under score=2", 1, ({ profiles }) => {
    // The first release gave pass rates an interval that was too narrow.
    for (const model of profiles[0].models) model.pass_rate = { mean: model.pass_rate.mean };
  }));
