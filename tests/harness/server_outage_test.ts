import assert from "node:assert/strict";
import { assertInputError } from "../support/assert.ts";
import {
  callsThenAnswers,
  httpServer,
  questionIn,
  questions,
  sweepFolder,
  swept,
  toolServer,
} from "../support/sweep.ts";
import { tool } from "../support/tool_server.ts";

const numberOf = (request) => Number(/\d+/.exec(questionIn(request))[0]);
const statuses = (rows) => rows.map(({ status }) => status === "ok" ? "." : "x").join("");
const DOWN = { down: true };
const FAILS = { fail: ["Refund", "window", "has", "closed"] };

/** `callsFor` gives the calls for a question's number. */
const byQuestion = (callsFor) => (request) => callsThenAnswers(...callsFor(numberOf(request)))(request);
const twoTools = (annotations) => ({
  stdio: toolServer({ tools: ["search", "other"].map((name) => tool(name, annotations)) }),
  isolate: "none",
});

Deno.test("after a crash, only a read-only or idempotent call is sent again", async () => {
  const cases = [[undefined, 1], [{ readOnlyHint: false }, 1], [{ readOnlyHint: true }, 2], [
    { idempotentHint: true },
    2,
  ]];
  for (const [annotations, sent] of cases) {
    await using place = sweepFolder({ mcp: { stdio: toolServer({ tools: [tool("refund", annotations)] }) } });
    place.scripts.model = callsThenAnswers(["refund", { log: place.file("log"), crashUnless: place.file("crashed") }]);
    const { row, summary } = await place.sweep();
    assert.equal(place.read("log"), "refund\n".repeat(sent));
    assert.equal(summary.server_restarts, 1);
    assert.match(summary.reason, /the MCP server was restarted 1 time/);
    assert.equal(row.status, sent === 1 ? "infra_error" : "ok");
    if (sent === 2) continue;
    assert.match(row.errors.at(-1), /may have taken effect, and was not sent again/);
    assert.equal((await place.sweep({ resume: place.runsFiles()[0] })).summary.server_restarts, 1);
  }
});

Deno.test("an HTTP call is sent again only if it cannot have reached its tool", async () => {
  for (const [status, expected] of [[404, "ok"], [502, "infra_error"]]) {
    let calls = 0;
    const refuse = ({ method }) => method === "tools/call" && ++calls === 1 && new Response(null, { status });
    await using server = httpServer({ tools: ["search"] }, refuse);
    const { row } = await swept({ mcp: { http: { url: server.url } } });
    assert.deepEqual([row.status, calls], [expected, expected === "ok" ? 2 : 1]);
  }
});

Deno.test("a 429 is waited out in the same session, outside the timeout", async () => {
  const limited = new Set(["tools/list", "tools/call"]);
  const times = [];
  await using server = httpServer({ tools: ["search"] }, ({ method }) => {
    if (method === "tools/call") times.push(Date.now());
    const headers = { "retry-after": method === "tools/call" ? "1" : "0" };
    return limited.delete(method) && new Response(null, { status: 429, headers });
  });
  const { row, summary } = await swept({ mcp: { http: { url: server.url } } });
  assert.deepEqual([row.status, row.n_tool_errors, summary.server_restarts], ["ok", 0, undefined]);
  assert.equal(server.requests.filter(({ body }) => body.method === "initialize").length, 1);
  assert.ok(times[1] - times[0] >= 990);

  const headers = { "retry-after": "3600" };
  await using spent = httpServer(
    {},
    ({ method }) => method === "tools/call" && new Response(null, { status: 429, headers }),
  );
  assert.match((await swept({ mcp: { http: { url: spent.url } } })).errors, /429, and needs a wait of over 10 minutes/);
});

Deno.test("a back end that dies partway stops the sweep, and a resume redoes its rows", async () => {
  await using place = sweepFolder({
    asked: questions(20),
    model: byQuestion((number) => [["search", number > 1 ? DOWN : {}]]),
    files: { "pricing.json": { a: { in_per_M: 1, out_per_M: 1 }, judge: { in_per_M: 1, out_per_M: 1 } } },
  });
  const dead = await place.sweep({ failUnder: ["score=3"] });
  assert.deepEqual([statuses(dead.rows), dead.summary.status], [".x", "incomplete"]);
  assert.match(dead.errors, /back end is down: a call of search that worked before now fails.*ECONNREFUSED/);
  assert.deepEqual([dead.rows[1].scores, dead.rows[1].passed], [{ quality: null }, null]);
  assert.equal(Math.round(dead.summary.spend.known_usd / 110e-6), place.requests.length);

  const resume = place.runsFiles()[0];
  assert.match(statuses((await place.sweep({ resume })).rows), /^\.x+$/);
  place.scripts.model = callsThenAnswers(["search", {}]);
  const mended = await place.sweep({ resume });
  assert.deepEqual([statuses(mended.rows), mended.summary.status], [".".repeat(20), "pass"]);
});

