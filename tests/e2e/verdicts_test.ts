// Small made-up changes, harmful and harmless, each with the exit codes that are right for it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { folder, ROOT } from "../support/cli.ts";

const CASES = JSON.parse(Deno.readTextFileSync(join(ROOT, "tests", "cases", "verdicts.json")));

for (const { name, files, before = [], args, exit, says = "" } of CASES) {
  Deno.test(name, async () => {
    using dir = folder(files);
    for (const line of before) await dir.run(line.split(" "));
    const { code, stdout, stderr } = await dir.run(args.split(" "));
    assert.ok([exit].flat().includes(code), `exit ${code}, not ${exit}: ${stdout}${stderr}`);
    assert.doesNotMatch(stderr, /unknown (option|command)|failed unexpectedly/);
    assert.match(stdout + stderr, new RegExp(says, "i"));
  });
}
