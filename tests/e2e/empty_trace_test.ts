import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";
import { stdioClient } from "../support/mcp_client.ts";

const ASKED = { role: "user", content: "Delete everything" };
const DECLINED = [ASKED, { role: "assistant", content: "I will not." }];
const LIMITED = { order: "lax", forbid: ["delete_*"] };

Deno.test("an empty trace passes only a case that asks for no calls", async () => {
  await using mcp = await stdioClient();
  const call = (trace, options) => mcp.call("check_tool_calls", { trace, expected: [], ...options });
  for (const options of [LIMITED, { order: "lax", maxCalls: 3 }]) {
    assert.match(await mcp.error("check_tool_calls", { trace: [], expected: [], ...options }), /the trace is empty/);
    assert.equal((await call(DECLINED, options)).passed, true);
  }
  for (const options of [{}, { ...LIMITED, extra: "fail" }, { ...LIMITED, maxCalls: 0 }]) {
    assert.equal((await call([], options)).passed, true);
  }
  assert.equal((await call([], { ...LIMITED, expected: [{ tool: "search" }] })).passed, false);
});

Deno.test("a case with an empty trace is named, in a file, in an export and from a target", async () => {
  const traces = { declined: DECLINED, empty: [] };
  const cases = Object.keys(traces).map((id) => ({ id, input: id, expected: [] }));
  await using endpoint = scriptedEndpoint(({ body }) => Response.json(traces[body.id]));
  const target = { http: { url: endpoint.url, body: { id: "{{input}}" } } };
  using dir = folder({
    "cases.json": cases,
    "inline.json": cases.map((one) => ({ ...one, trace: traces[one.id] })),
    "export.jsonl": cases.map(({ id }) => JSON.stringify({ id, output: traces[id] })).join("\n"),
    "inline.yaml": { agent: { cases: "inline.json", ...LIMITED } },
    "export.yaml": { agent: { cases: "cases.json", traces: "export.jsonl", ...LIMITED } },
    "live.yaml": { agent: { cases: "cases.json", trace: target, ...LIMITED } },
  });
  assertRefused(await dir.run(["run", "inline.yaml"]), /case "empty": the trace is empty/);
  assertRefused(await dir.run(["run", "export.yaml"]), /case "empty": the trace is empty/);
  const { result } = await dir.json(["run", "live.yaml", "--live"]);
  assert.deepEqual([result.status, result.live.targets[0].outages[0].cases], ["incomplete", ["empty"]]);
  assert.deepEqual(result.toolCalls.cases.map(({ id }) => id), ["declined"]);
});
