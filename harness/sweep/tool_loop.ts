import type { Complete } from "../../core/llm/model.ts";
import type { Offer } from "../../core/llm/tools.ts";
import type { Reply, ToolCall, Turn } from "../../core/llm/types.ts";
import { clip } from "../../core/base/text.ts";
import type { Message } from "../../core/sections/sweep/row.ts";
import type { Config } from "./config.ts";
import type { McpSession, ToolResult } from "../servers/mcp_session.ts";
import { asFailure, type Failure } from "../control/outage.ts";

const FINAL_REQUEST = "You have used all your tool calls. Give your final answer now, from what you have found.";

export interface Tools extends Offer {
  session: Pick<McpSession, "call">;
}

/** What happened on one question, as far as it got. */
export interface Conversation {
  transcript: Message[];
  replies: Reply[];
  /** The calls that were answered, under the server's names. */
  calls: (ToolResult & { tool: string; isInvalid: boolean })[];
  hitCap: boolean;
  failure?: Failure;
}

/** Asks one question, and runs the model's tool calls until it answers. */
export async function converse(
  complete: Complete,
  tools: Tools,
  { systemPrompt, question }: { systemPrompt: string; question: string },
  run: Config["run"],
): Promise<Conversation> {
  const conversation: Conversation = { transcript: [], replies: [], calls: [], hitCap: false };
  const { transcript, replies, calls } = conversation, turns: Turn[] = [];
  const say = (role: "system" | "user", text: string): void => {
    turns.push({ role, text });
    transcript.push({ role, content: text });
  };
  const nameOf = ({ name }: ToolCall): string => tools.originals.get(name) ?? name;

  if (systemPrompt) say("system", systemPrompt);
  say("user", question);
  try {
    while (true) {
      const noMoreCalls = conversation.hitCap = replies.length === run.max_tool_iterations;
      if (noMoreCalls) say("user", FINAL_REQUEST);
      const reply = await complete({
        turns,
        tools: tools.tools,
        noMoreCalls,
        temperature: run.temperature ?? undefined,
      });
      const asked = noMoreCalls ? [] : reply.calls;
      const written = asked.map((call) => ({
        id: call.id,
        type: "function" as const,
        function: { name: nameOf(call), arguments: call.argsText },
      }));
      replies.push(reply);
      turns.push({ role: "assistant", reply });
      transcript.push({ role: "assistant", content: reply.text, tool_calls: asked.length > 0 ? written : undefined });
      if (asked.length === 0) return conversation;
      // One after another: a model that writes and then reads in one turn means that order.
      for (const call of asked) {
        const tool = nameOf(call), fault = faultIn(call, tools);
        const result = fault ? { text: fault, isError: true, seconds: 0 } : await tools.session.call(tool, call.args!);
        const text = fault ?? truncated(result.text, run.max_tool_result_chars);
        calls.push({ ...result, text, tool, isInvalid: fault !== undefined });
        turns.push({ role: "tool", callId: call.id, text: result.isError ? `Error: ${text}` : text });
        transcript.push({ role: "tool", tool_call_id: call.id, name: tool, content: text, is_error: result.isError });
      }
    }
  } catch (error) {
    return { ...conversation, failure: asFailure(error) };
  }
}

function faultIn({ name, args }: ToolCall, { originals }: Tools): string | undefined {
  if (!originals.has(name)) {
    return `unknown tool ${JSON.stringify(name)}. The tools are: ${[...originals.keys()].join(", ")}.`;
  }
  if (!args) return "the arguments are not a valid JSON object. Call the tool again with valid JSON.";
}

function truncated(text: string, limit: number): string {
  return text.length <= limit ? text : `${clip(text, limit)}\n[truncated: the result has ${text.length} characters]`;
}
