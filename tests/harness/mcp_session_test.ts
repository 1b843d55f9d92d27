import assert from "node:assert/strict";
import { render } from "../../core/report/formats.ts";
import { assertInputError } from "../support/assert.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";
import {
  callsThenAnswers,
  questionIn,
  questions,
  searches,
  sweepFolder,
  swept,
  toolResults,
  toolServer,
} from "../support/sweep.ts";
import { answer } from "../support/tool_server.ts";

Deno.test("every page of tools is read, until a cursor repeats", async () => {
  const mcp = { stdio: toolServer({ tools: ["a", "b", "c", "d", "e"], pageSize: 2, loopCursor: "2" }) };
  const { requests } = await swept({ mcp, model: () => "Hi." });
  assert.deepEqual(requests[0].body.tools.map((tool) => tool.function.name), ["a", "b", "c", "d", "e"]);
});

Deno.test("a server that cannot be used is refused before any model is paid", async () => {
  const cases = [
    [{ stdio: { command: "no-such-evalsmith-server" } }, /cannot list the tools.*no-such-evalsmith-server/],
    [
      { stdio: { command: Deno.execPath(), args: ["eval", "console.error('no database')"] } },
      /stderr ends: no database/,
    ],
    [{ stdio: toolServer({ tools: [] }) }, /has no tools/],
    [{ stdio: toolServer(), tools: ["serch"] }, /unknown tool "serch". Did you mean "search"/],
    [{ stdio: { ...toolServer(), env: { A: "${EVALSMITH_TEST_UNSET}" } } }, /EVALSMITH_TEST_UNSET is not set/],
  ];
  for (const [mcp, pattern] of cases) {
    await using place = sweepFolder({ mcp });
    await assertInputError(place.sweep, pattern);
    assert.equal(place.requests.length, 0);
  }
});

Deno.test("one process serves parallel tasks, and another takes over when it crashes", async () => {
  await using place = sweepFolder({ asked: questions(8), run: { concurrency: 4 } });
  place.edit((config) => config.mcp.stdio = toolServer({ pidFile: place.file("pids") }));
  const crashing = callsThenAnswers(["search", { crashUnless: place.file("crashed") }]);
  place.scripts.model = (request) => (questionIn(request) === "Question 3?" ? crashing : searches)(request);
  const { passed, rows, notes } = await place.sweep();
  assert.deepEqual([passed, rows.filter((row) => row.n_tool_errors > 0)], [true, []]);
  assert.equal(place.read("pids").trim().split("\n").length, 2);
  assert.match(notes.join(), /restarting the MCP server/);
});

Deno.test("a server that keeps crashing stops the sweep, and is never scored", async () => {
  const { rows, errors } = await swept({ asked: questions(20), model: callsThenAnswers(["search", { crash: true }]) });
  assert.deepEqual(new Set(rows.map(({ status }) => status)), new Set(["infra_error"]));
  assert.ok(rows.length < 6);
  assert.match(errors, /failed after 5 restarts.*out of luck/);
});

Deno.test("a call that hangs times out by the config, as an outage", async () => {
  const { row } = await swept({ run: { request_timeout_s: 1.5 }, model: callsThenAnswers(["search", { hang: true }]) });
  assert.equal(row.status, "infra_error");
  assert.match(row.errors.at(-1), /no (whole )?reply within 1.5 s/);
});

Deno.test("a message above the SDK's own limit of 10 MiB is read, and cut", async () => {
  const { row } = await swept({ model: callsThenAnswers(["search", { repeat: "x", times: 10_600_000 }]) });
  assert.match(row.transcript[3].content, /^x{12000}…\n\[truncated: the result has 10600000 characters]$/);
});

