import assert from "node:assert/strict";
import { outlineOf } from "../../../../core/report/outline/outline.ts";
import { sweepReport } from "../../../../core/results/runs/report.ts";
import { collectRows } from "../../../../core/results/runs/row_index.ts";
import { summarise } from "../../../../core/results/runs/summary.ts";
import { jsonLines, madeUpRows } from "../../../../scripts/bench/reports/sweep_rows.ts";

const COSTS = { large: 0.008, medium: 0.002, small: 0.001, tiny: null };

/** The headline of a sweep in which each model always gets the score given, or else 1. */
function decided(scores, { gates = [], missing = 0 } = {}) {
  const rows = [...madeUpRows(60)].slice(missing).map((row) => {
    const score = scores[row.model] ?? 1;
    const sweep = { ...row.sweep, gates };
    return { ...row, sweep, cost_usd: COSTS[row.model], scores: { faithfulness: score, helpfulness: score } };
  });
  const collected = collectRows([{ name: "runs.jsonl", text: jsonLines(rows) }]);
  const { decisions = [] } = outlineOf({ ...sweepReport(summarise(collected)), summaries: collected.summaries });
  return decisions.map(({ choice, why }) => `${choice}. ${why}`).join();
}

Deno.test("a sweep's headline names the winner, or a cheaper model that is shown to be close", () => {
  assert.match(decided({ large: 5, medium: 3 }), /^Use large, at \$0\.00800 a question\. large beats medium/);
  assert.match(decided({ large: 5, medium: 5 }), /^Use medium, at \$0\.00200 a question\. .*medium is the cheapest/);
  assert.match(decided({ tiny: 5 }), /^Use tiny\. /);
});

Deno.test("it recommends nothing on a tie, past a failed gate or from part of a sweep", () => {
  assert.match(decided({ large: 5, tiny: 5 }), /^No clear winner.*large and tiny tie/);
  assert.equal(decided({ large: 4 }, { gates: [{ metric: "score", threshold: 4.5 }] }), "");
  assert.equal(decided({ large: 5 }, { missing: 1 }), "");
});