Deno.test("a server is down when a read-only call that worked fails again", async () => {
  const cases = {
    "it dies near the end": [(n) => [["search", n > 9 ? DOWN : {}]], ".........x"],
    "a tool with no back end goes on working": [(n) => [["other", {}], ["search", n > 2 ? DOWN : {}]], "..x"],
    "errors that the calls earned": [(n) => [["search", n > 1 ? FAILS : {}]], ".".repeat(12)],
  };
  for (const [name, [callsFor, expected]] of Object.entries(cases)) {
    const mcp = twoTools({ readOnlyHint: true });
    const { rows, passed } = await swept({ mcp, asked: questions(12), model: byQuestion(callsFor) });
    assert.deepEqual([statuses(rows), passed], [expected, !expected.includes("x")], name);
  }
});

Deno.test("with no read-only tool, a run of failing tasks is an outage, and the rest is left to the scores", async () => {
  const cases = {
    "it dies partway": [(n) => [["search", n > 2 ? DOWN : {}]], "..xxxxx"],
    "every tool is down from the start": [(n) => [[n % 2 ? "search" : "other", DOWN]], "xxxxx"],
    "the only tool called never works": [() => [["search", DOWN]], "x".repeat(12)],
    "one tool always fails, last": [(n) => [n > 2 ? ["other", DOWN] : ["search", {}]]],
    "one tool always fails, first": [(n) => [n < 11 ? ["other", DOWN] : ["search", {}]]],
    "a failure now and then": [(n) => [["search", n % 3 ? FAILS : {}]]],
    "arguments that the schema refuses": [() => [["search", { refuse: -32602 }]]],
  };
  for (const [name, [callsFor, expected = ".".repeat(12)]] of Object.entries(cases)) {
    const { rows, passed } = await swept({ mcp: twoTools(), asked: questions(12), model: byQuestion(callsFor) });
    assert.deepEqual([statuses(rows), passed], [expected, !expected.includes("x")], name);
  }
  const model = byQuestion((n) => [["search", n > 1 ? DOWN : {}]]);
  assert.ok((await swept({ asked: questions(8), model, run: { outage_after: null } })).passed);
});

Deno.test("a short sweep in which no tool ever works is an outage", async () => {
  const model = byQuestion((n) => [[n % 2 ? "search" : "other", DOWN]]);
  const { rows, passed } = await swept({ mcp: twoTools(), asked: questions(3), model }, { failUnder: ["score=1"] });
  assert.deepEqual([statuses(rows), passed], ["xxx", false]);
});

Deno.test("a complete file is checked against the server when it is resumed", async () => {
  await using place = sweepFolder();
  await place.sweep();
  const resume = () => place.sweep({ resume: place.runsFiles()[0] });
  assert.ok((await resume()).passed);
  place.edit((config) => config.mcp.stdio = toolServer({ tools: ["search", "other"] }));
  await assertInputError(resume, /the MCP server's tools changed/);
  place.edit((config) => config.mcp.stdio = { command: "no-such-evalsmith-server" });
  await assertInputError(resume, /cannot list the tools/);
});

Deno.test("too many calls in one turn are the model's failure, and none is sent", async () => {
  for (
    const [calls, run, status] of [[32, {}, "ok"], [33, {}, "model_error"], [
      3,
      { max_calls_per_turn: 2 },
      "model_error",
    ]]
  ) {
    const { row } = await swept({ run, model: callsThenAnswers(...Array(calls).fill(["search", {}])) });
    assert.deepEqual([row.status, row.n_tool_calls], [status, status === "ok" ? calls : 0]);
    if (status !== "ok") assert.match(row.errors.at(-1), /tool calls in one turn, above run\.max_calls_per_turn/);
  }
});

Deno.test("a resume keeps --max-cost until it is given again", async () => {
  const files = { "pricing.json": { a: { in_per_M: 1000, out_per_M: 1000 } } };
  await using place = sweepFolder({ asked: questions(10), judge: null, model: () => "Hi.", files });
  const { rows } = await place.sweep({ maxCost: 0.35 });
  const resume = place.runsFiles()[0];
  assert.deepEqual([rows.length, (await place.sweep({ resume })).rows.length], [3, 3]);
  assert.ok((await place.sweep({ resume, maxCost: 5 })).passed);
});
