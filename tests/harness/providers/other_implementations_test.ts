// The fixtures hold what LiteLLM and botocore made of our requests. When a request changes, have them read it again:
// deno run -A scripts/provider_fixtures/main.ts
import assert from "node:assert/strict";
import { mock } from "node:test";
import { awsSigner } from "../../../harness/providers/clients.ts";
import { Endpoint } from "../../../harness/providers/endpoint.ts";
import { chatModel } from "../../../harness/providers/model.ts";
import { scriptedEndpoint } from "../../support/endpoint.ts";
import botocore from "./fixtures/botocore.json" with { type: "json" };
import litellm from "./fixtures/litellm.json" with { type: "json" };

/** The client's reading of an exchange's reply, or its error. It must send the very request that was checked. */
async function replayed(model, { request, path, text, status, reply }) {
  await using server = scriptedEndpoint(() => Response.json(reply, { status }));
  const complete = chatModel(new Endpoint({ base_url: server.url, retries: 0 }), model);
  const outcome = await complete(request).catch((error) => error);
  assert.deepEqual(server.requests.map((sent) => [sent.path, sent.body]), [[`/v1${path}`, JSON.parse(text)]]);
  return outcome;
}

function replayedAll({ model, exchanges }) {
  return Promise.all(exchanges.map((exchange) => replayed(model, exchange)));
}

function assertConversation([calling, answer, vote]) {
  assert.deepEqual(calling.calls.map(({ id, name, args }) => [id, name, args]), [
    ["call_1", "search", { query: "refund" }],
  ]);
  assert.deepEqual(calling.usage, { inTokens: 100, outTokens: 10, costUsd: null, cacheRead: 60, cacheWrite: 0 });
  assert.deepEqual([answer.text, answer.cutShort, vote.text], ["Within 30 days.", false, '{"pass": true}']);
}

Deno.test("LiteLLM's /v1/messages understands our tools, results, settings and structured votes", () => {
  const [first, second, vote] = litellm.exchanges.map(({ understood }) => understood);
  const { request } = litellm.exchanges[0];
  assert.deepEqual(first.messages.map(({ role, content }) => ({ role, text: content[0].text })), request.turns);
  assert.deepEqual([first.tools[0].function, first.temperature, first.max_tokens], [request.tools[0], 0.5, 200]);
  assert.deepEqual([second.messages[2].tool_calls[0].id, second.tool_choice], ["call_1", "none"]);
  assert.deepEqual(second.messages[3], { role: "tool", tool_call_id: "call_1", content: "30 days" });
  assert.deepEqual(vote.response_format.json_schema.schema.required, ["pass"]);
});

Deno.test("LiteLLM's replies are read: a call, cached tokens, a cut, an overflow and an outage", async () => {
  const outcomes = await replayedAll(litellm);
  assertConversation(outcomes);
  const [cut, overflow, outage] = outcomes.slice(3);
  assert.deepEqual([cut.cutShort, overflow.kind, outage.kind], [true, "model", "transient"]);
});

Deno.test("Bedrock's requests and replies are those that botocore's service model accepts", async () => {
  assertConversation(await replayedAll(botocore));
  for (const { path, url } of botocore.exchanges) assert.equal(path, new URL(url).pathname);
});

Deno.test("each of the stop reasons in botocore's model is an answer, a cut or the model's failure", async () => {
  const exchange = botocore.exchanges[1];
  const meanings = {};
  for (const stopReason of botocore.stopReasons) {
    const { kind, cutShort } = await replayed(botocore.model, {
      ...exchange,
      reply: { ...exchange.reply, stopReason },
    });
    (meanings[kind ?? (cutShort ? "cut" : "answer")] ??= []).push(stopReason);
  }
  assert.deepEqual(Object.keys(meanings), ["answer", "cut", "model"]);
  assert.deepEqual([meanings.answer, meanings.cut], [["end_turn", "tool_use", "stop_sequence"], ["max_tokens"]]);
});

Deno.test("Bedrock's requests get the signature that botocore gives them", async () => {
  mock.timers.enable({ apis: ["Date"], now: new Date(botocore.time) });
  try {
    for (const { url, text, scope, signature } of botocore.exchanges) {
      const sign = await awsSigner({ base_url: new URL(url).origin }, (name) => botocore.account[name]);
      const request = {
        url: new URL(url),
        method: "POST",
        headers: { "content-type": "application/json" },
        body: text,
      };
      const signed = "content-length;content-type;host;x-amz-date;x-amz-security-token";
      assert.equal(
        sign(request).Authorization,
        `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=${signed}, Signature=${signature}`,
      );
    }
  } finally {
    mock.timers.reset();
  }
});
