import assert from "node:assert/strict";
import { calling, completion, failure, inTurn } from "../support/endpoint.ts";
import { callsThenAnswers, marks, questions, searches, swept, toolResults, toolServer } from "../support/sweep.ts";

const serving = (options) => ({ stdio: toolServer(options) });

Deno.test("a row records the answer, the tools, the tokens and the judge's marks", async () => {
  const { row, passed, requests } = await swept({
    models: [{ id: "a", label: "Model A", params: { seed: 7 } }],
    asked: questions(1, { category: "billing" }),
  });
  assert.equal(passed, true);
  assert.partialDeepStrictEqual(row, {
    formatVersion: 1,
    profile: "plain",
    model: "Model A",
    model_id: "a",
    qid: "q1",
    repeat: 1,
    category: "billing",
    question: "Question 1?",
    answer: "Answer of a.",
    status: "ok",
    called_any_tool: true,
    n_tool_calls: 1,
    tools_used: ["search"],
    n_iters: 2,
    in_tokens: 200,
    out_tokens: 20,
    cost_usd: null,
    judge_cost_usd: null,
    scores: { quality: 4 },
    judge_reasons: { quality: "Because." },
  });
  assert.deepEqual(row.errors, []);
  assert.deepEqual(row.transcript.map(({ role }) => role), ["system", "user", "assistant", "tool", "assistant"]);
  assert.deepEqual(toolResults(requests[1]), ['search found {"query":"refund"}']);
  assert.partialDeepStrictEqual(requests[0].body, { temperature: 0.2, seed: 7 });
});

Deno.test("unknown tools, broken arguments and tools' errors go back to the model, and are counted", async () => {
  const { row, requests } = await swept({
    model: callsThenAnswers(
      ["nope"],
      ["search", '{"query": '],
      ["search", { result: { isError: true, content: [{ type: "text", text: "no index" }] } }],
      ["search", { refuse: -32602 }],
      ["search", { refuse: -32000 }],
      ["search", ""],
    ),
  });
  const patterns = [
    /unknown tool "nope".*search/,
    /not a valid JSON/,
    /^Error: no index/,
    /refused/,
    /refused/,
    /^search found {}/,
  ];
  patterns.forEach((pattern, index) => assert.match(toolResults(requests[1])[index], pattern));
  assert.partialDeepStrictEqual(row, { status: "ok", n_tool_calls: 6, n_tool_errors: 5, n_invalid_calls: 2 });
  assert.equal(row.errors.length, 5);
});

Deno.test("models see acceptable tool names, and results have the server's", async () => {
  const { row, requests } = await swept({
    mcp: serving({ tools: ["docs.search", "docs_search"] }),
    model: callsThenAnswers(["docs_search_2"], ["docs_search"]),
    asked: questions(1, { expected_calls: [{ tool: "docs.search" }] }),
  });
  assert.deepEqual(requests[0].body.tools.map((tool) => tool.function.name), ["docs_search_2", "docs_search"]);
  assert.deepEqual(toolResults(requests[1]), ["docs.search found {}", "docs_search found {}"]);
  assert.deepEqual([row.tools_used, row.passed], [["docs.search", "docs_search"], true]);
});

Deno.test("over 128 tools get a warning that names the allow-list, which then cures it", async () => {
  const mcp = serving({ tools: Array.from({ length: 129 }, (_, index) => `t${index}`) });
  const model = ({ body }) => body.tools.length > 128 ? failure(400, "array too long") : "Hi.";
  const refused = await swept({ mcp, model });
  assert.match(refused.notes[0], /128 tools.*129.*mcp\.tools/);
  assert.equal(refused.row.status, "infra_error");
  const allowed = await swept({ mcp: { ...mcp, tools: ["t5"] }, model });
  assert.deepEqual([allowed.passed, allowed.requests[0].body.tools.length], [true, 1]);
});

Deno.test("a long result is cut between characters, and says so", async () => {
  const { requests } = await swept({
    run: { max_tool_result_chars: 5 },
    model: callsThenAnswers(["search", { repeat: "😀", times: 10 }]),
  });
  assert.deepEqual(toolResults(requests[1]), ["😀😀…\n[truncated: the result has 20 characters]"]);
});

