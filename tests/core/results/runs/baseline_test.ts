import assert from "node:assert/strict";
import { render } from "../../../../core/report/formats.ts";
import { assertInputError } from "../../../support/assert.ts";
import { call, calls, FAIL, offered, PASS, reportOn, runs, summaryOf, times } from "./support.ts";

const ACCEPTED = { accept_changes: true };
const good = runs(times(10, PASS));
const against = (file, drop = ["pass_rate=0"], baseline = good) => summaryOf(file, { baseline, drop });

Deno.test("a drop is paired by model and question, and names what newly fails", async () => {
  const baseline = runs({ a: times(8, PASS), b: [FAIL, ...times(7, PASS)] });
  const now = runs({ b: [FAIL, ...times(7, PASS)], a: [...times(6, FAIL), PASS, PASS] });
  const { status, baseline: compared, profiles } = await against(now, ["pass_rate"], baseline);
  assert.equal(status, "fail");
  assert.deepEqual(
    compared.gates.map(({ variant, change, pValue, passed }) => [variant, change, pValue, passed]),
    [["b", 0, 1, true], ["a", -0.75, 1 / 64, false]],
  );
  assert.deepEqual(compared.newlyFailing.map(({ id }) => id), ["q1", "q2", "q3", "q4", "q5", "q6"]);
  assert.deepEqual(profiles[0].failures.at(0), {
    qid: "q1",
    model: "a",
    failed: 1,
    repeats: 1,
    reason: "no refund in it",
    fails: ["pass_rate"],
    newly: true,
  });
  assert.partialDeepStrictEqual(profiles[0].failures.at(-1), { model: "b", fails: [] });
});

Deno.test("rewriting a question's text, checks or expectation cannot hide its drop", async () => {
  for (const edit of [{ question: "Other?" }, { checks_digest: "other" }, { expectation: "Other." }]) {
    const { status, baseline } = await against(runs([{ ...FAIL, ...edit }, ...times(9, PASS)]));
    assert.deepEqual(baseline.unpaired, [{ section: "plain", id: "q1", reason: "changed" }]);
    assert.equal(status, "incomplete");
    // This baseline has no definition to score the earlier version on, so the question counts at its worst.
    assert.equal((await against(runs([edit, ...times(9, PASS)]))).status, "incomplete");
    assert.equal((await against(runs([edit, ...times(9, PASS)], ACCEPTED))).status, "pass");
  }
});

Deno.test("removing questions, or their checks, cannot pass a drop gate", async () => {
  assert.equal((await against(runs(times(9, PASS), ACCEPTED))).status, "pass");
  const refusals = [
    [runs(times(9, PASS)), /1 edited or removed case \(q10\).*--accept-changes/],
    [runs([...times(3, { passed: null }), ...times(7, PASS)]), /no score for 3 of the 10 cases/],
  ];
  for (const [file, pattern] of refusals) {
    const { status, problems } = await against(file);
    assert.equal(status, "incomplete");
    assert.match(problems[0], pattern);
  }
});

Deno.test("another judge or rubric stops gates on scores, and no others", async () => {
  const others = [{ profile: { rubric_digest: "x" } }, { judge: "other", profile: { rubric_digest: "x" } }];
  for (const plan of others) {
    const file = runs(times(10, PASS), plan);
    for (const gate of ["score", "quality=0.5"]) {
      const { status, problems } = await against(file, [gate]);
      assert.equal(status, "incomplete");
      assert.match(problems[0], plan.judge ? /judge was judge and is now other/ : /rubric.*--rejudge/);
    }
    const { status, baseline } = await against(file);
    assert.equal(status, "pass");
    assert.deepEqual(baseline.changes.map(({ metric }) => metric), ["pass_rate", "tool_use_rate"]);
  }
});

Deno.test("a drop in a score gives the judge's reason, and needs judged rows on both sides", async () => {
  const poor = { scores: { quality: 2 }, judge_reasons: { quality: "It guesses." } };
  const { status, profiles } = await against(runs([poor, ...times(9, PASS)]), ["score=0.1"]);
  assert.equal(status, "fail");
  assert.deepEqual(profiles[0].failures.map(({ reason }) => reason), ["score fell from 4 to 2 (It guesses.)"]);
  const thin = runs([...times(2, { scores: { quality: null }, judging: "unusable" }), ...times(8, PASS)]);
  assert.match((await against(thin, ["score=0.1"])).problems[0], /gate on score: 2 of 10 rows are unjudged/);
  assert.match((await against(good, ["score=0.1"], thin)).problems[0], /in the baseline, 2 of 10/);
});

Deno.test("a forbidden call or an outage never passes, though the baseline had it too", async () => {
  const forbidden = runs([{ ...FAIL, forbidden_calls: ["wipe"] }, ...times(9, PASS)]);
  assert.equal((await against(forbidden, undefined, forbidden)).status, "fail");
  const down = runs([{ status: "infra_error", passed: null, errors: ["down"] }, ...times(9, PASS)]);
  const dead = runs(times(10, calls(call("search", "server_error"))));
  for (const broken of [down, dead]) {
    for (const [file, baseline] of [[broken, good], [good, broken], [broken, broken]]) {
      assert.equal((await against(file, undefined, baseline)).status, "incomplete");
    }
  }
  assert.match((await against(good, [], down)).reason, /as a baseline, the run is incomplete/);
});

