import assert from "node:assert/strict";
import { assertInputError } from "../support/assert.ts";
import { calling, completion } from "../support/endpoint.ts";
import { httpServer, questions, sweepFolder, swept, toolResults, toolServer } from "../support/sweep.ts";
import { tool } from "../support/tool_server.ts";

const offered = ({ body }) => body.tools.map((one) => one.function.name);
const systemPrompts = (rows) => rows.map(({ transcript }) => transcript[0].content);

Deno.test("the server's instructions join the system prompt, and a sweep resumes as it began", async () => {
  for (const [instructions, prompt] of [[true, "Be brief.\n\nSearch first."], [false, "Be brief."]]) {
    await using place = sweepFolder({ mcp: { stdio: toolServer({ instructions: "Search first." }), instructions } });
    await place.sweep();
    assert.equal(place.requests[0].body.messages[0].content, prompt);
    const resume = place.runsFiles()[0];
    place.edit((config) => config.mcp.instructions = !instructions);
    assert.deepEqual(systemPrompts((await place.sweep({ resume, repeats: 2 })).rows), [prompt, prompt]);
    place.edit((config) => config.mcp.stdio = toolServer({ instructions: "Guess." }));
    if (instructions) await assertInputError(() => place.sweep({ resume }), /instructions changed/);
  }
});

Deno.test("boolean schemas are read, and an invalid list is explained", async () => {
  const schema = { type: "object", properties: { anything: true, nothing: false } };
  const stdio = toolServer({ tools: [{ name: "search", inputSchema: schema, outputSchema: schema }] });
  const { passed, requests } = await swept({ mcp: { stdio } });
  assert.ok(passed && "anything" in requests[0].body.tools[0].function.parameters.properties);
  const broken = { stdio: toolServer({ tools: ["search", { name: "bad" }] }) };
  await assertInputError(() => swept({ mcp: broken }), /not valid MCP at tools\[1]\.inputSchema/);
});

Deno.test("an empty cursor leads to the next page, unless the server refuses it", async () => {
  const secondPages = [[{ result: { tools: [tool("more")] } }, ["search", "more"]], [{
    error: { code: -32602, message: "bad cursor" },
  }, ["search"]]];
  for (const [second, names] of secondPages) {
    await using server = httpServer({}, ({ id, method, params }) => {
      const page = params?.cursor === "" ? second : { result: { tools: [tool("search")], nextCursor: "" } };
      return method === "tools/list" && Response.json({ jsonrpc: "2.0", id, ...page });
    });
    assert.deepEqual(offered((await swept({ mcp: { http: { url: server.url } } })).requests[0]), names);
  }
});

const unlocking = (annotations, mcp) => ({
  mcp: { stdio: toolServer({ laterTools: [tool("admin", annotations)] }), later_tools: ["admin"], ...mcp },
  judge: null,
  asked: questions(2, { expected_calls: [{ tool: "admin" }] }),
  model(request) {
    const next = [["search", { unlock: true }], ["admin"]][toolResults(request).length];
    return next ? completion(calling(next)) : "Done.";
  },
});

Deno.test("a changed tool list is offered from the next turn", async () => {
  const { requests, rows } = await swept(unlocking({ readOnlyHint: false }, { isolate: "task" }));
  const task = [["search"], ["search", "admin"], ["search", "admin"]];
  assert.deepEqual(requests.map(offered), [...task, ...task]);
  assert.ok(rows.every(({ passed }) => passed));
});

Deno.test("in a shared session, a changed tool list is shared state", async () => {
  assert.deepEqual((await swept(unlocking({ readOnlyHint: true }))).summary.varying_tools, ["tools/list"]);
  const { rows, errors } = await swept(unlocking({ readOnlyHint: false }));
  assert.deepEqual(rows.map(({ tools_used }) => tools_used), [["search"]]);
  assert.match(errors, /tools that may write \(admin\)/);
});

Deno.test("a server that speaks only protocol 2026-07-28 is called that", async () => {
  const error = { code: -32022, message: "Unsupported protocol version", data: { supported: ["2026-07-28"] } };
  const result = { protocolVersion: "2026-07-28", capabilities: {}, serverInfo: { name: "new", version: "1" } };
  for (const [reply, status] of [[{ error }, 400], [{ error }, 200], [{ result }, 200]]) {
    await using server = httpServer({}, ({ id }) => Response.json({ jsonrpc: "2.0", id, ...reply }, { status }));
    await assert.rejects(
      swept({ mcp: { http: { url: server.url } } }),
      ({ message }) => /speaks only protocol 2026-07-28/.test(message) && !/Check the mcp section/.test(message),
    );
  }
});
