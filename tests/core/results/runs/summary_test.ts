import assert from "node:assert/strict";
import * as fc from "fast-check";
import { DEFAULT_BOOTSTRAP } from "../../../../core/stats/bootstrap.ts";
import { comparePaired } from "../../../../core/stats/paired.ts";
import { collectRows } from "../../../../core/results/runs/row_index.ts";
import { withDecisions } from "../../../../core/results/runs/gates.ts";
import { sweepReport } from "../../../../core/results/runs/report.ts";
import { summarise } from "../../../../core/results/runs/summary.ts";
import { renderMarkdown } from "../../../../core/report/markdown.ts";
import { assertInputError, SEEDED } from "../../../support/assert.ts";
import { swept } from "../../../support/sweep.ts";

const { row: model } = await swept();

/** Rows from each model's scores by question: a number, a list of repeats, null for unjudged or "down". */
function rowsOf(scores, { costs = {}, ...settings } = {}) {
  const [first] = Object.values(scores);
  const sweep = {
    ...model.sweep,
    profiles: [{ ...model.sweep.profiles[0], questions: first.length }],
    models: Object.keys(scores).map((label) => ({ label, id: label, digest: "" })),
    repeats: [first[0]].flat().length,
    ...settings,
  };
  return Object.entries(scores).flatMap(([label, byQuestion]) =>
    byQuestion.flatMap((repeats, index) =>
      [repeats].flat().map((score, repeat) => ({
        ...model,
        model: label,
        qid: `q${index}`,
        question_index: index,
        category: index % 2 ? "odd" : "even",
        repeat: repeat + 1,
        latency_s: index,
        cost_usd: costs[label] ?? null,
        scores: { quality: score === "down" ? null : score },
        ...score === "down" ? { status: "infra_error", judging: "off" } : score === null && { judging: "unusable" },
        sweep,
      }))
    )
  );
}

const file = (rows, name = "runs.jsonl") => ({ name, text: rows.map((row) => `${JSON.stringify(row)}\n`).join("") });
const summaryOf = (...files) => summarise(collectRows(files));
const profileOf = (...given) => summaryOf(file(rowsOf(...given))).profiles[0];
const times = (count, score) => Array(count).fill(score);

Deno.test("the verdict's figures are those of compare", () => {
  const scores = {
    a: [5, 4, 5, 3, 5, 4, 5, 5, 4, 5],
    b: [3, 3, 4, 3, 2, 3, 4, 3, 1, 4],
    c: [1, 2, 3, 4, 5, 1, 2, 3, 4, 2],
  };
  const { models, verdict } = profileOf(scores);
  const series = Object.entries(scores).map(([name, values]) => ({ name, values: Float64Array.from(values) }));
  const { ranked, pairs } = comparePaired(series, DEFAULT_BOOTSTRAP);
  assert.deepEqual(models.map(({ score }) => score), ranked.map(({ interval }) => interval));
  const rounded = (value) =>
    JSON.parse(JSON.stringify(value, (_, part) => typeof part === "number" ? part.toFixed(9) : part));
  assert.partialDeepStrictEqual(rounded(verdict.pairs), rounded(pairs));
});

Deno.test("a clear lead wins, and a slight one says what would tell", () => {
  assert.equal(profileOf({ b: times(10, 3), a: times(10, 5) }).verdict.winner, "a");
  const { verdict } = profileOf({ a: times(10, 5), b: [4, ...times(9, 5)] });
  assert.equal(verdict.winner, null);
  assert.match(
    verdict.summary,
    /cannot tell.*on 10 cases\. It would take about \d+ cases to tell/,
  );
  assert.match(
    profileOf({ a: times(5, 5), b: times(5, 1) }).verdict.summary,
    /5 cases cannot show any gap.*at least 6/,
  );
});

