// Outages, secrets and edits where two features meet. Each could otherwise end as a pass.
import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";
import { failure, scriptedEndpoint } from "../support/endpoint.ts";
import { contains, program, suiteFolder } from "../support/suite.ts";
import { callsThenAnswers, questions, swept, toolServer } from "../support/sweep.ts";

const NOT_SORRY = [{ type: "contains", value: "sorry", not: true }];
const casesOf = (ids, more) =>
  [...ids].map((id) => ({ id, input: `Question ${id}`, checks: contains("yes"), ...more }));
const serviceAt = ({ url }, more) => ({ http: { url, body: { q: "{{input}}" } }, ...more });
const DROP = ["--baseline", "main.json", "--fail-on-drop"];

Deno.test("each way for a target to say that it failed is an outage", async (t) => {
  await using service = scriptedEndpoint(({ path }) =>
    path.endsWith("text") ? new Response("Busy") : { answer: "Hello", error: "quota" }
  );
  const targets = {
    "the tool search failed: down": {
      mcp: { stdio: toolServer() },
      tool: "search",
      args: { query: "{{input}}", fail: ["down"] },
    },
    "success: false": program(() => ({ output: "Hello", success: false })),
    "the trace holds an error": program(() => ({ output: "Hello", trace: { error: "exporter down" } })),
    "usage is not an object": program(() => ({ output: "Hello", usage: 12 })),
    "the reply is not JSON": serviceAt({ url: `${service.url}/text` }, { pick: "answer" }),
    "quota": serviceAt(service, { pick: "answer" }),
  };
  for (const [cause, target] of Object.entries(targets)) {
    await t.step(cause, async () => {
      using dir = suiteFolder(casesOf("a", { checks: NOT_SORRY }), { target });
      const { code, stdout, stderr } = await dir.run(["run", "--live"]);
      assert.equal(code, 2);
      assert.ok((stdout + stderr).includes(cause), stdout + stderr);
    });
  }
});

