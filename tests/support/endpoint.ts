// A scripted judge knows only its own test's answers. Tests of the controls clear this for the program that they run.
Deno.env.set("EVALSMITH_JUDGE_CONTROLS", "false");

/** A chat completion's body. `message` is the answer's text, or the assistant message's fields. */
export function completion(message, { finishReason = "stop", ...fields } = {}) {
  return {
    choices: [{
      index: 0,
      finish_reason: finishReason,
      message: { role: "assistant", ...typeof message === "string" ? { content: message } : message },
    }],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
    ...fields,
  };
}

/** An assistant message's fields for calls given as `[name, arguments, id]`. */
export function calling(...calls) {
  return {
    content: null,
    tool_calls: calls.map(([name, args = {}, id], index) => ({
      id: id ?? `call_${index}`,
      type: "function",
      function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
    })),
  };
}

/** An error response. `error` is its message, or its fields. */
export function failure(status, error = "scripted failure", headers = {}) {
  return Response.json({ error: typeof error === "string" ? { message: error } : error }, { status, headers });
}

/** A script that gives each reply in turn, and the last one from then on. A function is called with the request. */
export function inTurn(...replies) {
  let next = 0;
  return (request) => {
    const reply = replies[Math.min(next++, replies.length - 1)];
    return typeof reply === "function" ? reply(request) : reply instanceof Response ? reply.clone() : reply;
  };
}

/**
 * An OpenAI-compatible endpoint on a loopback port, for `await using`. `script` gets `{body, path, query, headers,
 * signal}` and returns the answer's text, a body or a `Response`. `url` is the base URL; `requests` keeps what came.
 */
export function scriptedEndpoint(script, serveOptions = {}) {
  const requests = [];
  const closing = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {}, ...serveOptions }, async (incoming) => {
    const { pathname: path, searchParams: query } = new URL(incoming.url);
    const headers = new Headers(incoming.headers);
    const text = await incoming.text().catch(() => undefined);
    if (text === undefined) return new Response(null, { status: 400 });
    const request = { body: text && JSON.parse(text), text, path, query, headers, signal: closing.signal };
    requests.push(request);
    const reply = await script(request);
    return reply instanceof Response ? reply : Response.json(typeof reply === "string" ? completion(reply) : reply);
  });
  return {
    url: `${serveOptions.cert ? "https" : "http"}://127.0.0.1:${server.addr.port}/v1`,
    requests,
    async [Symbol.asyncDispose]() {
      closing.abort();
      await server.shutdown();
    },
  };
}

/** A reply that starts and never ends, until the endpoint closes. */
export function stalled({ signal }) {
  const start = (controller) => {
    controller.enqueue(new TextEncoder().encode('{"choices": ['));
    signal.addEventListener("abort", () => controller.desiredSize && controller.close());
  };
  return new Response(new ReadableStream({ start }));
}
