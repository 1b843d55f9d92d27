import assert from "node:assert/strict";
import { assertInputError } from "../support/assert.ts";
import {
  callsThenAnswers,
  httpServer,
  isJudge,
  questions,
  sweepFolder,
  swept,
  toolResults,
  toolServer,
} from "../support/sweep.ts";

const offered = ({ body }) => body.tools.map(({ function: { name } }) => name);
const echoes = (...calls) => (request) => toolResults(request).join(" ") || callsThenAnswers(...calls)(request);
const finds = [{ type: "contains", value: "search found" }];

Deno.test("one model under two labels compares two servers", async () => {
  const { summary, row } = await swept({
    mcp: { stdio: toolServer({ tools: ["search"] }) },
    models: [{ id: "m", label: "main" }, { id: "m", label: "branch", mcp: { stdio: toolServer({ tools: ["find"] }) } }],
    asked: questions(8, { checks: finds, expected_calls: [{ tool: "search" }] }),
    model: echoes(["search"]),
    judge: null,
  });
  assert.equal(summary.profiles[0].verdict.winner, "main");
  assert.deepEqual([row.sweep.tools[0].name, row.sweep.models[1].tools[0].name], ["search", "find"]);
});

Deno.test("two servers that answer a call differently are not shared state", async () => {
  const server = (name) => ({ stdio: { ...toolServer({ tools: ["search"] }), env: { NAME: name } } });
  const { summary } = await swept({
    mcp: undefined,
    models: [{ id: "a", mcp: server("a") }, { id: "b", mcp: server("b") }],
    model: callsThenAnswers(["search", { env: true }]),
  });
  assert.deepEqual([summary.complete, summary.varying_tools], [true, undefined]);
});

Deno.test("a model's own keys replace only those, and a resume notices their change", async () => {
  await using place = sweepFolder({
    mcp: { stdio: toolServer({ tools: ["search", "fetch"], instructions: "Cite." }), tools: ["search"] },
    models: [{ id: "a" }, { id: "b", system_prompt: "Be long.", mcp: { tools: null, instructions: false } }],
  });
  await place.sweep();
  const first = (id) => place.requests.find(({ body }) => body.model === id);
  assert.deepEqual([offered(first("a")), offered(first("b"))], [["search"], ["search", "fetch"]]);
  assert.deepEqual(["a", "b"].map((id) => first(id).body.messages[0].content), ["Be brief.\n\nCite.", "Be long."]);
  assert.match(place.requests.filter(isJudge)[1].text, /Be long/);

  const resume = place.runsFiles()[0];
  assert.ok((await place.sweep({ resume })).passed);
  place.edit(({ models }) => models[1].mcp.tools = ["fetch"]);
  await assertInputError(() => place.sweep({ resume }), /tools changed/);
  place.edit(({ models }) => models[1].system_prompt = "Other.");
  await assertInputError(() => place.sweep({ resume }), /its own system_prompt/);
});

Deno.test({
  name: "servers whose commands reset the same state take turns",
  ignore: Deno.build.os === "windows",
  async fn() {
    await using place = sweepFolder({ asked: questions(2), run: { concurrency: 4 } });
    const log = place.file("log");
    place.edit((config) => {
      Object.assign(config.mcp, { isolate: "task", setup: `echo up >> ${log}`, teardown: `echo down >> ${log}` });
      config.models.push({ id: "b", mcp: { instructions: false } });
    });
    assert.ok((await place.sweep()).passed);
    assert.equal(place.read("log"), "up\ndown\n".repeat(6));
  },
});

Deno.test("a host's servers are offered together, and clashing tools get a prefix", async () => {
  await using remote = httpServer({ tools: ["search", "fetch"] });
  const mcpServers = {
    local: { ...toolServer({ tools: ["search", "save"] }), env: { MODE: "${EVALSMITH_UNSET:-plain}" }, timeout: 5 },
    remote: { type: "http", url: remote.url },
    off: { command: "no-such-program", disabled: true },
  };
  await using place = sweepFolder({
    mcp: { config: ".mcp.json" },
    files: { ".mcp.json": { mcpServers } },
    asked: questions(1, { forbid: "search" }),
    model: callsThenAnswers(["mcp__remote__search"], ["save", { env: true }]),
  });
  const { row, summary } = await place.sweep();
  assert.deepEqual(offered(place.requests[0]), ["mcp__local__search", "save", "mcp__remote__search", "fetch"]);
  const calls = remote.requests.filter(({ body }) => body?.method === "tools/call");
  assert.deepEqual(calls.map(({ body }) => body.params.name), ["search"]);
  const { MODE, cwd } = JSON.parse(toolResults(place.requests[1])[1]);
  assert.deepEqual([MODE, cwd], ["plain", place.path]);
  assert.deepEqual([summary.status, row.forbidden_calls], ["fail", ["mcp__remote__search"]]);

  place.edit(({ mcp }) => mcp.servers = ["local"]);
  assert.deepEqual((await place.dryRun()).data.tools.map(({ name }) => name), ["search", "save"]);
});

Deno.test("VS Code's servers are read, and isolated ones share their task's folder", async () => {
  const server = (tool) => ({ type: "stdio", ...toolServer({ tools: [tool] }), cwd: "${TASK_DIR}" });
  const servers = { a: server("save"), b: { ...server("load"), env: { ROOT: "${workspaceFolder}" } } };
  await using place = sweepFolder({
    mcp: { config: ".vscode/mcp.json", isolate: "task" },
    files: { ".vscode/mcp.json": `// Ours\n${JSON.stringify({ inputs: [], servers })}` },
    model: callsThenAnswers(["save", { write: "n", text: "kept" }], ["load", { read: "n" }], ["load", { env: true }]),
  });
  await place.sweep();
  const [, loaded, env] = toolResults(place.requests[1]);
  assert.deepEqual([loaded, JSON.parse(env).ROOT], ["kept", place.path]);
});

Deno.test("a host's config that cannot be used is refused with its place", async () => {
  const cases = [
    [{ servers: ["mane"] }, { command: "x" }, /\.mcp\.json:\d+: .*no server "mane".*Did you mean "main"/],
    [{}, { type: "sse", url: "http://localhost/sse" }, /\.mcp\.json:3: .*"sse" is not supported/],
    [{}, { command: "x", env: { KEY: "${input:key}" } }, /only its host can fill in \$\{input:key\}/],
    [{}, { command: "x", envFile: ".env" }, /envFile/],
    [{}, { command: "x", env: { A: "${env:EVALSMITH_UNSET}" } }, /EVALSMITH_UNSET is not set, and mcp.config: main/],
    [{}, { command: "x", env: { A: "${MODEL_KEY}" } }, /a provider's key/],
    [{}, {}, /needs a command or a url/],
    [{ stdio: { command: "x" } }, { command: "x" }, /cannot be used with config/],
  ];
  for (const [mcp, main, pattern] of cases) {
    await using place = sweepFolder({
      mcp: { config: ".mcp.json", ...mcp },
      provider: { api_key_env: "MODEL_KEY" },
      files: { ".mcp.json": { mcpServers: { main } } },
    });
    await assertInputError(() => place.dryRun(), pattern);
  }
});
