import assert from "node:assert/strict";
import {
  compareSides,
  FRESH_SAMPLES,
  promptSuspects,
  withConfirmation,
} from "../../../../core/results/prompts/regression.ts";
import { Random } from "../../../../core/stats/random.ts";

const RUNS = 400;
const IDS = Array.from({ length: 200 }, (_, id) => String(id));
const usual = (id) => id % 5 === 0 ? 0.7 : 1;

/** Runs both rounds many times, on a candidate that passes each case with the chance `candidateRate` gives. */
function simulate(candidateRate, runs = RUNS) {
  const random = new Random(16);
  let requests = 0;
  const side = (rate, total) => {
    requests += total;
    const words = new Uint32Array(total);
    random.fill(words);
    const samples = Array.from(words, (word) => ({ passed: word / 2 ** 32 < rate }));
    const passRate = samples.filter(({ passed }) => passed).length / total;
    return { passed: passRate === 1, passRate, failures: [], output: "text", ...total > 1 && { samples } };
  };
  const round = (ids, total) =>
    ids.map((id) => ({ id, baseline: side(usual(id), total), candidate: side(candidateRate(id), total) }));
  const tally = { unconfirmed: 0, failed: 0, mostRequests: 0 };
  for (let run = 0; run < runs; run++) {
    requests = 0;
    const first = compareSides(round(IDS, 1), []);
    const result = withConfirmation(first, round(promptSuspects(first), FRESH_SAMPLES));
    assert.equal(result.candidatePassRate, first.candidatePassRate, "asking failures again must not raise the rate");
    tally.unconfirmed += (first.verdict === "regressed") / runs;
    tally.failed += result.verdict === "regressed";
    tally.mostRequests = Math.max(tally.mostRequests, requests);
  }
  return { ...tally, failed: tally.failed / runs };
}

for (
  const [change, rate, holds] of [
    ["no change fails at most 5% of runs", usual, ({ failed, unconfirmed }) => failed <= 0.05 && unconfirmed > 0.99],
    ["always to never fails every run", (id) => id === "1" ? 0 : usual(id), ({ failed }) => failed === 1],
    ["always to 20% fails at least 70%", (id) => id === "1" ? 0.2 : usual(id), ({ failed }) => failed >= 0.7],
  ]
) {
  Deno.test(`confirming: ${change}, for at most twice the requests`, () => {
    const tally = simulate(rate);
    assert.ok(holds(tally), JSON.stringify(tally));
    assert.ok(tally.mostRequests <= 2 * 2 * IDS.length, JSON.stringify(tally));
  });
}

Deno.test("confirming: a small drop in every case, which shows in none alone, still fails", () => {
  assert.ok(simulate((id) => 0.85 * usual(id), 50).failed >= 0.95);
});
