import assert from "node:assert/strict";
import { spendText } from "../../core/results/runs/report.ts";
import { CostCap } from "../../harness/run/spend/cost_cap.ts";
import { Meter } from "../../harness/run/spend/meter.ts";
import { assertClose, assertInputError } from "../support/assert.ts";
import { completion, failure, inTurn, stalled } from "../support/endpoint.ts";
import { isJudge, marks, questions, sweepFolder, swept } from "../support/sweep.ts";

/** Each scripted reply has 100 tokens in and 10 out, so this makes it cost `cents`. */
const costing = (cents) => ({ in_per_M: cents * 50, out_per_M: cents * 500 });
const files = { "pricing.json": { a: costing(1), b: costing(3), judge: costing(2) } };

Deno.test("the reported cost comes first, then the served model's price, and unknown is null", async () => {
  const replies = [
    [{ model: "b", usage: { prompt_tokens: 100, completion_tokens: 1, cost: 0.5 } }, 0.5],
    [{ model: "b" }, 0.03],
    [{}, 0.01],
    [{ model: "a-2025-04-14" }, 0.01],
    [{ model: "a-mini" }, null],
    [{ usage: undefined }, null],
  ];
  const model = inTurn(...replies.map(([fields]) => completion("Hi.", fields)));
  const { rows, summary } = await swept({ files, model, asked: questions(replies.length) });
  assert.deepEqual(rows.map((row) => row.cost_usd), replies.map(([, cost]) => cost));
  assert.deepEqual([rows[1].served_model, rows[1].judge_cost_usd, rows[5].in_tokens], ["b", 0.02, null]);
  assert.deepEqual([summary.spend.total_usd, summary.profiles[0].models[0].cost_usd], [null, null]);
  assert.match(summary.profiles[0].warnings.join(), /served by b \(2\)/);
});

Deno.test("--max-cost holds under concurrency, counts the judge, and counts earlier runs on resume", async () => {
  await using place = sweepFolder({
    files,
    asked: questions(10),
    models: [{ id: "a" }, { id: "b" }],
    run: { concurrency: 16 },
  });
  const billed = () => place.requests.reduce((sum, { body }) => sum + { a: 0.01, b: 0.03, judge: 0.02 }[body.model], 0);
  const first = await place.sweep({ maxCost: 0.5 });
  assert.match(first.errors, /stopped by --max-cost, with \$0.480 of \$0.500 spent/);
  assertClose(billed(), 0.48);
  assert.deepEqual(first.rows.map(({ judging }) => judging), Array(8).fill("done"));

  await place.sweep({ maxCost: 0.75, resume: first.unfinished });
  assertClose(billed(), 0.72);
  await place.sweep({ maxCost: 0.75, resume: first.unfinished });
  assertClose(billed(), 0.72);
  const last = await place.sweep({ maxCost: 1.2, resume: first.unfinished });
  assert.equal(last.passed, true);
  assertClose(last.summary.spend.total_usd, 1.2);
});

Deno.test("a shard gets its share of the cap", async () => {
  const { summary } = await swept({ files, asked: questions(20) }, { maxCost: 0.4, shard: "1/2" });
  assertClose(summary.spend.total_usd, 0.2);
});

Deno.test("--max-cost refuses to start without a price, and stops when a reply has no cost", async () => {
  await using place = sweepFolder({
    files: { "pricing.json": { a: costing(1), judge: { in_per_M: "-1", out_per_M: -1 } } },
    asked: questions(5),
  });
  await assertInputError(() => place.sweep({ maxCost: 1 }), /no price for judge/);
  assert.equal(place.requests.length, 0);
  place.scripts.model = () => completion("Hi.", { model: "routed" });
  const { errors } = await place.sweep({ maxCost: 1, judge: false });
  assert.match(errors, /a reply from routed has no known cost/);
  assert.equal(place.requests.length, 1);
});

Deno.test("what a failed attempt cost stays in the spend", async () => {
  await using place = sweepFolder({ files });
  const usual = place.scripts.model;
  place.scripts.model = inTurn(usual, failure(500), usual);
  const { row, summary } = await place.sweep({ resume: (await place.sweep()).unfinished });
  assert.deepEqual([row.cost_usd, row.earlier_cost_usd, place.requests.filter(isJudge).length], [0.02, 0.01, 1]);
  assertClose(summary.spend.total_usd, 0.05);
});

