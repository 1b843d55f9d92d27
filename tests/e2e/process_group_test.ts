import assert from "node:assert/strict";
import { folder } from "../support/cli.ts";
import { questions, sweepFolder, toolServer } from "../support/sweep.ts";

const NOT_WINDOWS = { ignore: Deno.build.os === "windows" };

/** A program that first starts a helper which holds no pipe, ignores SIGTERM and would outlive it. */
function withHelper(pidFile, { command, args }) {
  const script = `(trap '' TERM; exec sleep 60) </dev/null >/dev/null 2>&1 & echo $! >>"$0"; exec "$@"`;
  return { command: "sh", args: ["-c", script, pidFile, command, ...args] };
}

async function assertEnded(pids, atLeast) {
  const list = pids.trim().split("\n");
  assert.ok(list.length >= atLeast);
  const { stdout } = await new Deno.Command("ps", { args: ["-o", "stat=", "-p", list.join(",")] }).output();
  assert.deepEqual(new TextDecoder().decode(stdout).split("\n").filter((state) => /^\s*[^Z\s]/.test(state)), []);
}

Deno.test("an isolated sweep leaves nothing that its servers started", NOT_WINDOWS, async () => {
  await using place = sweepFolder({ judge: null, asked: questions(3) });
  place.edit(({ mcp }) => Object.assign(mcp, { stdio: withHelper(place.file("pids"), toolServer()), isolate: "task" }));
  const { code, stderr } = await place.run(["sweep"]);
  assert.equal(code, 0, stderr);
  await assertEnded(place.read("pids"), 3);
});

Deno.test("nor does a command, a tool's server or one that crashes", NOT_WINDOWS, async () => {
  using dir = folder({ "cases.json": [{ id: "a", input: "x", checks: [{ type: "contains", value: "found" }] }] });
  const { command, args } = withHelper(dir.file("pids"), { command: "echo", args: ['{"id":"a","output":"found"}'] });
  const tool = { mcp: { stdio: withHelper(dir.file("pids"), toolServer()) }, tool: "search" };
  const targets = [
    [{ command: [command, ...args] }, 0],
    [{ ...tool, args: { query: "{{input}}" } }, 0],
    [{ ...tool, args: { query: "{{input}}", crash: true } }, 2],
  ];
  for (const [target, exitCode] of targets) {
    dir.write("evalsmith.yaml", { cases: "cases.json", target, run: { retries: 0 } });
    const { code, stderr } = await dir.run(["run", "--live"]);
    assert.equal(code, exitCode, stderr);
  }
  await assertEnded(dir.read("pids"), 3);
});
