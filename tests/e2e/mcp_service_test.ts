import assert from "node:assert/strict";
import { readLines } from "../../mcp/lines.ts";
import { EVALSMITH, folder } from "../support/cli.ts";
import { scriptedEndpoint, stalled } from "../support/endpoint.ts";
import { httpClient, httpServer, stdioClient, toolCall } from "../support/mcp_client.ts";

const JUDGED = {
  golden: [{ id: "a", input: "Greet.", checks: [{ type: "contains", value: "Hello" }] }],
  baseline: { a: "Hello" },
  candidate: { a: "Hello there" },
  judge: { enabled: true },
};

Deno.test("run_suite runs the root's suite when there is one, and says which ran", async () => {
  using dir = folder({ "qrels.json": { q: ["a"] }, "run.json": { q: ["x", "a"] } });
  await using mcp = await stdioClient({ cwd: dir.path });
  assert.partialDeepStrictEqual(await mcp.call("run_suite"), { suite: "built-in example", passed: true });
  dir.write("evalsmith.yaml", "retrieval: { qrels: qrels.json, run: run.json }\ngates: { mrr: 0.9 }");
  assert.partialDeepStrictEqual(await mcp.call("run_suite"), { suite: "evalsmith.yaml", passed: false });
  dir.write("evalsmith.yaml", "retrieval: 3");
  assert.match(await mcp.error("run_suite"), /^InvalidParams: evalsmith.yaml/);
});

Deno.test("a path outside the root is refused by its text, wherever it leads", async () => {
  using dir = folder({ "root/qrels.json": { q: ["a"] } });
  Deno.symlinkSync(dir.file("root"), dir.file("link"), { type: "dir" });
  await using mcp = await stdioClient({ cwd: dir.file("root") });
  const args = { qrelsPath: "../link/qrels.json", run: { q: ["a"] } };
  assert.match(await mcp.error("evaluate_retrieval", args), /EVALSMITH_ROOT/);
});

Deno.test("a client that asks for progress gets it on both transports", async () => {
  await using judge = scriptedEndpoint(stalled);
  const env = { EVALSMITH_JUDGE_BASE_URL: judge.url, EVALSMITH_JUDGE_MODEL: "m" };
  using empty = folder();
  await using server = await httpServer({ env, cwd: empty.path });
  await using overHttp = await httpClient(server.url);
  await using overStdio = await stdioClient({ env, cwd: empty.path });
  await Promise.all([overHttp, overStdio].map(async ({ client }) => {
    const quick = await client.callTool({ name: "run_suite" }, undefined, { onprogress() {} });
    assert.equal(quick.structuredContent.passed, true);
    const seen = [];
    const enough = new AbortController();
    const onprogress = ({ progress }) => seen.push(progress) === 2 && enough.abort();
    const call = { name: "detect_prompt_regression", arguments: JUDGED };
    await assert.rejects(client.callTool(call, undefined, { onprogress, signal: enough.signal }));
    assert.deepEqual(seen, [1, 2]);
  }));
});

Deno.test("a half-sent request does not hold up SIGTERM", { ignore: Deno.build.os === "windows" }, async () => {
  await using server = await httpServer();
  const { hostname, host, port } = new URL(server.url);
  const send = async (text) => {
    const connection = await Deno.connect({ hostname, port: Number(port) });
    await connection.write(new TextEncoder().encode(`POST /mcp HTTP/1.1\r\nHost: ${host}\r\n${text}`));
    return connection;
  };
  using _halfHeaders = await send("Content-");
  using halfBody = await send("Content-Type: application/json\r\nContent-Length: 100\r\n\r\n{");
  await (await fetch(new URL("/healthz", server.url))).text();
  server.child.kill("SIGTERM");
  assert.equal((await server.ended).code, 0);
  const reply = new Uint8Array(100);
  await halfBody.read(reply);
  assert.match(new TextDecoder().decode(reply), /^HTTP\/1.1 503/);
});

Deno.test(
  "a server whose executable is replaced still starts workers",
  { ignore: Deno.build.os !== "linux" },
  async () => {
    using dir = folder();
    const install = () => {
      Deno.copyFileSync(EVALSMITH[0], dir.file("download"));
      Deno.renameSync(dir.file("download"), dir.file("program"));
    };
    install();
    const asked = Promise.withResolvers();
    await using judge = scriptedEndpoint((request) => {
      asked.resolve();
      return stalled(request);
    });
    await using child = new Deno.Command(dir.file("program"), {
      args: [...EVALSMITH.slice(1), "mcp"],
      cwd: dir.path,
      env: { EVALSMITH_JUDGE_BASE_URL: judge.url, EVALSMITH_JUDGE_MODEL: "m", LOG_LEVEL: "silent" },
      stdin: "piped",
      stdout: "piped",
    }).spawn();
    const input = child.stdin.getWriter();
    const send = (message) => input.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`));
    await send(toolCall("detect_prompt_regression", JUDGED, 1));
    await asked.promise;
    install();
    // The first worker is busy, so this call needs a new one.
    await send(toolCall("run_suite", {}, 2));
    for await (const line of readLines(child.stdout)) {
      assert.partialDeepStrictEqual(JSON.parse(String(line)), {
        id: 2,
        result: { structuredContent: { passed: true } },
      });
      break;
    }
    await input.close();
    child.kill("SIGINT");
  },
);
