import assert from "node:assert/strict";
import { join } from "node:path";
import { assertRefused, ROOT } from "../support/cli.ts";
import { calling, completion } from "../support/endpoint.ts";
import { questionIn, sweepFolder, toolResults } from "../support/sweep.ts";

const SERVER = ["run", "-A", "--config", join(ROOT, "deno.json"), join(ROOT, "tests/support/memory_server.ts")];

/** Like a real model, it knows a tool by its description. */
function model(request) {
  if (toolResults(request).length > 0) return "Noted.";
  const tool = request.body.tools.find(({ function: { description } }) => /create.*entities in/i.test(description));
  const entities = [{ name: questionIn(request).split(" ")[1], entityType: "fruit", observations: [] }];
  return tool ? completion(calling([tool.function.name, { entities }])) : "Noted.";
}

Deno.test("on server-memory, a worse description fails against the baseline and is named", async () => {
  const asked = ["apple", "pear"].map((fruit) => ({
    id: fruit,
    question: `Remember ${fruit} please.`,
    verify: [{ tool: "read_graph", checks: [{ type: "contains", value: fruit }] }],
  }));
  const stdio = { command: Deno.execPath(), args: SERVER, env: { MEMORY_FILE_PATH: "${TASK_DIR}/memory.jsonl" } };
  await using place = sweepFolder({ mcp: { stdio, isolate: "task" }, asked, model, judge: null });
  const main = await place.run([
    "sweep",
    "--recording",
    "recording",
    "--outdir",
    "main",
    "--fail-under",
    "pass_rate=1",
  ]);
  assert.equal(main.code, 0, main.stderr);
  const [baseline] = place.runsFiles("main");
  const gated = ["sweep", "--recording", "recording", "--baseline", baseline, "--fail-on-drop", "pass_rate=0.1"];
  assert.equal((await place.run([...gated, "--offline"])).code, 0);

  place.edit(({ mcp }) => mcp.stdio.args = [...SERVER, "Create multiple new entities in", "Does things to"]);
  const replay = await place.run([...gated, "--offline"]);
  assertRefused(replay, /no recorded reply[^]*tools changed since the baseline: create_entities \(reworded\)/);
  assert.doesNotMatch(replay.stderr, /--resume/);
  const { code, stdout } = await place.run([...gated, "--reuse"]);
  assert.equal(code, 1, stdout);
  assert.match(stdout, /reworded.*create_entities|create_entities.*reworded/i);
  assert.match(stdout, /verify read_graph: contains/);
});
