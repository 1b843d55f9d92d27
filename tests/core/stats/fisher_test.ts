import * as fc from "fast-check";
import { fisherDrop } from "../../../core/stats/fisher.ts";
import { assertClose, SEEDED } from "../../support/assert.ts";

const choose = (n, k) => k < 0 || k > n ? 0n : k === 0 ? 1n : choose(n - 1, k - 1) * BigInt(n) / BigInt(k);
const trials = fc.integer({ min: 1, max: 40 }).chain((total) => fc.nat(total).map((passes) => ({ passes, total })));

Deno.test("Fisher's test equals the hypergeometric tail in whole numbers", async () => {
  await fc.assert(
    fc.property(trials, trials, (before, after) => {
      const passes = before.passes + after.passes;
      let tail = 0n;
      for (let k = 0; k <= after.passes; k++) tail += choose(after.total, k) * choose(before.total, passes - k);
      assertClose(fisherDrop(before, after), Number(tail) / Number(choose(before.total + after.total, passes)), 1e-12);
    }),
    SEEDED,
  );
});

Deno.test("the lady tasting tea, and counts whose factorials overflow", () => {
  assertClose(fisherDrop({ passes: 3, total: 4 }, { passes: 1, total: 4 }), 17 / 70);
  assertClose(fisherDrop({ passes: 50_000, total: 100_000 }, { passes: 50_000, total: 100_000 }), 0.5, 0.002);
});
