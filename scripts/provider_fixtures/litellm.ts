import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { converse, serve } from "./conversation.ts";

const MODEL = { id: "claude-sonnet-4-5", api: "anthropic", params: { max_tokens: 200 } } as const;
const KEY = "sk-only-for-this-local-proxy";
const CALL = { id: "call_1", type: "function", function: { name: "search", arguments: '{"query":"refund"}' } };
const USAGE = { prompt_tokens: 100, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 60 } };

function completion(message: object, finish_reason: string): Response {
  const choices = [{ index: 0, finish_reason, message: { role: "assistant", ...message } }];
  return Response.json({ id: "reply", object: "chat.completion", created: 0, model: "m", choices, usage: USAGE });
}

/** LiteLLM's proxy reads our requests, and passes them in the chat API's form to a scripted model. */
export async function throughLiteLlm(bin: string): Promise<object> {
  const replies = [
    completion({ content: null, tool_calls: [CALL] }, "tool_calls"),
    completion({ content: "Within 30 days." }, "stop"),
    completion({ content: '{"pass": true}' }, "stop"),
    completion({ content: "Half an" }, "length"),
    Response.json({ error: { message: "This model's maximum context length is 4096 tokens." } }, { status: 400 }),
    Response.json({ error: { message: "Overloaded." } }, { status: 503 }),
  ];
  const understood: unknown[] = [];
  await using upstream = serve(async (request) => replies[understood.push(await request.json()) - 1]);

  const config = await Deno.makeTempFile({ suffix: ".yaml" });
  const litellm_params = { model: "hosted_vllm/m", api_base: `http://127.0.0.1:${upstream.addr.port}`, api_key: "x" };
  const settings = {
    model_list: [{ model_name: MODEL.id, litellm_params }],
    litellm_settings: { telemetry: false, num_retries: 0 },
    router_settings: { num_retries: 0, disable_cooldowns: true },
    general_settings: { master_key: KEY },
  };
  await Deno.writeTextFile(config, JSON.stringify(settings));
  const url = `http://127.0.0.1:${freePort()}`;
  const args = ["--config", config, "--host", "127.0.0.1", "--port", new URL(url).port];
  const env = { LITELLM_LOCAL_MODEL_COST_MAP: "True", LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True" };
  await using proxy = new Deno.Command(join(bin, "litellm"), { args, env, stdout: "null" }).spawn();
  let hasEnded = false;
  proxy.status.then(() => hasEnded = true);
  while (!await fetch(`${url}/health/liveliness`).then((response) => response.text(), () => "")) {
    if (hasEnded) throw new Error("LiteLLM did not start.");
    await sleep(500);
  }
  await Deno.remove(config);

  const forward = async (request: Request): Promise<Response> => {
    const headers = { ...Object.fromEntries(request.headers), "x-api-key": KEY };
    return await fetch(`${url}/v1/messages`, { method: "POST", headers, body: await request.text() });
  };
  const asking = { turns: [{ role: "user", text: "Go on." }] } as const;
  const exchanges = await converse(MODEL, forward, asking, asking, asking);
  return { model: MODEL, exchanges: exchanges.map((one, index) => ({ ...one, understood: understood[index] })) };
}

function freePort(): number {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}
