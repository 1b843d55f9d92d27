import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { assertInputError } from "../support/assert.ts";
import { calling, completion } from "../support/endpoint.ts";
import {
  callsThenAnswers,
  httpServer,
  questionIn,
  questions,
  sweepFolder,
  swept,
  toolResults,
  toolServer,
} from "../support/sweep.ts";
import { tool } from "../support/tool_server.ts";

const POSIX = { ignore: Deno.build.os === "windows" };
const TWINS = [{ id: "a", label: "first" }, { id: "a", label: "second" }];
const lines = (place, file) => place.read(file).trim().split("\n");

/** A model that makes one call and answers with its result. */
const echoes = (name, args) => (request) => toolResults(request)[0] ?? completion(calling([name, args]));

/** In a shared session, the first of the twins always gets an odd count. */
const counting = (annotations, mcp = {}) => ({
  mcp: { stdio: toolServer({ tools: [tool("take", annotations), tool("look", { readOnlyHint: true })] }), ...mcp },
  models: TWINS,
  judge: null,
  model: echoes("take", { count: true }),
  asked: questions(8, { checks: [{ type: "regex", pattern: "[13579]$" }] }),
});

Deno.test("tools that write are refused before any spend, until the config decides", async () => {
  for (const annotations of [{ readOnlyHint: false }, { destructiveHint: true }]) {
    await using place = sweepFolder(counting(annotations));
    await assertInputError(place.sweep, /tools that may write \(take\).*isolate: task.*isolate: none.*mcp\.tools/);
    await assertInputError(place.dryRun, /tools that may write/);
    assert.equal(place.requests.length, 0);
    assert.ok((await place.sweep({ limitModels: 1, limitQuestions: 1 })).passed);
    place.edit((config) => config.mcp.tools = ["look"]);
    assert.ok((await place.sweep()).passed);
  }
  const { summary } = await swept(counting({ readOnlyHint: false }, { isolate: "none" }));
  assert.equal(summary.profiles[0].verdict.winner, "first");
});

Deno.test("isolated twins tie", async () => {
  const { summary, rows } = await swept({
    ...counting({ readOnlyHint: false }, { isolate: "task" }),
    run: { concurrency: 2 },
  });
  assert.deepEqual(new Set(rows.map(({ answer }) => answer)), new Set(["1"]));
  assert.equal(summary.profiles[0].verdict.winner, null);
});

Deno.test("a tool that declares nothing and varies is named, and nobody wins", async () => {
  const { summary } = await swept({ ...counting(undefined), run: { save_transcripts: false } });
  assert.partialDeepStrictEqual(summary.profiles[0].verdict, { winner: null, varying_tools: ["take"] });
  assert.match(summary.profiles[0].verdict.summary, /^No winner is declared: take gave different results/);
  assert.match(summary.reason, /take gave different results.*mcp\.isolate/);

  for (const setup of [counting(undefined, { isolate: "none" }), counting({ readOnlyHint: true })]) {
    assert.equal((await swept(setup)).summary.profiles[0].verdict.winner, "first");
  }
  const steady = await swept({
    ...counting(undefined),
    model: (request) => echoes("take", { q: questionIn(request) })(request),
  });
  assert.equal(steady.summary.varying_tools, undefined);
});

Deno.test("each task has its own copy of the fixture, and its folder is removed", POSIX, async () => {
  await using place = sweepFolder({
    asked: questions(3),
    files: { "seed/deep/notes.txt": "seed\n", "outside.txt": "outside\n", ".env": "REGION=north" },
    model: callsThenAnswers(
      ["search", { log: "deep/notes.txt", read: "deep/notes.txt" }],
      ["search", { env: true, log: "link.txt" }],
      ["search", { read: "pid-north" }],
    ),
  });
  Deno.symlinkSync(place.file("outside.txt"), place.file("seed/link.txt"));
  const stdio = {
    ...toolServer({ pidFile: "${TASK_DIR}/pid-${REGION}" }),
    cwd: "${TASK_DIR}",
    env: { AT: "${TASK_DIR}" },
  };
  place.edit((config) => config.mcp = { stdio, isolate: "task", fixture: "seed" });
  const { rows } = await place.sweep();
  const seen = rows.map(({ transcript }) => transcript.filter(({ role }) => role === "tool").map((one) => one.content));
  for (const [notes, env, pid] of seen) {
    const { AT, cwd } = JSON.parse(env);
    assert.deepEqual([notes, AT, existsSync(cwd)], ["seed\nsearch\n", cwd, false]);
    assert.throws(() => Deno.kill(Number(pid), "SIGCONT"));
  }
  assert.equal(new Set(seen.map(([, env]) => env)).size, 3);
  assert.deepEqual([place.read("seed/deep/notes.txt"), place.read("outside.txt")], ["seed\n", "outside\n"]);
});

