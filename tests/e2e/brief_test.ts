import assert from "node:assert/strict";
import { assertRefused, evalsmith, EXAMPLES, folder } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";

const inExamples = (line) => evalsmith(line.split(" "), { cwd: EXAMPLES });
const WORSE = "retrieval rag/qrels.json rag/bm25.json --queries rag/queries.json --baseline-run rag/hybrid.json " +
  "--fail-on-drop recall@5=0.02";

function assertFits(text, most) {
  const lines = text.trimEnd().split("\n");
  assert.ok(lines.length <= most, text);
  assert.ok(lines.every((line) => line.length <= 100), text);
}

Deno.test("a pass gives its gates in 20 lines, and --verbose every table with the verdict last", async () => {
  const { stdout } = await inExamples("run");
  assertFits(stdout, 20);
  assert.match(stdout, /^PASS: 4 gates met[^]*recall@5 +0\.917 +at least 0\.8/);
  assert.doesNotMatch(stdout, /hit_rate|\b0 /);
  assert.match((await inExamples("run --verbose")).stdout, /hit_rate[^]*\nPASS: .*\n$/);
});

Deno.test("a failure gives the verdict, the cases that broke and the next command", async () => {
  const { code, stdout } = await inExamples(WORSE);
  assert.equal(code, 1);
  assertFits(stdout, 25);
  assert.match(stdout, /^FAIL: recall@5 fell from 0\.917 to 0\.667, by more than 0\.02\.\n/);
  assert.match(stdout, /q10 +I removed a page by accident\n +"restore-note" fell from rank 2 to 8\n/);
  assert.match(stdout, /--explain q09\n$/);
  const markdown = (await inExamples(`${WORSE} --format markdown`)).stdout;
  assert.match(markdown, /\*\*FAIL\*\*[^|]*q10[^|]*<details>[^]*\| recall[^]*<\/details>\n$/);
});

Deno.test("a run with no gate shows the scores that were asked for", async () => {
  const { stdout } = await inExamples("retrieval rag/qrels.json rag/bm25.json --metrics mrr,map");
  assert.match(stdout, /^SCORED: no gate is set\.\n\n.*\n +mrr +0\.698\n +map +0\.\d{3}\n/);
  assert.doesNotMatch((await inExamples("agent agent/trace.json agent/expected.json")).stdout, /no gate/);
});

Deno.test("many long failures still fit, and an id in the next command is safe to paste", async () => {
  const ids = Array.from({ length: 40 }, (_, n) => `it's $(${n})`);
  const input = "word ".repeat(200);
  using place = folder({
    "cases.json": ids.map((id) => ({ id, input, checks: [{ type: "contains", value: input }] })),
    "outputs.json": ids.map((id) => ({ id, output: "other ".repeat(200) })),
    "evalsmith.yaml": { cases: "cases.json", target: "outputs.json" },
  });
  const { stdout } = await place.run(["run"]);
  assertFits(stdout, 25);
  assert.match(stdout, /and 36 more\n\n.*--explain 'it'\\''s \$\(0\)'\n$/);
});

Deno.test("--explain prints one case alone, of any kind, and keeps the exit code", async () => {
  const answers = {
    "run --explain q09": /^q09\nHow do I back up[^]*delete-workspace/,
    "run --explain refund-window": /^refund-window\n[^]*candidate · ✓ pass\nAnswer: Yes/,
    "run --explain trace": /^trace\n[^]*\(refund_charge\):\s+\{"charge_id"/,
    "report ../tests/stored/e7e3c7f/runs.jsonl --explain window": /^window\n[^]*Answer: /,
  };
  for (const [line, answer] of Object.entries(answers)) {
    const { code, stdout, stderr } = await inExamples(line);
    assert.equal(code, 0, stderr);
    assert.match(stdout, answer);
    assert.doesNotMatch(stdout, /PASS|--verbose/);
  }
  const worse = await inExamples(`${WORSE} --explain q09`);
  assert.equal(worse.code, 1);
  assert.match(
    worse.stdout,
    /stored baseline · recall@5 1\.000[^]*3\. export +grade 2, ↓ out[^]*this run · recall@5 0\.000/,
  );
  assertFits(worse.stdout, 40);
  assertRefused(await inExamples("run --explain nothing"), /no case has the id "nothing"/);
});

Deno.test("a stored result that explained one query does not give it for an unknown id", async () => {
  using place = folder({
    "labels.json": [{ id: "q1", question: "How do I back up?", relevant_ids: ["x"] }],
    "run.json": { q1: ["x"] },
  });
  await place.run(["retrieval", "labels.json", "run.json", "--explain", "back up", "--report", "result.json"]);
  assert.match((await place.run(["report", "result.json", "--explain", "back up"])).stdout, /^q1\n/);
  assertRefused(await place.run(["report", "result.json", "--explain", "q2"]), /no case has the id "q2"/);
});

Deno.test("a live run hints at no flag that would ask its target again", async () => {
  await using endpoint = scriptedEndpoint(() => "no");
  using place = folder({
    "cases.json": [{ id: "a", input: "Well?", checks: [{ type: "contains", value: "yes" }] }],
    "evalsmith.yaml": {
      providers: { local: { base_url: endpoint.url } },
      cases: "cases.json",
      target: { model: { id: "small" } },
    },
  });
  const lastLine = async (...flags) => (await place.run(["run", ...flags])).stdout.trimEnd().split("\n").at(-1);
  assert.match(await lastLine("--live"), /^Another run asks again\. Add --report result\.json /);
  assert.equal(await lastLine("--live", "--report", "r.html"), "Every table and case: r.html");
  assert.equal(await lastLine("--live", "--report", "r.json"), "One case: evalsmith report r.json --explain a");
  assert.equal(await lastLine(), "Every table: --verbose. One case: --explain a");
});
