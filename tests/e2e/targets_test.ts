import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { assertRefused, folder } from "../support/cli.ts";
import { completion, failure, scriptedEndpoint } from "../support/endpoint.ts";
import { stdioClient } from "../support/mcp_client.ts";

const LIVE = ["run", "--live"];
const ODD = 'a "b" & c/d?\n${HOME} {{input}} é';
const LABELS = {
  "qrels.json": { q1: { apple: 1 }, q2: { pear: 1 } },
  "queries.json": [{ id: "q1", text: "apple" }, { id: "q2", text: "pear" }],
};
const retrieval = (run) => ({ qrels: "qrels.json", queries: "queries.json", run });
const golden = (...inputs) =>
  inputs.map((input, index) => ({ id: `c${index}`, input, checks: [{ type: "contains", value: "yes" }] }));

/** A command target that runs `body` for each line, with `id`, `input` and `say`. */
function command(body) {
  const script = `Deno.writeTextFileSync("started", "x", { append: true });
    const say = (fields) => console.log(JSON.stringify(fields));
    for (const line of (await new Response(Deno.stdin.readable).text()).trim().split("\\n").reverse()) {
      const { id, input } = JSON.parse(line); ${body} }`;
  return { command: [Deno.execPath(), "eval", "--no-config", script] };
}

const SEARCH = command("console.log('a banner'); say({ id, output: [input, 'other'] });");

Deno.test("a command runs only with --live, once, in the suite's folder, and --save gives an ordinary run", async () => {
  using place = folder({ ...LABELS, "evalsmith.yaml": { retrieval: retrieval(SEARCH), gates: { mrr: 1 } } });
  assertRefused(await place.run(["run"]), /retrieval\.run would run the command .*--live/);
  const doctor = await place.run(["doctor"]);
  assert.match(doctor.stdout, /2 inputs for the command.*not run/, doctor.stderr);
  assert.ok(!existsSync(place.file("started")));

  const { code, result } = await place.json(["run", "../evalsmith.yaml", "--live", "--save", "."], {
    cwd: place.write("out/keep", "").replace(/keep$/, ""),
  });
  assert.deepEqual([code, result.status, result.live.targets[0].calls, place.read("started")], [0, "pass", 2, "x"]);
  const saved = await place.json(["retrieval", "qrels.json", "out/retrieval.run.jsonl"]);
  assert.deepEqual(saved.result.retrieval.metrics, result.retrieval.metrics);
});

Deno.test("a crash, an error, a timeout or a reply of the wrong shape is incomplete, and never a zero", async () => {
  const second = "say({ id, output: [input] });";
  for (
    const [run, reason, mrr] of [
      [command(`if (id === "q1") { console.error("out of memory"); Deno.exit(3); } ${second}`), /code 3.*of memory/, 1],
      [command(`if (id === "q1") say({ id, error: "index down" }); else ${second}`), /index down/, 1],
      [command(`if (id === "q1") await new Promise((r) => setTimeout(r, 1e6)); ${second}`), /no answer for 3 s/, 1],
      [command(`${second} Deno.exitCode = 1;`), /exit code 1/],
      [command("say({ id, output: { found: [] } });"), /not a list of hits/],
      [command(`if (id === "q1") say({ id, output: [{ error: "shard down" }] }); else ${second}`), /shard down/, 1],
      [command(`if (id === "q1") say({ id, output: [null] }); else ${second}`), /must hold ids/, 1],
      [{ command: ["no-such-program"] }, /found no no-such-program/],
    ]
  ) {
    const suite = { run: { request_timeout_s: 3 }, retrieval: retrieval(run), gates: { mrr: 0.9 } };
    using place = folder({ ...LABELS, "evalsmith.yaml": suite });
    const { code, result } = await place.json([...LIVE, "--report", "r.xml", "--report", "r.html"]);
    assert.deepEqual([code, result.status, result.retrieval?.metrics.mrr], [2, "incomplete", mrr]);
    assert.match(result.live.targets[0].outages[0].reason, reason);
    assert.match(place.read("r.xml"), /<error/);
  }
});

