import * as fc from "fast-check";
import assert from "node:assert/strict";
import { assertInputError, SEEDED } from "../../../support/assert.ts";
import { check } from "../../../support/calls.ts";

const VALUES = [0, 1, 2, 3];

const traces = fc.array(fc.record({ value: fc.constantFrom(...VALUES), joins: fc.boolean() }), { maxLength: 8 })
  .map((items) => {
    let turn = 0;
    return items.map(({ value, joins }) => ({ tool: "t", args: { value }, turn: joins ? turn : ++turn }));
  });
const choices = fc.array(fc.subarray(VALUES, { minLength: 1, maxLength: 3 }), { maxLength: 7 });
const expecting = (values) => ({ tool: "t", args: { value: { type: "one_of", values } } });

/** The most steps that can be matched, by trying every assignment. */
function bruteForce(calls, wanted, inOrder, step = 0, used = [], turn = -Infinity) {
  if (step === wanted.length) return 0;
  let best = bruteForce(calls, wanted, inOrder, step + 1, used, turn);
  calls.forEach((call, index) => {
    if (used.includes(index) || !wanted[step].includes(call.args.value) || (inOrder && call.turn < turn)) return;
    best = Math.max(best, 1 + bruteForce(calls, wanted, inOrder, step + 1, [...used, index], call.turn));
  });
  return best;
}

for (const order of ["strict", "ordered", "lax"]) {
  Deno.test(`${order} agrees with brute force, and its pairs are valid`, async () => {
    const property = fc.asyncProperty(traces, choices, async (calls, wanted) => {
      const outcome = await check(calls, wanted.map(expecting), { order });
      const best = bruteForce(calls, wanted, order !== "lax");
      assert.equal(outcome.matched, best);
      assert.equal(outcome.passed, best === wanted.length && (order !== "strict" || best === calls.length));
      assert.equal(outcome.unexpected.length, calls.length - best);
      const pairs = outcome.steps.filter(({ passed }) => passed);
      assert.equal(new Set(pairs.map(({ matchedIndex }) => matchedIndex)).size, best);
      for (const { index, matchedIndex } of pairs) assert.ok(wanted[index].includes(calls[matchedIndex].args.value));
      const turns = pairs.map(({ matchedIndex }) => calls[matchedIndex].turn);
      if (order !== "lax") assert.deepEqual(turns, turns.toSorted((a, b) => a - b));
      for (const { passed, reasons, matchedIndex } of outcome.steps) {
        assert.deepEqual([reasons.length === 0, matchedIndex !== null], [passed, passed]);
      }
    });
    await fc.assert(property, { ...SEEDED, numRuns: 1500 });
  });
}

Deno.test("reordering a lax expected list never changes the score", async () => {
  const reordered = choices.chain((list) =>
    fc.tuple(fc.constant(list), fc.shuffledSubarray(list, { minLength: list.length }))
  );
  const score = async (calls, wanted) => (await check(calls, wanted.map(expecting), { order: "lax" })).score;
  await fc.assert(
    fc.asyncProperty(traces, reordered, async (calls, [a, b]) => {
      assert.equal(await score(calls, a), await score(calls, b));
    }),
    SEEDED,
  );
});

Deno.test("looking calls up by value finds what trying each of them finds", async () => {
  const value = fc.constantFrom(1, "1", true, null, "é", "e\u0301", 1e21, JSON.rawJSON(`1${"0".repeat(21)}`), -0, 0);
  const shaped = fc.oneof(value, fc.tuple(value), fc.record({ a: value }), fc.record({ "é": value }));
  const lists = fc.array(shaped, { minLength: 40, maxLength: 60 });
  const property = fc.asyncProperty(lists, lists, fc.constantFrom("ordered", "lax"), async (made, wanted, order) => {
    const matched = async (matcher) => {
      const expected = wanted.map((x) => ({ tool: "t", args: { x: matcher(x) } }));
      return (await check(made.map((x) => ({ tool: "t", args: { x } })), expected, { order })).matched;
    };
    assert.equal(
      await matched((x) => ({ type: "exact", value: x })),
      await matched((x) => ({ type: "one_of", values: [x] })),
    );
  });
  await fc.assert(property, { ...SEEDED, numRuns: 40 });
});

Deno.test("a pairing that must move thousands of earlier steps does not overflow the stack", async () => {
  const size = 3000;
  const calls = Array.from({ length: size }, (_, value) => ({ tool: "t", args: { value } }));
  const between = (min, max) => ({ tool: "t", args: { value: { type: "range", min, max } } });
  const expected = [...calls.slice(1).map((_, at) => between(at, at + 1)), between(0, 0)];
  assert.equal((await check(calls, expected, { order: "lax" })).matched, size);
});

Deno.test("a trace too large to align is refused before the work starts", async () => {
  const calls = Array.from({ length: 10_100 }, () => ({ tool: "t", args: { value: -1 } }));
  const expected = calls.map((_, min) => ({ tool: "t", args: { value: { type: "range", min } } }));
  await assertInputError(() => check(calls, expected), /too many calls and expectations/);
});