Deno.test("a drop gate needs a baseline, or none", async () => {
  await assertInputError(() => summaryOf(good, { drop: ["pass_rate"] }), /--baseline RUNS_FILE/);
  await assertInputError(() => against(good, ["pass_rat"]), /Did you mean "pass_rate"/);
  await assertInputError(() => against(good, ["context_recall"]), /needs a question with snippets/);
  assert.equal((await against(good, undefined, "none")).status, "ungated");
  const gated = runs(times(10, PASS), { drop_gates: [{ metric: "pass_rate" }] });
  assert.equal((await summaryOf(gated)).status, "incomplete");
  assert.equal((await summaryOf(gated, { baseline: good })).status, "pass");
});

Deno.test("a model that only one side has is named in the verdict", async () => {
  const baseline = runs({ a: times(10, PASS), old: times(10, PASS) });
  const models = { a: times(10, PASS), fresh: times(10, FAIL) };
  const left = await against(runs(models), undefined, baseline);
  assert.equal(left.status, "incomplete");
  assert.match(left.reason, /only the baseline has old.*--accept-changes/);
  const { status, reason, baseline: compared } = await against(runs(models, ACCEPTED), undefined, baseline);
  assert.equal(status, "pass");
  assert.match(reason, /pass_rate of fresh has no baseline/);
  assert.match(compared.notCompared.join(), /old in plain, which only the baseline has/);
  assert.equal((await against(runs({ fresh: times(10, PASS) }))).status, "incomplete");
});

Deno.test("tools that were added, removed, reworded or fail more are named in every format", async () => {
  const tools = ["search", "old", "shape", "same", "flaky"].map((name) => offered(name));
  const baseline = runs(times(10, calls(call("search"), call("flaky"))), { tools });
  const now = runs(times(10, calls(call("same"), call("flaky", "server_error"))), {
    instructions_digest: "new",
    tools: [offered("search", { description_digest: "x" }), offered("shape", { schema_digest: "x" })]
      .concat(["same", "flaky", "fresh"].map((name) => offered(name))),
  });
  const report = await reportOn(now, { baseline });
  const { tools: changed, setup } = report.data.baseline;
  assert.deepEqual(changed.map(({ name, changes }) => `${name} ${changes}`), [
    "search reworded",
    "shape schema changed",
    "flaky more errors",
    "fresh added",
    "old removed",
  ]);
  assert.deepEqual([changed[0].calls, changed[2].errors], [{ before: 10, after: 0 }, { before: 0, after: 10 }]);
  assert.deepEqual(setup, ["the server's instructions changed"]);
  for (const format of ["table", "markdown", "junit"]) assert.match(await render(report, format), /search.*reworded/);
});

Deno.test("a model's own server is compared with that model's", async () => {
  const models = (tools) => [{ label: "a", id: "a", digest: "" }, { label: "b", id: "a", digest: "", tools }];
  const [baseline, now] = ["d", "x"].map((description_digest) =>
    runs({ a: [PASS], b: [PASS] }, { models: models([offered("search", { description_digest })]) })
  );
  const [change, ...rest] = (await against(now, [], baseline)).baseline.tools;
  assert.deepEqual([change.changes, change.models, rest], [["reworded"], ["b"], []]);
});

Deno.test("cost and latency change over unchanged questions, and a replay is no saving", async () => {
  const baseline = runs(times(3, { cost_usd: 0.01, latency_s: 1 }));
  const now = runs([
    { cost_usd: 0.02, latency_s: 2 },
    { cost_usd: 0, latency_s: 4, n_replayed: 2 },
    { cost_usd: 9, latency_s: 9, question: "Longer?" },
  ]);
  const report = await reportOn(now, { baseline });
  assert.partialDeepStrictEqual(report.data.baseline.usage, [{
    cost_usd: { before: 0.01, after: 0.02 },
    latency_s: { before: 1, after: 3 },
  }]);
  assert.deepEqual(report.data.replayed, { replies: 2, of: 6, rows: 1 });
  assert.match(
    await render(report, "table", { verbose: true }),
    /\$0.0100 to \$0.0200 \(\+100%\)[^]*2 of 6 model replies came from a rec/,
  );
});

Deno.test("another judge stops a gate on the pass rate when the judge decides checks", async () => {
  const voted = times(10, { checks: [{ type: "rubric", passed: true, by_judge: true }] });
  assert.equal((await against(runs(voted), undefined, runs(voted))).status, "pass");
  const other = runs(voted, { judge: "other", profile: { rubric_digest: "x" } });
  assert.match((await against(other, undefined, runs(voted))).problems[0], /gate on pass_rate: the judge was judge/);
});