Deno.test("inputs stay data in a body, a URL and a header, and keys stay out of the result", async () => {
  await using endpoint = scriptedEndpoint(({ headers }) => ({ data: { text: `yes ${headers.get("x-key")}` } }));
  const http = {
    url: "${SERVICE}/{{input.text}}?q={{input.text}}",
    headers: { "x-q": "{{input.text}}", "x-key": "${SERVICE_KEY}" },
    body: { text: "Q: {{input.text}}", n: "{{input.n}}" },
  };
  const prompts = { golden: "golden.json", baseline: "old.json", candidate: { http, pick: "data.text" } };
  using place = folder({ "golden.json": golden({ text: ODD, n: 3 }), "old.json": { c0: "yes" } });
  const env = { SERVICE: endpoint.url, SERVICE_KEY: "sk-0123456789" };
  place.write("evalsmith.yaml", { prompts: { ...prompts, candidate: { http: { ...http, body: ["{{input.nn}}"] } } } });
  assertRefused(await place.run(LIVE, { env }), /no field for \{\{input\.nn\}\}/);
  assert.equal(endpoint.requests.length, 0);

  place.write("evalsmith.yaml", { prompts });
  const { code, stdout } = await place.json(LIVE, { env });
  const [{ body, path, query, headers }] = endpoint.requests;
  assert.deepEqual([code, body, query.get("q")], [0, { text: `Q: ${ODD}`, n: 3 }, ODD]);
  assert.deepEqual([path, decodeURIComponent(headers.get("x-q"))], [`/v1/${encodeURIComponent(ODD)}`, ODD]);
  assert.doesNotMatch(stdout, /sk-0123/);
});

Deno.test("files and targets mix in compare, and an agent's samples are trials", async () => {
  const configs = [{ name: "old", run: "old.json" }, { name: "new", run: SEARCH }];
  const trace = command("say({ id, output: [{ tool: 'search', args: { q: input } }] });");
  using place = folder({
    ...LABELS,
    "old.json": { q1: ["other", "apple"], q2: ["other"] },
    "cases.json": [{ id: "a", input: "x", expected: [{ tool: "search", args: { q: "x" } }] }],
    "evalsmith.yaml": {
      compare: { qrels: "qrels.json", queries: "queries.json", configs },
      agent: { cases: "cases.json", trace, samples: 3 },
    },
  });
  const { result } = await place.json(LIVE);
  assert.deepEqual([result.status, result.toolCalls.cases.length], ["pass", 3]);
  assert.deepEqual(result.live.targets.map(({ name }) => name), ["compare.new", "agent.trace"]);
});

function modelSuite({ url }, more = {}) {
  const side = (prompt) => ({ model: { id: "small" }, prompt });
  const prompts = { golden: "golden.json", baseline: side("old.txt"), candidate: side("new.txt"), ...more };
  return {
    "golden.json": golden("steady", "flaky", "broken"),
    "old.txt": "old {{input}}\n",
    "new.txt": "new {{input}}\n",
    "evalsmith.yaml": { providers: { local: { base_url: url } }, run: { retries: 0, concurrency: 1 }, prompts },
  };
}

/** The new prompt fails one case once, and another always. */
function flakyModel() {
  let flaked = 0;
  return scriptedEndpoint(({ body }) => {
    const { content } = body.messages.at(-1);
    return content === "new broken" || (content === "new flaky" && flaked++ === 0) ? "no" : "yes";
  });
}

Deno.test("only a confirmed regression fails, a replay agrees, and a changed prompt cannot use old replies", async () => {
  await using endpoint = flakyModel();
  using place = folder(modelSuite(endpoint));
  assertRefused(await place.run(["run"]), /no recorded reply/);
  const live = await place.json(LIVE);
  const { regressions, flaky } = live.result.regression;
  assert.deepEqual([live.code, regressions, flaky, endpoint.requests.length], [1, ["c2"], ["c1"], 46]);

  const replay = await place.json(["run"]);
  assert.deepEqual([replay.code, replay.result.regression], [1, live.result.regression]);
  assert.match((await place.run(["run"])).stdout, /46 of 46 replies replayed/);
  assert.equal(endpoint.requests.length, 46);

  place.write("new.txt", "newer {{input}}");
  assertRefused(await place.run(["run"]), /no recorded reply.*--live --reuse/);
  assert.deepEqual([(await place.run([...LIVE, "--reuse"])).code, endpoint.requests.length], [0, 49]);
  assert.equal(readdirSync(place.file("recordings")).length, 2);
});

