import assert from "node:assert/strict";
import { decisionOf } from "../../../../core/report/page/outline/decision.ts";
import { collectRows } from "../../../../core/results/runs/row_index.ts";
import { summarise } from "../../../../core/results/runs/summary.ts";
import { jsonLines, madeUpRows } from "../../../../scripts/bench/reports/sweep_rows.ts";

const COSTS = { large: 0.008, medium: 0.002, small: 0.001, tiny: null };

/** The headline of a sweep in which each model always gets the score given, or else 1. */
function decided(scores, { gates = [], missing = 0, baseline } = {}) {
  const rows = [...madeUpRows(60)].slice(missing).map((row) => {
    const score = scores[row.model] ?? 1;
    const sweep = { ...row.sweep, gates };
    return { ...row, sweep, cost_usd: COSTS[row.model], scores: { faithfulness: score, helpfulness: score } };
  });
  const summary = summarise(collectRows([{ name: "runs.jsonl", text: jsonLines(rows) }]));
  const { choice, certainty } = decisionOf(summary.profiles[0], { ...summary, baseline });
  return `${choice}. ${certainty}`;
}

Deno.test("a sweep's headline names the winner, or a cheaper model that is shown to be close", () => {
  assert.match(
    decided({ large: 5, medium: 3 }),
    /^Use large, at \$8\.00 for 1,000 .* to 2\.00 above that of medium/,
  );
  assert.match(
    decided({ large: 5, medium: 5 }),
    /^Use medium, at \$2\.00 .*95% sure .* at most 0\.\d\d below .* large/,
  );
  assert.match(decided({ tiny: 5 }), /^Use tiny, at an unknown cost/);
});

Deno.test("it recommends nothing on a tie, past a failed gate or from part of a sweep", () => {
  assert.match(decided({ large: 5, tiny: 5 }), /^No clear winner.*60 questions cannot tell it from tiny/);
  assert.match(
    decided({ large: 4 }, { gates: [{ metric: "score", threshold: 4.5 }] }),
    /^The best is large.*but it fails/,
  );
  const baseline = { gates: [{ section: "support", variant: "large", passed: false }] };
  assert.match(decided({ large: 5 }, { baseline }), /but it fails/);
  assert.match(decided({ large: 5 }, { missing: 1 }), /^No decision yet/);
});
