import assert from "node:assert/strict";
import * as fc from "fast-check";
import { bootstrapIntervals, DEFAULT_BOOTSTRAP } from "../../../core/stats/bootstrap.ts";
import { digestOf } from "../../../core/stats/digest.ts";
import { holm } from "../../../core/stats/holm.ts";
import { comparePaired } from "../../../core/stats/paired.ts";
import { Random } from "../../../core/stats/random.ts";
import { signFlipTest } from "../../../core/stats/sign_flip.ts";
import { assertClose, SEEDED } from "../../support/assert.ts";

function uniform(seed, length) {
  const words = new Uint32Array(length);
  new Random(seed).fill(words);
  return Float64Array.from(words, (word) => word / 2 ** 32);
}

Deno.test("the generator is mulberry32", () =>
  assert.deepEqual([...uniform(42, 3)], [0.6011037519201636, 0.44829055899754167, 0.8524657934904099]));

Deno.test("intervals follow the documented recipe", () => {
  const values = uniform(7, 13);
  const samples = 500;
  const draws = uniform(9, 13 * samples);
  const means = Array.from(
    { length: samples },
    (_, sample) =>
      draws.slice(13 * sample, 13 * sample + 13).reduce((sum, draw) => sum + values[Math.floor(draw * 13)], 0) / 13,
  ).sort((a, b) => a - b);
  const [{ low, high }] = bootstrapIntervals([values], [[0, 1]], { samples, seed: 9, confidence: 0.9 });
  assertClose(low, means[Math.round(0.05 * 499)], 1e-12);
  assertClose(high, means[Math.round(0.95 * 499)], 1e-12);
});

Deno.test("the exact sign-flip test agrees with whole-number enumeration, despite rounding", () =>
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -4, max: 4 }), { maxLength: 10 }), (tenths) => {
      const sums = tenths.reduce((sums, gap) => sums.flatMap((sum) => [sum + gap, sum - gap]), [0]);
      const gaps = Float64Array.from(tenths, (gap) => gap / 10);
      const share = (keep) => sums.filter(keep).length / sums.length;
      assert.equal(signFlipTest(gaps, DEFAULT_BOOTSTRAP), share((sum) => Math.abs(sum) >= Math.abs(sums[0])));
      assert.equal(signFlipTest(gaps, { ...DEFAULT_BOOTSTRAP, alternative: "less" }), share((sum) => sum <= sums[0]));
    }),
    SEEDED,
  ));

Deno.test("the sampled sign-flip test is near the binomial answer", () => {
  // 60 heads of 100 has a two-sided p of 0.0569.
  const gaps = Float64Array.from({ length: 100 }, (_, index) => index < 60 ? 1 : -1);
  assertClose(signFlipTest(gaps, { seed: 1, samples: 100_000 }), 0.0569, 0.003);
});

Deno.test("Holm's adjustment", () => assert.deepEqual(holm([0.25, 0.0625, 0.75, 0.078125]), [0.5, 0.25, 0.75, 0.25]));

Deno.test("between equally good configs on 12 queries, a winner is rarely declared", () => {
  let declared = 0;
  for (let trial = 0; trial < 1000; trial++) {
    const series = [0, 1].map((side) => ({ name: `${side}`, values: uniform(2 * trial + side, 12) }));
    declared += Number(comparePaired(series, DEFAULT_BOOTSTRAP).pairs[0].significant);
  }
  assert.ok(declared > 20 && declared < 65, `${declared} of 1000`);
});

Deno.test("a digest ignores key order and nothing else", () => {
  assert.equal(digestOf({ a: 1, b: [true, "x"] }), digestOf({ b: [true, "x"], a: 1 }));
  assert.notEqual(digestOf({ a: 1 }), digestOf({ a: "1" }));
  assert.notEqual(digestOf([1, 2]), digestOf([2, 1]));
});

Deno.test("equal values leave room for those that a sample could have missed, and hide no significant gap", () => {
  const level = (name, value, size) => ({ name, values: new Float64Array(size).fill(value) });
  const unseen = 1 - 0.025 ** (1 / 12);
  const { ranked, pairs } = comparePaired([level("a", 5, 12), level("b", 5, 12)], DEFAULT_BOOTSTRAP, [1, 5]);
  assertClose(ranked[0].interval.low, 5 - 4 * unseen, 1e-12);
  assert.equal(ranked[0].interval.high, 5);
  assertClose(pairs[0].delta.low, -4 * unseen, 1e-12);
  assertClose(pairs[0].delta.high, 4 * unseen, 1e-12);
  for (const size of [1, 5, 6, 40]) {
    const [{ delta, significant }] =
      comparePaired([level("a", 0.6, size), level("b", 0.5, size)], DEFAULT_BOOTSTRAP).pairs;
    assert.deepEqual([delta.low < delta.high, significant], [true, size >= 6]);
  }
});