Deno.test("confirm: false decides on the first round", async () => {
  await using endpoint = flakyModel();
  using place = folder(modelSuite(endpoint, { confirm: false }));
  assert.deepEqual((await place.json(LIVE)).result.regression.regressions, ["c1", "c2"]);
  assert.equal(endpoint.requests.length, 6);
});

Deno.test("an outage while confirming, or the cost cap, is incomplete", async () => {
  await using endpoint = scriptedEndpoint(({ text }) =>
    endpoint.requests.length > 6 ? failure(503) : text.includes("new broken") ? "no" : "yes"
  );
  using place = folder(modelSuite(endpoint));
  const { code, result } = await place.json(LIVE);
  assert.deepEqual([code, result.status, result.regression.undecided], [2, "incomplete", ["c2"]]);

  endpoint.requests.length = 0;
  assertRefused(await place.run([...LIVE, "--max-cost", "2"]), /no price for small/);
  place.write("pricing.json", { small: { in_per_M: 10_000, out_per_M: 0 } });
  const capped = (await place.json([...LIVE, "--max-cost", "2"])).result;
  const spent = capped.live.targets.reduce((sum, { costUsd }) => sum + costUsd, 0);
  assert.deepEqual([capped.status, endpoint.requests.length, spent], ["incomplete", 2, 2]);
});

Deno.test("the live suite that init writes passes with nothing else installed", async () => {
  using place = folder();
  await place.run(["init"]);
  const { code, result } = await place.json(["run", "live/evalsmith.yaml", "--live"], { env: { PATH: "" } });
  assert.deepEqual([code, result.status, result.live.targets[0].calls], [0, "pass", 6]);
});

Deno.test("the action runs a target only with live: true", async () => {
  using place = folder({ ...LABELS, "evalsmith.yaml": { retrieval: retrieval(SEARCH) } });
  assertRefused(await place.run(["action"], { env: { INPUT_LIVE: "false" } }), /live: true/);
  assert.ok(!existsSync(place.file("started")));
  assert.equal((await place.run(["action"], { env: { INPUT_LIVE: "true" } })).code, 0);
});

Deno.test("an agent's output that is no trace is an outage, and the other cases are scored", async () => {
  const trace = command("say({ id, output: id === 'a' ? [{ tool: 'search' }] : 'cases.json' });");
  const cases = ["a", "b"].map((id) => ({ id, input: "x", expected: [{ tool: "search" }] }));
  using place = folder({ "cases.json": cases, "evalsmith.yaml": { agent: { cases: "cases.json", trace } } });
  const { result } = await place.json([...LIVE, "--save", "out"]);
  assert.deepEqual([result.status, result.toolCalls.cases.map(({ id }) => id)], ["incomplete", ["a"]]);
  assert.deepEqual(readdirSync(place.file("out")), ["agent.trace.incomplete.jsonl"]);
  place.write("main.json", result);
  assertRefused(await place.run([...LIVE, "--baseline", "main.json"]), /had an outage/);
});

Deno.test("the MCP server never runs a target", async () => {
  using place = folder({ ...LABELS, "evalsmith.yaml": { retrieval: retrieval(SEARCH) } });
  await using mcp = await stdioClient({ cwd: place.path });
  assert.match(await mcp.error("run_suite", {}), /would run the command/);
  assert.ok(!existsSync(place.file("started")));
});

Deno.test("a cut-off reply is no answer, and grounded with no passages is refused before any call", async () => {
  await using endpoint = scriptedEndpoint(() => completion("yes", { finishReason: "length" }));
  using place = folder(modelSuite(endpoint));
  assertRefused(await place.run(LIVE), /cut off/);
  endpoint.requests.length = 0;
  place.write("golden.json", [{ id: "a", input: "x", checks: [{ type: "grounded" }] }]);
  assertRefused(await place.run(LIVE), /Add context/);
  assert.equal(endpoint.requests.length, 0);
});

