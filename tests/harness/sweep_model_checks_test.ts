import assert from "node:assert/strict";
import { completion, failure } from "../support/endpoint.ts";
import { carefulJudge, fenced, isModelCheck, ruling } from "../support/judge.ts";
import { isJudge, marks, questions, searches, sweepFolder, swept, toolResults } from "../support/sweep.ts";

const SAYS_ANSWER = { type: "rubric", value: "Says Answer" };
const GROUNDED = { type: "grounded" };
const NO_DIMENSIONS = { dimensions: undefined };

const judge = (request) => isModelCheck(request) ? carefulJudge(request) : marks(4);
const asking = (...checks) => questions(1, { checks });
const votesIn = ({ checks }) => checks.map(({ passed }) => passed);
const answers = (requests) => requests.filter((request) => !isJudge(request)).length;

Deno.test("the sweep's judge decides model checks on the tool results, and is paid for", async () => {
  const { row, requests, summary } = await swept({
    asked: asking({ type: "contains", value: "Answer" }, SAYS_ANSWER, { ...SAYS_ANSWER, not: true }, GROUNDED),
    judge: (request) => completion(judge(request), { usage: { prompt_tokens: 100, completion_tokens: 1, cost: 0.25 } }),
  });
  assert.deepEqual([votesIn(row), row.passed], [[true, true, false, false], false]);
  assert.match(row.checks[3].reason, /^grounded: the context does not support "Answer of a\."/);
  assert.deepEqual([row.judging, row.scores, row.judge_cost_usd, summary.complete], ["done", { quality: 4 }, 1, true]);
  const [result] = toolResults(requests[1]);
  for (const request of requests.filter(isJudge).filter(isModelCheck)) {
    assert.deepEqual(fenced(request, "input"), ["Question 1?"]);
    assert.deepEqual(fenced(request, "context"), [`search returned:\n${result}`]);
  }
});

Deno.test("model checks need no dimensions, and count in pass_rate", async () => {
  const setup = { asked: asking(SAYS_ANSWER), profile: NO_DIMENSIONS };
  const flags = { failUnder: ["pass_rate=1"] };
  const met = await swept({ ...setup, judge }, flags);
  assert.deepEqual([met.summary.status, met.summary.judge, met.row.judging], ["pass", "judge", "done"]);
  assert.equal(met.requests.filter(isJudge).length, 1);
  assert.equal((await swept({ ...setup, judge: () => ruling("no") }, flags)).summary.status, "fail");
});

Deno.test("with no judge to ask, a model check is refused before any model is asked", async () => {
  for (const [setup, flags] of [[{ judge: null }, {}], [{}, { judge: false }]]) {
    await using place = sweepFolder({ asked: asking(GROUNDED), ...setup });
    await assert.rejects(place.sweep(flags), /questions\.json: the grounded check of "q1" needs a judge/);
    await assert.rejects(place.dryRun(flags), /needs a judge/);
    assert.equal(place.requests.length, 0);
  }
});

Deno.test("an answer without tools is not grounded, and no answer meets no rubric", async () => {
  const setup = { profile: NO_DIMENSIONS, judge: () => assert.fail("the judge was asked") };
  const { row } = await swept({ ...setup, asked: asking(GROUNDED, { ...GROUNDED, not: true }), model: () => "Sure." });
  assert.deepEqual([votesIn(row), row.passed], [[false, false], false]);
  assert.match(row.checks[0].reason, /called no tool/);
  const empty = await swept({ ...setup, asked: asking({ ...SAYS_ANSWER, not: true }), model: () => "" });
  assert.deepEqual([empty.row.status, empty.row.passed, empty.summary.complete], ["model_error", false, true]);
});

Deno.test("a check with no vote leaves its row unfinished, and a resume asks only the judge", async () => {
  const faults = [() => failure(503), () => "Fine by me.", () => failure(400, "maximum context length exceeded")];
  for (const [index, fault] of faults.entries()) {
    await using place = sweepFolder({
      asked: asking(SAYS_ANSWER),
      judge: fault,
      run: { save_transcripts: false },
      profile: index === 1 ? NO_DIMENSIONS : {},
    });
    const { row, summary } = await place.sweep({ failUnder: ["pass_rate=1"] });
    assert.deepEqual([row.judging, row.passed, votesIn(row)], ["pending", null, [null]]);
    assert.deepEqual([summary.status, summary.profiles[0].models[0].pass_rate], ["incomplete", null]);
    assert.match(summary.profiles[0].warnings.join(), /1 row not judged yet: .*(503|unreadable|context length)/);

    place.scripts.judge = judge;
    const resumed = await place.sweep({ resume: place.runsFiles()[0] });
    assert.deepEqual([resumed.summary.status, resumed.row.passed, answers(place.requests)], ["pass", true, 2]);
  }
});

