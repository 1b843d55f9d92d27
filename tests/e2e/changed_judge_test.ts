import assert from "node:assert/strict";
import { folder } from "../support/cli.ts";
import { failure, scriptedEndpoint } from "../support/endpoint.ts";
import { suiteFolder } from "../support/suite.ts";
import { questions, sweepFolder, toolServer } from "../support/sweep.ts";
import { tool } from "../support/tool_server.ts";

Deno.test("a changed judge or rubric stops the drop gates that rest on it, and no others", async () => {
  await using endpoint = scriptedEndpoint(() => JSON.stringify({ tone: { reason: "Fine.", score: 4 } }));
  const suite = (id, description) => ({
    cases: "cases.json",
    target: "outputs.json",
    providers: { local: { base_url: endpoint.url } },
    judge: { id, provider: "local", controls: false },
    dimensions: [{ name: "tone", description }],
  });
  using dir = folder({
    "cases.json": [{ id: "a", input: "Hello?", checks: [{ type: "contains", value: "Hi" }] }],
    "outputs.json": { a: "Hi there" },
    "evalsmith.yaml": suite("first", "Is it polite?"),
  });
  assert.equal((await dir.run(["run", "--live", "--report", "main.json"])).code, 0);
  const gate = (metric, ...more) =>
    dir.run(["run", "--live", "--baseline", "main.json", "--fail-on-drop", metric, ...more]);
  assert.equal((await gate("tone=0.1")).code, 0);

  for (
    const [changed, cause] of [
      [suite("first", "Is it short?"), /the rubric or the judge's settings changed/],
      [suite("second", "Is it polite?"), /the judge was first and is now second/],
    ]
  ) {
    dir.write("evalsmith.yaml", JSON.stringify(changed));
    const { code, stdout, stderr } = await gate("tone=0.1");
    assert.equal(code, 2);
    assert.match((stdout + stderr).replace(/\s+/g, " "), cause);
    assert.equal((await gate("tone=0.1", "--accept-changes")).code, 0);
    assert.equal((await gate("pass_rate")).code, 0);
  }
});

Deno.test("a suite and a sweep both have the judge vote on main's rubric, and name the tools that changed", async () => {
  const asked = (value) => questions(2, { checks: [{ type: "rubric", value }] });
  let refused = "nothing";
  const judge = ({ body }) =>
    JSON.stringify({ reason: "So.", verdict: body.messages[0].content.includes(`rubric: ${refused}`) ? "no" : "yes" });
  await using place = sweepFolder({ judge, asked: asked("Polite"), profile: { dimensions: [] } });
  place.edit((config) => config.judge.controls = false);
  const { providers, judge: settings } = place.config;
  const suite = (mcp) => ({ providers, judge: settings, target: { model: { id: "a" }, mcp } });
  using dir = suiteFolder(asked("Polite"), suite({ stdio: toolServer() }));
  const { runsFile: baseline } = await place.sweep();
  dir.write("main.json", (await dir.check("--live")).result);

  const other = { stdio: toolServer({ tools: [tool("find", { readOnlyHint: true })] }) };
  place.edit((config) => config.mcp = other);
  place.write("questions.json", asked("Kind"));
  dir.configure(suite(other));
  dir.write("cases.json", asked("Kind"));
  for (const [rubric, status] of [["nothing", "pass"], ["Polite", "incomplete"]]) {
    refused = rubric;
    const { summary, runsFile } = await place.sweep({ baseline, failOnDrop: ["pass_rate"] });
    const { result, stdout } = await dir.check("--live", "--baseline", "main.json", "--fail-on-drop", "pass_rate");
    const stored = await place.run(["report", runsFile, "--baseline", baseline, "--format", "json"]);
    assert.deepEqual([summary.status, result.status, JSON.parse(stored.stdout).status], [status, status, status]);
    for (const text of [summary.reason, stdout]) assert.match(text, /tools changed since the baseline/);
  }
});

Deno.test("--accept-changes excuses no failed case on which the judge could not vote as main had it", async () => {
  let verdictOn = () => "yes";
  await using endpoint = scriptedEndpoint(({ body }) => {
    const verdict = verdictOn(body.messages[0].content);
    return verdict ? JSON.stringify({ reason: "So.", verdict }) : failure(401);
  });
  const asked = (value) => questions(2, { checks: [{ type: "rubric", value }] });
  const judge = { id: "judge", provider: "local", controls: false };
  const settings = { providers: { local: { base_url: endpoint.url } }, judge, target: "o.json" };
  using dir = suiteFolder(asked("Polite"), settings, { "o.json": { q1: "Hi", q2: "Hello" } });
  dir.write("main.json", (await dir.check("--live")).result);
  dir.write("cases.json", asked("Kind"));
  for (const [today, main, code] of [["no", "yes", 0], ["no", "no", 1], ["no", undefined, 2]]) {
    verdictOn = (prompt) => prompt.includes("rubric: Kind") ? today : main;
    const gate = ["--live", "--baseline", "main.json", "--fail-on-drop", "pass_rate", "--accept-changes"];
    assert.equal((await dir.check(...gate)).code, code, `${today}, ${main}`);
  }

  // Today's cases need no judge, and main's still do.
  verdictOn = () => "yes";
  dir.write("cases.json", questions(2, { checks: [{ type: "contains", value: "H" }] }));
  assert.equal((await dir.check("--live", "--baseline", "main.json", "--fail-on-drop", "pass_rate")).code, 0);
});
