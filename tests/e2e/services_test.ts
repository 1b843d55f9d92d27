import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";

const LIVE = ["run", "--live"];
const NEVER = [{ id: "a", input: "é & ü", checks: [{ type: "contains", value: "free shipping", not: true }] }];

/** Runs a suite on a service that gives `reply`, and adds the requests that it got. */
async function served(reply, target = {}, { cases = NEVER, ...suite } = {}) {
  const requests = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    requests.push(await request.text());
    return reply();
  });
  const http = { url: `http://127.0.0.1:${server.addr.port}`, body: { q: "{{input}}" }, ...target.http };
  using place = folder({
    "cases.json": cases,
    "evalsmith.yaml": { cases: "cases.json", target: { ...target, http }, ...suite },
  });
  return { ...await place.json(LIVE), requests };
}

function streaming(type, ...chunks) {
  async function* slowly() {
    for (const chunk of chunks) {
      yield new TextEncoder().encode(chunk);
      await new Promise((resolve) => setTimeout(resolve, 30));
    }
  }
  return () => new Response(ReadableStream.from(slowly()), { headers: { "content-type": type } });
}

const EVENTS = ['data: {"d":"Get free"}\n\nda', 'ta: {"d":" shipping"}\n\n', 'data: {"end":1}\n\ndata: [DONE]\n\n'];
const LINES = ['{"d":"Get free"}\n{"d":', '" shipping"}\n'];

Deno.test("a stream is joined by pick, so a phrase across two pieces is found, and is exit 2 without it", async () => {
  const streams = [["text/event-stream", EVENTS], ["application/x-ndjson", LINES], ["text/plain", LINES]];
  for (const [type, chunks] of streams) {
    const { code, result, stderr } = await served(streaming(type, ...chunks), { pick: "d" }, {
      ceilings: { first_token_s: 60 },
    });
    const [{ answer, first_token_s, latency_s }] = result.cases.rows;
    assert.deepEqual([code, answer, result.gates[0]?.actual], [1, "Get free shipping", first_token_s], stderr);
    assert.ok(first_token_s > 0 && first_token_s < latency_s);
    assertRefused(await served(streaming(type, ...chunks)), /Set pick/);
  }
});

Deno.test("a stream that breaks off, or never has the path, is an outage", async () => {
  const ends = ['data: {"d":" ship', 'event: error\ndata: {"why":"busy"}\n\n', 'data: {"error":"busy"}\n\n'];
  for (const end of ends) {
    assertRefused(
      await served(streaming("text/event-stream", 'data: {"d":"Hi"}\n\n', end), { pick: "d" }),
      /broke off/,
    );
  }
  assertRefused(await served(streaming("text/event-stream", ...EVENTS), { pick: "text" }), /no event .* "text"/);
});

Deno.test("a reply is decoded by its charset, and a form is sent as one", async () => {
  const latin = () => new Response(Uint8Array.of(0xe9), { headers: { "content-type": "text/plain; charset=latin1" } });
  const headers = { "Content-Type": "application/x-www-form-urlencoded" };
  const { result, requests } = await served(latin, { http: { headers } });
  assert.deepEqual([result.cases.rows[0].answer, [...new URLSearchParams(requests[0])]], ["é", [["q", "é & ü"]]]);
});

Deno.test("a session is one trial's, and the history holds its earlier turns", async () => {
  const checks = [{ type: "contains", value: "ok" }];
  const cases = [{ id: "a", turns: [{ question: "one" }, { question: "two", checks }] }];
  const body = { q: "{{input}}", id: "{{id}}", history: "{{history}}", session: "{{session}}", kept: "\\{{x}}" };
  const suite = { cases, samples: 2, run: { concurrency: 1 } };
  const { code, requests } = await served(() => new Response("ok"), { http: { body } }, suite);
  const [first, second, third] = requests.map((text) => JSON.parse(text));
  assert.equal(code, 0);
  assert.deepEqual(second, { ...first, q: "two", id: "a", history: [{ input: "one", output: "ok" }], kept: "{{x}}" });
  assert.notEqual(third.session, first.session);
});

Deno.test("a command reads ASCII, and its answer is found after progress text", async () => {
  const script = "const output = await new Response(Deno.stdin.readable).text();" +
    "console.log('50%\\r100% ' + JSON.stringify({ id: 'a', output: output.replaceAll('\\\\', '/') }))";
  const target = { command: [Deno.execPath(), "eval", "--no-config", script] };
  using place = folder({ "cases.json": NEVER, "evalsmith.yaml": { cases: "cases.json", target } });
  assert.match((await place.json(LIVE)).result.cases.rows[0].answer, /\/u00e9 & \/u00fc/);
});

