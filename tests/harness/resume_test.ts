import assert from "node:assert/strict";
import { RunsFile } from "../../harness/run/runs_file.ts";
import { assertInputError } from "../support/assert.ts";
import { failure } from "../support/endpoint.ts";
import { isJudge, marks, questionIn, questions, searches, sweepFolder, swept, toolServer } from "../support/sweep.ts";

const models = [{ id: "a" }, { id: "b" }];
const names = (rows) => rows.map(({ qid, model, repeat }) => `${qid}${model}${repeat}`);

Deno.test("work goes question by question across the models", async () => {
  const { requests, rows } = await swept({ models, asked: questions(2), judge: null, model: () => "Hi." }, {
    repeats: 2,
  });
  assert.deepEqual(names(rows), ["q1a1", "q1b1", "q1a2", "q1b2", "q2a1", "q2b1", "q2a2", "q2b2"]);
  assert.deepEqual(requests.map(({ body }) => body.model), rows.map(({ model }) => model));
});

Deno.test("an unknown model is stopped after its first failures, and can be mended on resume", async () => {
  await using place = sweepFolder({
    asked: questions(12),
    models: [{ id: "a" }, { id: "typo", label: "b" }],
    model: ({ body }) => body.model === "typo" ? failure(404, "no such model") : "Hi.",
  });
  const { errors, unfinished, summary } = await place.sweep();
  assert.equal(place.requests.filter(({ body }) => body.model === "typo").length, 3);
  assert.match(errors, /the model b was stopped: HTTP 404: no such model/);
  assert.deepEqual(summary.tasks, { planned: 24, finished: 12, missing: 9, infra_errors: 3, awaiting_judge: 0 });

  place.edit((config) => config.models[1].id = "b");
  place.requests.length = 0;
  assert.equal((await place.sweep({ resume: unfinished })).passed, true);
  assert.deepEqual(
    place.requests.filter((request) => !isJudge(request)).map(({ body }) => body.model),
    Array(12).fill("b"),
  );
});

Deno.test("a spent account stops its provider alone, and the sweep resumes", async () => {
  await using place = sweepFolder({
    asked: questions(4),
    models: ["a", "b", "c"].map((id) => ({ id, provider: id === "c" ? "other" : "local" })),
    judge: null,
    model: ({ body }) => body.model === "c" ? "Hi." : failure(429, { code: "insufficient_quota" }),
  });
  place.edit(({ providers }) => providers.other = providers.local);
  const { unfinished } = await place.sweep();
  assert.deepEqual(place.requests.map(({ body }) => body.model), ["a", "c", "c", "c", "c"]);
  place.scripts.model = () => "Hi.";
  const { passed, rows } = await place.sweep({ resume: unfinished });
  assert.deepEqual([passed, rows.length, place.requests.length], [true, 12, 13]);
});

Deno.test("a resume redoes only failed, missing and torn rows, with the flags that the sweep began with", async () => {
  await using place = sweepFolder({
    asked: questions(9),
    model: (request) => questionIn(request) === "Question 2?" ? failure(500) : "日本語",
  });
  const { unfinished, rows } = await place.sweep({ limitQuestions: 4, failUnder: ["score=4.5"] });
  const bytes = Deno.readFileSync(unfinished);
  Deno.writeFileSync(unfinished, bytes.subarray(0, bytes.lastIndexOf(0xe6) + 1));
  place.scripts.model = () => "Again.";
  const resumed = await place.sweep({ resume: unfinished });
  assert.deepEqual(resumed.rows.map(({ answer }) => answer), ["日本語", "Again.", "日本語", "Again."]);
  assert.deepEqual([resumed.rows[0], resumed.rows[2]], [rows[0], rows[2]]);
  assert.deepEqual([resumed.problems, resumed.passed, resumed.unfinished], [[], false, undefined]);
  assert.deepEqual(place.runsFiles(), [unfinished]);
  assert.equal((await place.sweep({ resume: unfinished, limitQuestions: 6 })).rows.length, 6);
});

Deno.test("a resume refuses whatever would mix unlike rows, and leaves the file alone", async () => {
  await using place = sweepFolder({ models, asked: questions(2) });
  await place.sweep({ limitQuestions: 1 });
  const [resume] = place.runsFiles();
  const before = Deno.readTextFileSync(resume);
  const sent = place.requests.length;
  const changes = [
    [(config) => config.models[0].params = { top_p: 0.5 }, /params of the model "a" changed/],
    [(config) => config.models.pop(), /leave out the answer of "b"/],
    [(config) => config.profiles[0].system_prompt = "Ramble.", /system_prompt of "plain" changed/],
    [(config) => config.run.temperature = 1, /run.temperature/],
    [(config) => config.mcp.stdio = toolServer({ tools: ["other"] }), /tools changed/],
    [(config) => config.judge.id = "other", /use --rejudge/],
    [(config) => config.profiles[0].dimensions[0].description = "New.", /use --rejudge/],
    [(_, asked) => asked[0].question = "Other?", /the question "q1" changed/],
    [(_, asked) => asked[0].expectation = "New.", /use --rejudge/],
  ];
  for (const [change, pattern] of changes) {
    const config = structuredClone(place.config);
    const asked = questions(2);
    change(config, asked);
    place.write("config.json", config);
    place.write("questions.json", asked);
    await assertInputError(() => place.sweep({ resume, limitQuestions: 2 }), /cannot resume/, pattern);
    assert.deepEqual([Deno.readTextFileSync(resume), place.requests.length], [before, sent]);
  }
});

