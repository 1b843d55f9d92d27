import assert from "node:assert/strict";
import { join } from "node:path";
import { assertClose } from "../support/assert.ts";
import { evalsmithJson, REAL_DATA } from "../support/cli.ts";

/** The published figures have four decimals. */
const ROUNDING = 0.5e-4 + 1e-9;

Deno.test("TREC DL 2019 and NIST's files give trec_eval's figures", { ignore: !REAL_DATA }, async () => {
  const known = JSON.parse(await Deno.readTextFile(join(REAL_DATA, "retrieval-expected.json")));
  assert.ok(known.length > 0);
  for (const { qrels, run, level, metrics } of known) {
    const flags = ["--metrics", Object.keys(metrics).join(), "--level", String(level), "--empty-queries", "zero"];
    const { result } = await evalsmithJson(["retrieval", qrels, run, ...flags], { cwd: REAL_DATA });
    for (const [name, value] of Object.entries(metrics)) {
      assertClose(result.retrieval.metrics[name], value, ROUNDING, `${run} ${name} at level ${level}`);
    }
  }
});

Deno.test("the help-centre suite gives its known metrics, intervals and p", { ignore: !REAL_DATA }, async () => {
  const { code, result: { retrieval, comparison } } = await evalsmithJson([
    "run",
    join(REAL_DATA, "help-centre", "evalsmith.yaml"),
  ]);
  const shown = (...values) => values.map((value) => value.toFixed(4)).join(" ");
  const atK = (k) =>
    shown(...["recall", "precision", "ndcg", "hit_rate"].map((name) => retrieval.metrics[`${name}@${k}`]));
  assert.equal(code, 0);
  assert.equal(shown(retrieval.metrics.mrr), "0.8403");
  assert.deepEqual([1, 3, 5, 10].map(atK), [
    "0.4583 0.7500 0.6667 0.7500",
    "0.7500 0.4167 0.7442 0.9167",
    "0.9167 0.3000 0.8059 1.0000",
    "1.0000 0.1667 0.8285 1.0000",
  ]);
  assert.deepEqual(
    comparison.configs.map(({ name, interval: { mean, low, high } }) => `${name} ${shown(mean, low, high)}`),
    [
      "hybrid+rerank 0.9588 0.8950 1.0000",
      "hybrid 0.8059 0.6875 0.9141",
      "bm25 0.5596 0.3782 0.7354",
    ],
  );
  const { delta, pValue, significant } = comparison;
  assert.deepEqual([shown(delta.mean, delta.low, delta.high), pValue, significant], [
    "0.1528 0.0692 0.2506",
    0.00390625,
    true,
  ]);
});
