import assert from "node:assert/strict";
import { Ajv } from "ajv";
import { parse as parseJsonc } from "jsonc-parser";
import { parse } from "yaml";
import { SUITE_FILES } from "../../examples/suite_files.ts";
import { SWEEP_FILES } from "../../examples/sweep_files.ts";
import { assertRefused, evalsmith } from "../support/cli.ts";

async function validatorOf(kind) {
  const { code, stdout, stderr } = await evalsmith(["schema", kind]);
  assert.equal(code, 0, stderr);
  return new Ajv({ allowUnionTypes: true }).compile(JSON.parse(stdout));
}

Deno.test("the suite schema accepts suites as they are written, and flags mistakes", async () => {
  const isValid = await validatorOf("suite");
  const retrieval = { qrels: "qrels.txt", run: "run.txt" };
  const configs = [{ name: "a", run: "a.txt" }, { name: "b", run: "b.txt" }];
  for (
    const suite of [parse(SUITE_FILES["evalsmith.yaml"]), {
      $schema: "s.json",
      retrieval: { ...retrieval, k: 5 },
      compare: { configs },
    }]
  ) {
    assert.ok(isValid(suite), JSON.stringify(isValid.errors));
  }
  const mistakes = [
    { retreival: retrieval },
    { retrieval: { qrels: "qrels.txt" } },
    { retrieval: { ...retrieval, orderBy: "size" } },
    { retrieval, gates: { mrr: "high" } },
  ];
  for (const suite of mistakes) assert.ok(!isValid(suite), JSON.stringify(suite));
});

Deno.test("the sweep schema accepts the example configs, and flags mistakes", async () => {
  const isValid = await validatorOf("sweep");
  const config = parseJsonc(SWEEP_FILES["config.json"]);
  for (const sweep of [config, parse(SWEEP_FILES["sweep/ollama.yaml"]), parse(SWEEP_FILES["sweep/openrouter.yaml"])]) {
    assert.ok(isValid(sweep), JSON.stringify(isValid.errors));
  }
  for (const mistake of [{ models: [] }, { run: { repeat: 2 } }, { profiles: undefined }]) {
    assert.ok(!isValid({ ...config, ...mistake }), JSON.stringify(mistake));
  }
});

Deno.test("an unknown kind of schema lists the choices", async () => {
  assertRefused(await evalsmith(["schema", "qrels"]), /suite, sweep/);
});