Deno.test("an MCP server that wants a token, and a host's config that cannot work, say what to do", async () => {
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(null, { status: 401 }),
  );
  const url = `http://127.0.0.1:${server.addr.port}/mcp`;
  const listed = async (one) => {
    using place = folder({
      "host.json": { mcpServers: { one } },
      "cases.json": NEVER,
      "config.json": {
        mcp: { config: "host.json" },
        models: [{ id: "m" }],
        profiles: [{ name: "p", questions: "cases.json" }],
      },
    });
    return await place.run(["sweep", "--list-tools"]);
  };
  assertRefused(await listed({ url }), /wants a token.*Authorization: Bearer/);
  assertRefused(await listed({ url, headersHelper: "x" }), /headersHelper/);
  assertRefused(await listed({ command: "x", cwd: "gone" }), /cwd .*gone does not exist/);
  assert.equal((await listed({ command: "evalsmith", args: ["example-server"], env: { A: null } })).code, 0);
});

Deno.test("a stream that closes between events is an outage when its last one promises more", async () => {
  const piece = (fields) => `data: ${JSON.stringify({ d: "Hi", ...fields })}\n\n`;
  const ended = (reason) => piece({ choices: [{ finish_reason: reason }] });
  const read = (...chunks) => served(streaming("text/event-stream", ...chunks), { pick: "d" });
  for (const last of [piece({ done: false }), ended(null), ended("error"), piece({ type: "content_block_delta" })]) {
    assertRefused(await read(last), /broke off/);
  }
  for (const last of [piece({ done: true }), ended("stop"), "data: [DONE]\n\n"]) {
    assert.equal((await read(ended(null), last)).code, 0);
  }
});

Deno.test("a stream is an outage when it is cut inside any line of an event, or lacks its known last event", async () => {
  const event = (fields) => `data: ${JSON.stringify(fields)}\n\n`;
  const read = (...chunks) => served(streaming("text/event-stream", event({ d: "Hi" }), ...chunks), { pick: "d" });
  const [start, created] = [event({ type: "message_start" }), event({ type: "response.created" })];
  const stop = event({ type: "message_stop" });
  const cut = [
    ["da"],
    ["event: delta\r\n"],
    ["data: "],
    [start, event({ type: "ping" })],
    [start, stop, start],
    [created, event({ type: "response.failed" })],
    [event({ choices: [{ finish_reason: null }] }), event({ sources: [] })],
  ];
  for (const chunks of cut) assertRefused(await read(...chunks), /broke off/);
  const whole = [
    ['data: {"d":"!"}\n'],
    [": ping\n"],
    [start, stop],
    [created, event({ type: "response.completed" })],
    [event({ choices: [{ finish_reason: "stop" }] }), event({ choices: [{ finish_reason: null }], usage: {} })],
  ];
  for (const chunks of whole) assert.equal((await read(...chunks)).code, 0, chunks.join(""));
});

Deno.test("a chunked stream whose connection closes between events is an outage", async () => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const event = 'data: {"d":"Hi"}\n\n';
  const head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";
  const http = { url: `http://127.0.0.1:${listener.addr.port}`, body: { q: "{{input}}" } };
  using place = folder({ "cases.json": NEVER, "evalsmith.yaml": { cases: "cases.json", target: { http, pick: "d" } } });
  const running = place.json(LIVE);
  using connection = await listener.accept();
  await connection.read(new Uint8Array(4096));
  await connection.write(new TextEncoder().encode(`${head}${event.length.toString(16)}\r\n${event}\r\n`));
  await connection.closeWrite();
  const { code, result } = await running;
  assert.deepEqual([code, result.cases.rows[0].status], [2, "infra_error"]);
});

Deno.test("a charset that is no encoding's is read as UTF-8", async () => {
  const { result } = await served(streaming("text/plain; charset=binary", "é"));
  assert.equal(result.cases.rows[0].answer, "é");
});

Deno.test("a stream with the wrong content type is known by its fields, and an answer about data is none", async () => {
  for (const start of [': ping\n\nid: 1\ndata: {"d":"free"}\n\n', 'data: "free"\n\ndata: " shipping"\n\n']) {
    assertRefused(await served(streaming("text/plain", start)), /Set pick/);
  }
  assert.equal((await served(streaming("text/plain", "data: five rows\nThat is all."))).code, 0);
});

Deno.test("pieces of another type do not replace a stream's text", async () => {
  const events = ["free shipping in ", 2, { tokens: 4 }].map((d) => `data: ${JSON.stringify({ d })}\n\n`);
  const { code, result } = await served(streaming("text/event-stream", ...events), { pick: "d" });
  assert.deepEqual([code, result.cases.rows[0].answer], [1, "free shipping in 2"]);
});

Deno.test("a byte order mark decides how a reply is decoded", async () => {
  const headers = { "content-type": "text/plain; charset=utf-16" };
  const { result } = await served(() => new Response(Uint8Array.of(0xfe, 0xff, 0, 0xe9), { headers }));
  assert.equal(result.cases.rows[0].answer, "é");
});

Deno.test("a command's answer is found after progress text with braces, and a line past the limit is named", async () => {
  const printing = async (line) => {
    const target = { command: [Deno.execPath(), "eval", "--no-config", `console.log(${line})`] };
    using place = folder({ "cases.json": NEVER, "evalsmith.yaml": { cases: "cases.json", target } });
    return await place.json(LIVE);
  };
  assert.equal((await printing(`'50% {"loss": 1} { "id": "a", "output": "Hi" }'`)).result.cases.rows[0].answer, "Hi");
  assertRefused(await printing("'x'.repeat(70e6)"), /a line past the limit of 64 MiB\. Print less in it\.\n/);
});

