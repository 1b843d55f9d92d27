import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { relative } from "node:path";
import { folder, ROOT } from "../support/cli.ts";
import { assertWorks, namesIn, needs } from "./support.ts";

Deno.test("deno task install outlives the clone and Deno, where deno compile cannot run", needs(), async () => {
  using dir = folder({ "it's a bin/.evalsmith-files-earlier/deno": "old", "it's a bin/other": "kept" });
  const filter = (path) => !/^(\.git|dist|tests|docs|node_modules)$/.test(relative(ROOT, path));
  cpSync(ROOT, dir.file("clone"), { recursive: true, filter });

  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["task", "install"],
    cwd: dir.file("clone"),
    // Told to use a base runtime that is not there, deno compile fails without trying to download one.
    env: { EVALSMITH_INSTALL_DIR: "../it's a bin", DENORT_BIN: dir.file("absent"), INIT_CWD: dir.file("clone") },
  }).output();
  assert.equal(code, 0, new TextDecoder().decode(stderr));
  // It looks for the runtime last, so it has accepted the flags and found every module.
  assert.match(new TextDecoder().decode(stderr), /Could not find denort.*deno compile cannot run here/s);
  assert.match(new TextDecoder().decode(stdout), /Installed evalsmith \d/);
  assert.match(namesIn(dir.file("it's a bin")).join(" "), /^\.evalsmith-files-[\da-f]{8} evalsmith other$/);

  Deno.removeSync(dir.file("clone"), { recursive: true });
  assert.ok(!dir.read("it's a bin/evalsmith").includes(Deno.execPath()));
  await assertWorks(dir.file("it's a bin/evalsmith"), { PATH: "" });
});
