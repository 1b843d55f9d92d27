// scripts/trec_eval_fixtures.ts wrote the files in trec_eval/. Each .tsv is the output of trec_eval 9.0.8 with -c -q.
import assert from "node:assert/strict";
import { join } from "node:path";
import { assertClose } from "../support/assert.ts";
import { evalsmithJson, ROOT } from "../support/cli.ts";

const FOLDER = join(ROOT, "tests", "e2e", "trec_eval");
/** trec_eval prints four decimals. */
const ROUNDING = 0.5e-4 + 1e-9;
const NAMES = {
  recip_rank: "mrr",
  Rprec: "r_precision",
  P: "precision",
  ndcg_cut: "ndcg",
  map_cut: "map",
  success: "hit_rate",
};

function metricOf(measure) {
  const [, name, cutoff] = /^(.*?)(?:_(\d+))?$/.exec(measure);
  return (NAMES[name] ?? name) + (cutoff ? `@${cutoff}` : "");
}

const SETTINGS = { level_1: [], level_2: ["--level", "2"], judged_only: ["--judged-only"] };

for (const [name, flags] of Object.entries(SETTINGS)) {
  Deno.test(`every query and mean equals trec_eval's: ${name}`, async () => {
    const rows = Deno.readTextFileSync(join(FOLDER, `${name}.tsv`)).trim().split("\n").map((line) => line.split("\t"));
    const metrics = [...new Set(rows.map(([measure]) => metricOf(measure)))];
    assert.equal(metrics.length, 19);
    const args = ["retrieval", "qrels.txt", "run.txt", "--metrics", metrics.join(), "--empty-queries", "zero"];
    const { result: { retrieval } } = await evalsmithJson([...args, ...flags], { cwd: FOLDER });
    for (const [measure, query, value] of rows) {
      const ours = query === "all" ? retrieval : retrieval.perQuery.find(({ queryId }) => queryId === query);
      assertClose(ours.metrics[metricOf(measure)], Number(value), ROUNDING, `${measure} of ${query}`);
    }
  });
}
