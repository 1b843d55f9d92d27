import assert from "node:assert/strict";
import { evalsmithJson, EXAMPLES, folder } from "../support/cli.ts";
import { failure, scriptedEndpoint } from "../support/endpoint.ts";
import { httpClient, httpServer, stdioClient } from "../support/mcp_client.ts";

const fromCli = async (...args) => (await evalsmithJson(args, { cwd: EXAMPLES })).result;

/** A tool keeps the hits of only as many queries as a client has room for. */
function withoutEvidence(result) {
  // A suite counts misses at its gate's cutoff, and a tool has no gate.
  const plain = without(result, "top", "missed", "evidence", "labels", "definition");
  const { facts } = plain.retrieval ?? plain;
  delete facts?.metric;
  delete facts?.rankedTooLow;
  return plain;
}

function without(result, ...keys) {
  return JSON.parse(JSON.stringify(result, (key, value) => keys.includes(key) ? undefined : value));
}

async function walkThrough({ client, call, example }) {
  const { resources } = await client.listResources();
  assert.equal(resources.length, 13);
  const data = {};
  for (const { name } of resources) {
    data[name] = name === "suite" ? await example(name) : JSON.parse(await example(name));
  }
  assert.equal(data.suite, Deno.readTextFileSync(`${EXAMPLES}/evalsmith.yaml`));

  const qrels = data["rag-qrels"];
  const prompts = { golden: data["prompts-golden"], baseline: data["prompts-baseline"] };
  const texts = { queries: data["rag-queries"], corpus: data["rag-corpus"] };
  const sections = {
    retrieval: await call("evaluate_retrieval", { qrels, ...texts, run: data["rag-run-hybrid"], k: [1, 3, 5, 10] }),
    comparison: await call("compare_configs", {
      qrels,
      ...texts,
      configs: [
        { name: "bm25", run: data["rag-run-bm25"] },
        { name: "hybrid", run: await example("rag-run-hybrid") },
        { name: "hybrid+rerank", run: data["rag-run-hybrid-rerank"] },
      ],
      metric: "ndcg@5",
      bootstrap: { samples: 2000 },
    }),
    toolCalls: await call("check_tool_calls", {
      trace: data["agent-trace"],
      expected: data["agent-expected"],
      order: "strict",
    }),
    regression: await call("detect_prompt_regression", { ...prompts, candidate: data["prompts-candidate"] }),
  };
  const cli = await fromCli("run");
  for (const [key, section] of Object.entries(sections)) {
    assert.deepEqual(withoutEvidence(section), withoutEvidence(cli[key]), key);
    assert.equal((await call("generate_report", { [key]: section })).passed, true, key);
  }
  const gates = Object.fromEntries(cli.gates.map(({ metric, threshold }) => [metric, threshold]));
  const json = await call("generate_report", { ...sections, gates, format: "json" });
  assert.deepEqual(withoutEvidence(JSON.parse(json.report)), withoutEvidence({ ...cli, name: "evalsmith" }));

  const { report, suite: _file, ...suite } = await call("run_suite");
  assert.deepEqual(withoutEvidence(suite), withoutEvidence(cli));
  assert.match(report, /^# support-assistant[^]*\*\*PASS\*\*/);
  const stricter = await call("run_suite", { gates: { "NDCG@5": 0.999 }, format: "junit" });
  assert.equal(stricter.passed, false);
  assert.match(stricter.report, /<testsuites[^>]*failures="1"/);

  const candidate = data["prompts-candidate-regressed"];
  const regression = await call("detect_prompt_regression", { ...prompts, candidate });
  const failed = await call("generate_report", { regression });
  assert.equal(failed.passed, false);
  assert.match(failed.report, /\*\*FAIL\*\*: 2 prompt regressions[^]*refund-window/);
}

Deno.test("over stdio, every tool gives the CLI's numbers on the example resources", async () => {
  using empty = folder();
  await using mcp = await stdioClient({ cwd: empty.path });
  await walkThrough(mcp);
});

Deno.test("over HTTP, every tool gives the CLI's numbers on the example resources", async () => {
  using empty = folder();
  await using server = await httpServer({ cwd: empty.path, args: [], env: { EVALSMITH_TRANSPORT: "http" } });
  await using mcp = await httpClient(server.url);
  await walkThrough(mcp);
});

Deno.test("paths, options, prompts and mistakes", async (t) => {
  await using mcp = await stdioClient({ env: { EVALSMITH_ROOT: EXAMPLES } });
  const { client, call, error } = mcp;
  const rag = { qrelsPath: "rag/qrels.json", runPath: "rag/bm25.json" };

  await t.step("options mean what the CLI's flags mean", async () => {
    const cli = await fromCli("retrieval", "rag/qrels.json", "rag/bm25.json", "--metrics=map,ndcg", "-k3", "--level=2");
    const options = { metrics: ["map", "ndcg"], k: 3, level: 2, orderBy: null };
    assert.deepEqual(await call("evaluate_retrieval", { ...rag, ...options }), without(cli.retrieval, "labels"));
    const paths = { tracePath: "agent\\trace.json", expectedPath: "agent/expected.json" };
    const toolCalls = await call("check_tool_calls", { ...paths, forbid: ["refund_*"], ignore: ["send_reply"] });
    assert.deepEqual([toolCalls.passed, toolCalls.steps.length, toolCalls.forbidden.length], [false, 3, 1]);
    assert.equal((await call("generate_report", { toolCalls, gates: { tool_pass_rate: 0 } })).passed, false);
  });

  await t.step("null stands for an argument left out, at any depth", async () => {
    const configs = ["bm25", "hybrid"].map((name) => ({ name, run: null, runPath: `rag/${name}.json` }));
    const args = { qrels: null, qrelsPath: rag.qrelsPath, configs, bootstrap: { samples: 200, seed: null } };
    assert.deepEqual((await call("compare_configs", args)).bootstrap, { samples: 200, seed: 42, confidence: 0.95 });
    assert.equal((await call("run_suite", null)).passed, true);
  });

  await t.step("a mistake is InvalidParams, and says how to mend the call", async () => {
    const retrieval = await call("evaluate_retrieval", rag);
    const one = { name: "a", runPath: rag.runPath };
    for (
      const [tool, args, pattern] of [
        ["evaluate_retrieval", { ...rag, metric: "map" }, /unknown key "metric". Did you mean "metrics"/],
        ["evaluate_retrieval", { ...rag, metrics: ["ndgc@5"] }, /metrics\[0\]: .*Did you mean "ndcg@5"/],
        ["evaluate_retrieval", { ...rag, k: [0] }, /k\[0\]: must be at least 1/],
        ["evaluate_retrieval", {}, /qrels: missing. Give qrels inline, or qrelsPath.\nrun: missing/],
        ["evaluate_retrieval", { ...rag, run: {} }, /both inline and as runPath/],
        ["evaluate_retrieval", { qrels: "rag/qrels.json", run: {} }, /To name a file, use qrelsPath/],
        ["evaluate_retrieval", { qrels: {}, run: {} }, /qrels/],
        ["evaluate_retrieval", { qrels: 7, run: true }, /qrels/],
        ["evaluate_retrieval", { qrels: { q: ["9"] }, run: { q: { 9: 1, 2: 1 } }, orderBy: "rank" }, /has no order/],
        ["compare_configs", { qrelsPath: rag.qrelsPath, configs: [one, one] }, /^\w+: configs\[1\].name: duplicate/],
        ["compare_configs", { qrelsPath: rag.qrelsPath, configs: [one, { name: "b" }] }, /configs\[1\].run: missing/],
        ["compare_configs", { configs: [one, { ...one, name: "b" }] }, /qrels: missing. Give qrels inline/],
        ["check_tool_calls", { trace: [] }, /^\w+: expected: missing/],
        ["check_tool_calls", { trace: [], expected: [], order: "lacks" }, /order: unknown value "lacks"/],
        ["check_tool_calls", { trace: [], cases: [] }, /^\w+: trace: cannot be used with the other keys/],
        ["generate_report", {}, /nothing to report on/],
        ["generate_report", { gates: { mrr: 0 } }, /nothing to report on/],
        ["generate_report", { retrieval: {} }, /retrieval.queries: missing/],
        ["generate_report", { retrieval, gates: { map: 0.1 } }, /"map" has no value/],
        ["generate_report", { retrieval, gates: { tool_calls: 1 } }, /needs toolCalls, the result of check_tool_calls/],
        ["generate_report", { retrieval, gates: { mrr: 80 } }, /from 0 to 1/],
        ["generate_report", { retrieval, gates: JSON.parse('{"__proto__": 1}') }, /unknown metric "__proto__"/],
        ["run_suite", { judge: { enabled: true, baseUrl: "x" } }, /unknown key "baseUrl"/],
        ["run_suite", '{"config": "evalsmith.yaml"}', /arguments: must be an object/],
        ["run_suite", { config: "absent.yaml" }, /absent.yaml: cannot read it/],
      ]
    ) {
      const text = await error(tool, args);
      assert.match(text, /^InvalidParams: /);
      assert.match(text, pattern);
    }
    await assert.rejects(client.callTool({ name: "run_suit" }), { code: -32602, message: /Did you mean "run_suite"/ });
    await assert.rejects(mcp.example("rag-qrel"), { code: -32002, message: /Did you mean "rag-qrels"/ });
  });

  await t.step("each prompt carries its argument, and names only resources that exist", async () => {
    const text = async (name, args) => (await client.getPrompt({ name, arguments: args })).messages[0].content.text;
    assert.match(await text("compare_rag_configs", { metric: "Recall@5" }), /compare_configs with metric "recall@5"/);
    assert.match(await text("audit_agent_trace", { order: "lax" }), /order "lax"[^]*smallest fix/);
    assert.match(await text("review_prompt_change", { candidate: "out/new.json" }), /candidatePath "out\/new.json"/);
    assert.match(
      await text("review_prompt_change", { candidate: "candidate-regressed" }),
      /prompts-candidate-regressed/,
    );
    await assert.rejects(text("audit_agent_trace", { order: "any" }), { code: -32602, message: /Valid choices/ });
    for (const { name } of (await client.listPrompts()).prompts) {
      const examples = [...(await text(name)).matchAll(/evalsmith:\/\/examples\/([\w-]+)/g)];
      assert.ok(examples.length >= 2);
      for (const [, example] of examples) assert.ok(await mcp.example(example));
    }
  });
});

Deno.test("run_suite gates on a stored baseline", async () => {
  using dir = folder({
    "evalsmith.yaml": "retrieval: {qrels: qrels.json, run: run.json}\nfailOnDrop: [mrr=0.1]",
    "qrels.json": { q: ["d"] },
    "run.json": { q: ["d"] },
  });
  await dir.run(["run", "--baseline", "none", "--report", "before.json"]);
  dir.write("run.json", { q: ["x", "d"] });
  await using mcp = await stdioClient({ cwd: dir.path });
  const config = "evalsmith.yaml";
  const baseline = "before.json";
  const { report: _report, suite: _file, ...result } = await mcp.call("run_suite", { config, baseline });
  assert.deepEqual(
    result,
    without(without((await dir.json(["run", "--baseline", baseline])).result, "labels"), "fallen"),
  );
  assert.equal(result.passed, false);
  assert.equal((await mcp.call("run_suite", { config, baseline, failOnDrop: ["mrr=0.6"] })).passed, true);
  assert.equal((await mcp.call("run_suite", { config, baseline: "none" })).passed, true);
  assert.match(await mcp.error("run_suite", { config }), /^InvalidParams: .*baseline/);
});

Deno.test("a judge's votes come back, and its failure is InternalError", async () => {
  let isDown = false;
  await using judge = scriptedEndpoint(() => isDown ? failure(401) : '{"winner": "tie", "reason": "alike"}');
  const env = {
    EVALSMITH_JUDGE_BASE_URL: judge.url,
    EVALSMITH_JUDGE_MODEL: "m",
    EVALSMITH_JUDGE_API_KEY: "sk-private",
  };
  using empty = folder();
  await using mcp = await stdioClient({ env, cwd: empty.path });
  const golden = [{ id: "a", input: "Greet.", checks: [{ type: "contains", value: "Hello" }] }];
  const args = { golden, baseline: { a: "Hello" }, candidate: { a: "Hello there" } };

  await mcp.call("detect_prompt_regression", args);
  assert.equal(judge.requests.length, 0);
  assert.equal((await mcp.call("detect_prompt_regression", { ...args, judge: { enabled: true } })).judge.tie, 1);

  isDown = true;
  for (const [tool, given] of [["detect_prompt_regression", args], ["run_suite", {}]]) {
    const text = await mcp.error(tool, { ...given, judge: { enabled: true } });
    assert.match(text, /^InternalError: .*judge[^]*0 regressions/);
    assert.doesNotMatch(text, /sk-private/);
  }
});
