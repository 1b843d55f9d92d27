import assert from "node:assert/strict";
import { VERSION } from "../../core/base/version.ts";
import { assertRefused, evalsmith } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";
import { httpClient, httpServer, POST_HEADERS, stdioClient, toolCall } from "../support/mcp_client.ts";

const PING = { jsonrpc: "2.0", id: 1, method: "ping" };
const SMALL = { qrels: { q: ["d"] }, run: { q: ["x", "d"] } };
const queries = (size, docs) => Object.fromEntries(Array.from({ length: size }, (_, at) => [`q${at}`, docs(at)]));

/** As much computing as a call may ask for: many seconds on any machine. */
const HEAVY = {
  qrels: queries(10_000, () => ["d"]),
  configs: [2, 3].map((step) => ({ name: `${step}`, run: queries(10_000, (at) => at % step ? ["d"] : ["x"]) })),
  bootstrap: { samples: 1_000_000 },
};

const JUDGED = {
  golden: [{ id: "a", input: "Greet.", checks: [{ type: "contains", value: "Hi" }] }],
  baseline: { a: "Hi" },
  candidate: { a: "Hi there" },
  judge: { enabled: true },
};

const statusOf = async (pending) => {
  const response = await pending;
  await response.body?.cancel();
  return response.status;
};

/** Sends a request's head and `body` on a socket, as `fetch` lets nobody choose the Host or a false length. */
async function rawPost(url, headers, body = JSON.stringify(PING)) {
  const { port, host } = new URL(url);
  const socket = await Deno.connect({ hostname: "127.0.0.1", port: Number(port) });
  const head = Object.entries({ host, "content-length": body.length, ...POST_HEADERS, ...headers });
  await socket.write(
    new TextEncoder().encode(
      `POST /mcp HTTP/1.1\r\n${head.map((pair) => pair.join(": ")).join("\r\n")}\r\n\r\n${body}`,
    ),
  );
  return {
    async status() {
      const start = new Uint8Array(12);
      await socket.read(start);
      socket.close();
      return Number(new TextDecoder().decode(start).slice(9));
    },
    close: () => socket.close(),
  };
}

Deno.test("the guards of /mcp", async (t) => {
  const env = { EVALSMITH_HTTP_TOKEN: "s3cret", EVALSMITH_HTTP_ALLOWED_HOSTS: "Evals.test, other.test:8443" };
  await using server = await httpServer({ env: { ...env, LOG_LEVEL: "debug" } });
  const authorization = "Bearer s3cret";
  const status = async (headers, body) => (await rawPost(server.url, { authorization, ...headers }, body)).status();

  await t.step("/healthz needs no token", async () => {
    assert.deepEqual(await (await fetch(new URL("/healthz", server.url))).json(), { status: "ok", version: VERSION });
    assert.equal(await statusOf(fetch(new URL("/", server.url))), 404);
  });

  await t.step("the token", async () => {
    assert.equal(await statusOf(server.post(PING)), 401);
    for (const wrong of ["Bearer s3cre", "Bearer s3cret2", "s3cret", "Bearer"]) {
      assert.equal(await status({ authorization: wrong }), 401, wrong);
    }
    await using mcp = await httpClient(server.url, { authorization: "bearer s3cret" });
    assert.equal((await mcp.call("evaluate_retrieval", SMALL)).metrics.mrr, 0.5);
    assert.doesNotMatch(server.log.join("\n"), /s3cret/);
  });

  await t.step("Host and Origin", async () => {
    for (const host of ["localhost:3333", "[::1]", "evals.test:80", "other.test:8443"]) {
      assert.equal(await status({ host, origin: `http://${host}` }), 200, host);
    }
    for (const host of ["foreign.test", "localhost.foreign.test", "other.test:1", "foreign.test@localhost"]) {
      assert.equal(await status({ host }), 403, host);
      assert.equal(await status({ origin: `https://${host}` }), 403, host);
    }
    assert.equal(await status({ origin: "null" }), 403);
  });

  await t.step("only POST, with no session", async () => {
    for (const method of ["GET", "DELETE", "OPTIONS"]) {
      assert.equal(await statusOf(fetch(server.url, { method, headers: { authorization, ...POST_HEADERS } })), 405);
    }
    const response = await server.post(toolCall("evaluate_retrieval", SMALL), { headers: { authorization } });
    assert.equal(response.headers.get("mcp-session-id"), null);
    assert.equal((await response.json()).result.structuredContent.metrics.mrr, 0.5);
  });

  await t.step("the body", async () => {
    assert.equal(await status({}, "{"), 400);
    assert.equal(await status({ "content-length": 9 * 2 ** 20 }, ""), 413);
    const chunked = ReadableStream.from([new Uint8Array(8 * 2 ** 20 + 1)]);
    assert.equal(await statusOf(server.post(chunked, { headers: { authorization } })), 413);
    const long = JSON.stringify(toolCall("evaluate_retrieval", { qrels: { q: ["A"] }, run: { q: ["B", "A"] } }))
      .replaceAll('"A"', "9007199254740993").replace('"B"', "9007199254740992");
    const { result } = await (await server.post(long, { headers: { authorization } })).json();
    assert.equal(result.structuredContent.metrics.mrr, 0.5);
  });

  await t.step("calls in flight", async () => {
    const unfinished = () => rawPost(server.url, { authorization, "content-length": 10 }, "");
    const held = await Promise.all(Array.from({ length: 128 }, unfinished));
    while (await status() !== 503) held.push(await unfinished());
    assert.equal(await statusOf(fetch(new URL("/healthz", server.url))), 200);
    held.forEach((request) => request.close());
    for (let answer; (answer = await status()) !== 200;) assert.equal(answer, 503);
  });

  await t.step("a port in use is exit 2", async () => {
    const taken = { EVALSMITH_HTTP_PORT: new URL(server.url).port };
    assertRefused(await evalsmith(["mcp", "--http"], { env: taken }), /cannot serve .*EVALSMITH_HTTP_PORT/);
  });
});

