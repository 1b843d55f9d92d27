import assert from "node:assert/strict";
import { pathSource } from "../../../core/input/source.ts";
import { loadEnvironment } from "../../../harness/providers/environment.ts";
import { folder } from "../../support/cli.ts";

async function environmentOf(dotEnv, settings = {}) {
  using dir = folder();
  Deno.writeTextFileSync(dir.file(".env"), dotEnv);
  return await loadEnvironment({ source: pathSource(dir.file("suite.yaml")), ...settings });
}

Deno.test("a .env is read whatever its line ends", async () => {
  for (const end of ["\n", "\r\n", "\r"]) {
    const { get } = await environmentOf(["\ufeffFIRST=1", "# a note", 'SECOND="2"', ""].join(end));
    assert.deepEqual([get("FIRST"), get("SECOND")], ["1", "2"]);
  }
});

Deno.test("strings, lists and maps are expanded, with the task's folder first", async () => {
  const { expand } = await environmentOf("FIRST=1\nTASK_DIR=other");
  assert.equal(expand("${TASK_DIR}/${FIRST}", "cwd", "/tmp/$&"), "/tmp/$&/1");
  assert.deepEqual(expand({ args: ["$FIRST", 2, null] }, "stdio"), { args: ["1", 2, null] });
  assert.throws(() => expand(["${NOT_SET_ANYWHERE}"], "args"), /NOT_SET_ANYWHERE is not set, and args needs it/);
});

Deno.test("every named variable and every URL's password is redacted, but no placeholder", async () => {
  const { redact } = await environmentOf("DB_URL=postgres://app:Hunter%402222@db/x\nTENANT=Acme-North\nMODE=test", {
    mcp: { stdio: { args: ["${TENANT}", "${MODE}"], env: { DB: "${DB_URL}" } } },
  });
  assert.equal(
    redact("postgres://app:Hunter%402222@db/x Hunter@2222 Acme-North test redis://:pw@cache"),
    "[redacted] [redacted] [redacted] test redis://:[redacted]@cache",
  );
  const harmless = 'http://host:8080/a@b http://host:80,me@example.com {"url":"http://host:80","to":"me@example.com"}';
  assert.equal(redact(harmless), harmless);
});

Deno.test("a provider's key may go to a target, but nowhere in an MCP server's settings", async () => {
  const providers = { p: { api_key_env: "P_KEY" } };
  await assert.rejects(environmentOf("", { providers, mcp: { stdio: { args: ["--key=${P_KEY}"] } } }), /never given/);
  const { expand } = await environmentOf("P_KEY=k", { providers, targets: [{ env: { KEY: "${P_KEY}" } }] });
  assert.equal(expand("${P_KEY}", "env"), "k");
});
