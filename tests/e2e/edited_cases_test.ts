import assert from "node:assert/strict";
import { folder } from "../support/cli.ts";

const INPUTS = ["refund", "invoice", "export"];
const has = (value) => ({ type: "contains", value });
const caseOf = (input, index) => ({ id: `${index}`, input, checks: [has(input)] });
const answer = ({ id, input }, more) => ({
  id,
  output: `${input} ok`,
  usage: { input_tokens: 90, output_tokens: 10 },
  ...more,
});

/** The outcome of a branch with these cases and outputs, against a main on which all three pass. */
async function against(cases, outputs, ...flags) {
  const main = INPUTS.map(caseOf);
  using place = folder({
    "cases.json": main,
    "outputs.json": main.map((one) => answer(one)),
    "evalsmith.yaml": {
      cases: "cases.json",
      target: "outputs.json",
      failOnDrop: ["pass_rate"],
      failOnRise: ["tokens=20%"],
    },
  });
  await place.run(["run", "--baseline", "none", "--report", "main.json"]);
  place.write("cases.json", cases);
  place.write("outputs.json", outputs);
  return await place.run(["run", "--baseline", "main.json", ...flags]);
}

Deno.test("an edited check hides no rise in tokens, and cached tokens count", async () => {
  const cases = INPUTS.map(caseOf).map((one, index) =>
    index > 0 ? { ...one, checks: [...one.checks, has("ok")] } : one
  );
  const usage = { input_tokens: 90, output_tokens: 10, cache_read_input_tokens: 300 };
  const { code, stdout } = await against(cases, cases.map((one, index) => answer(one, index > 0 && { usage })));
  assert.equal(code, 1);
  assert.match(stdout, /tokens rose from 100 to 300[^]*tokens went from 100 to 400/);
});

Deno.test("rewording a case hides no rise in tokens, with or without ids", async () => {
  const dear = { usage: { input_tokens: 900, output_tokens: 10 } };
  for (const [kept, prefix] of [[1, ""], [1, "new"], [0, ""]]) {
    const cases = INPUTS.map(caseOf).map((one, index) =>
      index < kept ? one : { ...one, id: prefix + one.id, input: `${one.input}?` }
    );
    const gateOf = async (more, ...flags) => {
      const outputs = cases.map((one, index) => answer(one, index >= kept && more));
      return JSON.parse((await against(cases, outputs, "--format", "json", ...flags)).stdout).baseline.gates[1];
    };
    assert.match((await gateOf(dear)).error, /it rose from 100 to \d+ with \d edited or removed cases/);
    assert.equal((await gateOf(dear, "--accept-changes")).passed, true);
    assert.equal((await gateOf({})).passed, true);
  }
});

Deno.test("renumbered rows pair by their inputs, so a new row passes and a broken one fails", async () => {
  const cases = ["new", ...INPUTS].map(caseOf);
  assert.equal((await against(cases, cases.map((one) => answer(one)))).code, 0);
  const broken = cases.map((one) => answer(one, one.input === "invoice" && { output: "no" }));
  assert.equal((await against(cases, broken)).code, 1);
});

Deno.test("--accept-changes excuses an answer that changed with its check, and not one that fails both", async () => {
  const cases = INPUTS.map(caseOf).with(0, { id: "0", input: "refund", checks: [has("money back")] });
  const saying = (output) => cases.map((one, index) => answer(one, index === 0 && { output }));
  assert.equal((await against(cases, saying("money back"))).code, 2);
  assert.equal((await against(cases, saying("money back"), "--accept-changes")).code, 0);
  assert.equal((await against(cases, saying("no"), "--accept-changes")).code, 1);
});

Deno.test("a report does not replace a document of the corpus", async () => {
  using place = folder({ "docs/a.md": "By card.", "labels.json": { q: ["a.md"] }, "run.json": { q: ["a.md"] } });
  const { code } = await place.run([
    "retrieval",
    "labels.json",
    "run.json",
    "--corpus",
    "docs",
    "--report",
    "docs/a.md",
  ]);
  assert.deepEqual([code, place.read("docs/a.md")], [2, "By card."]);
});
