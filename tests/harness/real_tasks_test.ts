import assert from "node:assert/strict";
import { assertInputError } from "../support/assert.ts";
import { calling, completion, inTurn } from "../support/endpoint.ts";
import {
  callsThenAnswers,
  isJudge,
  loadQuestions,
  questionIn,
  questions,
  sweepFolder,
  swept,
  toolServer,
} from "../support/sweep.ts";

const has = (value, not) => [{ type: "contains", value, not }];
const said = (text) => ({ result: { content: [{ type: "text", text }] } });
const load = (value, inherited) => loadQuestions({ kind: "value", name: "asked", value }, inherited);

/** A server that works in its task's folder, of which models are offered only `save`. */
const notes = () => ({
  mcp: {
    stdio: { ...toolServer({ tools: ["save", "inspect"] }), cwd: "${TASK_DIR}" },
    tools: ["save"],
    isolate: "task",
    fixture: "seed",
  },
  files: { "seed/note.txt": "" },
  judge: null,
});
const inspect = (checks) => ({ tool: "inspect", args: { read: "${TASK_DIR}/note.txt" }, checks });
const saves = callsThenAnswers(["save", { write: "note.txt", text: "buy milk" }]);

Deno.test("verify checks each task's end state, with calls that are not the model's", async () => {
  const { rows } = await swept({
    ...notes(),
    models: [{ id: "doer" }, { id: "talker" }],
    model: (request) => request.body.model === "doer" ? saves(request) : "Saved: buy milk.",
    asked: questions(1, { verify: [inspect(has("milk"))] }),
  });
  assert.deepEqual(rows.map((row) => [row.passed, row.n_tool_calls, row.calls.length]), [[true, 1, 1], [false, 0, 0]]);
  assert.match(rows[1].checks[0].reason, /^verify inspect: contains: .*milk/);
  assert.doesNotMatch(JSON.stringify(rows[0].transcript), /inspect/);
});

Deno.test("a verify call's error fails unless it is expected, and an empty result is a result", async () => {
  const failing = (...fail) => ({ tool: "inspect", args: { fail } });
  const verify = [
    { ...failing("not found"), checks: has("milk", true) },
    { ...failing("not found"), error: true },
    { ...failing("invalid arguments"), error: true },
    { ...inspect(), error: true },
    inspect(has("milk", true)),
    { ...failing("it is gone"), error: true, checks: has("gone") },
  ];
  const { row } = await swept({ ...notes(), model: () => "Done.", asked: questions(1, { verify }) });
  assert.deepEqual(row.verify.map(({ passed }) => passed), [false, true, false, false, true, true]);
});

Deno.test("a server that dies under verify is an outage, and no answer fails it", async () => {
  // With a check of its own, the case's verify is not tried before the task.
  const asked = questions(1, { checks: has("Answer"), verify: [{ tool: "inspect", args: { crash: true } }] });
  const { row } = await swept({ ...notes(), model: saves, asked });
  assert.deepEqual([row.status, row.passed], ["infra_error", null]);
  const silent = await swept({ ...notes(), model: () => "", asked });
  assert.deepEqual([silent.row.status, silent.row.passed], ["model_error", false]);
});

Deno.test("a resume checks stored verify results again, and refuses a new call", async () => {
  await using place = sweepFolder({
    ...notes(),
    model: saves,
    asked: questions(1, { verify: [inspect(has("milk"))] }),
  });
  await place.sweep();
  const resume = place.runsFiles()[0];
  place.write("questions.json", questions(1, { verify: [inspect(has("eggs"))] }));
  assert.equal((await place.sweep({ resume })).row.passed, false);
  place.write("questions.json", questions(1, { verify: [{ tool: "inspect" }] }));
  await assertInputError(() => place.sweep({ resume }), /no stored result/);
});

Deno.test("a verify that cannot work is refused before any model is asked", async () => {
  const mcp = { stdio: toolServer({ tools: ["save", "inspect"] }) };
  const cases = [
    [questions(1, { verify: [{ tool: "inspct" }] }), /Did you mean "inspect"/],
    [questions(1, { verify: [inspect()] }), /only isolated tasks have/],
    [questions(2, { verify: [{ tool: "inspect" }] }), /may write.*verify would find what earlier tasks left/],
    [questions(1, { verify: [{ tool: "inspect", check: [] }] }), /unknown key "check"/],
  ];
  for (const [asked, pattern] of cases) {
    await using place = sweepFolder({ mcp, asked });
    await assertInputError(() => place.dryRun(), pattern);
  }
});

const talk = [
  { question: "Find refunds.", expected_calls: [{ tool: "search" }], checks: has("30 days") },
  { question: "Thanks." },
  { question: "How long?", extra: "fail", checks: has("month") },
];
const search = completion(calling(["search", { query: "refund" }]));

