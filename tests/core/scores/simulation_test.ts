import assert from "node:assert/strict";
import { intervalOf } from "../../../core/scores/table.ts";
import { leaderboardOf } from "../../../core/results/runs/leaderboard.ts";
import { rowMetric } from "../../../core/results/runs/scores.ts";
import { signFlipTest } from "../../../core/stats/sign_flip.ts";
import { powerOf } from "../../../core/stats/power.ts";
import { Random } from "../../../core/stats/random.ts";

const SIZES = [8, 10, 13, 20, 30, 50, 100, 200];
const PASS_RATE = rowMetric("pass_rate");

function uniforms(random, size) {
  const words = new Uint32Array(size);
  random.fill(words);
  return Float64Array.from(words, (word) => (word + 0.5) / 2 ** 32);
}

const passes = (random, size, rate) => uniforms(random, size).map((draw) => Number(draw < rate));

function tableOf(columns) {
  const noun = ["question", "questions"];
  return {
    noun,
    metrics: [PASS_RATE],
    headline: "pass_rate",
    variants: Object.keys(columns),
    column: (name) => columns[name],
  };
}

function shareOf(rounds, holds) {
  return Array.from({ length: rounds }, holds).filter(Boolean).length / rounds;
}

Deno.test("a pass rate's 95% interval covers the true rate in at least 92% of sweeps", () => {
  const random = new Random(1);
  for (const size of SIZES) {
    for (const rate of [0.02, 0.2, 0.5, 0.8, 0.9, 0.95, 0.99]) {
      const covered = shareOf(1000, () => {
        const { low, high } = intervalOf(tableOf({ a: passes(random, size, rate) }), "a", PASS_RATE);
        return low <= rate && rate <= high;
      });
      assert.ok(covered >= 0.92, `${covered} at ${rate} on ${size}`);
    }
  }
  assert.ok(intervalOf(tableOf({ a: Float64Array.of(1) }), "a", PASS_RATE).low < 0.1);
});

Deno.test("a cheap model that passes 50% is recommended over one that passes 90% in at most 5% of sweeps", () => {
  const random = new Random(2);
  const models = [{ model: "dear", cost_usd: 1 }, { model: "cheap", cost_usd: 0.1 }];
  const recommended = (size, cheapRate) =>
    shareOf(100, () => {
      const table = tableOf({ dear: passes(random, size, 0.9), cheap: passes(random, size, cheapRate) });
      return leaderboardOf(table, models, []).cheapest_not_worse === "cheap";
    });
  for (const size of [8, 10, 13, 20, 50, 200]) assert.ok(recommended(size, 0.5) <= 0.05, `on ${size}`);
  assert.ok(recommended(200, 0.88) > 0.4);
});

Deno.test("the gap that is said to be detectable is found about 80% of the time", () => {
  const random = new Random(3);
  const noise = (size) => {
    const angles = uniforms(random, size);
    return uniforms(random, size).map((draw, at) =>
      0.2 * Math.sqrt(-2 * Math.log(draw)) * Math.cos(2 * Math.PI * angles[at])
    );
  };
  for (const size of [12, 40, 150]) {
    const said = Array.from({ length: 200 }, () => powerOf(noise(size), 0.025, 1).detectable).sort()[100];
    const found = shareOf(
      300,
      () => signFlipTest(noise(size).map((gap) => gap + said), { seed: 1, samples: 0 }) < 0.05,
    );
    assert.ok(found > 0.7 && found < 0.9, `${found} on ${size}`);
  }
});

Deno.test("ties alone do not make every gap detectable, and too few cases detect none", () => {
  const { detectable, needed } = powerOf(new Float64Array(100), 0.025, 1);
  assert.deepEqual([detectable.toFixed(2), needed], ["0.08", null]);
  assert.partialDeepStrictEqual(powerOf(Float64Array.of(1, 1, 1, 1), 0.05, 1), { fewest: 5, detectable: null });
});
