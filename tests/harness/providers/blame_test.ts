import assert from "node:assert/strict";
import { Endpoint } from "../../../harness/providers/endpoint.ts";
import { chatModel } from "../../../harness/providers/model.ts";
import { completion, failure, inTurn, scriptedEndpoint } from "../../support/endpoint.ts";

const asking = (text) => ({ turns: [{ role: "user", text }] });
const LONG = "The quick brown fox jumps over the lazy old dog. ".repeat(1000);

/** The reply or the error, and how many requests it took. */
async function outcomeOf(reply, text = "Hello?", api = "chat") {
  await using server = scriptedEndpoint(inTurn(reply));
  const complete = chatModel(new Endpoint({ base_url: server.url }), { id: "m", api });
  const outcome = await complete(asking(text)).catch((error) => error);
  return Object.assign(outcome, { sent: server.requests.length });
}

Deno.test("an unparsable call and a moderated prompt are the model's failure, and are not retried", async () => {
  const metadata = { reasons: ["harassment"], flagged_input: "invalid api key" };
  const faults = [
    failure(500, "error parsing tool call: raw='{', err=unexpected end of JSON input"),
    failure(403, { code: 403, message: 'm requires moderation on X. Your input was flagged for "hate"', metadata }),
  ];
  for (const fault of faults) {
    const { kind, sent } = await outcomeOf(fault);
    assert.deepEqual([kind, sent], ["model", 1]);
  }
  assert.equal((await outcomeOf(failure(403, "not available in your region"))).kind, "rejected");
});

Deno.test("a reply that a filter cut off is the model's failure, and keeps its usage", async () => {
  const chat = await outcomeOf(completion("Half an", { finishReason: "content_filter" }));
  assert.deepEqual([chat.kind, chat.reply.usage.inTokens], ["model", 100]);
  const output = [{ type: "message", content: [{ type: "output_text", text: "Half an" }] }];
  const incomplete = (reason) => ({ status: "incomplete", incomplete_details: { reason }, output });
  assert.equal((await outcomeOf(incomplete("content_filter"), "Hi", "responses")).kind, "model");
  assert.equal((await outcomeOf(incomplete("max_output_tokens"), "Hi", "responses")).text, "Half an");
});

Deno.test("an output cap that leaves a short prompt no room is named, and a long prompt is the model's", async () => {
  const start = "This model's maximum context length is 4096 tokens. However, you requested";
  const messages = [
    `${start} 4000 output tokens and your prompt contains at least 97 input tokens, for a total of at least 4097 tokens.`,
    `${start} 4096 output tokens and your prompt contains 60 characters (more than 0 characters, which is the upper bound for 0 input tokens).`,
    "You passed 97 input tokens and requested 4000 output tokens. However, the model's context length is only 4096 tokens",
    "Requested token count exceeds the model's maximum context length of 4096 tokens. You requested a total of 4116 tokens: 20 tokens from the input messages and 4096 tokens for the completion.",
  ];
  for (const message of messages) {
    const short = await outcomeOf(failure(400, message));
    assert.equal(short.kind, "rejected");
    assert.match(short.message, /^max_tokens/);
    assert.equal((await outcomeOf(failure(400, message), LONG)).kind, "model");
  }
  const uncapped = `${start} 0 output tokens and your prompt contains at least 4097 input tokens`;
  assert.equal((await outcomeOf(failure(400, uncapped))).kind, "model");
});

Deno.test("a daily quota stops the model that met it, and no other", async () => {
  const quotas = [
    failure(429, "Rate limit exceeded: free-models-per-day"),
    failure(429, { details: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }, { retryDelay: "500s" }] }),
    failure(429, "Rate limit reached for model a on tokens per day (TPD)", { "retry-after": "36000" }),
  ];
  for (const quota of quotas) {
    await using server = scriptedEndpoint(({ body }) => body.model === "a" ? quota.clone() : "Hi.");
    const endpoint = new Endpoint({ base_url: server.url });
    const [spent, other] = ["a", "b"].map((id) => chatModel(endpoint, { id }));
    for (const _ of [1, 2]) await assert.rejects(spent(asking("Hello?")), { kind: "quota" });
    assert.equal((await other(asking("Hello?"))).text, "Hi.");
    assert.equal(server.requests.length, 2);
  }
});

Deno.test("a reply to a prompt that was silently cut is refused", async () => {
  const usage = { prompt_tokens: 4096, prompt_tokens_details: { cached_tokens: 4095 } };
  const replies = [completion("Hi."), completion("Hi.", { usage, system_fingerprint: "fp_ollama" })];
  for (const reply of replies) {
    for (const text of [LONG, "今日は良い天気ですね".repeat(3000)]) {
      const { kind, message, sent } = await outcomeOf(reply, text);
      assert.deepEqual([kind, sent], ["rejected", 1]);
      assert.match(message, /OLLAMA_CONTEXT_LENGTH/);
    }
  }
});

Deno.test("cached tokens, no count and text that packs tightly are not taken for a cut", async () => {
  const usages = [
    { prompt_tokens: 11_000 },
    { prompt_tokens: 12, prompt_tokens_details: { cached_tokens: 11_000 } },
    { prompt_tokens: 12, cache_read_input_tokens: 5000, cache_creation_input_tokens: 6000 },
    { prompt_tokens: 0 },
    undefined,
  ];
  for (const usage of usages) assert.equal((await outcomeOf(completion("Hi.", { usage }), LONG)).text, "Hi.");
  assert.equal((await outcomeOf(completion("Hi."), " ".repeat(40_000) + "-".repeat(40_000))).text, "Hi.");
});

Deno.test("an unknown model says to check its id", async () => {
  const refusals = [
    failure(400, "a/b is not a valid model ID"),
    failure(404, "No endpoints found for a/b."),
    failure(404, "The model `b` does not exist or you do not have access to it."),
  ];
  for (const refusal of refusals) assert.match((await outcomeOf(refusal)).message, /Check the model's id$/);
  assert.doesNotMatch((await outcomeOf(failure(404, "404 page not found"))).message, /model's id/);
});