Deno.test("tasks far dearer than any before pass the cap by one request at most", async () => {
  const usage = (completion_tokens) => ({ usage: { prompt_tokens: 10, completion_tokens } });
  for (const [params, tokens] of [[{}, 10_000], [{ max_tokens: 50_000 }, 50_000]]) {
    const { summary } = await swept({
      files: { "pricing.json": { a: { in_per_M: 0, out_per_M: 1 } } },
      models: [{ id: "a", params }],
      judge: null,
      asked: questions(40),
      run: { concurrency: 32 },
      model: inTurn(completion("Short.", usage(10)), completion("Long.", usage(tokens))),
    }, { maxCost: tokens * 3.5 / 1e6 });
    assertClose(summary.spend.total_usd, (10 + tokens * 4) / 1e6);
  }
});

Deno.test("a request's ceiling follows its size, and the reported costs when there is no price", () => {
  const prices = new Map([["listed", { in_per_M: 1, out_per_M: 10 }]]);
  const meterOf = (id) =>
    new Meter({ id, params: { max_tokens: 100 } }, undefined, prices, { costCap: new CostCap(1) });
  const [listed, routed] = ["listed", "routed"].map(meterOf);
  const request = (length) => ({ turns: [{ role: "user", text: "x".repeat(length) }] });
  assertClose(listed.ceilingOf(request(2_000_010)) - listed.ceilingOf(request(10)), 1);
  assert.equal(routed.ceilingOf(request(10)), Infinity);
  routed.charge({ usage: { inTokens: 900, outTokens: 100, costUsd: 0.001 } });
  assertClose(routed.ceilingOf(request(10)), listed.ceilingOf(request(10)));
});

Deno.test("a request that timed out counts against the cap at its dearest, and is not retried past it", async () => {
  const run = { request_timeout_s: 1.5, retries: 5 };
  const { errors, requests } = await swept({ files, run, model: stalled }, { maxCost: 1 });
  assert.match(errors, /stopped by --max-cost.*on requests that timed out/);
  assert.ok(requests.length <= 1);
});

Deno.test("a usage of zeros is unknown, and an upstream cost under the user's own key is added", async () => {
  const tokens = { prompt_tokens: 1, completion_tokens: 1 };
  const cost_details = { upstream_inference_cost: 2 };
  const usages = [
    { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 },
    { ...tokens, cost: 0.1, is_byok: true, cost_details },
    { ...tokens, cost: 2, is_byok: false, cost_details },
  ];
  const model = inTurn(...usages.map((usage) => completion("Hi.", { usage })));
  const { rows } = await swept({ files, model, asked: questions(3) });
  assert.deepEqual(rows.map((row) => row.cost_usd), [null, 2.1, 2]);
});

Deno.test("spend with a request that timed out is a lower bound, after a resume too", async () => {
  const setup = { files, run: { request_timeout_s: 2 } };
  const scripts = [{ model: inTurn(stalled, "Hi.") }, { model: () => "Hi.", judge: inTurn(stalled, marks(4)) }];
  await Promise.all(scripts.map(async (script) => {
    await using place = sweepFolder({ ...setup, ...script });
    const first = await place.sweep();
    assert.equal(first.summary.spend.total_usd, null);
    const { summary, row } = await place.sweep({ resume: first.unfinished });
    assert.deepEqual([row.judging, spendText(summary.spend)], ["done", "at least $0.0300"]);
  }));
});

Deno.test("the stop message counts replies that came after the cap was reached", () => {
  const costCap = new CostCap(1, []);
  for (const cost of [1, 2]) costCap.charge(cost, "a");
  assert.match(costCap.broken, /with \$3.00 of \$1.00 spent/);
});

Deno.test("a filtered reply and a reply to a cut prompt are paid for, and not scored as answers", async () => {
  const filtered = await swept({ files, model: () => completion("Half an", { finishReason: "content_filter" }) });
  assert.deepEqual([filtered.row.status, filtered.row.answer, filtered.row.cost_usd], ["model_error", null, 0.01]);

  const long = "one two three four ".repeat(1000);
  const cut = await swept({ files, asked: questions(1, { question: long }) });
  assert.deepEqual([cut.row.status, cut.row.cost_usd], ["infra_error", 0.01]);
  const { row } = await swept({ files, model: () => long });
  assert.deepEqual([row.status, row.judging, row.judge_cost_usd], ["ok", "pending", 0.02]);
  assert.match(row.judge_error, /OLLAMA_CONTEXT_LENGTH/);
});
