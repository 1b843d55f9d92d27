import * as fc from "fast-check";
import assert from "node:assert/strict";
import { firstRows } from "../../../../core/base/blocks.ts";
import { regressionResult } from "../../../../core/results/prompts/result.ts";
import { regressionFailures, regressionReasons } from "../../../../core/results/prompts/verdict.ts";
import { conclude } from "../../../../core/suite/conclude.ts";
import { suiteReport } from "../../../../core/suite/report.ts";
import { assertClose, SEEDED } from "../../../support/assert.ts";
import { evaluate, score, wantsYes } from "../../../support/prompts.ts";
import { junitCases } from "../../../support/suite.ts";

const marks = (passes, total) => "y".repeat(passes).padEnd(total, "n");
const many = (length, sides) => Object.fromEntries(Array.from({ length }, (_, index) => [`c${index}`, sides]));

const regressionCaveats = (result) =>
  regressionReasons(result).filter(({ kind }) => kind === "caveat").map(({ text }) => text);

Deno.test("every pairing of outcomes has its status and verdict", async () => {
  for (
    const [sides, status, verdict] of [
      [["y", "y"], "pass", "pass"],
      [["y", "n"], "regression", "regressed"],
      [["n", "y"], "improvement", "pass"],
      [["n", "n"], "failing", "pass"],
      [["y", ""], "regression", "regressed"],
      [["n", ""], "missing", "regressed"],
      [["", ""], "missing", "regressed"],
      [["", "n"], "newFailure", "regressed"],
      [["", "yn"], "newFailure", "regressed"],
      [["", "y"], "improvement", "pass"],
      [["yy", "nn"], "regression", "regressed"],
      [["yyy", "ynn"], "flaky", "pass"],
      [["yn", "nn"], "flaky", "pass"],
      [["yn", "yy"], "flaky", "pass"],
      [["nn", "nn"], "failing", "pass"],
      [[marks(19, 20), marks(5, 20)], "regression", "regressed"],
      [[marks(5, 20), marks(19, 20)], "improvement", "pass"],
    ]
  ) {
    const result = await score({ one: sides, steady: ["y", "y"] });
    assert.deepEqual([result.perCase[0].status, result.verdict], [status, verdict], sides.join(" to "));
  }
});

Deno.test("a missing output fails a negated check too", async () => {
  const golden = ["a", "b", "c"].map((id) => ({ id, checks: [{ type: "contains", value: "sorry", not: true }] }));
  const result = await evaluate(golden, { a: "ok", b: "ok", c: "ok" }, { a: "ok", b: null, other: "ok" });
  assert.deepEqual([result.regressions, result.missingFromCandidate], [["b", "c"], ["b", "c"]]);
  assert.deepEqual(result.notInGolden, ["other"]);
  assert.equal(result.candidatePassRate, 1 / 3);
});

Deno.test("a drop that is significant alone may not be among many cases", async () => {
  const drop = [marks(10, 10), marks(5, 10)];
  const alone = await score({ drop });
  assertClose(alone.perCase[0].pValue, 252 / 15504);
  assert.deepEqual(alone.regressions, ["drop"]);
  assert.deepEqual((await score({ drop, ...many(9, [marks(10, 10), marks(10, 10)]) })).regressions, ["drop"]);
  const among = await score({ drop, ...many(9, [marks(5, 10), marks(5, 10)]) });
  assertClose(among.perCase[0].pValue, 10 * 252 / 15504);
  assert.deepEqual([among.verdict, among.flaky.length, among.candidatePassRate], ["pass", 10, 0.5]);
  assert.deepEqual(regressionCaveats(among), ["10 prompt cases are flaky"]);
});

Deno.test("small drops across the whole set fail it, and rises do not", async () => {
  const result = await score(many(8, ["yyyy", "yyyn"]));
  assert.deepEqual([result.verdict, result.regressions], ["regressed", []]);
  assert.partialDeepStrictEqual(result.overall, { change: -0.25, pValue: 1 / 256, significantDrop: true });
  assert.equal((await score(many(8, ["yyyn", "yyyy"]))).verdict, "pass");
});

Deno.test("JUnit and the reasons follow the verdict, also when the lists are cut", async () => {
  const side = fc.string({ unit: fc.constantFrom("y", "y", "n"), maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(side, side), { maxLength: 6 }), fc.nat(3), async (cases, kept) => {
      const whole = regressionResult.parse(await score({ ...cases, steady: ["y", "y"] }));
      const cut = { ...whole, omitted: {} };
      for (const [key, list] of Object.entries(whole).filter(([, value]) => Array.isArray(value))) {
        cut[key] = list.slice(0, kept);
        cut.omitted[key] = list.length - cut[key].length;
      }
      const counts = (result) => regressionFailures(result).map(({ text }) => text.replace(/ \(.*/, ""));
      assert.deepEqual(counts(cut), counts(whole));
      assert.deepEqual(regressionCaveats(cut), regressionCaveats(whole));
      for (const result of [whole, cut]) {
        assert.equal(regressionFailures(result).length > 0, whole.verdict === "regressed");
        assert.equal(junitCases({ regression: result }).some((test) => test.failure), whole.verdict === "regressed");
      }
    }),
    SEEDED,
  );
});

Deno.test("a long table leads with the failures and is capped", async () => {
  const regression = await score({ ...many(100, ["n", "n"]), steady: ["y", "y"], broke: ["y", "n"] });
  const blocks = suiteReport(conclude("suite", { regression }, [])).document().detail();
  const { rows, rest } = firstRows(blocks.find(({ kind }) => kind === "table"));
  assert.deepEqual([rows.length, rows[0][0].text], [20, "broke"]);
  assert.ok(rest.some(({ text }) => text === "… and 81 more."));
});

Deno.test("a baseline sample that was never answered cannot make a broken case flaky", async () => {
  const statusOf = async (before, after) =>
    (await evaluate([wantsYes("a")], { a: { samples: before } }, { a: { samples: after } })).perCase[0].status;
  assert.equal(await statusOf(["yes", null, "yes"], ["no", "no", "no"]), "regression");
  assert.equal(await statusOf(["yes", "no", "yes"], ["no", "no", "no"]), "flaky");
  assert.equal(await statusOf(["yes", null, "yes"], ["no", "yes", "no"]), "flaky");
});

Deno.test("an output that both sides share counts for both, and hides no sample that differs", async () => {
  const { perCase } = await score({ a: ["y", "y"], b: ["n", "n"], c: ["y", "yn"], d: ["yy", "y"], e: ["ny", "yy"] });
  assert.deepEqual(
    perCase.map(({ baseline, candidate }) =>
      [baseline, candidate].map((side) => [side.passRate, side.samples?.length])
    ),
    [
      [[1, undefined], [1, undefined]],
      [[0, undefined], [0, undefined]],
      [[1, undefined], [0.5, 2]],
      [[1, 2], [1, undefined]],
      [[0.5, 2], [1, 2]],
    ],
  );
});