Deno.test("an MCP target's refusal gives its status, and a missing cwd is named", async () => {
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(null, { status: 403 }),
  );
  const refusals = [
    [{ http: { url: `http://127.0.0.1:${server.addr.port}` } }, /: HTTP 403\. /],
    [{ stdio: { command: "evalsmith", cwd: "gone" } }, /cwd .*gone does not exist/],
  ];
  for (const [mcp, pattern] of refusals) {
    const target = { mcp, tool: "search", args: { query: "{{input}}" } };
    using place = folder({ "cases.json": NEVER, "evalsmith.yaml": { cases: "cases.json", target } });
    assertRefused(await place.run(LIVE), pattern);
  }
});

const HELLO = 'data: {"d":"Hi"}\n\n';
const afterHello = (...chunks) => served(streaming("text/event-stream", HELLO, ...chunks), { pick: "d" });

Deno.test("a failure that no more of the answer follows is an outage", async () => {
  const failures = [
    'data: {"type":"response.failed"}\n\n',
    'data: {"event":"error"}\n\n',
    'data: {"type":"RUN_ERROR"}\n\n',
    'data: {"success":false}\n\n',
    'data: {"status":"error","d":"Sorry"}\n\n',
    "event: error\n\n",
    "event: run.failed\r\n\r\n",
  ];
  for (const failure of failures) {
    assertRefused(await afterHello(failure, 'data: {"d":""}\n\ndata: [DONE]\n\n'), /broke off with an error/);
  }
  const { code, result } = await afterHello('data: {"type":"tool","status":"error"}\n\n', HELLO);
  assert.deepEqual([code, result.cases.rows[0].answer], [0, "HiHi"]);
});

Deno.test("a lone done: false is a cut stream, unless the reply knew its length", async () => {
  const line = '{"d":"Hi","done":false}\n';
  assertRefused(await served(streaming("application/json", line), { pick: "d" }), /broke off/);
  assert.equal((await served(() => new Response(line), { pick: "d" })).code, 0);
});

Deno.test("a stream of another form is not checked as raw text", async () => {
  const streams = [
    () => new Response('0:"free"\n', { headers: { "x-vercel-ai-data-stream": "v1" } }),
    streaming("text/plain", 'f:{"messageId":"m"}\n0:"free"\n0:" shipping"\n'),
    streaming("application/json-seq", ...LINES.join("").split(/(?<=\n)/).map((line) => `\x1e${line}`)),
    streaming("application/json", '{"d":"free"}{"d":" shipping"}'),
  ];
  for (const stream of streams) assertRefused(await served(stream), /stream whose pieces cannot be joined/);
  for (const text of ['{"d":"{a}{b}"}', "{a} {b}", '0:"zero" is the first']) {
    assert.equal((await served(streaming("text/plain", text))).code, 0, text);
  }
});

Deno.test("a heartbeat, lone carriage returns and a socket left open after [DONE] stop nothing", async () => {
  assert.equal((await afterHello("event: ping\ndata: keepalive\n\n")).code, 0);
  assert.equal((await served(streaming("text/event-stream", HELLO.replaceAll("\n", "\r")), { pick: "d" })).code, 0);
  const start = (controller) => controller.enqueue(new TextEncoder().encode(`${HELLO}data: [DONE]\n\n`));
  const open = () => new Response(new ReadableStream({ start }), { headers: { "content-type": "text/event-stream" } });
  const { code, result } = await served(open, { pick: "d" }, { run: { request_timeout_s: 20 } });
  const [{ answer, latency_s, first_token_s }] = result.cases.rows;
  assert.deepEqual([code, answer, latency_s], [0, "Hi", first_token_s]);
  assert.equal((await afterHello("data: [DONE]\n\n", HELLO)).result.cases.rows[0].answer, "HiHi");
});

Deno.test("a command's log line gives way to its answer, and is none if the command then fails", async () => {
  const logging = async (log, then) => {
    const target = { command: [Deno.execPath(), "eval", "--no-config", `console.log('${log}'); ${then}`] };
    using place = folder({ "cases.json": NEVER, "evalsmith.yaml": { cases: "cases.json", target } });
    const { code, result } = await place.json(LIVE);
    return [code, ...result.cases.rows.map(({ answer }) => answer)];
  };
  const draft = 'DEBUG draft: {"id":"a","output":"Hello"}';
  const say = `console.log('{"id":"a","output":"free shipping"}')`;
  assert.deepEqual(await logging(draft, `setTimeout(() => ${say}, 2500)`), [1, "free shipping"]);
  assert.deepEqual(await logging('WARN retrying {"id":"a","error":"429"}', say), [1, "free shipping"]);
  assert.deepEqual(await logging(draft, "Deno.exit(1)"), [2, null]);
});