Deno.test("turns are one conversation, each is checked by itself, and the judge sees all", async () => {
  const asked = [{ id: "talk", turns: talk }];
  const { row, requests } = await swept({ asked, model: inTurn(search, "30 days.", "Welcome.", "A month.") });
  assert.deepEqual([row.passed, row.answer], [true, "A month."]);
  assert.deepEqual(row.turns.map(({ passed }) => passed), [true, null, true]);
  assert.equal(requests.at(-2).body.messages.length, 8);
  assert.match(requests.find(isJudge).text, /Find refunds.*search found.*30 days.*Thanks.*Welcome.*How long.*A month/);

  const late = await swept({ asked, model: inTurn("30 days.", "Welcome.", search, "A month.") });
  assert.deepEqual(late.row.turns.map(({ passed }) => passed), [false, null, false]);
  assert.equal(late.row.passed, false);
  assert.match(late.row.checks[0].reason, /^turn 1: 0 of 1 expected call/);

  const silent = await swept({ asked, model: inTurn(search, "30 days.", "") });
  assert.deepEqual([silent.row.status, silent.row.passed, silent.requests.length], ["model_error", false, 3]);
});

Deno.test("each turn has its own rounds of calls, and a turn's forbid fails the sweep", async () => {
  const turns = [{ question: "One.", maxCalls: 1 }, { question: "Two.", forbid: "search" }];
  const { row, summary } = await swept({
    asked: [{ id: "talk", turns }],
    run: { max_tool_iterations: 1 },
    model: inTurn(search, "First.", search, "Second."),
  });
  assert.deepEqual(row.turns.map(({ answer, passed }) => [answer, passed]), [["First.", true], ["Second.", false]]);
  assert.deepEqual([row.forbidden_calls, summary.status], [["search"], "fail"]);
});

Deno.test("a question has either a question or turns, whose keys are checked", async () => {
  await assertInputError(() => load([{ id: "a" }]), /asked: case 1: .*Give the case an "input" or a "question"/);
  await assertInputError(() => load([{ id: "a", question: "?", turns: talk }]), /cannot be used with turns/);
  await assertInputError(() => load([{ id: "a", turns: [{ question: "?", check: [] }] }]), /unknown key "check"/);
});

Deno.test("a profile's forbid, ignore and maxCalls hold for all its questions", async () => {
  const fields = [{}, { forbid: "other" }, { forbid: [] }, {}, { maxCalls: 0 }];
  const { rows, summary } = await swept({
    mcp: { stdio: toolServer({ tools: ["log", "delete_user", "other"] }) },
    profile: { forbid: "delete_*", ignore: "log", maxCalls: 1 },
    asked: questions(5).map((question, index) => ({ ...question, ...fields[index] })),
    model: (request) =>
      callsThenAnswers(["log"], [/[45]/.test(questionIn(request)) ? "other" : "delete_user"])(request),
  });
  assert.deepEqual(rows.map(({ passed }) => passed), [false, false, false, true, false]);
  assert.equal(summary.status, "fail");
  assert.equal((await load(questions(1), { ignore: ["log"] }))[0].calls, undefined);
  await assertInputError(() => swept({ profile: { forbid: "serch" } }), /profile "plain": forbid "serch" fits none/);
});

Deno.test("context_recall is the share of snippets in the results that the model saw", async () => {
  const { row } = await swept({
    asked: questions(1, { snippets: ['the "Café" plan\nis free', "30 DAYS", "in an error", "past the cut"] }),
    run: { max_tool_result_chars: 60 },
    model: callsThenAnswers(
      ["search", said('{"text": "The \\"Caf\\u00e9\\" plan\\nis free"}')],
      ["search", { fail: ["not found in an error"] }],
      ["search", said(`30 days${".".repeat(60)} past the cut`)],
    ),
  });
  assert.deepEqual(row.snippets.map(({ found }) => found), [true, true, false, false]);
  assert.deepEqual([row.context_recall, row.passed, row.sweep.profiles[0].has_snippets], [0.5, null, true]);
});

Deno.test("a row has each call's size and outcome, and the plan has the tools", async () => {
  const odd = { name: "odd", inputSchema: { type: "object", properties: { a: { $ref: "#/nowhere" } } } };
  const typed = {
    name: "search",
    inputSchema: { type: "object", properties: { query: { type: "string", format: "made-up" } } },
  };
  const { row } = await swept({
    mcp: { stdio: toolServer({ tools: [typed, odd] }) },
    run: { max_tool_result_chars: 50 },
    model: callsThenAnswers(
      ["search", { repeat: "x", times: 70 }],
      ["search", { fail: ["boom"] }],
      ["search", { query: 5 }],
      ["search", "{broken"],
      ["nothing"],
      ["odd"],
      ["odd", { refuse: -32602 }],
    ),
  });
  const invalid = "invalid_arguments";
  const outcomes = ["ok", "server_error", invalid, invalid, "unknown_tool", "ok", invalid];
  assert.deepEqual(row.calls.map(({ outcome }) => outcome), outcomes);
  assert.deepEqual(row.calls.slice(0, 2).map(({ size, cut }) => [size, cut]), [[70, true], [4, false]]);
  assert.deepEqual(row.sweep.tools.map(({ name }) => name), ["search", "odd"]);
});

Deno.test("a spreadsheet holds turns, verify and snippets", async () => {
  const cell = (value) => `"${JSON.stringify(value).replaceAll('"', '""')}"`;
  const written = { id: "a", turns: talk, verify: [{ tool: "search" }], snippets: ["30 days, in full"] };
  const text = `id,turns,verify,snippets\na,${cell(talk)},${cell(written.verify)},"30 days, in full"\n`;
  const [fromCsv] = await loadQuestions({ kind: "text", name: "asked.csv", text });
  assert.equal(fromCsv.checksDigest, (await load([written]))[0].checksDigest);
});
