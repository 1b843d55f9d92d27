import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { assertRefused, folder } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";
import { stdioClient } from "../support/mcp_client.ts";

const CASES = ["refund", "invoice"].map((id) => ({ id, input: id, checks: [{ type: "contains", value: "yes" }] }));

function project({ url }) {
  return folder({
    "cases.json": CASES,
    "prompt.txt": "Kindly: {{input}}",
    "evalsmith.yaml": {
      providers: { local: { base_url: url } },
      cases: "cases.json",
      target: { model: { id: "small" }, prompt: "prompt.txt" },
    },
  });
}

const model = () => scriptedEndpoint(({ body }) => body.messages.at(-1).content === "Curtly: refund" ? "no" : "yes");

Deno.test("under --live an assistant breaks a prompt, sees which case broke and confirms the fix", async () => {
  await using endpoint = model();
  using place = project(endpoint);
  await using live = await stdioClient({ cwd: place.path, flags: ["--live"] });
  assert.equal((await live.call("run_suite")).status, "pass");

  place.write("prompt.txt", "Curtly: {{input}}");
  const broken = await live.call("run_suite");
  assert.deepEqual([broken.status, broken.cases.failures.map(({ qid }) => qid)], ["fail", ["refund"]]);
  assert.deepEqual([broken.cases.rows.map(({ qid }) => qid), broken.cases.omitted.rows], [["refund"], 1]);
  const { report, ...rest } = await live.call("run_suite", { explain: "invoice" });
  assert.match(report, /## invoice[^]*Answer: yes/);
  assert.deepEqual(rest, { suite: "evalsmith.yaml", passed: false, status: "fail" });
  assert.match(await live.error("run_suite", { explain: "absent" }), /no case has the id "absent"/);

  place.write("prompt.txt", "Kindly: {{input}}");
  assert.equal((await live.call("run_suite")).status, "pass");
  assert.equal(endpoint.requests.length, 4);
  const writing = live.tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name);
  assert.deepEqual(writing, ["run_suite"]);
});

Deno.test("without --live, run_suite replays, asks nothing and reads no recording outside the root", async () => {
  await using endpoint = model();
  using place = project(endpoint);
  await using server = await stdioClient({ env: { EVALSMITH_ROOT: place.path } });
  assert.match(await server.error("run_suite", {}), /no recorded reply/);
  assert.equal((await place.run(["run", "--live"])).code, 0);
  assert.equal((await server.call("run_suite")).status, "pass");
  assert.equal(endpoint.requests.length, 2);
  assert.ok(server.tools.every(({ annotations }) => annotations.readOnlyHint));

  using elsewhere = folder();
  Deno.renameSync(place.file("recordings"), elsewhere.file("recordings"));
  symlinkSync(elsewhere.file("recordings"), place.file("recordings"));
  assert.match(await server.error("run_suite", {}), /outside the server's root/);
});

Deno.test("a command runs only for a server started with --live, which HTTP refuses", async () => {
  const script = 'Deno.writeTextFileSync("ran", ""); for (const id of ["refund", "invoice"]) ' +
    'console.log(JSON.stringify({ id, output: "yes" }))';
  const target = { command: [Deno.execPath(), "eval", "--no-config", script] };
  using place = folder({ "cases.json": CASES, "evalsmith.yaml": { cases: "cases.json", target } });
  await using plain = await stdioClient({ cwd: place.path });
  assert.match(await plain.error("run_suite", {}), /evalsmith mcp --live/);
  assert.ok(!existsSync(place.file("ran")));
  await using live = await stdioClient({ cwd: place.path, flags: ["--live"] });
  assert.equal((await live.call("run_suite")).status, "pass");
  assertRefused(await place.run(["mcp", "--live", "--http"]), /stdio only/);
  assertRefused(await place.run(["mcp", "--live"], { env: { EVALSMITH_TRANSPORT: "http" } }), /stdio only/);
});

Deno.test("the example never runs in place of a suite in a subfolder, and the tool list is short", async () => {
  using place = folder({
    "evals/evalsmith.yaml": {},
    ".ci/rag/evalsmith.yml": {},
    "node_modules/x/evalsmith.yaml": {},
  });
  await using server = await stdioClient({ cwd: place.path });
  assert.match(await server.error("run_suite", {}), /suites: \.ci.rag.evalsmith\.yml, evals.evalsmith\.yaml\.$/);
  assert.ok(JSON.stringify(server.tools).length <= 20_000);
  assert.ok(server.tools.every(({ outputSchema }) => Object.keys(outputSchema.properties).length > 0));
});

Deno.test("in the project that init writes, a pass names the suite that did not run, and a crash its file", async () => {
  using place = folder();
  await place.run(["init"]);
  await using live = await stdioClient({ cwd: place.path, flags: ["--live"] });
  const { status, otherSuites } = await live.call("run_suite");
  assert.deepEqual([status, otherSuites.map((path) => path.replace("\\", "/"))], ["pass", ["live/evalsmith.yaml"]]);
  place.write("live/app.mjs", "broken(");
  const crashed = await live.error("run_suite", { config: otherSuites[0] });
  assert.match(crashed, /error: app\.mjs: .*SyntaxError/);
  assert.doesNotMatch(crashed, /report this/);
});
