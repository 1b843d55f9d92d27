import assert from "node:assert/strict";
import { controlsFor, faultOn, KINDS } from "../../../core/scorers/judge/controls.ts";
import { kappaOf } from "../../../core/stats/kappa.ts";
import { correctedRate } from "../../../core/stats/ppi.ts";
import { Random } from "../../../core/stats/random.ts";
import { correctedWilson } from "../../../core/stats/wilson.ts";

/** People's labels at this pass rate, and the votes of a judge that catches and accepts these shares. */
function drawn(random, size, [rate, caught, accepted]) {
  const words = new Uint32Array(2 * size);
  random.fill(words);
  const labels = Array.from({ length: size }, (_, at) => Number(words[at] / 2 ** 32 < rate));
  const votes = labels.map((label, at) => words[size + at] / 2 ** 32 < (label ? accepted : caught) ? label : 1 - label);
  return { labels, votes };
}

const WORLDS = [[0.5, 0.95, 0.95], [0.8, 0.9, 0.95], [0.9, 0.6, 0.98], [0.97, 0.9, 0.99], [0.3, 0.5, 0.5], [0.7, 0, 1]];
const RUNS = 1500;

Deno.test("kappa is scikit-learn's, with a third kind of vote too", () => {
  const { interval, values } = kappaOf([..."1111122222"], [..."111t2222o1"]);
  assert.equal(interval.mean.toFixed(12), "0.333333333333");
  assert.equal((values.reduce((sum, value) => sum + value) / 10).toFixed(12), "0.333333333333");
  assert.equal(kappaOf(["a", "b", "b"], ["a", "b", null]).interval.mean, 1);
  assert.equal(kappaOf(["a", "a"], ["a", "a"]).interval, null);
});

Deno.test("the corrected rate is ppi-python's", () => {
  const digits = (text) => [...text].map(Number);
  const { mean } = correctedRate(digits("111101100100"), digits("111111100110"), digits("11101111011011110111"));
  assert.equal(mean.toFixed(9), "0.609166667");
  assert.equal(correctedRate([1, 0, 0, 0], [1, 1, 0, 0], []).mean, 0.25);
});

Deno.test("the intervals of kappa and of the corrected rate cover the truth at least 93% of the time", () => {
  const random = new Random(7);
  for (const world of WORLDS) {
    const [rate, caught, accepted] = world;
    const passes = rate * accepted + (1 - rate) * (1 - caught);
    const chance = rate * passes + (1 - rate) * (1 - passes);
    const kappa = (rate * accepted + (1 - rate) * caught - chance) / (1 - chance);
    for (const size of [50, 120, 300]) {
      const covered = { rate: 0, kappa: 0 };
      let gain = 0;
      for (let run = 0; run < RUNS; run++) {
        const { labels, votes } = drawn(random, size, world);
        const { low, high } = correctedRate(labels, votes, drawn(random, 600, world).votes);
        const alone = correctedWilson(Float64Array.from(labels));
        const { interval } = kappaOf(labels.map(String), votes.map(String));
        covered.rate += Number(low <= rate && rate <= high) / RUNS;
        covered.kappa += Number(!interval || (interval.low <= kappa + 1e-9 && kappa <= interval.high + 1e-9)) / RUNS;
        gain += (high - low) / (alone.high - alone.low) / RUNS;
      }
      assert.ok(covered.rate >= 0.93 && covered.kappa >= 0.93, `${world}, ${size}: ${JSON.stringify(covered)}`);
      if (kappa > 0.8) assert.ok(gain < 0.85, `${world}, ${size}: ${gain} of the width from labels alone`);
    }
  }
});

Deno.test("a judge that is right 95% of the time is refused in under 1% of runs that test every kind", () => {
  let trusted = 1;
  for (const kind of KINDS) {
    const controls = controlsFor(kind);
    let chance = 0;
    for (let misses = 0; misses < 2 ** controls.length; misses++) {
      const isMissed = controls.map((_, at) => Boolean(misses >> at & 1));
      const ballots = controls.map(({ label }, at) => ({ vote: isMissed[at] ? null : label, reason: "" }));
      if (!faultOn(kind, controls, ballots)) chance += isMissed.reduce((all, one) => all * (one ? 0.05 : 0.95), 1);
    }
    trusted *= chance;
    for (const vote of ["pass", "fail"]) assert.ok(faultOn(kind, controls, controls.map(() => ({ vote, reason: "" }))));
  }
  assert.ok(trusted > 0.99 && trusted < 0.995, String(trusted));
});