Deno.test("a turn is judged on the conversation and the tool results up to it", async () => {
  const turns = [{ question: "Hello?", checks: [GROUNDED] }, { question: "Look?", checks: [SAYS_ANSWER] }];
  const model = (request) => request.body.messages.at(-1).content === "Hello?" ? "Hi." : searches(request);
  const asked = [{ id: "q1", turns, checks: [{ ...GROUNDED, not: true }] }];
  await using place = sweepFolder({ asked, model, judge: () => "Hm.", profile: NO_DIMENSIONS });
  const { row: open } = await place.sweep();
  assert.deepEqual([open.judging, open.passed, votesIn(open)], ["pending", null, [null, false, null]]);

  place.scripts.judge = judge;
  const { row } = await place.sweep({ resume: place.runsFiles()[0] });
  assert.deepEqual([row.judging, row.passed, votesIn(row)], ["done", false, [true, false, true]]);
  assert.deepEqual(row.turns.map(({ passed }) => passed), [false, true]);
  assert.deepEqual(fenced(place.requests.at(-1), "input"), ["User: Hello?\n\nAssistant: Hi.\n\nUser: Look?"]);
  assert.equal(fenced(place.requests.at(-1), "context").length, 1);

  place.scripts.judge = () => ruling("no");
  const again = await place.sweep({ rejudge: place.runsFiles()[0] });
  assert.match(again.row.checks[2].reason, /^turn 2: rubric: "Says Answer" is not met/);
});

Deno.test("a conversation that the model broke off fails, with no vote on its earlier turns", async () => {
  const { row, summary, requests } = await swept({
    asked: [{ id: "q1", turns: [{ question: "Hello?", checks: [SAYS_ANSWER] }, { question: "More?" }] }],
    model: ({ body }) => body.messages.at(-1).content === "Hello?" ? "Answer." : "",
  });
  assert.deepEqual([row.status, row.passed, votesIn(row), summary.complete], ["model_error", false, [null], true]);
  assert.ok(!requests.some(isJudge));
});

Deno.test("verify takes no model check, as no judge would be asked", async () => {
  const asked = questions(1, { verify: [{ tool: "search", args: { query: "x" }, checks: [SAYS_ANSWER] }] });
  await assert.rejects(swept({ asked, judge }), /verify.*rubric/s);
});

Deno.test("a resume takes votes on changed checks, and keeps the scores", async () => {
  for (const profile of [{}, NO_DIMENSIONS]) {
    await using place = sweepFolder({ judge, profile });
    const { scores } = (await place.sweep()).row;
    place.scripts.judge = (request) => isModelCheck(request) ? carefulJudge(request) : marks(1);
    const resumedWith = async (...checks) => {
      place.write("questions.json", asking(...checks));
      const before = place.requests.length;
      const { row, summary } = await place.sweep({ resume: place.runsFiles()[0] });
      assert.deepEqual([summary.complete, row.scores], [true, scores]);
      return [row.passed, place.requests.length - before];
    };
    assert.deepEqual(await resumedWith(SAYS_ANSWER), [true, 1]);
    assert.deepEqual(await resumedWith(SAYS_ANSWER), [true, 0]);
    assert.deepEqual(await resumedWith({ type: "rubric", value: "Says sorry" }), [false, 1]);
    assert.deepEqual(await resumedWith({ type: "contains", value: "Answer" }), [true, 0]);
  }
});

Deno.test("another judge's votes come from --rejudge, on the same checks", async () => {
  await using place = sweepFolder({ asked: asking(SAYS_ANSWER), judge, profile: NO_DIMENSIONS });
  await place.sweep();
  const [file] = place.runsFiles();
  place.edit((config) => config.judge.temperature = 0.5);
  await assert.rejects(place.sweep({ resume: file }), /use --rejudge/);

  place.scripts.judge = () => ruling("no");
  const { row, summary } = await place.sweep({ rejudge: file });
  assert.deepEqual([row.passed, summary.complete, place.requests.at(-1).body.temperature], [false, true, 0.5]);
  place.write("questions.json", asking(GROUNDED));
  await assert.rejects(place.sweep({ rejudge: file }), /the checks changed for the answer of "a" to "q1"/);
});
