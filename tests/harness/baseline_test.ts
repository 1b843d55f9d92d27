import assert from "node:assert/strict";
import { storedSweep } from "../../core/results/runs/stored.ts";
import { assertInputError } from "../support/assert.ts";
import { failure } from "../support/endpoint.ts";
import { questionIn, questions, sweepFolder } from "../support/sweep.ts";

const asked = questions(6, { checks: [{ type: "contains", value: "Answer" }] });
const stored = async (...paths) =>
  (await storedSweep(paths.map((path) => ({ kind: "file", name: path, path })), { failUnder: [] })).data;

/** A folder in which main's sweep has run. */
async function afterMain(setup) {
  const place = sweepFolder({ asked, ...setup });
  const { runsFile } = await place.sweep();
  place.requests.length = 0;
  return Object.assign(place, { baseline: runsFile });
}

Deno.test("a bad baseline or drop gate is found before any model is asked", async () => {
  await using place = await afterMain();
  const { baseline } = place;
  const part = place.write("part.jsonl", Deno.readTextFileSync(baseline).split("\n").slice(1).join("\n"));
  const refusals = [
    [{ baseline: undefined }, /needs an earlier sweep/],
    [{ baseline: place.file("missing.jsonl") }, /missing.jsonl/],
    [{ baseline: baseline.replace("runs_", "scores_").replace(".jsonl", ".json") }, /not a runs file/],
    [{ baseline: place.write("empty.jsonl", "") }, /no rows/],
    [{ baseline: part }, /as a baseline, the run is incomplete/],
    [{ failOnDrop: ["pass_rate:nope"] }, /unknown tag/],
    [{ failOnDrop: ["pass_rate=1"] }, /tolerance/],
    [{ failOnDrop: ["score"], judge: false }, /needs a judge/],
  ];
  for (const [flags, pattern] of refusals) {
    for (const run of [place.sweep, place.dryRun]) {
      await assertInputError(() => run({ baseline, failOnDrop: ["pass_rate"], ...flags }), pattern);
    }
  }
  place.write("questions.json", asked.map((one, index) => index < 2 ? { ...one, tags: ["t"], checks: [] } : one));
  await assertInputError(() => place.sweep({ failUnder: ["pass_rate:t=1"] }), /on plain: cannot gate pass_rate:t/);
  await assertInputError(() => place.sweep({ failUnder: ["pass_rate:*=1"] }), /no case with that tag has the metric/);
  place.write("questions.json", asked);
  place.edit((config) => config.judge.preamble = "Be strict.");
  await assertInputError(() => place.sweep({ baseline, failOnDrop: ["quality"] }), /judge's settings changed/);
  place.edit((config) => config.models[0].label = "renamed");
  await assertInputError(() => place.sweep({ baseline }), /shares nothing/);
  assert.equal(place.requests.length, 0);
});

Deno.test("a runs file keeps its baseline for report and resume, and a rejudge takes its own", async () => {
  await using place = await afterMain();
  const kept = place.write("kept.jsonl", Deno.readTextFileSync(place.baseline));
  place.scripts.model = (request) => questionIn(request).includes("6") ? failure(500) : "No idea.";
  const stopped = await place.sweep({ baseline: place.baseline, failOnDrop: ["pass_rate"] });
  assert.deepEqual([stopped.summary.status, stopped.summary.baseline.gates], ["incomplete", []]);

  Deno.removeSync(place.baseline);
  place.scripts.model = () => "No idea.";
  const { summary, rows, runsFile } = await place.sweep({ resume: stopped.runsFile });
  assert.deepEqual([summary.status, summary.baseline.gates[0].change], ["fail", -1]);
  assert.deepEqual(rows.map((row) => "baseline" in row), [false, false, false, false, false, true]);
  assert.deepEqual(await stored(runsFile), summary);

  const plain = await place.sweep({ rejudge: runsFile });
  assert.deepEqual([plain.summary.status, plain.summary.baseline], ["ungated", undefined]);
  const gated = await place.sweep({ rejudge: runsFile, baseline: kept, failOnDrop: ["score=0"] });
  assert.equal(gated.summary.status, "pass");

  const damaged = place.write("damaged.jsonl", Deno.readTextFileSync(runsFile).replace('"values":[', '"values":[1,'));
  await assertInputError(() => stored(damaged), /damaged.jsonl:6: "baseline" is missing or damaged/);
});

Deno.test("shards leave drop gates to the merge, and their joined files are a baseline", async () => {
  await using place = await afterMain({ judge: null });
  place.scripts.model = () => "No idea.";
  const files = [];
  for (const shard of ["1/2", "2/2"]) {
    const { summary, runsFile } = await place.sweep({ shard, baseline: place.baseline, failOnDrop: ["pass_rate"] });
    assert.match(summary.reason, /3 tasks complete; .*the baseline and drop gates apply once evalsmith report merges/);
    files.push(runsFile);
  }
  assert.equal((await stored(...files)).status, "fail");
  await assertInputError(() => place.sweep({ baseline: files[0], failOnDrop: ["pass_rate"] }), /no rows of shard 2/);
  const joined = place.write("joined.jsonl", files.map((path) => Deno.readTextFileSync(path)).join(""));
  const { summary } = await place.sweep({ baseline: joined, failOnDrop: ["pass_rate"] });
  assert.partialDeepStrictEqual(summary, { status: "incomplete", baseline: { gates: [{ change: 0, paired: 6 }] } });
  assert.match(summary.reason, /no case scores on pass_rate in the baseline or now/);
});

Deno.test("renaming a profile cannot hide its questions, and --profile may leave it out", async () => {
  const profiles = ["one", "two"].map((name) => ({ name, questions: "questions.json" }));
  await using place = await afterMain({ judge: null, profiles });
  const flags = { baseline: place.baseline, failOnDrop: ["pass_rate"] };
  place.edit((config) => config.profiles[1].name = "second");
  const renamed = (await place.sweep(flags)).summary;
  assert.match(`${renamed.status}: ${renamed.reason}`, /^incomplete: .*only the baseline has two.*--accept-changes/);
  const { summary } = await place.sweep({ ...flags, profile: ["one"] });
  assert.equal(summary.status, "pass");
});

Deno.test("a gate on a tag that is spelt two ways is refused before any request", async () => {
  const asked = questions(2).map((one, index) => ({ ...one, tags: [["legal", "Legal"][index]] }));
  await using place = sweepFolder({ asked });
  await assertInputError(() => place.sweep({ failUnder: ["score:legal=3"] }), /leave out the cases tagged "Legal"/);
  assert.equal(place.requests.length, 0);
});

Deno.test("a stored sweep keeps its verdict, although its gate's tag is spelt two ways", async () => {
  const tagged = asked.map((one, index) => ({ ...one, tags: [index === 0 ? "other" : "legal"] }));
  await using place = await afterMain({ asked: tagged });
  const { runsFile } = await place.sweep({ baseline: place.baseline, failOnDrop: ["pass_rate:legal=0"] });
  const respelt = Deno.readTextFileSync(runsFile).replaceAll('["other"]', '["Legal"]');
  assert.match(respelt, /"Legal"/);
  assert.equal((await stored(place.write("earlier.jsonl", respelt))).status, "pass");
});