Deno.test("the server gets its own variables and folder, and no key gets to it or into a result", async () => {
  const [key, token] = ["sk-provider-key-123", "server-token-456"];
  await using place = sweepFolder({
    provider: { api_key_env: "EVALSMITH_TEST_KEY" },
    files: {
      ".env": `\uFEFFEVALSMITH_TEST_KEY="${key}"\r\nexport DB_TOKEN=${token} # for the server\r\nREGION=north\r\n`,
    },
    model: callsThenAnswers(["search", { env: true }], ["search", { read: ".env" }]),
  });
  const env = { WHERE: "${REGION}-1", TOKEN: "$DB_TOKEN", PORT: 80 };
  place.edit((config) => Object.assign(config.mcp.stdio, { env, cwd: place.path }));
  await place.sweep();
  const seen = JSON.parse(toolResults(place.requests[1])[0]);
  assert.partialDeepStrictEqual(seen, { WHERE: "north-1", TOKEN: "[redacted]", PORT: "80", cwd: place.path });
  assert.equal(seen.EVALSMITH_TEST_KEY, undefined);
  assert.equal(place.requests[0].headers.get("authorization"), `Bearer ${key}`);
  const written = [...Deno.readDirSync(place.file("results"))].map(({ name }) => place.read(`results/${name}`));
  for (const text of [...written, ...place.requests.map(({ text }) => text)]) {
    assert.ok(!text.includes(key) && !text.includes(token));
  }

  place.edit((config) => config.mcp.stdio.env = { KEY: "${EVALSMITH_TEST_KEY}" });
  await assertInputError(place.sweep, /never given to the MCP server/);
});

Deno.test("an HTTP server gets its headers, and a new session when it forgets the old one", async () => {
  let sessions = 0;
  await using server = scriptedEndpoint(async ({ body, headers }) => {
    if (!body) return new Response(null, { status: 405 });
    if (body.method === "initialize") sessions++;
    if (body.method === "tools/call" && headers.get("mcp-session-id") === "1") {
      return new Response(null, { status: 404 });
    }
    const reply = await answer(body);
    return reply
      ? Response.json(reply, { headers: { "mcp-session-id": sessions } })
      : new Response(null, { status: 202 });
  });
  const { passed, row } = await swept({
    mcp: { transport: "http", http: { url: server.url, headers: { Authorization: "Bearer ${MCP_TOKEN}" } } },
    files: { ".env": "MCP_TOKEN=abc" },
  });
  assert.deepEqual([passed, row.n_tool_errors, sessions], [true, 0, 2]);
  assert.deepEqual(
    new Set(server.requests.map(({ headers }) => headers.get("authorization"))),
    new Set(["Bearer abc"]),
  );
});

Deno.test("a tool that runs only as a task is not offered", async () => {
  const slow = { name: "slow", inputSchema: { type: "object" }, execution: { taskSupport: "required" } };
  const { requests, notes } = await swept({ mcp: { stdio: toolServer({ tools: ["search", slow] }) } });
  assert.deepEqual(requests[0].body.tools.map((tool) => tool.function.name), ["search"]);
  assert.match(notes[0], /left out slow/);
});

Deno.test("a sweep in which no tool call ever worked meets no gate", async () => {
  const model = callsThenAnswers(["search", { refuse: -32603 }]);
  await using place = sweepFolder({ asked: questions(10), model, run: { outage_after: null } });
  const dead = await place.sweep({ failUnder: ["score=3"] });
  assert.deepEqual([dead.passed, dead.summary.passed], [false, false]);
  assert.match(dead.errors, /all 10 calls to the MCP server failed/);
  assert.match(await render(dead.report, "junit"), /all 10 calls/);
  place.scripts.model = callsThenAnswers(["search", { refuse: -32603 }], ["search", {}]);
  assert.equal((await place.sweep({ failUnder: ["score=3"] })).passed, true);
});

Deno.test("a stubborn server behind a launcher is ended too", { ignore: Deno.build.os === "windows" }, async () => {
  await using place = sweepFolder();
  const { command, args } = toolServer({ pidFile: place.file("pid"), stubborn: true });
  place.edit((config) => config.mcp.stdio = { command: "sh", args: ["-c", '"$@"; true', "sh", command, ...args] });
  await place.sweep();
  const { stdout } = await new Deno.Command("ps", { args: ["-o", "stat=", "-p", place.read("pid").trim()] }).output();
  assert.match(new TextDecoder().decode(stdout), /^\s*(Z.*)?$/s);
});

Deno.test("a key pasted in place of its variable's name is refused, and not shown", async () => {
  for (const key of [`gsk_${"aB3".repeat(17)}`, `AIzaSy${"x7Q".repeat(11)}`, "f0".repeat(16), "sk-or-v1-abc123"]) {
    await using place = sweepFolder({ provider: { api_key_env: key } });
    await assert.rejects(place.sweep, ({ message }) => /not be the key/.test(message) && !message.includes(key));
  }
});
