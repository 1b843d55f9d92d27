export interface Script {
  delayMs: number;
  answerLength: number;
}

export interface Endpoint extends AsyncDisposable {
  url: string;
  /** The latest request of each kind: a question, and a tool's result. */
  samples: string[];
}

interface Message {
  id?: number;
  method: string;
  params: { protocolVersion: string };
}

const TOOL = {
  name: "search_articles",
  description: "Search the help centre.",
  inputSchema: { type: "object", properties: { query: { type: "string", description: "Words to search for." } } },
};

/** A model that searches once and then answers, under /v1, and an MCP server with that one tool, under /mcp. */
export function startEndpoint({ delayMs, answerLength }: Script): Endpoint {
  const answer = { role: "assistant", content: "Refunds take days. ".repeat(answerLength).slice(0, answerLength) };
  const call = { id: "call_1", type: "function", function: { name: TOOL.name, arguments: '{"query":"refund"}' } };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    if (request.method !== "POST") return new Response(null, { status: 405 });
    if (request.url.endsWith("/mcp")) return mcpReply(await request.json());
    const text = await request.text();
    const hasResult = text.includes("tool_call_id");
    endpoint.samples[Number(hasResult)] = text;
    if (delayMs > 0) await new Promise((resolve) => setTimeout(resolve, delayMs));
    const message = hasResult ? answer : { role: "assistant", content: null, tool_calls: [call] };
    return Response.json({
      id: "reply",
      object: "chat.completion",
      created: 0,
      model: "model",
      choices: [{ index: 0, finish_reason: hasResult ? "stop" : "tool_calls", message }],
      usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
    });
  });
  const url = `http://127.0.0.1:${server.addr.port}`;
  const endpoint: Endpoint = { url, samples: [], [Symbol.asyncDispose]: () => server.shutdown() };
  return endpoint;
}

function mcpReply({ id, method, params }: Message): Response {
  if (id === undefined) return new Response(null, { status: 202 });
  const serverInfo = { name: "bench", version: "1" };
  const result = {
    "initialize": { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    "tools/list": { tools: [TOOL] },
    "tools/call": { content: [{ type: "text", text: "Annual plans can be refunded within 30 days." }] },
  }[method];
  return Response.json({ jsonrpc: "2.0", id, ...result ? { result } : { error: { code: -32601, message: method } } });
}
