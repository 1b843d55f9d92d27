import assert from "node:assert/strict";
import { verdictOf, verdictSentence } from "../../../core/base/verdict.ts";
import { compareWithBaseline } from "../../../core/scores/baseline/compare.ts";
import { allGateReasons } from "../../../core/scores/baseline/reasons.ts";
import { retrievalScores } from "../../../core/results/retrieval/scores.ts";

/** A sweep's profile: scores from 1 to 5 for each model, and a pass rate that follows them. */
function profile(name, scores, tagsOf = () => []) {
  return {
    name,
    noun: ["question", "questions"],
    metrics: [{ name: "score", range: [1, 5] }, { name: "pass_rate", range: [0, 1], isPassRate: true }],
    headline: "score",
    cases: Object.values(scores)[0].map((_, index) => ({ id: `q${index}`, digest: "", tags: tagsOf(index) })),
    variants: Object.keys(scores),
    column: (model, metric) => Float64Array.from(scores[model], (one) => metric === "score" ? one : (one - 1) / 4),
    settings: {},
  };
}

function compare(before, after, gate = { metric: "score", tolerance: 0.1 }) {
  const baseline = compareWithBaseline(before, after, [gate], "main.json");
  const verdict = verdictOf(allGateReasons([], baseline));
  return { ...baseline, verdict, said: verdictSentence(verdict) };
}

const STEADY = [5, 5, 4, 4, 4];

Deno.test("gates, losses and newly failing cases name their model and profile", () => {
  const docs = profile("docs", { a: STEADY, b: STEADY });
  const { verdict, said, losses, newlyFailing, gates } = compare(
    [docs, profile("chat", { a: STEADY, b: STEADY })],
    [docs, profile("chat", { a: STEADY, b: [4, 5, 1, 4, 4] })],
  );
  assert.deepEqual(gates.map(({ passed }) => passed), [true, true, true, false]);
  assert.match(said, /^score of b on chat fell from 4.400 to 3.600/);
  assert.partialDeepStrictEqual(verdict.reasons[0], { section: "chat", metric: "score", cases: ["q2", "q0"] });
  assert.deepEqual(losses.map(({ id, variant, metric }) => `${id} ${variant} ${metric}`), ["q2 b score", "q0 b score"]);
  assert.deepEqual(newlyFailing, ["q0", "q2"].map((id) => ({ section: "chat", id, variant: "b" })));
});

Deno.test("questions with no score are left out, and too many leave the gate undecided", () => {
  const against = (before, after) => compare([profile("p", { a: before })], [profile("p", { a: after })]);
  const one = against([NaN, ...STEADY, ...STEADY], [3, NaN, 5, 4, 4, 4, ...STEADY]);
  assert.equal(one.verdict.status, "pass");
  assert.match(one.said, /2 cases left out.*2 unscored/);
  const many = against(STEADY, [NaN, NaN, 4, 4, 4]);
  assert.equal(many.verdict.status, "incomplete");
  assert.match(many.said, /no score for 2 of the 5 questions that the baseline scored/);
  assert.equal(against(STEADY, Array(5).fill(NaN)).verdict.status, "incomplete");
});

Deno.test("a new model is named as not gated, and one that lost every score is a problem", () => {
  const added = compare([profile("p", { a: STEADY })], [profile("p", { a: STEADY, b: STEADY })]);
  assert.equal(added.verdict.status, "pass");
  assert.match(added.said, /score of b has no baseline/);
  const down = profile("p", { a: STEADY, b: Array(5).fill(NaN) });
  assert.equal(compare([profile("p", { a: STEADY, b: STEADY })], [down]).verdict.status, "incomplete");
});

Deno.test("taking a tag off the cases that got worse does not hide them", () => {
  const before = profile("p", { a: STEADY }, () => ["legal"]);
  const after = profile("p", { a: [1, 5, 4, 4, 4] }, (index) => index === 0 ? [] : ["legal"]);
  assert.equal(
    compare([before], [after], { metric: "score", tag: "legal", tolerance: 0 }).verdict.status,
    "incomplete",
  );
});

Deno.test("a loss keeps both sides' evidence, and a query with no hit counts as emptied", () => {
  const scored = (mrr, top) => ({
    name: "retrieval",
    ...retrievalScores({
      metrics: { mrr },
      missingFromRun: [],
      emptyInRun: top.length === 0 ? ["q"] : [],
      settings: {},
      perQuery: [{ queryId: "q", digest: "", metrics: { mrr }, top, missed: [] }],
    }),
  });
  const top = [{ id: "x", grade: null }, { id: "a", grade: 1 }];
  const { losses, gates } = compare([scored(0.5, top)], [scored(0, [])], { metric: "mrr" });
  assert.partialDeepStrictEqual(losses[0].evidence, {
    before: { summary: '"a" at rank 2', top },
    after: { summary: "no results" },
  });
  assert.deepEqual(gates[0].emptied, { count: 1, ids: ["q"] });
});

Deno.test("a baseline with undecided cases cannot be compared with", () => {
  const before = { ...profile("docs", { a: [5, NaN, NaN, NaN, NaN] }), isUndecided: true };
  const { verdict, said } = compare([before], [profile("docs", { a: [5, 1, 1, 1, 1] })]);
  assert.equal(verdict.status, "incomplete");
  assert.match(said, /undecided in that run/);
});
