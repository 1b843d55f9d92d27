import assert from "node:assert/strict";
import { assertRefused } from "../support/cli.ts";
import { calling, completion } from "../support/endpoint.ts";
import {
  callsThenAnswers,
  isJudge,
  questionIn,
  questions,
  sweepFolder,
  toolResults,
  toolServer,
} from "../support/sweep.ts";

const price = { in_per_M: 1, out_per_M: 1 };
const files = { "pricing.json": { a: price, judge: price } };

Deno.test("a recorded sweep replays for nothing, and --reuse asks only what is missing", async () => {
  await using place = sweepFolder({ files, asked: questions(2), models: [{ id: "a" }, { id: "a", label: "twin" }] });
  const recording = place.file("recording");
  const live = await place.sweep({ recording });
  assert.ok(live.rows.every((row) => row.cost_usd > 0 && row.n_replayed === undefined));
  place.requests.length = 0;

  const replay = await place.sweep({ recording, offline: true });
  assert.deepEqual([replay.passed, place.requests.length], [true, 0]);
  const modelSeconds = (row) => row.latency_s - row.calls[0].seconds;
  for (const [index, row] of replay.rows.entries()) {
    assert.deepEqual([row.cost_usd, row.judge_cost_usd, row.n_replayed, row.scores], [0, 0, 2, { quality: 4 }]);
    assert.ok(Math.abs(modelSeconds(row) - modelSeconds(live.rows[index])) < 0.002);
  }

  place.write("questions.json", questions(3));
  assert.ok((await place.sweep({ recording, reuse: true })).passed);
  assert.equal(place.requests.filter((request) => !isJudge(request)).length, 4);
});

Deno.test("--offline needs no key, and a changed result or description is exit 2", async () => {
  await using place = sweepFolder({ files: { "page.txt": "30 days" }, asked: questions(2) });
  const reads = callsThenAnswers(["search", { read: place.file("page.txt") }]);
  place.scripts.model = (request) => questionIn(request) === "Question 2?" ? reads(request) : "No need to look.";
  place.edit(({ providers }) => providers.local.extra_headers = { "X-Key": "${EVALSMITH_TEST_KEY}" });
  const record = ["sweep", "--recording", "recording"];
  const offline = [...record, "--offline"];
  assertRefused(await place.run(["sweep", "--offline"]), /needs a recording/);
  assert.equal((await place.run(record, { env: { EVALSMITH_TEST_KEY: "a-long-secret" } })).code, 0);
  place.requests.length = 0;
  assert.equal((await place.run(offline)).code, 0);

  place.write("page.txt", "14 days");
  const changed = await place.run([...offline, "--verbose"]);
  assertRefused(changed, /no recorded reply of a to "Question 2\?".*differs in the tool text "14 days".*--reuse/);
  assert.match(changed.stdout, /search +0 /);
  place.write("page.txt", "30 days");
  place.edit(({ mcp }) => mcp.stdio = toolServer({ tools: ["search"] }));
  assertRefused(await place.run(offline), /no recorded reply/);
  assert.equal(place.requests.length, 0);
});

Deno.test("a task's folder does not spoil a recording, even where a result is cut", async () => {
  await using place = sweepFolder({
    mcp: { stdio: { ...toolServer(), env: { DIR: "${TASK_DIR}" } }, isolate: "task" },
    // Short enough that no folder's name makes the scripted 100 prompt tokens look like a cut prompt.
    run: { max_tool_result_chars: 1000 },
    model(request) {
      const results = toolResults(request);
      if (results.length === 0) return completion(calling(["search", { variable: "DIR" }]));
      const [dir] = results;
      if (results.length > 1) return `See ${dir}.`;
      return completion(
        calling(["search", { write: `${dir}/note`, text: "kept" }], ["search", { repeat: `${dir} `, times: 500 }]),
      );
    },
    asked: questions(1, {
      verify: [{ tool: "search", args: { read: "${TASK_DIR}/note" }, checks: [{ type: "exact", value: "kept" }] }],
    }),
  });
  const recording = place.file("recording");
  const live = await place.sweep({ recording });
  const { row, errors } = await place.sweep({ recording, offline: true });
  assert.equal(errors, "");
  assert.notEqual(row.task_dir, live.row.task_dir);
  assert.deepEqual([row.passed, row.judging, row.answer, row.calls[2].cut], [
    true,
    "done",
    `See ${row.task_dir}.`,
    true,
  ]);
});