Deno.test("a cheaper model is named only when it is shown to be close and meets the gates", () => {
  const costs = { a: 0.03, b: 0.02, c: 0.001 };
  const scoresOn = (size) => ({ a: times(size, 5), b: [4, ...times(size - 1, 5)], c: times(size, 1) });
  assert.equal(profileOf(scoresOn(8), { costs }).verdict.cheapest_not_worse, null);
  const { verdict } = profileOf(scoresOn(60), { costs });
  assert.partialDeepStrictEqual(verdict, { cheapest_not_worse: "b", margin: 0.4, recommendation: { model: "b" } });
  assert.match(
    verdict.summary,
    /b is the cheapest model shown to be within 0.4 of a.*\$0.0200.*at worst 0\.\d+ behind/,
  );
  assert.equal(profileOf(scoresOn(60), { costs, margin: 0.05 }).verdict.cheapest_not_worse, null);
  const gates = [{ metric: "score", threshold: 5 }];
  assert.equal(profileOf(scoresOn(60), { costs, gates }).verdict.cheapest_not_worse, null);
});

Deno.test("a model that never answered is in no pair, and does not deny the others a winner", () => {
  const { verdict } = profileOf({ down: times(8, "down"), a: times(8, 5), b: times(8, 1) });
  assert.deepEqual([verdict.winner, verdict.left_out, verdict.pairs.length], ["a", ["down"], 1]);
  assert.equal(profileOf({ down: times(8, "down"), a: times(8, 5) }).verdict, null);
});

Deno.test("a gate on a tag holds for that tag's questions alone", () => {
  const gated = (tag) =>
    summaryOf(file(rowsOf({ a: [5, 1, 4, 2] }, { gates: [{ metric: "score", tag, threshold: 4 }] })));
  assert.deepEqual([gated("even").status, gated("odd").status, gated("gone").status], ["pass", "fail", "incomplete"]);
  assert.partialDeepStrictEqual(gated("odd").slices, [
    { section: "plain", tag: "even", metric: "score", count: 2, value: 4.5 },
    { section: "plain", tag: "odd", metric: "score", count: 2, value: 1.5 },
  ]);
  assert.partialDeepStrictEqual(summaryOf(file(rowsOf({ a: [5] }))), { status: "ungated", passed: true });
});

Deno.test("repeats are averaged first, so they cannot make two questions significant", () => {
  const { verdict, models } = profileOf({ a: [times(20, 5), [...times(19, "down"), 4]], b: times(2, times(20, 1)) });
  assert.deepEqual([models[0].score.mean, verdict.pairs[0].questions, verdict.winner], [4.5, 2, null]);
});

Deno.test("a pair is compared on the questions scored for both", () => {
  const { verdict } = profileOf({ a: [...times(10, 4), ...times(10, "down")], b: [...times(10, 5), ...times(10, 1)] });
  assert.partialDeepStrictEqual(verdict.pairs, [{ a: "a", delta: { mean: -1 }, questions: 10, significant: true }]);
  assert.equal(verdict.winner, null);
  assert.match(verdict.summary, /^a has the higher mean in score, but b beats it/);
  assert.match(profileOf({ a: [5, null], b: [null, 1] }).verdict.summary, /no case is scored for both/);
});

Deno.test("a model's summary has categories and latency percentiles, and flags what a reader should know", () => {
  const rows = rowsOf({ judge: [1, 5, 3, 5, 2] }).map((row) => ({ ...row, called_any_tool: false }));
  const [{ models: [summary], warnings }] = summaryOf(file(rows)).profiles;
  assert.deepEqual(summary.categories.map(({ category, score }) => [category, score]), [["even", 2], ["odd", 5]]);
  assert.deepEqual([summary.latency_p50_s, summary.latency_p95_s], [2, 4]);
  assert.match(warnings.join(), /never called a tool.*is also the judge/);
});

Deno.test("a gate on scores holds for each model, and cannot be evaluated when over 10% are unjudged", () => {
  const gated = (scores) => summaryOf(file(rowsOf(scores, { gates: [{ metric: "score", threshold: 4 }] })));
  assert.equal(gated({ a: [null, ...times(9, 4)] }).passed, true);
  assert.partialDeepStrictEqual(gated({ a: [5], b: [3] }), {
    passed: false,
    reason: "b on plain: score is 3.000, below 4 (q0).",
  });
  const unjudged = gated({ a: [null, null, ...times(8, 5)] });
  assert.deepEqual([unjudged.passed, unjudged.gates[0].passed], [false, false]);
  assert.match(unjudged.problems[0], /2 of 10 rows are unjudged/);
  assert.ok(sweepReport(unjudged).testSuites().at(-1).cases[0].error);
});