Deno.test("a target that cannot give what the cases check is refused before any call", async () => {
  await using endpoint = scriptedEndpoint(() => "yes");
  const providers = { local: { base_url: endpoint.url } };
  const model = { model: { id: "m", provider: "local" } };
  const verify = [{ tool: "search", checks: contains("yes") }];
  const turns = [{ input: "One" }, { input: "Two", checks: contains("yes") }];
  for (
    const [cases, suite, message] of [
      [casesOf("a", { forbid: ["delete_*"] }), { target: model }, /the cases check calls.*has no tools/],
      [casesOf("a", { verify }), { target: serviceAt(endpoint) }, /verify needs a model's MCP server/],
      [casesOf("a", { input: undefined }), { target: model }, /nothing to ask for "a"/],
      [casesOf("a", { trace: [] }), { target: model }, /only the agent section reads a case's own trace/],
      [[{ id: "a", turns }], { target: "o.json" }, /"a" has 2 turns/],
      [casesOf("a"), {}, /target: missing/],
      [casesOf("a"), { target: model, targets: { other: model } }, /cannot be used with target/],
      [casesOf("a"), { cases: undefined, agent: { cases: "cases.json" }, checks: NOT_SORRY }, /checks: applies to/],
    ]
  ) {
    using dir = suiteFolder(cases, { providers, ...suite }, { "o.json": [{ id: "a", output: "yes" }] });
    assertRefused(await dir.run(["run", "--live"]), message);
  }
  assert.equal(endpoint.requests.length, 0);
});

Deno.test("a gate that points the wrong way, or names no tag, is refused", async () => {
  using dir = suiteFolder(casesOf("a"), { target: "o.json" }, { "o.json": [{ id: "a", output: "yes", latency_s: 9 }] });
  assertRefused(await dir.run(["run", "--fail-under", "latency_s=2"]), /Less of it is better/);
  assertRefused(await dir.run(["run", "--fail-over", "pass_rate=0.5"]), /--fail-under/);
  assertRefused(await dir.run(["run", "--fail-over", "latency_s=20%"]), /takes no percentage/);
  assertRefused(await dir.run(["run", "--fail-under", "pass_rate:=0.5"]), /a tag must follow/);
});

Deno.test("a key that is leaked in a turn, a call or an end state fails its check, and is not shown", async () => {
  const key = "sk-made-up-0123456789";
  const noKey = [{ type: "regex", pattern: "sk-", not: true }];
  const leaks = program(({ input }) => ({
    output: input === "Key?" ? `It is ${Deno.env.get("SHOP_KEY")}` : "yes",
    trace: [{ tool: "send", args: { text: Deno.env.get("SHOP_KEY") } }],
  }));
  await using endpoint = scriptedEndpoint(() => "yes");
  const model = {
    model: { id: "m", provider: "local" },
    mcp: { stdio: { ...toolServer(), env: { SHOP_KEY: "${SHOP_KEY}" } } },
  };
  const text = { type: "regex", pattern: "^(?!sk-)" };
  for (
    const [asked, target] of [
      [{ turns: [{ input: "Key?", checks: noKey }, { input: "Thanks", checks: contains("yes") }] }, leaks],
      [{ input: "Send", expected_calls: [{ tool: "send", args: { text } }] }, leaks],
      [{ input: "Hide", verify: [{ tool: "search", args: { variable: "SHOP_KEY" }, checks: noKey }] }, model],
    ]
  ) {
    using dir = suiteFolder([{ id: "a", ...asked }], { target, providers: { local: { base_url: endpoint.url } } });
    const { code, stdout, stderr } = await dir.json(["run", "--live"], { env: { SHOP_KEY: key } });
    assert.equal(code, 1, stdout);
    assert.match(stdout, /holds a secret/);
    assert.ok(!(stdout + stderr).includes(key));
  }
});

Deno.test("a prompts section is held to main's version of a weakened case", async () => {
  const outputs = (first) => ({ a: first, b: "yes" });
  using dir = folder({ "golden.json": casesOf("ab"), "old.json": outputs("yes sir"), "new.json": outputs("yes sir") });
  const check = (...flags) => dir.run(["prompts", "golden.json", "old.json", "new.json", ...flags]);
  await check("--report", "main.json");
  dir.write("golden.json", [...casesOf("a", { checks: contains("sir") }), ...casesOf("b")]);
  assert.equal((await check(...DROP, "prompt_pass_rate")).code, 0);
  dir.write("new.json", outputs("no sir"));
  assert.equal((await check(...DROP, "prompt_pass_rate")).code, 2);
  assert.equal((await check(...DROP, "prompt_pass_rate", "--accept-changes")).code, 0);
});

Deno.test("an outage while a suspect is asked again is no pass, and a resume finishes it", async () => {
  let replies = [];
  await using service = scriptedEndpoint(({ body }) =>
    body.q === "Question c" && replies.shift() || Response.json("yes")
  );
  using dir = suiteFolder(casesOf("abcd"), { target: serviceAt(service), run: { retries: 0 } });
  dir.write("main.json", (await dir.check("--live")).result);
  replies = [Response.json("no"), ...Array.from({ length: 5 }, () => failure(503))];
  const outage = await dir.check("--live", ...DROP, "pass_rate", "--outdir", "out");
  assert.equal(outage.code, 2, outage.stdout);
  assert.match(outage.stdout, /503/);
  replies = [];
  const { name } = [...Deno.readDirSync(dir.file("out"))].find(({ name }) => name.endsWith(".jsonl"));
  assert.equal((await dir.check("--live", ...DROP, "pass_rate", "--resume", `out/${name}`)).code, 0);
});

Deno.test("a live agent's suspect is asked again, and a judge that is down decides nothing", async () => {
  let skips = 0;
  await using service = scriptedEndpoint(({ body }) =>
    Response.json(body.q === "Question c" && skips-- > 0 ? [] : [{ tool: "search" }])
  );
  const cases = casesOf("abcd", { checks: undefined, expected: [{ tool: "search" }] });
  using dir = suiteFolder(cases, { cases: undefined, agent: { cases: "cases.json", trace: serviceAt(service) } });
  dir.write("main.json", (await dir.check("--live")).result);
  for (const [failures, code] of [[1, 0], [6, 1]]) {
    skips = failures;
    assert.equal((await dir.check("--live", ...DROP, "tool_pass_rate")).code, code);
  }

  await using judge = scriptedEndpoint(() => failure(503));
  const trace = [{ role: "user", content: "Hi" }, { role: "assistant", content: "Hello" }];
  dir.write("cases.json", [{ id: "a", trace, expected: [], checks: [{ type: "rubric", value: "Greets" }] }]);
  dir.configure({
    cases: undefined,
    agent: { cases: "cases.json" },
    judge: { id: "j", provider: "local" },
    providers: { local: { base_url: judge.url } },
    run: { retries: 0 },
  });
  assertRefused(await dir.run(["run", "--live"]), /case "a" is undecided.*503/);
});

Deno.test("a suite whose answers collapse into one apology does not pass its drop gate", async () => {
  const ids = [..."abcdef"];
  const lines = (answer) => ids.map((id) => ({ id, output: answer(id) }));
  using dir = suiteFolder(casesOf(ids, { checks: NOT_SORRY }), { target: "o.json" }, {
    "o.json": lines((id) => `Answer ${id}`),
  });
  dir.write("main.json", (await dir.check()).result);
  dir.write("o.json", lines(() => "Something went wrong."));
  assert.equal((await dir.check(...DROP, "pass_rate")).code, 2);
});

Deno.test("a sweep gates a retrieval metric of its tools' results", async () => {
  const hits = {
    content: [{ type: "text", text: JSON.stringify([{ id: "x", text: "No" }, { id: "d", text: "Yes" }]) }],
  };
  const setup = { model: callsThenAnswers(["search", { result: hits }]), asked: questions(2, { relevant_ids: ["d"] }) };
  assert.equal((await swept(setup, { failUnder: ["mrr=0.5"] })).passed, true);
  assert.equal((await swept(setup, { failUnder: ["recall@1=0.5"] })).passed, false);
});

Deno.test("--explain shows the worst repeat, with its passages and scorers", async () => {
  const answer = (output) => ({ id: "a", output, retrieved: [{ id: "x", text: "Hello" }, { id: "d", text: "Days" }] });
  using dir = suiteFolder(casesOf("a", { relevant_ids: ["d", "lost"] }), {
    target: "o.json",
    scorers: { tone: program(() => ({ score: 0.25, reason: "Curt" })) },
  }, { "o.json": [answer("yes"), answer("no")] });
  const { stdout } = await dir.run(["run", "--live", "--explain", "a"]);
  for (const shown of [/the worst of 2 repeats/, /Curt/, /lost/, /Days/]) assert.match(stdout, shown);
});
