import assert from "node:assert/strict";
import { stratifiedDrop } from "../../../core/stats/fisher.ts";
import { Random } from "../../../core/stats/random.ts";
import { stratifiedPower } from "../../../core/stats/stratified_power.ts";

const random = new Random(1);

function trials(chance, total) {
  const words = new Uint32Array(total);
  random.fill(words);
  return { passes: words.filter((word) => word / 2 ** 32 < chance).length, total };
}

/** The share of runs that find a drop of this size, which takes the same share of each case's passes. */
function found(chances, [before, after], drop) {
  const kept = 1 - drop * chances.length / chances.reduce((a, b) => a + b);
  const run = () => stratifiedDrop(chances.map((chance) => [trials(chance, before), trials(chance * kept, after)]));
  return Array.from({ length: 300 }, run).filter((pValue) => pValue < 0.05).length / 300;
}

const mix = (count, flaky) => Array.from({ length: count }, (_, n) => n % 5 === 0 ? flaky : 1);

Deno.test("the detectable drop is found at least four times in five, and half of it is not", () => {
  for (const [chances, sizes] of [[mix(200, 0.7), [5, 5]], [mix(50, 1), [3, 3]], [mix(100, 0.5), [5, 2]]]) {
    const cases = chances.map((chance) => sizes.map((total) => trials(chance, total)));
    const { detectable } = stratifiedPower(cases, 0, 0.05);
    assert.ok(found(chances, sizes, detectable) >= 0.75, `${sizes}: ${detectable}`);
    assert.ok(found(chances, sizes, detectable / 2) <= 0.6, `${sizes}: ${detectable}`);
  }
});

Deno.test("as many cases as a drop needs can detect just that drop", () => {
  const cases = (count) => new Array(count).fill([{ passes: 4, total: 5 }, { passes: 3, total: 5 }]);
  const { needed } = stratifiedPower(cases(3), -0.05, 0.05);
  assert.ok(stratifiedPower(cases(needed), 0, 0.05).detectable <= 0.05);
  assert.ok(stratifiedPower(cases(needed - 1), 0, 0.05).detectable > 0.05);
  assert.equal(stratifiedPower(cases(3), 0.05, 0.05).needed, null);
});