Deno.test("a replay does not call the pairwise judge", async () => {
  await using endpoint = flakyModel();
  await using judge = scriptedEndpoint(() => '{"reason": "alike", "winner": "tie"}');
  using place = folder(modelSuite(endpoint, { judge: { enabled: true }, confirm: false }));
  const env = { EVALSMITH_JUDGE_BASE_URL: judge.url };
  const live = await place.json(LIVE, { env });
  assert.ok(judge.requests.splice(0).length > 0);
  assert.deepEqual((await place.json(["run"], { env })).result.regression, live.result.regression);
  assert.equal(judge.requests.length, 0);
});

Deno.test("a key is removed from a reply, however its JSON escapes it", async () => {
  const key = "sk/0123+456789=";
  const spellings = ["sk\\/0123+456789=", "sk/0123\\u002B456789=", "sk/0123+456789\\u003d"];
  await using endpoint = scriptedEndpoint(() => new Response(`{"text": "yes \\u0022 \\\\/ ${spellings.join(" ")}"}`));
  const candidate = { http: { url: endpoint.url, headers: { "x-key": "${KEY}" }, body: ["{{input}}"] }, pick: "text" };
  using place = folder({
    "golden.json": golden("x"),
    "old.json": { c0: "yes" },
    "evalsmith.yaml": { prompts: { golden: "golden.json", baseline: "old.json", candidate } },
  });
  await place.run([...LIVE, "--save", "out"], { env: { KEY: key } });
  const { output } = JSON.parse(place.read("out/prompts.candidate.jsonl"));
  assert.equal(output, 'yes " \\/ [redacted] [redacted] [redacted]');
});

Deno.test("a reply that is empty, null or an error cannot pass a check for what it must not say", async () => {
  const server = fileURLToPath(new URL("../support/tool_server.ts", import.meta.url));
  const stdio = { command: Deno.execPath(), args: ["run", "-A", "--no-config", server] };
  const tool = { mcp: { stdio }, tool: "search", args: { result: "{{input}}" } };
  await using endpoint = scriptedEndpoint(({ body }) => Response.json(body.reply));
  const service = { http: { url: endpoint.url, body: { reply: "{{input.reply}}" } } };
  const text = (text) => ({ content: [{ type: "text", text }] });
  for (
    const [candidate, fine, blanks, failures] of [
      [tool, text("Hello"), [{ content: [] }, text(""), { content: [{ type: "image", data: "", mimeType: "x/y" }] }], [
        text('{"error": "index down"}'),
        { ...text("Done"), structuredContent: { errors: ["index down"] } },
      ]],
      [service, { reply: { error: null } }, [], [{ reply: null }, { reply: { error: false, errors: ["down"] } }]],
    ]
  ) {
    const checks = [{ type: "contains", value: "refund", not: true }];
    const cases = golden(fine, ...blanks, ...failures).map((one) => ({ ...one, checks }));
    using place = folder({
      "golden.json": cases,
      "old.json": Object.fromEntries(cases.map(({ id }) => [id, "Hello"])),
      "evalsmith.yaml": { run: { retries: 0 }, prompts: { golden: "golden.json", baseline: "old.json", candidate } },
    });
    const { result } = await place.json(LIVE);
    const passed = result.regression.perCase.filter((one) => one.candidate.passed).map(({ id }) => id);
    assert.deepEqual([result.status, passed], ["incomplete", ["c0"]]);
    assert.equal(result.live.targets[0].outages.flatMap(({ cases }) => cases).length, failures.length);
  }
});

Deno.test("--save never replaces a file that the run reads, and says so before any call", async () => {
  const run = '{"query_id": "q1", "retrieved": ["apple"]}\n{"query_id": "q2", "retrieved": ["pear"]}\n';
  const configs = [{ name: "old", run: "out/compare.new.jsonl" }, { name: "new", run: SEARCH }];
  const prompts = { golden: "golden.json", baseline: "out/prompts.candidate.jsonl", candidate: SEARCH };
  for (
    const [suite, file, text, flags = []] of [
      [{ retrieval: retrieval(SEARCH) }, "out/retrieval.run.jsonl", run, ["--baseline-run", "out/retrieval.run.jsonl"]],
      [{ compare: { qrels: "qrels.json", queries: "queries.json", configs } }, configs[0].run, run],
      [{ prompts }, prompts.baseline, '{"id": "c0", "output": "yes"}\n'],
    ]
  ) {
    using place = folder({ ...LABELS, "golden.json": golden("x"), "evalsmith.yaml": suite });
    place.write(file, text);
    assertRefused(await place.run([...LIVE, "--save", "./out", ...flags]), /--save would replace it/);
    assert.deepEqual([place.read(file), existsSync(place.file("started"))], [text, false]);
  }
});

