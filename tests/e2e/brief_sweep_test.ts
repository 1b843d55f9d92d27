import assert from "node:assert/strict";
import { folder } from "../support/cli.ts";
import { questionIn, questions, searches, sweepFolder } from "../support/sweep.ts";

const ASKED = questions(6, { checks: [{ type: "contains", value: "Answer" }] });
const numberIn = (request) => Number(/\d+/.exec(questionIn(request))[0]);

function assertFits(text) {
  const lines = text.trimEnd().split("\n");
  assert.ok(lines.length <= 25 && lines.every((line) => line.length <= 100), text);
}

Deno.test("a failed sweep gives each cause once, worst first, and a next command that pays for nothing", async () => {
  const models = ["a", "b", "c", "d", "e", "worst"].map((id) => ({ id }));
  await using place = sweepFolder({ models, asked: ASKED, judge: null, model: () => "Answer." });
  await place.run(["sweep", "--outdir", "main"]);
  place.scripts.model = (request) => numberIn(request) <= (request.body.model === "worst" ? 3 : 1) ? "No." : "Answer.";
  const { code, stdout, stderr } = await place.run(["sweep", "--baseline", "main", "--fail-on-drop", "pass_rate"]);
  assert.equal(code, 1, stderr);
  assertFits(stdout);
  assertFits(stderr);
  const verdict = "pass_rate of worst: 3 cases broke; also a (1 broke), b (1 broke), c (1 broke)";
  assert.ok(stdout.startsWith(`FAIL: ${verdict} and 2 more.\n`), stdout);
  assert.match(stdout, /\n {2}q1 \(worst, a, b and 3 more\) {2}Question 1\?\n[^]*\n {2}q3 \(worst\) /);
  assert.match(stderr, /confirming 8 suspect answers: each is asked 5 more times\n[^]*40\/40 done/);

  const sent = place.requests.length;
  const next = /\nOne case: evalsmith (report \S+) --explain q1\n$/.exec(stdout)[1].split(" ");
  const explained = await place.run([...next, "--explain", "q1"]);
  assert.match(explained.stdout, /^q1\nQuestion 1\?/);
  assert.equal(place.requests.length, sent);
  for (const flags of [["--verbose"], ["--format", "markdown"]]) {
    const whole = (await place.run([...next, ...flags])).stdout;
    assert.ok(whole.includes(`${verdict}, d (1 broke), e (1 broke).`), whole);
    assert.doesNotMatch(whole, /cost\/question/);
  }
});

Deno.test("many causes are cut only in the short report, which stays on one screen", async () => {
  const tags = Array.from({ length: 9 }, (_, n) => `${"long-".repeat(16)}${n}`);
  const value = "word ".repeat(60);
  using place = folder({
    "cases.json": tags.map((tag, n) => ({
      id: `c${n}`,
      input: "?",
      tags: [tag],
      checks: [{ type: "contains", value }],
    })),
    "outputs.json": tags.map((_, n) => ({ id: `c${n}`, output: "other ".repeat(60) })),
    "evalsmith.yaml": { cases: "cases.json", target: "outputs.json" },
  });
  const run = (...flags) => place.run(["run", "--fail-under", "pass_rate:*=1", ...flags]);
  assertFits((await run()).stdout);
  assertFits((await run("--explain", "c0")).stderr);
  for (const flags of [["--verbose"], ["--format", "markdown"]]) {
    assert.equal((await run(...flags)).stdout.match(/is 0\.000, below 1/g).length, 9);
  }
});

Deno.test("with several targets, the worst one's cases are listed by name, and all others are counted", async () => {
  const ids = Array.from({ length: 130 }, (_, n) => `c${n}`);
  const outputs = (fails) => ids.map((id, n) => ({ id, output: fails(n) ? "no" : "yes" }));
  using place = folder({
    "cases.json": ids.map((id) => ({ id, input: `${id}?`, checks: [{ type: "contains", value: "yes" }] })),
    "a.json": outputs((n) => n < 20),
    "b.json": outputs((n) => n >= 70),
    "evalsmith.yaml": { cases: "cases.json", targets: { a: "a.json", b: "b.json" } },
  });
  const { stdout } = await place.run(["run", "--fail-under", "pass_rate=0.9"]);
  assert.match(stdout, /^FAIL: b: pass_rate is 0\.538, below 0\.9; also a \(0\.846\)\.\n\n {2}c70 \(b\) /);
  assert.match(stdout, /\n {2}and 76 more\n/);
});

Deno.test("a stopped sweep says each thing once, and its file gives the cause and --resume", async () => {
  const model = (request) => numberIn(request) > 1 ? new Response("bad key", { status: 401 }) : searches(request);
  await using place = sweepFolder({ asked: questions(20), judge: null, model });
  const { code, stderr } = await place.run(["sweep"]);
  assert.equal(code, 2);
  assert.equal(stderr.match(/the model a was stopped/g).length, 1);
  const again = await place.run(["report", place.runsFiles()[0]]);
  assert.match(again.stdout, /The\s+error:\s+HTTP\s+401/);
  assert.match(again.stderr, /--resume \S+runs_/);
});

Deno.test("a tie names all who tie", async () => {
  await using place = sweepFolder({ models: [{ id: "a" }, { id: "b" }, { id: "c" }], asked: ASKED, judge: null });
  assert.match((await place.sweep()).summary.profiles[0].verdict.summary, /^a, b and c tie in pass_rate on 6 /);
});