Deno.test("structured content stands in for missing text, and binary content is described", async () => {
  const results = [
    { content: [], structuredContent: { hits: 2 } },
    { content: [{ type: "text", text: "two" }], structuredContent: { hits: 2 } },
    {
      content: [{ type: "image", mimeType: "image/png", data: "AAAA" }, {
        type: "audio",
        mimeType: "audio/wav",
        data: "AA==",
      }],
    },
    { content: [{ type: "resource", resource: { uri: "a://b", text: "inside" } }] },
    { content: [] },
  ];
  const { requests } = await swept({ model: callsThenAnswers(...results.map((result) => ["search", { result }])) });
  assert.deepEqual(toolResults(requests[1]), [
    '{"hits":2}',
    "two",
    "[image: image/png, 3 bytes]\n[audio: audio/wav, 1 bytes]",
    "inside",
    "[the tool returned nothing]",
  ]);
});

Deno.test("at the iteration cap the model is asked for its answer, and the row is flagged", async () => {
  const { rows: [obedient, stubborn], summary } = await swept({
    run: { max_tool_iterations: 2 },
    models: [{ id: "a" }, { id: "b" }],
    model: ({ body }) =>
      body.model === "a" && body.tool_choice === "none" ? "At last." : completion(calling(["search"])),
  });
  const capped = { hit_iteration_cap: true, n_tool_calls: 2, n_iters: 3 };
  assert.partialDeepStrictEqual(obedient, { ...capped, status: "ok", answer: "At last." });
  assert.partialDeepStrictEqual(stubborn, { ...capped, status: "model_error" });
  assert.match(summary.profiles[0].warnings.join(), /a: reached the iteration cap on 1 row/);
});

Deno.test("a model's error scores 1 and fails its checks without a judge; an outage scores nothing", async () => {
  const { rows, summary, requests, problems } = await swept({
    asked: questions(4, { checks: [{ type: "contains", value: "sorry", not: true }] }),
    model: inTurn(" ", failure(400, { code: "context_length_exceeded" }), failure(503), "Fine."),
  });
  assert.deepEqual(rows.map(({ status, scores, passed }) => [status, scores.quality, passed]), [
    ["model_error", 1, false],
    ["model_error", 1, false],
    ["infra_error", null, null],
    ["ok", 4, true],
  ]);
  assert.equal(requests.length, 5);
  assert.partialDeepStrictEqual(summary.profiles[0].models[0], {
    score: { mean: 2 },
    pass_rate: { mean: 1 / 3 },
    infra_errors: 1,
  });
  assert.match(problems[0], /incomplete: 3 of 4 tasks finished, 1 failed outside the model/);
});

Deno.test("a dropped temperature is in the results", async () => {
  const { row, summary } = await swept({
    judge: inTurn(failure(400, "temperature is deprecated"), marks(4)),
    model: (request) =>
      "temperature" in request.body ? failure(400, "temperature is not supported") : searches(request),
  });
  assert.deepEqual([row.dropped_params, row.judge_dropped_params], [["temperature"], ["temperature"]]);
  assert.match(summary.profiles[0].warnings.join(), /a: refused temperature.*judge refused temperature/);
});

Deno.test("expected calls are lax unless a question says otherwise, and an errored call does not count", async () => {
  const call = (query) => ({ tool: "search", args: { query } });
  const { rows } = await swept({
    judge: null,
    model: (request) => {
      const next = [{ query: "one" }, { query: "two" }, { query: "bad", refuse: -1 }][toolResults(request).length];
      return next ? completion(calling(["search", next])) : "Done.";
    },
    asked: [
      { expected_calls: [call("two"), call("one")] },
      { expected_calls: [call("two"), call("one")], order: "ordered" },
      { expected_calls: [call("bad")] },
      { forbid: "sea*" },
      {},
    ].map((fields, index) => ({ id: index, question: "?", ...fields })),
  });
  assert.deepEqual(rows.map(({ passed }) => passed), [true, false, false, false, null]);
});

Deno.test("a runaway pattern in a tool's schema is stopped, and the call still counts", async () => {
  const inputSchema = { type: "object", properties: { query: { type: "string", pattern: "^(a+)+$" } } };
  const { row } = await swept({
    mcp: { stdio: toolServer({ tools: [{ name: "search", inputSchema }] }) },
    model: callsThenAnswers(["search", { query: `${"a".repeat(60)}!` }]),
  });
  assert.deepEqual([row.status, row.calls[0].outcome], ["ok", "ok"]);
});