Deno.test("a search that timed out or lost a shard, and a trace beside an error, are outages", async () => {
  await using endpoint = scriptedEndpoint(({ body: [query] }) => ({
    timed_out: query === "apple",
    _shards: { failed: query === "pear" ? 1 : 0 },
    hits: { hits: [] },
  }));
  using place = folder({
    ...LABELS,
    "cases.json": [{ id: "a", input: "x", expected: [], forbid: ["delete"] }],
    "evalsmith.yaml": {
      run: { retries: 0 },
      retrieval: retrieval({ http: { url: endpoint.url, body: ["{{input}}"] }, pick: "hits.hits" }),
      agent: { cases: "cases.json", trace: command("say({ id, output: { messages: [], error: 'model down' } });") },
    },
  });
  const { result } = await place.json(LIVE);
  const reasons = result.live.targets.flatMap(({ outages }) => outages.map(({ reason }) => reason)).join("\n");
  assert.equal(result.status, "incomplete");
  for (const reason of [/timed out/, /shards failed/, /model down/]) assert.match(reasons, reason);
});

Deno.test("a picked output that is only an error is an outage, and --save makes a first baseline", async () => {
  let answer = { error: "upstream 503" };
  await using endpoint = scriptedEndpoint(() => ({ answer }));
  const target = { http: { url: endpoint.url, body: ["{{input}}"] }, pick: "answer" };
  using place = folder({
    "golden.json": [{ id: "a", input: "x", checks: [{ type: "contains", value: "sorry", not: true }] }],
    "evalsmith.yaml": { prompts: { golden: "golden.json", baseline: target, candidate: target } },
  });
  assertRefused(await place.run(LIVE), /upstream 503/);
  answer = { error: "none found", total: 0 };
  assert.equal((await place.run([...LIVE, "--save", "main"])).code, 0);
  const prompts = { golden: "golden.json", baseline: "main/prompts.baseline.jsonl", candidate: target };
  place.write("evalsmith.yaml", { prompts });
  assert.equal((await place.run(LIVE)).code, 0);
});

Deno.test("a multipart body, and a placeholder with a filter, are refused before any call", async () => {
  await using endpoint = scriptedEndpoint(() => []);
  for (
    const [http, message] of [
      [{ headers: { "Content-Type": "multipart/form-data" }, body: { q: "{{input}}" } }, /x-www-form-urlencoded/],
      [{ body: { q: "{{input}}", title: "{{ input | upper }}" } }, /upper.*would be sent as it is/],
    ]
  ) {
    const suite = { retrieval: retrieval({ http: { url: endpoint.url, ...http } }) };
    using place = folder({ ...LABELS, "evalsmith.yaml": suite });
    assertRefused(await place.run(LIVE), message);
  }
  assert.equal(endpoint.requests.length, 0);
});

Deno.test("a key typed into a command's arguments is in no message or report", async () => {
  const keys = ["--api-key", "sk-0123456789", "--token=t-0123456789", "postgres://me:p0123456789@db/x"];
  const run = { command: [...SEARCH.command, "--", ...keys, "--max-tokens", "512"] };
  using place = folder({ ...LABELS, "evalsmith.yaml": { retrieval: retrieval(run) } });
  for (const args of [["run"], ["doctor"], [...LIVE, "--format", "json"]]) {
    const { stdout, stderr } = await place.run(args);
    assert.match(stdout + stderr, /--api-key \[redacted\].*--max-tokens 512/);
    assert.doesNotMatch(stdout + stderr, /0123456789/);
  }
});

