import type { Complete } from "../../core/llm/model.ts";
import type { Offer } from "../../core/llm/tools.ts";
import type { Reply, ToolCall, Turn } from "../../core/llm/types.ts";
import { clip } from "../../core/base/text.ts";
import type { Message } from "../../core/sections/sweep/row.ts";
import { digestOf } from "../../core/stats/digest.ts";
import type { Config } from "./config.ts";
import { asFailure, type Failure } from "../control/outage.ts";
import type { TaskTools } from "./toolbox.ts";

const FINAL_REQUEST = "You have used all your tool calls. Give your final answer now, from what you have found.";

export interface AnsweredCall {
  /** The server's name for it. */
  tool: string;
  args: ToolCall["args"];
  /** As the model saw it. */
  text: string;
  isError: boolean;
  /** It named no real tool or had broken arguments, and was not sent. */
  isInvalid: boolean;
  seconds: number;
  /** Of the whole result, when tasks may be sharing state through the tool. */
  resultDigest?: string;
}

export interface Asking {
  systemPrompt: string;
  question: string;
  onCall(call: AnsweredCall): void;
}

/** What happened on one question, as far as it got. */
export interface Conversation {
  transcript: Message[];
  replies: Reply[];
  calls: AnsweredCall[];
  hitCap: boolean;
  failure?: Failure;
  /** The limit that the model broke, which ended the conversation. */
  breach?: string;
}

export function emptyConversation(): Conversation {
  return { transcript: [], replies: [], calls: [], hitCap: false };
}

/** Asks one question, and runs the model's tool calls until it answers. */
export async function converse(
  complete: Complete,
  tools: TaskTools,
  { systemPrompt, question, onCall }: Asking,
  run: Config["run"],
): Promise<Conversation> {
  const conversation = emptyConversation();
  const { transcript, replies, calls } = conversation, turns: Turn[] = [];
  const say = (role: "system" | "user", text: string): void => {
    turns.push({ role, text });
    transcript.push({ role, content: text });
  };

  if (systemPrompt) say("system", systemPrompt);
  say("user", question);
  try {
    while (true) {
      const noMoreCalls = conversation.hitCap = replies.length === run.max_tool_iterations;
      if (noMoreCalls) say("user", FINAL_REQUEST);
      const offer = await tools.offer();
      const reply = await complete({
        turns,
        tools: offer.tools,
        noMoreCalls,
        temperature: run.temperature ?? undefined,
      });
      const asked = noMoreCalls ? [] : reply.calls;
      const written = asked.map((call) => ({
        id: call.id,
        type: "function" as const,
        function: { name: nameOf(call, offer), arguments: call.argsText },
      }));
      replies.push(reply);
      turns.push({ role: "assistant", reply });
      transcript.push({ role: "assistant", content: reply.text, tool_calls: asked.length > 0 ? written : undefined });
      if (asked.length === 0) return conversation;
      if (asked.length > run.max_calls_per_turn) {
        const breach = `the model made ${asked.length} tool calls in one turn, ` +
          `above run.max_calls_per_turn (${run.max_calls_per_turn}), so none of them was sent`;
        return { ...conversation, breach };
      }
      // One after another: a model that writes and then reads in one turn means that order.
      for (const call of asked) {
        const answered = await answerCall(call, offer, tools, run.max_tool_result_chars);
        const { tool, text, isError } = answered;
        calls.push(answered);
        onCall(answered);
        turns.push({ role: "tool", callId: call.id, text: isError ? `Error: ${text}` : text });
        transcript.push({ role: "tool", tool_call_id: call.id, name: tool, content: text, is_error: isError });
      }
    }
  } catch (error) {
    return { ...conversation, failure: asFailure(error) };
  }
}

async function answerCall(call: ToolCall, offer: Offer, tools: TaskTools, limit: number): Promise<AnsweredCall> {
  const asked = { tool: nameOf(call, offer), args: call.args };
  const fault = faultIn(call, offer);
  if (fault) return { ...asked, text: fault, isError: true, isInvalid: true, seconds: 0 };
  const { text, isError, seconds, mayShareState } = await tools.call(asked.tool, call.args!);
  const resultDigest = mayShareState ? digestOf([isError, text]) : undefined;
  return { ...asked, text: truncated(text, limit), isError, isInvalid: false, seconds, resultDigest };
}

function nameOf({ name }: ToolCall, { originals }: Offer): string {
  return originals.get(name) ?? name;
}

function faultIn({ name, args }: ToolCall, { originals }: Offer): string | undefined {
  if (!originals.has(name)) {
    return `unknown tool ${JSON.stringify(name)}. The tools are: ${[...originals.keys()].join(", ")}.`;
  }
  if (!args) return "the arguments are not a valid JSON object. Call the tool again with valid JSON.";
}

function truncated(text: string, limit: number): string {
  return text.length <= limit ? text : `${clip(text, limit)}\n[truncated: the result has ${text.length} characters]`;
}