Deno.test("a resume takes new models, new questions and other limits, and runs changed checks again for free", async () => {
  await using place = sweepFolder({ asked: questions(1, { checks: [{ type: "contains", value: "nothing" }] }) });
  assert.equal((await place.sweep()).row.passed, false);
  place.edit((config) => Object.assign(config, { models, run: { concurrency: 3, retries: 5 } }));
  place.write("questions.json", questions(2, { expected_calls: [{ tool: "search" }] }).reverse());
  const { rows } = await place.sweep({ resume: place.runsFiles()[0] });
  assert.deepEqual(names(rows), ["q2a1", "q2b1", "q1a1", "q1b1"]);
  assert.deepEqual([rows.every(({ passed }) => passed), place.requests.length], [true, 12]);
});

Deno.test("a runs file has one writer at a time, and sweeps that start together have their own", async () => {
  await using place = sweepFolder({ files: { "notes.txt": "Not a sweep." } });
  {
    using first = RunsFile.create(place.file("results"));
    using second = RunsFile.create(place.file("results"));
    assert.notEqual(first.path, second.path);
    assert.match(second.path, /runs_\d{8}_\d{6}\.jsonl$/);
    await assertInputError(() => place.sweep({ resume: first.path }), /another sweep is writing it/);
  }
  assert.equal((await place.sweep({ resume: place.runsFiles()[0] })).passed, true);
  await assertInputError(() => place.sweep({ resume: place.file("notes.txt") }), /notes.txt:1: not a runs file/);
  await assertInputError(() => place.sweep({ resume: place.file("absent.jsonl") }), /absent.jsonl: cannot read it/);
  assert.equal(place.read("notes.txt"), "Not a sweep.");
});

Deno.test("--rejudge scores stored answers with the current rubric into a new file, without the server", async () => {
  await using place = sweepFolder({
    asked: questions(2),
    model: (request) => questionIn(request) === "Question 2?" ? "" : searches(request),
  });
  assert.deepEqual((await place.sweep({ judge: false })).rows.map(({ scores }) => scores.quality), [null, null]);
  const [rejudge] = place.runsFiles();
  const before = Deno.readTextFileSync(rejudge);
  place.edit((config) => {
    config.profiles[0].dimensions = [{ name: "tone" }];
    config.mcp.stdio.command = "no-such-evalsmith-server";
  });
  place.write("questions.json", questions(2, { expectation: "Is polite." }));
  place.scripts.judge = () => marks(5).replace("quality", "tone");
  place.requests.length = 0;
  const { rows, passed } = await place.sweep({ rejudge, failUnder: ["tone=3"] });
  assert.deepEqual([passed, rows.map(({ scores }) => scores)], [true, [{ tone: 5 }, { tone: 1 }]]);
  assert.equal(place.requests.length, 1);
  assert.match(place.requests[0].text, /Is polite.*search found/);
  assert.deepEqual([Deno.readTextFileSync(rejudge), place.runsFiles().length], [before, 2]);
});

Deno.test("--rejudge refuses answers whose tool results were not kept", async () => {
  await using place = sweepFolder({ run: { save_transcripts: false } });
  await place.sweep();
  await assertInputError(() => place.sweep({ rejudge: place.runsFiles()[0] }), /has no transcript/);
  assert.equal(place.runsFiles().length, 1);
});

Deno.test("a runaway regex stops the sweep, and the answer is kept for when it is mended", async () => {
  const asked = (pattern) => questions(2, { checks: [{ type: "regex", pattern }] });
  await using place = sweepFolder({ asked: asked("^(a+)+$"), judge: null, model: () => `${"a".repeat(60)}!` });
  const { errors, unfinished } = await place.sweep();
  assert.match(errors, /runaway/);
  place.write("questions.json", asked("^a+!$"));
  const { rows } = await place.sweep({ resume: unfinished });
  assert.deepEqual([rows.map(({ passed }) => passed), place.requests.length], [[true, true], 2]);
});

Deno.test("a file that holds no row is not taken for a torn one and overwritten", async () => {
  await using place = sweepFolder({ files: { "notes.txt": "\nKeep this" } });
  await assertInputError(() => place.sweep({ resume: place.file("notes.txt") }), /not a runs file/);
  assert.equal(place.read("notes.txt"), "\nKeep this");
});
