import type { Api, ChatRequest, Turn } from "../../core/llm/types.ts";
import { Endpoint } from "../../harness/providers/endpoint.ts";
import { chatModel } from "../../harness/providers/model.ts";

/** One request as the client was given it, as it went out, and the reply that it got. */
export interface Exchange {
  request: ChatRequest;
  path: string;
  text: string;
  status: number;
  reply: unknown;
}

const OBJECT = { type: "object", properties: { query: { type: "string" } }, required: ["query"] };
const TOOLS = [{ name: "search", description: "Searches the help centre.", parameters: OBJECT }];
const VOTE = { type: "object", properties: { pass: { type: "boolean" } }, required: ["pass"] };

export function serve(answer: Deno.ServeHandler): Deno.HttpServer<Deno.NetAddr> {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, answer);
}

/** Has our client make a tool call, send its result back with no more calls allowed, and ask for a structured vote. */
export async function converse(
  model: { id: string; api: Api; params: Record<string, unknown> },
  answer: (request: Request) => Response | Promise<Response>,
  ...further: ChatRequest[]
): Promise<Exchange[]> {
  const exchanges: Exchange[] = [];
  let request: ChatRequest;
  await using server = serve(async (incoming) => {
    const text = await incoming.clone().text();
    const response = await answer(incoming);
    const reply = await response.json();
    exchanges.push({ request, path: new URL(incoming.url).pathname, text, status: response.status, reply });
    return Response.json(reply, { status: response.status });
  });
  const complete = chatModel(new Endpoint({ base_url: `http://127.0.0.1:${server.addr.port}`, retries: 0 }), model);
  const turns: Turn[] = [{ role: "system", text: "Be brief." }, { role: "user", text: "Refunds in Zürich?" }];
  const reply = { ...await complete(request = { turns, tools: TOOLS, temperature: 0.5 }), seconds: 0 };
  const result: Turn[] = [{ role: "assistant", reply }, { role: "tool", callId: reply.calls[0].id, text: "30 days" }];
  await complete(request = { turns: [...turns, ...result], tools: TOOLS, noMoreCalls: true });
  await complete(request = { turns: [{ role: "user", text: "Vote." }], jsonSchema: VOTE });
  // These are meant to fail.
  for (request of further) await complete(request).catch(() => {});
  return exchanges;
}
