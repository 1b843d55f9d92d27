import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { WORKER_NAME } from "../../core/ranking/threads/pieces_worker.ts";
import { bundleFiles, DIST } from "../../scripts/deno.ts";
import { folder, ROOT } from "../support/cli.ts";
import { namesIn, needs } from "./support.ts";

const BUILD =
  `import { compile } from "./scripts/release/executable.ts"; await compile(Deno.build.target, Deno.args[0]);`;

/** The longest stretch of a file that is spelt the same inside a JavaScript string. */
const sampleOf = (path) =>
  Deno.readTextFileSync(path).match(/[\w .,:;(){}=-]+/g).reduce((best, run) => run.length > best.length ? run : best);

// With the ordinary deno as its base runtime, deno compile needs no download. What it writes does not run.
Deno.test("the executable embeds every chunk, the worker and the assets", needs(), async () => {
  using dir = folder();
  const { code, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["eval", BUILD, dir.path],
    cwd: ROOT,
    env: { DENORT_BIN: Deno.execPath() },
  }).output();
  assert.equal(code, 0, new TextDecoder().decode(stderr));

  // Searching the runtime too would take seconds.
  const executable = Buffer.from(Deno.readFileSync(dir.file("evalsmith")).buffer);
  const entry = executable.indexOf(Deno.readFileSync(join(DIST, "main.js")));
  assert.ok(entry >= 0, "main.js");
  const embedded = executable.subarray(Math.max(0, entry - 8e6), entry + 8e6);

  for (const name of bundleFiles()) {
    assert.ok(embedded.includes(name) && embedded.includes(Deno.readFileSync(join(DIST, name))), name);
  }
  assert.ok(embedded.includes(JSON.stringify(WORKER_NAME)), "the run reader's worker");
  const page = join(ROOT, "core", "report", "page");
  const styles = namesIn(join(page, "styles")).map((name) => join(page, "styles", name));
  for (const path of [...styles, join(page, "script.generated.txt"), join(ROOT, "examples", "evalsmith.yaml")]) {
    assert.ok(embedded.includes(sampleOf(path)), path);
  }
});