Deno.test("a gate that would check nothing is refused", async () => {
  const cases = [
    [["qualty", 4], {}, /Did you mean "quality"/],
    [["score", 0.8], {}, /from 1 to 5/],
    [["tool_use_rate", 80], {}, /from 0 to 1/],
    [["score"], {}, /needs a threshold/],
    [["quality", 4], { judge: null }, /needs a judge/],
    [["pass_rate", 1], {}, /would check nothing/],
    [["score:legal", 4], {}, /unknown tag "legal"/],
  ];
  for (const [setting, plan, pattern] of cases) {
    await assertInputError(
      () => withDecisions({ ...model.sweep, ...plan }, undefined, { failUnder: [setting] }, []),
      pattern,
    );
  }
});

Deno.test("missing, repeated and foreign rows are noticed", async () => {
  const rows = rowsOf({ a: [5, 4, 3] });
  const shard = (index) =>
    file([{ ...rows[index - 1], sweep: { ...rows[0].sweep, shard: { index, count: 3 } } }], `s${index}`);
  assert.deepEqual(summaryOf(shard(3), shard(1), shard(2)), summaryOf(file(rows)));
  assert.match(summaryOf(shard(1), shard(3)).problems[0], /1 missing, no rows of shard 2\/3/);
  assert.match(summaryOf(file(rows.slice(1))).problems[0], /2 of 3 tasks finished, 1 missing/);
  await assertInputError(() => summaryOf(file([...rows, { ...rows[0], repeat: 2 }])), /"repeat" is missing or damaged/);
  for (const sweep of [undefined, { ...rows[0].sweep, models: 1 }]) {
    await assertInputError(() => summaryOf(file([{ ...rows[0], sweep }])), /"sweep" is missing or damaged/);
    await assertInputError(() => summaryOf(file([rows[0], { ...rows[1], sweep }])), /:2: "sweep" is missing/);
  }
  await assertInputError(() => summaryOf(shard(1), shard(1)), /s1:1: repeats the row of s1:1/);
  await assertInputError(() => summaryOf(file([...rows, rows[0]])), /runs.jsonl:4: repeats/);
  await assertInputError(() => summaryOf(file([rows[0], { ...rows[0], qid: "other" }, rows[2]])), /repeats/);
  await assertInputError(
    () => summaryOf(file(rows), file(rowsOf({ b: [1, 1, 1] }))),
    /another sweep.*differ in models/,
  );
  await assertInputError(() => summaryOf(file([{ ...rows[0], formatVersion: 2 }])), /later release/);
});

Deno.test("a file that was never compacted reads as its last word on each task", () => {
  const rows = rowsOf({ a: [5, 4] });
  const { text } = file([...rowsOf({ a: ["down", "down"] }), { ...rows[1], judging: "pending" }, rows[1], rows[0]]);
  assert.deepEqual(summaryOf({ name: "runs", text: `${text}{"formatVersion":1,"pro` }), summaryOf(file(rows)));
});

Deno.test("a damaged row gives a summary without NaN, or an error with its place", async () => {
  const [row, other] = rowsOf({ a: [5], b: [2] });
  const damage = (record) =>
    fc.tuple(fc.constantFrom(...Object.keys(record)), fc.jsonValue({ maxDepth: 2 })).map(([key, value]) => ({
      ...record,
      [key]: value,
    }));
  const damaged = fc.oneof(damage(row), damage(row.sweep).map((sweep) => ({ ...row, sweep })));
  await fc.assert(
    fc.property(damaged, (row) => {
      try {
        const report = sweepReport(summaryOf(file([row, { ...other, sweep: row.sweep }])));
        assert.doesNotMatch(renderMarkdown(report.document()), /NaN|undefined/);
      } catch (error) {
        assert.match(`${error}`, /^InputError: runs.jsonl:[12]: /);
      }
    }),
    SEEDED,
  );
});