Deno.test("a heavy call stalls nothing, and ends when its client leaves", async () => {
  await using server = await httpServer({ env: { LOG_LEVEL: "debug" } });
  await using mcp = await httpClient(server.url);
  const leaving = new AbortController();
  const heavy = server.post(toolCall("compare_configs", HEAVY), { signal: leaving.signal })
    .then((response) => response.json());
  await server.logged(/"compare_configs".*"called"/);
  assert.equal(await statusOf(fetch(new URL("/healthz", server.url))), 200);
  assert.equal((await mcp.call("evaluate_retrieval", SMALL)).metrics.mrr, 0.5);
  leaving.abort();
  await assert.rejects(heavy, { name: "AbortError" });
  assert.equal((await server.logged(/"compare_configs".*"answered"/)).isError, true);
});

Deno.test("work past the limits is refused or stopped, and the server goes on", async () => {
  await using mcp = await stdioClient({ env: { EVALSMITH_CALL_TIMEOUT: "0.2" } });
  assert.match(await mcp.error("compare_configs", HEAVY), /^InternalError: .*limit of 0.2 s/);
  await mcp.client.ping();

  await using patient = await stdioClient();
  const configs = [...HEAVY.configs, { ...HEAVY.configs[0], name: "third" }];
  assert.match(await patient.error("compare_configs", { ...HEAVY, configs }), /^InvalidParams: too much work/);
});

Deno.test("SIGTERM lets the calls in flight finish", { ignore: Deno.build.os === "windows" }, async () => {
  const asked = Promise.withResolvers();
  const released = Promise.withResolvers();
  await using judge = scriptedEndpoint(() => {
    asked.resolve();
    return released.promise;
  });
  await using server = await httpServer({ env: { EVALSMITH_JUDGE_BASE_URL: judge.url, EVALSMITH_JUDGE_MODEL: "m" } });
  const response = server.post(toolCall("detect_prompt_regression", JUDGED));
  await asked.promise;
  await using mcp = await httpClient(server.url);
  await mcp.call("evaluate_retrieval", SMALL);
  server.child.kill("SIGTERM");
  await server.logged(/draining/);
  released.resolve('{"winner": "tie", "reason": "alike"}');
  assert.equal((await (await response).json()).result.structuredContent.judge.tie, 1);
  assert.equal((await server.ended).code, 0);
  for (const line of server.log) assert.match(line, /^\{"level"/);
});
