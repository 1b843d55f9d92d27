import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import process from "node:process";
import { assertRefused, folder } from "../support/cli.ts";
import { calling, completion, scriptedEndpoint } from "../support/endpoint.ts";
import { toolServer } from "../support/sweep.ts";

const LIVE = ["run", "--live"];
const NOT_WINDOWS = { ignore: Deno.build.os === "windows" };
const CASES = [{ id: "a", input: "Refund?", tags: ["billing"], checks: [{ type: "contains", value: "yes" }] }];

function project({ url }) {
  const dir = folder({ "cases.json": CASES });
  const configure = ({ provider, target, ...more } = {}) =>
    dir.write("evalsmith.yaml", {
      providers: { local: { base_url: url, ...provider } },
      cases: "cases.json",
      target: { model: { id: "small" }, ...target },
      ...more,
    });
  configure();
  const recordings = () => readdirSync(dir.file("recordings")).map((name) => `recordings/${name}`);
  return Object.assign(dir, { configure, recordings });
}

Deno.test("a reply is not replayed after its provider's headers or query changed, but a key may change", async () => {
  await using endpoint = scriptedEndpoint(() => "yes");
  using dir = project(endpoint);
  const extra_headers = { "X-Route": "blue", "X-Api-Key": "typed-in-0123456789", "X-Team": "${TEAM}" };
  const provider = { extra_headers, query: { "api-version": "1" } };
  dir.configure({ provider });
  assert.equal((await dir.run(LIVE, { env: { TEAM: "from-env-0123456789" } })).code, 0);
  assert.doesNotMatch(dir.read(dir.recordings()[0]), /0123456789|blue|Refund/);

  dir.configure({ provider: { ...provider, extra_headers: { ...extra_headers, "X-Api-Key": "another-key-98765" } } });
  assert.equal((await dir.run(["run"])).code, 0);
  const changes = [
    { extra_headers: { ...extra_headers, "X-Route": "green" } },
    { base_url: `${endpoint.url}?deployment=b` },
    { query: { "api-version": "2" } },
  ];
  for (const change of changes) {
    dir.configure({ provider: { ...provider, ...change } });
    assertRefused(await dir.run(["run"]), /headers or query changed/);
  }
  assert.equal((await dir.run([...LIVE, "--reuse"], { env: { TEAM: "from-env-0123456789" } })).code, 0);
  assert.deepEqual([(await dir.run(["run"])).code, endpoint.requests.length], [0, 2]);
});

Deno.test("a server on another local port is replayed, but asked afresh under --reuse", async () => {
  await using first = scriptedEndpoint(() => "yes");
  await using second = scriptedEndpoint(() => "no");
  using dir = project(first);
  await dir.run(LIVE);
  assert.deepEqual([(await dir.run([...LIVE, "--reuse"])).code, first.requests.length], [0, 1]);
  dir.configure({ provider: { base_url: second.url } });
  assert.equal((await dir.run(["run"])).code, 0);
  assert.deepEqual([(await dir.run([...LIVE, "--reuse"])).code, second.requests.length], [1, 1]);
});

Deno.test("a miss shows the first text that differed, and run.mask disregards it", async () => {
  await using endpoint = scriptedEndpoint(() => "yes");
  using dir = project(endpoint);
  const target = { system: "system.txt" };
  const systemAt = (time, rule = "Be kind.") => dir.write("system.txt", `You help.\nIt is ${time}.\n${rule}`);
  dir.configure({ target });
  systemAt("09:00");
  await dir.run(LIVE);
  systemAt("09:01");
  assertRefused(await dir.run(["run"]), /first differs in the system text "It is 09:01\."/, /run\.mask/);

  dir.configure({ target, run: { mask: ["\\d\\d:\\d\\d"] } });
  await dir.run([...LIVE, "--reuse"]);
  assert.match(endpoint.requests[1].text, /09:01/);
  systemAt("09:02");
  assert.equal((await dir.run(["run"])).code, 0);
  systemAt("09:03", "Be curt.");
  assertRefused(await dir.run(["run"]), /first differs in the system text "Be curt\."/);
  for (const pattern of ["(", ".*"]) {
    dir.configure({ target, run: { mask: [pattern] } });
    assertRefused(await dir.run(["run"]), /mask.*must be a regex for part of a text/);
  }
});

Deno.test("the order of a server's tools makes no difference, and their names do", async () => {
  await using endpoint = scriptedEndpoint(({ body }) =>
    body.messages.at(-1).role === "tool" ? "yes" : completion(calling(["search"]))
  );
  using dir = project(endpoint);
  const requestsWith = async (...tools) => {
    dir.configure({ target: { mcp: { stdio: toolServer({ tools }), isolate: "none" } } });
    const { code, stderr } = await dir.run([...LIVE, "--reuse"]);
    assert.equal(code, 0, stderr);
    return endpoint.requests.splice(0).length;
  };
  assert.equal(await requestsWith("search", "lookup"), 2);
  assert.equal(await requestsWith("lookup", "search"), 0);
  assert.equal(await requestsWith("search"), 2);
});

Deno.test("recordings respect the umask", NOT_WINDOWS, async () => {
  await using endpoint = scriptedEndpoint(() => "yes");
  using dir = project(endpoint);
  await dir.run(LIVE);
  assert.equal(Deno.statSync(dir.file(dir.recordings()[0])).mode & 0o777, 0o666 & ~process.umask());
});

Deno.test("a mistyped tag or a path that cannot be written is found before the first call", async () => {
  await using endpoint = scriptedEndpoint(() => "yes");
  using dir = project(endpoint);
  const mistakes = [
    [["--fail-under", "pass_rate:biling=1"], /biling/],
    [["--fail-on-drop", "pass_rate:biling", "--baseline", "none"], /biling/],
    [["--save", "cases.json/out"], /cannot write/],
    [["--outdir", "cases.json/out"], /cannot write/],
  ];
  for (const [flags, message] of mistakes) {
    assertRefused(await dir.run([...LIVE, ...flags]), message);
    assert.equal(endpoint.requests.length, 0, flags[0]);
  }
});
