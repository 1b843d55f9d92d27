import assert from "node:assert/strict";
import { readLines } from "../../mcp/lines.ts";
import { spawnEvalsmith } from "../support/cli.ts";
import { scriptedEndpoint, stalled } from "../support/endpoint.ts";
import { toolCall } from "../support/mcp_client.ts";

const ON_UNIX = { ignore: Deno.build.os === "windows" };

/** A stdio server whose worker waits for a judge that never answers. */
async function busyServer() {
  const asked = Promise.withResolvers();
  const judge = scriptedEndpoint((request) => {
    asked.resolve();
    return stalled(request);
  });
  const env = { EVALSMITH_JUDGE_BASE_URL: judge.url, EVALSMITH_JUDGE_MODEL: "m", LOG_LEVEL: "info" };
  const child = spawnEvalsmith(["mcp"], { stdin: "piped", env });
  const input = child.stdin.getWriter();
  const call = toolCall("detect_prompt_regression", {
    golden: [{ id: "a", input: "Greet.", checks: [{ type: "contains", value: "Hello" }] }],
    baseline: { a: "Hello" },
    candidate: { a: "Hello there" },
    judge: { enabled: true },
  });
  await input.write(new TextEncoder().encode(`${JSON.stringify(call)}\n`));
  await asked.promise;
  return { child, input, judge, [Symbol.asyncDispose]: judge[Symbol.asyncDispose] };
}

Deno.test("a signal after stdin has closed ends the calls in flight", ON_UNIX, async () => {
  await using server = await busyServer();
  const { child, input } = server;
  const reasons = [];
  await input.close();
  for await (const line of readLines(child.stderr)) {
    const { msg, reason } = JSON.parse(String(line));
    if (msg === "draining") child.kill("SIGTERM");
    if (reason) reasons.push(reason);
  }
  assert.deepEqual(reasons, ["signal"]);
  assert.match((await new Response(child.stdout).json()).result.content[0].text, /^InternalError: .*stopped/);
  assert.equal((await child.status).code, 0);
});

Deno.test("the worker of a killed server ends, and asks the judge no more", ON_UNIX, async () => {
  await using server = await busyServer();
  server.child.kill("SIGKILL");
  // The worker shares the server's stderr, so the output ends only when both have gone.
  const { stderr } = await server.child.output();
  assert.doesNotMatch(new TextDecoder().decode(stderr), /Broken ?pipe/i);
  assert.ok(server.judge.requests.length <= 2, "one request for each order of the pair");
  await server.input.close().catch(() => {});
});
