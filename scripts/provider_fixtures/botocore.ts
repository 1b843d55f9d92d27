import { join } from "node:path";
import { run } from "../release/run.ts";
import { converse } from "./conversation.ts";

const MODEL = {
  id: "eu.anthropic.claude-sonnet-4-5-20250929-v1:0",
  api: "bedrock",
  params: { max_tokens: 200, top_k: 3 },
} as const;
/** Made up, and good for nothing. */
const ACCOUNT = {
  AWS_ACCESS_KEY_ID: "AKIDEXAMPLE",
  AWS_SECRET_ACCESS_KEY: "secret/key",
  AWS_SESSION_TOKEN: "session-token",
};
const THINKING = { reasoningContent: { reasoningText: { text: "Search.", signature: "signed" } } };
const USE = { toolUse: { toolUseId: "call_1", name: "search", input: { query: "refund" } } };
const USAGE = { inputTokens: 40, outputTokens: 10, totalTokens: 110, cacheReadInputTokens: 60 };

function reply(stopReason: string, ...content: object[]): Response {
  const output = { message: { role: "assistant", content } };
  return Response.json({ output, stopReason, usage: USAGE, metrics: { latencyMs: 1 } });
}

/** botocore checks our requests and the scripted replies against its model of the service, and signs each request. */
export async function throughBotocore(bin: string): Promise<object> {
  const replies = [
    reply("tool_use", THINKING, USE),
    reply("end_turn", { text: "Within 30 days." }),
    reply("end_turn", { text: '{"pass": true}' }),
  ];
  const exchanges = await converse(MODEL, () => replies.shift()!);
  const given = JSON.stringify({ model: MODEL, account: ACCOUNT, time: "2026-01-02T03:04:05Z", exchanges });
  return JSON.parse(await run(join(bin, "python"), [join(import.meta.dirname!, "check_and_sign.py"), given]));
}
