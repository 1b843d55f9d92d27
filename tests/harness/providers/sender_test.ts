import assert from "node:assert/strict";
import { Endpoint } from "../../../harness/providers/endpoint.ts";
import { failureOf } from "../../../harness/providers/failure.ts";
import { chatModel } from "../../../harness/providers/model.ts";
import { Sender } from "../../../harness/providers/sender.ts";
import { failure, inTurn, scriptedEndpoint, stalled } from "../../support/endpoint.ts";

const request = { turns: [{ role: "user", text: "Hello?" }] };
const modelAt = (server, settings) => chatModel(new Endpoint({ base_url: server.url, ...settings }), { id: "m" });

/** Time passes only by sleeping, which takes none. */
function quickClock() {
  let time = 0;
  return { now: () => time, sleep: (ms) => Promise.resolve(void (time += ms)) };
}

function get(server, read, control) {
  const sender = new Sender({}, (text) => text.replace("secret", "[redacted]"));
  return sender.send({ url: new URL(`${server.url}/search?q=1`), method: "GET", headers: {} }, read, control);
}

Deno.test("any HTTP request is retried, and its reply is redacted", async () => {
  await using server = scriptedEndpoint(inTurn(failure(503), new Response("a secret")));
  const { value } = await get(server, (response, text) => {
    if (!response.ok) throw failureOf(response, text);
    return text;
  });
  assert.deepEqual([value, server.requests.map(({ query }) => `${query}`)], ["a [redacted]", ["q=1", "q=1"]]);
});

Deno.test("a reply that arrives as the signal fires is kept", async () => {
  await using server = scriptedEndpoint(() => new Response("paid for"));
  const stop = new AbortController();
  const read = (_, text) => {
    stop.abort(new Error("stopped"));
    return text;
  };
  assert.equal((await get(server, read, { signal: stop.signal })).value, "paid for");
});

Deno.test("the signal's own reason comes out of a request in flight, a backoff and a pause", async () => {
  const replies = [stalled, failure(503), failure(429), failure(429, "wait", { "retry-after": "500" })];
  for (const reply of replies) {
    const stop = new AbortController();
    const reason = new Error("stopped");
    await using server = scriptedEndpoint((incoming) => {
      setTimeout(() => stop.abort(reason), 30);
      return inTurn(reply)(incoming);
    });
    let abandoned = 0;
    const asking = modelAt(server)({ ...request, signal: stop.signal, onAbandoned: () => abandoned++ });
    assert.equal(await asking.catch((error) => error), reason);
    if (reply === stalled) assert.equal(abandoned, 1);
  }
});

Deno.test("a long pause ends when the caller stops without a signal", async () => {
  await using server = scriptedEndpoint(() => failure(429, "wait", { "retry-after": "500" }));
  const clock = quickClock();
  const beforeSend = () => assert.ok(clock.now() < 1000, "stopped");
  await assert.rejects(modelAt(server, { clock })({ ...request, beforeSend }), /stopped/);
  assert.equal(clock.now(), 1000);
});

Deno.test("Retry-After and Gemini's retryDelay are waited for", async () => {
  const details = [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "37s" }];
  const gemini = { error: { code: 429, message: "You exceeded your current quota", details } };
  const limits = [
    failure(429, "wait", { "retry-after": "37" }),
    Response.json([gemini], { status: 429 }),
    failure(429, { message: "Provider returned error", metadata: { raw: JSON.stringify(gemini, null, 2) } }),
  ];
  for (const limit of limits) {
    await using server = scriptedEndpoint(inTurn(limit, "Hi."));
    const clock = quickClock();
    assert.equal((await modelAt(server, { clock })(request)).text, "Hi.");
    assert.equal(clock.now(), 37_000);
  }
});

Deno.test("a 429 with no hint is waited on for over a minute, and no longer", async () => {
  const clock = quickClock();
  await using clearing = scriptedEndpoint(() => clock.now() < 60_000 ? failure(429) : "Hi.");
  assert.equal((await modelAt(clearing, { clock })(request)).text, "Hi.");

  await using lasting = scriptedEndpoint(() => failure(429));
  await assert.rejects(modelAt(lasting, { clock })(request), { kind: "transient" });
  assert.equal(lasting.requests.length, 7);
  await assert.rejects(modelAt(lasting, { clock, retries: 0 })(request), { kind: "transient" });
  assert.equal(lasting.requests.length, 8);
});

Deno.test("a rate limit that lets one request through at a time fails none", async () => {
  let arrived = 0;
  const script = () => arrived++ % 3 === 0 ? "Hi." : failure(429, "wait", { "retry-after": "60" });
  await using server = scriptedEndpoint(script);
  const complete = modelAt(server, { clock: quickClock(), concurrency: 1 });
  const replies = await Promise.all(Array.from({ length: 8 }, () => complete(request)));
  assert.deepEqual(replies.map(({ text }) => text), Array(8).fill("Hi."));
});