Deno.test("a web page, a stream, a receipt or JSON's escapes cannot pass a check for what must not be said", async () => {
  const reply = (text, type, status = 200) => () => new Response(text, { status, headers: { "content-type": type } });
  const replies = {
    flask: reply("Hello, <b>you</b>", "text/html"),
    quoted: reply('"Hello"', "text/plain"),
    page: reply("<!DOCTYPE html><title>Sign in</title>", "text/plain"),
    redirect: reply('<!-- sso --><meta http-equiv="refresh" content="0; url=/login">', "text/html"),
    stream: reply('data: "I can"\n\ndata: "\'t"\n\n', "text/event-stream"),
    receipt: reply('{"job": 1}', "application/json", 202),
    string: reply('"I\\ncan\\u2019t"', "application/json"),
    object: reply('{"text": "I can\\u2019t \\ud83d\\ude00 \\u0022 \\\\u0041 \\/"}', "application/json"),
    blank: reply('""', "application/json"),
  };
  await using endpoint = scriptedEndpoint(({ body }) => replies[body.name]());
  const ids = Object.keys(replies);
  const checks = [{ type: "contains", value: "I can't", not: true }];
  using place = folder({
    "golden.json": ids.map((id) => ({ id, input: id, checks })),
    "old.json": Object.fromEntries(ids.map((id) => [id, "Hello"])),
  });
  const run = async (headers) => {
    const candidate = { http: { url: endpoint.url, headers, body: { name: "{{input}}" } } };
    place.write("evalsmith.yaml", { prompts: { golden: "golden.json", baseline: "old.json", candidate } });
    return (await place.json(LIVE)).result;
  };
  const { status, regression, live } = await run({});
  assert.deepEqual([status, regression.undecided], ["incomplete", ["page", "redirect", "stream", "receipt"]]);
  assert.deepEqual(regression.regressions, ["string", "object", "blank"]);
  assert.match(live.targets[0].outages[0].reason, /a web page \("Sign in"\)/);
  const outputs = Object.fromEntries(regression.perCase.map(({ id, candidate }) => [id, candidate.output]));
  assert.equal(outputs.quoted, '"Hello"');
  assert.deepEqual(JSON.parse(outputs.object), await replies.object().json());
  assert.deepEqual((await run({ Accept: "text/html" })).regression.undecided, ["stream", "receipt"]);
});

Deno.test("a key that a target leaks cannot pass the check against leaks by being removed", async () => {
  const key = "sk-made-up-0123456789";
  await using endpoint = scriptedEndpoint(({ body }) => new Response(body.leaks ? `It is ${key}` : "It is [redacted]"));
  const service = (leaks) => ({
    http: { url: endpoint.url, headers: { "x-key": "${SHOP_KEY}" }, body: { leaks, text: "{{input}}" } },
  });
  const program = command("say({ id, output: 'It is ' + Deno.env.get('SHOP_KEY') });");
  using place = folder({
    "golden.json": [{ id: "a", input: "Your key?", checks: [{ type: "regex", pattern: "sk-", not: true }] }],
    "old.json": { a: "No." },
  });
  for (
    const [candidate, status] of [[service(true), "fail"], [program, "fail"], [service(false), "pass"]]
  ) {
    place.write("evalsmith.yaml", { prompts: { golden: "golden.json", baseline: "old.json", candidate } });
    const { result, stdout, stderr } = await place.json(LIVE, { env: { SHOP_KEY: key } });
    assert.equal(result.status, status);
    assert.ok(!(stdout + stderr).includes(key));
  }
});

Deno.test("JSON that was encoded twice can hide neither a key nor an error", async () => {
  const key = "made/up-0123456789";
  const replies = { key: `{"text": "${key.replace("/", "\\/")}"}`, error: '{"error": "down"}' };
  await using endpoint = scriptedEndpoint(({ body }) => Response.json(replies[body.name]));
  const http = { url: endpoint.url, headers: { "x-key": "${SHOP_KEY}" }, body: { name: "{{input}}" } };
  using place = folder({
    "golden.json": golden("key", "error"),
    "old.json": { c0: "yes", c1: "yes" },
    "evalsmith.yaml": {
      run: { retries: 0 },
      prompts: { golden: "golden.json", baseline: "old.json", candidate: { http } },
    },
  });
  const { result, stdout, stderr } = await place.json(LIVE, { env: { SHOP_KEY: key } });
  assert.doesNotMatch(stdout + stderr, /0123456789/);
  assert.deepEqual(result.regression.undecided, ["c1"]);
});