Deno.test("the next task's server starts while a model is answering, and none is started in vain", async () => {
  await using place = sweepFolder({ asked: questions(3), judge: null });
  place.edit((config) => config.mcp = { stdio: toolServer({ pidFile: place.file("pids") }), isolate: "task" });
  place.scripts.model = async () => {
    while (lines(place, "pids").length < 2) await new Promise((resolve) => setTimeout(resolve, 10));
    return "Hi.";
  };
  assert.ok((await place.sweep()).passed);
  assert.equal(lines(place, "pids").length, 3);
});

Deno.test("a server that names its folder can be resumed, but not under another isolation", async () => {
  const tools = [{ ...tool("search"), description: "In ${TASK_DIR}." }];
  const stdio = toolServer({ tools, instructions: "Stay in ${TASK_DIR}." });
  await using place = sweepFolder({ mcp: { stdio, isolate: "task" } });
  await place.sweep();
  assert.ok((await place.sweep({ resume: place.runsFiles()[0], repeats: 2 })).passed);

  await using shared = sweepFolder();
  await shared.sweep();
  shared.edit((config) => config.mcp.isolate = "task");
  await assertInputError(() => shared.sweep({ resume: shared.runsFiles()[0] }), /mcp\.isolate changed/);
});

Deno.test("tasks that share what the commands reset run one at a time between them", POSIX, async () => {
  await using server = httpServer();
  for (const address of [{ http: { url: "${SERVER_URL}" } }, { stdio: toolServer() }]) {
    await using place = sweepFolder({
      asked: questions(3),
      run: { concurrency: 3 },
      files: { ".env": `SERVER_URL=${server.url}\nWORD=setup; exit 1` },
    });
    const log = place.file("log");
    place.scripts.model = callsThenAnswers(["search", { log }]);
    const setup = `test -d "\${TASK_DIR}" && echo \${WORD} >> '${log}'`;
    const teardown = ["sh", "-c", 'echo teardown >> "$0"', log];
    place.edit((config) => config.mcp = { ...address, isolate: "task", setup, teardown });
    assert.ok((await place.sweep()).passed);
    assert.deepEqual(lines(place, "log"), Array(3).fill(["setup; exit 1", "search", "teardown"]).flat());
  }
});

Deno.test("a setup or teardown that fails is never scored", POSIX, async () => {
  await using place = sweepFolder({ asked: questions(2) });
  const configure = (hooks) => place.edit((config) => config.mcp = { stdio: toolServer(), isolate: "task", ...hooks });
  configure({ setup: "echo no database >&2; exit 3", teardown: `echo "$TASK_DIR" > '${place.file("folder")}'` });
  await assertInputError(place.sweep, /mcp\.setup ended with exit code 3\. Its stderr ends: no database/);
  assert.equal(existsSync(place.read("folder").trim()), false);
  configure({ setup: { command: "no-such-evalsmith-setup" } });
  await assertInputError(place.sweep, /mcp\.setup could not start/);

  configure({ setup: ["mkdir", place.file("once")] });
  assert.deepEqual((await place.sweep()).rows.map(({ status }) => status), ["ok", "infra_error"]);
  configure({ teardown: "false" });
  const { rows, errors } = await place.sweep();
  assert.equal(rows.length, 1);
  assert.match(errors, /mcp\.teardown ended with exit code 1/);
});

Deno.test("isolation that would isolate nothing is refused", async () => {
  const cases = [
    [{ stdio: toolServer(), setup: "true" }, /mcp\.setup: applies only to isolated tasks/],
    [{ stdio: { ...toolServer(), cwd: "${TASK_DIR}" } }, /only isolated tasks have \$\{TASK_DIR}/],
    [{ stdio: toolServer(), isolate: "task", fixture: "." }, /the server would never see it/],
    [{ stdio: { ...toolServer(), cwd: "${TASK_DIR}" }, isolate: "task", fixture: "gone" }, /cannot copy .*gone/],
    [{ http: { url: "http://127.0.0.1:1/" }, isolate: "task" }, /Add a setup or teardown/],
  ];
  for (const [mcp, pattern] of cases) await assertInputError(() => swept({ mcp }), pattern);
});

Deno.test("a task whose own server crashes does not go on with its changes lost", async () => {
  await using place = sweepFolder();
  const stdio = toolServer({ tools: ["add", tool("look", { readOnlyHint: true })] });
  place.edit((config) => config.mcp = { stdio, isolate: "task" });
  place.scripts.model = callsThenAnswers(["add", {}], ["look", { crashUnless: place.file("crashed") }]);
  const { row } = await place.sweep();
  assert.equal(row.status, "infra_error");
  assert.match(row.errors.at(-1), /may have lost what this task had changed/);
});
