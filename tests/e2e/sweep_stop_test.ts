import assert from "node:assert/strict";
import process from "node:process";
import { Random } from "../../core/stats/random.ts";
import { assertRefused, spawnEvalsmith } from "../support/cli.ts";
import { stalled } from "../support/endpoint.ts";
import { isJudge, marks, questionIn, questions, searches, sweepFolder, toolServer } from "../support/sweep.ts";

const KILLS = 50;
const hasSignals = { ignore: Deno.build.os === "windows" };

Deno.test("killed at 50 random moments and resumed, a sweep has every task once and buys no stored answer again", async () => {
  await using place = sweepFolder({
    models: [{ id: "a" }, { id: "b" }],
    asked: questions(400),
    run: { concurrency: 4 },
  });
  const draws = new Uint32Array(KILLS);
  new Random(1).fill(draws);
  let onRequest = () => {};
  let stored = new Set();
  const boughtAgain = [];
  place.scripts.judge = () => {
    onRequest();
    return marks(4);
  };
  place.scripts.model = (request) => {
    const task = request.body.model + questionIn(request);
    if (stored.has(task)) boughtAgain.push(task);
    onRequest();
    return searches(request);
  };
  let resume = [];
  for (const [round, draw] of draws.entries()) {
    const child = spawnEvalsmith(["sweep", ...resume], { cwd: place.path, stdout: "null", stderr: "null" });
    const timers = [];
    let left = 1 + draw % 20;
    const killAfter = (ms) => timers.push(setTimeout(() => child.kill("SIGKILL"), ms));
    // Most kills follow some request. The others fall in the start, where the file is rewritten.
    onRequest = () => --left === 0 && killAfter((draw >>> 8) % 4);
    if (round % 5 === 4) killAfter((draw >>> 8) % 300);
    assert.equal((await child.status).success, false);
    timers.forEach(clearTimeout);
    onRequest = () => {};
    resume = ["--resume", place.runsFiles()[0]];
    const whole = Deno.readTextFileSync(resume[1]).split("\n").slice(0, -1).map((line) => JSON.parse(line));
    const now = new Set(whole.map(({ model, question }) => model + question));
    assert.ok(now.isSupersetOf(stored));
    stored = now;
  }
  const last = await place.run(["sweep", ...resume]);
  assert.equal(last.code, 0, last.stderr);
  const expected = questions(400).flatMap(({ id }) => [`${id} a 4`, `${id} b 4`]);
  assert.deepEqual(place.rows().map(({ qid, model, scores }) => `${qid} ${model} ${scores.quality}`), expected);
  assert.deepEqual([boughtAgain, place.runsFiles().length], [[], 1]);
  assert.ok(stored.size > 0);
});

Deno.test("Ctrl-C keeps what is done, ends a stubborn server and prints the resume command", hasSignals, async () => {
  await using place = sweepFolder({ asked: questions(5) });
  place.edit((config) => config.mcp.stdio = toolServer({ pidFile: "pid", stubborn: true }));
  const child = spawnEvalsmith(["sweep"], { cwd: place.path });
  place.scripts.model = (request) => {
    if (questionIn(request) !== "Question 3?") return searches(request);
    child.kill("SIGINT");
    return stalled(request);
  };
  const { code, stderr } = await child.output();
  assertRefused(
    { code, stderr: new TextDecoder().decode(stderr) },
    /interrupted/,
    /evalsmith sweep --resume results\/runs_/,
  );
  assert.deepEqual(place.rows().map(({ status }) => status), ["ok", "ok", "infra_error"]);
  assert.equal(place.requests.filter(isJudge).length, 2);
  assert.throws(() => process.kill(Number(place.read("pid")), 0), { code: "ESRCH" });
});

Deno.test(
  "after Ctrl-C, isolated tasks leave no folder or process, and each setup has its teardown",
  hasSignals,
  async () => {
    await using place = sweepFolder({ asked: questions(20), run: { concurrency: 2 } });
    const stdio = { ...toolServer({ pidFile: place.file("pids") }), cwd: "${TASK_DIR}" };
    const hooks = { setup: 'echo "$TASK_DIR" >> made', teardown: 'echo "$TASK_DIR" >> undone' };
    place.edit((config) => config.mcp = { stdio, isolate: "task", ...hooks });
    const asked = Promise.withResolvers();
    place.scripts.model = (request) => {
      asked.resolve();
      return stalled(request);
    };
    const child = spawnEvalsmith(["sweep"], { cwd: place.path, stdout: "null", stderr: "null" });
    await asked.promise;
    child.kill("SIGINT");
    assert.equal((await child.status).code, 2);
    const lines = (file) => place.read(file).trim().split("\n").sort();
    assert.deepEqual(lines("undone"), lines("made"));
    for (const folder of lines("made")) assert.throws(() => Deno.statSync(folder), Deno.errors.NotFound);
    for (const pid of lines("pids")) assert.throws(() => process.kill(Number(pid), 0));
  },
);
