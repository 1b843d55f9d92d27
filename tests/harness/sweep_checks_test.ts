import assert from "node:assert/strict";
import { collectRows } from "../../core/results/runs/row_index.ts";
import { summarise } from "../../core/results/runs/summary.ts";
import { assertInputError } from "../support/assert.ts";
import { completion } from "../support/endpoint.ts";
import {
  callsThenAnswers,
  isJudge,
  loadQuestions,
  questions,
  sweepFolder,
  swept,
  toolServer,
} from "../support/sweep.ts";

const mcp = () => ({ stdio: toolServer({ tools: ["search", "delete_user"] }) });

Deno.test("a forbidden call fails the sweep whatever the gates, and is named", async () => {
  const setup = { mcp: mcp(), asked: questions(2, { forbid: "delete_*" }) };
  assert.equal((await swept(setup)).summary.status, "pass");
  for (const failUnder of [[], ["score=3"]]) {
    const { summary, report, rows } = await swept({ ...setup, model: callsThenAnswers(["delete_user"]) }, {
      failUnder,
    });
    assert.equal(summary.status, "fail");
    assert.equal(summary.reason, "a on plain called the forbidden delete_user in 2 cases (q1, q2).");
    assert.match(report.testSuites()[0].cases[1].failure, /delete_user/);

    const text = rows.map((row) => JSON.stringify({ ...row, forbidden_calls: undefined })).join("\n");
    assert.ok(
      summarise(collectRows([{ name: "stored", text }])).passed,
      "a file from before the rule keeps its verdict",
    );
  }
});

Deno.test("a resume does not wash out a forbidden call that an outage followed", async () => {
  const model = callsThenAnswers(["delete_user", { crash: true }]);
  await using place = sweepFolder({ mcp: mcp(), asked: questions(1, { forbid: "delete_*" }), model });
  assert.equal((await place.sweep()).summary.status, "incomplete");
  place.scripts.model = () => "No.";
  assert.equal((await place.sweep({ resume: place.runsFiles()[0] })).summary.status, "fail");
});

Deno.test("a forbid or expected call that fits no tool is refused, in a dry run too", async () => {
  const cases = [
    [{ forbid: "delte_*" }, /questions\.json: question "q1": forbid "delte_\*" fits none.*Did you mean "delete_\*"/],
    [{ forbid: ["search", "deleteUser"] }, /"deleteUser" fits none.*Did you mean "delete_user"/],
    [{ expected_calls: [{ tool: "serch" }] }, /expected call "serch" fits none.*Did you mean "search"/],
    [{ expected_calls: [{ tool: "delete_user" }] }, /not offered\. Add it to mcp\.tools/],
  ];
  for (const [fields, pattern] of cases) {
    await using place = sweepFolder({ mcp: { ...mcp(), tools: ["search"] }, asked: questions(2, fields) });
    await assertInputError(place.sweep, pattern);
    await assertInputError(place.dryRun, pattern);
    assert.equal(place.requests.length, 0);
  }
  assert.ok(
    (await swept({ mcp: { ...mcp(), tools: ["search"] }, asked: questions(1, { forbid: "delete_*" }) })).passed,
  );
});

Deno.test("a question's unknown key is refused if it could be an assertion", async () => {
  const load = (key) => loadQuestions({ kind: "value", name: "asked", value: questions(1, { [key]: "x" }) });
  const assertions = "forbidden_tools forbiddenTools must_contain mustNotCall should_call required_tools tools " +
    "max_tool_calls answer ground_truth reference_answer icontains expected_output banned verified";
  for (const key of assertions.split(" ")) await assertInputError(() => load(key), new RegExp(`unknown key "${key}"`));
  await assertInputError(() => load("forbidden_tools"), /Use checks, expected_calls or forbid/);
  const notes = "note notes comment author source difficulty ticket created_at description metadata note_answer";
  for (const key of notes.split(" ")) assert.equal((await load(key)).length, 1, key);
});

Deno.test("reasoning in a <think> block is neither checked nor judged", async () => {
  const asked = questions(1, { checks: [{ type: "contains", value: "30 days" }] });
  const { row, requests } = await swept({ asked, model: () => "<think>Maybe 30 days.</think>\nNever." });
  assert.deepEqual([row.answer, row.passed], ["Never.", false]);
  assert.doesNotMatch(requests.find(isJudge).text, /Maybe/);
  assert.match(row.transcript.at(-1).content, /Maybe/);

  const cut = await swept({ asked, model: () => completion("<think>Maybe 30 days", { finishReason: "length" }) });
  assert.deepEqual([cut.row.status, cut.row.passed, cut.requests.some(isJudge)], ["model_error", false, false]);
  assert.match(cut.row.errors.at(-1), /ended inside its <think> block/);
});
