import assert from "node:assert/strict";
import { assertRefused, evalsmith } from "../support/cli.ts";
import { toolCall } from "../support/mcp_client.ts";

const raw = (id, name, args) => JSON.stringify(toolCall(name, "ARGS", id)).replace('"ARGS"', args);

Deno.test("a session on stdio", async (t) => {
  const big = { qrels: "x".repeat(9 * 2 ** 20) };
  const { id: _id, ...idLast } = toolCall("evaluate_retrieval", big);
  const expected = '[{"tool": "get", "args": {"id": {"type": "exact", "value": 9007199254740993}}}]';
  const lines = [
    raw(
      "long",
      "evaluate_retrieval",
      '{"qrels": {"q": [9007199254740993]}, "run": {"q": [9007199254740992, "9007199254740993"]}}',
    ),
    raw(
      "args",
      "check_tool_calls",
      `{"trace": [{"tool": "get", "args": {"id": 9007199254740992}}], "expected": ${expected}}`,
    ),
    raw("proto", "evaluate_retrieval", '{"qrels": {"__proto__": {"__proto__": 1}, "q": ["d"]}, "run": {"q": ["d"]}}'),
    raw("twice", "evaluate_retrieval", '{"qrels": {"q": ["a"], "q": ["d"]}, "run": {"q": ["d"]}}'),
    raw("large", "evaluate_retrieval", `{"qrels": {"q": ["a"], "q": ["${"d".repeat(100_000)}"]}, "run": {"q": ["d"]}}`),
    raw("deep", "check_tool_calls", `{"trace": ${"[".repeat(50_000)}${"]".repeat(50_000)}}`),
    JSON.stringify(toolCall("evaluate_retrieval", big, "first")),
    JSON.stringify({ ...idLast, id: 77 }),
    "not json",
    "\r",
    '{"id": "bare"}',
    '{"jsonrpc": "2.0", "id": "ping", "method": "ping"}\r',
  ];
  const { code, stdout, stderr } = await evalsmith(["mcp"], { input: lines.join("\n"), env: { LOG_LEVEL: "debug" } });
  const replies = new Map(stdout.trimEnd().split("\n").map((line) => JSON.parse(line)).map((one) => [one.id, one]));
  const result = (id) => replies.get(id).result;

  await t.step("ends with stdin, after answering, with protocol on stdout and the log on stderr", () => {
    assert.equal(code, 0, stderr);
    assert.equal(replies.size, lines.length - 1);
    assert.ok(replies.values().every(({ jsonrpc }) => jsonrpc === "2.0"));
    assert.deepEqual(result("ping"), {});
    assert.ok(stderr.trimEnd().split("\n").map((line) => JSON.parse(line)).some(({ tool }) => tool));
  });

  await t.step("keeps long numbers and __proto__ ids", () => {
    assert.equal(result("long").structuredContent.metrics.mrr, 0.5);
    assert.equal(result("args").structuredContent.passed, false);
    assert.match(stdout, /"value":9007199254740993/);
    assert.deepEqual(result("proto").structuredContent.missingFromRun, ["__proto__"]);
  });

  await t.step("answers each message that it refuses", () => {
    for (const id of ["twice", "large"]) {
      assert.match(result(id).content[0].text, /^InvalidParams: .*"q" is a duplicate/);
    }
    assert.match(result("deep").content[0].text, /^InvalidParams: .*nested deeper/);
    for (const id of ["first", 77]) assert.match(replies.get(id).error.message, /limit of 8 MiB/);
    assert.equal(replies.get(null).error.code, -32700);
    assert.equal(replies.get("bare").error.code, -32600);
  });
});

Deno.test("a bad setting is exit 2", async () => {
  for (
    const [env, pattern] of [
      [{ EVALSMITH_TRANSPORT: "htp" }, /EVALSMITH_TRANSPORT: .*Did you mean "http"/],
      [{ EVALSMITH_ROOT: "no/such/folder" }, /EVALSMITH_ROOT: cannot read the folder/],
      [{ EVALSMITH_TRANSPORT: "http", EVALSMITH_HTTP_PORT: "70000" }, /EVALSMITH_HTTP_PORT: must be at most 65535/],
      [{ EVALSMITH_TRANSPORT: "http", EVALSMITH_HTTP_ALLOWED_HOSTS: "https://a.test/" }, /must be a host name/],
      [
        { EVALSMITH_TRANSPORT: "http", EVALSMITH_HTTP_HOST: "0.0.0.0", EVALSMITH_HTTP_TOKEN: " " },
        /Set EVALSMITH_HTTP_TOKEN/,
      ],
    ]
  ) assertRefused(await evalsmith(["mcp"], { env }), pattern);
});
