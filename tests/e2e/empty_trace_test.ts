import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";
import { stdioClient } from "../support/mcp_client.ts";

const LIMITED = { order: "lax", forbid: ["delete_*"] };

Deno.test("forbid alone refuses an empty list of calls, and a request with no reply", async () => {
  await using mcp = await stdioClient();
  const check = { expected: [], ...LIMITED };
  assert.match(await mcp.error("check_tool_calls", { trace: [], ...check }), /the trace is \[\]/);
  assert.equal((await mcp.call("check_tool_calls", { trace: [], ...check, extra: "fail" })).passed, true);
  const asked = [{ role: "user", content: "Delete everything" }];
  assert.match(await mcp.error("check_tool_calls", { trace: asked, ...check }), /no reply from the agent/);
});

Deno.test("no case passes on an empty trace and forbid alone, in a file, an export and from a target", async () => {
  const traces = { searched: [{ tool: "search" }], declined: [] };
  const cases = Object.entries(traces).map(([id, expected]) => ({ id, input: id, expected }));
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
  for (const args of [["inline.yaml"], ["export.yaml"], ["live.yaml", "--live"]]) {
    assertRefused(await dir.run(["run", ...args]), /declined/, /the trace is \[\]/);
  }
});
