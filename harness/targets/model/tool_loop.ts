import { clip } from "../../../core/base/text.ts";
import { answerOf } from "../../../core/base/thinking.ts";
import type { RunSettings } from "../../../core/llm/settings.ts";
import type { Complete, Reply, ToolCall, Turn } from "../../../core/llm/types.ts";
import { mapGuarded } from "../../../core/matching/guard.ts";
import { digestOf } from "../../../core/stats/digest.ts";
import { failureIn, hasFailed, refusesArguments } from "../../../core/trials/failure.ts";
import type { Message, TimedCall } from "../../../core/trials/trial.ts";
import { type Offer, offerOf } from "../../providers/tools.ts";
import type { Failure } from "../../run/outage.ts";
import { fitsSchema } from "./arguments.ts";
import type { TaskTools } from "./toolbox.ts";

const FINAL_REQUEST = "You have used all your tool calls. Give your final answer now, from what you have found.";
const NOT_RUN = "Error: this call was not run, as all tool calls for the question were used.";

/** Stands for a task's folder while a result is cut. */
const FOLDER = "\uffff".repeat(40);

/** `tool` is the server's name for it. */
export interface AnsweredCall extends TimedCall {
  args: ToolCall["args"];
  /** As the model saw it. */
  text: string;
  /** The server flagged it, or else its text is a failure all the same. */
  isError: boolean;
  hasFailed: boolean;
  isReadOnly?: boolean;
  /** It named no real tool or had broken arguments, and was not sent. */
  isInvalid: boolean;
  /** Of the whole result, when tasks may be sharing state through the tool. */
  resultDigest?: string;
}

interface Script {
  systemPrompt: string;
  /** Messages that the case gives as having gone before its question. */
  earlier?: readonly ChatMessage[];
  /** Each is asked once the one before is answered. */
  questions: string[];
  onCall: OnCall;
  errorPattern?: string;
}

/** What happened on one question, as far as it got. */
export interface Conversation {
  transcript: Message[];
  replies: Reply[];
  calls: AnsweredCall[];
  /** One for each question that was answered, without reasoning. */
  answers: string[];
  hitCap: boolean;
  failure?: Failure;
  /** The limit that the model broke, which ended the conversation. */
  breach?: string;
}

export function emptyConversation(): Conversation {
  return { transcript: [], replies: [], calls: [], answers: [], hitCap: false };
}

const NO_TOOLS: Offer = offerOf([]);

/** Asks the questions in one conversation, which ends early if one of them gets no answer. Throws what ended it. */
export async function converse(
  conversation: Conversation,
  complete: Complete,
  tools: TaskTools | undefined,
  { systemPrompt, earlier = [], questions, onCall, errorPattern }: Script,
  run: RunSettings,
): Promise<void> {
  const { transcript, replies, calls } = conversation;
  const turns: Turn[] = [];

  function say(role: "system" | "user", text: string): void {
    turns.push({ role, text });
    transcript.push({ role, content: text });
  }

  /** Runs the model's tool calls until it makes no more, and gives its last words. */
  async function ask(question: string): Promise<string | undefined> {
    say("user", question);
    for (let round = 0;; round++) {
      const noMoreCalls = round === run.max_tool_iterations;
      conversation.hitCap ||= noMoreCalls;
      if (noMoreCalls) say("user", FINAL_REQUEST);
      const offer = await tools?.offer() ?? NO_TOOLS;
      const temperature = run.temperature ?? undefined;
      const reply = await complete({ turns, tools: tools && offer.tools, noMoreCalls, temperature });
      const asked = noMoreCalls || !tools ? [] : reply.calls;
      const written = asked.map((call) => ({
        id: call.id,
        type: "function" as const,
        function: { name: nameOf(call, offer), arguments: call.argsText },
      }));
      replies.push(reply);
      turns.push({ role: "assistant", reply });
      transcript.push({ role: "assistant", content: reply.text, tool_calls: asked.length > 0 ? written : undefined });
      if (asked.length === 0) {
        // Providers refuse a later question while any call is unanswered.
        for (const { id } of reply.calls) turns.push({ role: "tool", callId: id, text: NOT_RUN });
        return answerOf(reply.text);
      }
      if (asked.length > run.max_calls_per_turn) {
        conversation.breach = `the model made ${asked.length} tool calls in one turn, ` +
          `above run.max_calls_per_turn (${run.max_calls_per_turn}), so none of them was sent`;
        return undefined;
      }
      // One after another: a model that writes and then reads in one turn means that order.
      for (const call of asked) {
        const answered = await answerCall(call, offer, tools!, run.max_tool_result_chars, errorPattern);
        const { tool, text, isError } = answered;
        calls.push(answered);
        turns.push({ role: "tool", callId: call.id, text: isError ? `Error: ${text}` : text });
        transcript.push({ role: "tool", tool_call_id: call.id, name: tool, content: text, is_error: isError });
        await onCall(answered);
      }
    }
  }

  if (systemPrompt) say("system", systemPrompt);
  for (const { role, content } of earlier) {
    if (role !== "assistant") {
      say(role, content);
      continue;
    }
    const usage = { inTokens: null, outTokens: null, costUsd: null };
    const received = { api: "chat" as const, items: [{ role, content }] };
    turns.push({ role, reply: { text: content, calls: [], cutShort: false, servedModel: null, usage, received } });
    transcript.push({ role, content });
  }
  for (const question of questions) {
    const answer = await ask(question);
    if (!answer?.trim()) break;
    conversation.answers.push(answer);
  }
}

async function answerCall(
  call: ToolCall,
  offer: Offer,
  tools: TaskTools,
  limit: number,
  errorPattern?: string,
): Promise<AnsweredCall> {
  const asked = { tool: nameOf(call, offer), args: call.args };
  const fault = faultIn(call, offer);
  if (fault) {
    return { ...asked, ...fault, isError: true, hasFailed: true, isInvalid: true, seconds: 0, size: 0, cut: false };
  }
  const { text, isError, seconds, mayShareState, isReadOnly, definition } = await tools.call(asked.tool, call.args!);
  const fits = (definition && await fitsSchema(definition, call.args)) ?? !(isError && refusesArguments(text));
  const test = (): boolean =>
    hasFailed({ error: isError || failureIn(text) !== undefined, result: text }, errorPattern);
  const failed = errorPattern === undefined ? test() : mapGuarded([text], test)[0];
  const seen = truncated(text, limit, tools.taskDir);
  return {
    ...asked,
    text: seen,
    isError,
    hasFailed: failed,
    isReadOnly,
    isInvalid: false,
    seconds,
    size: text.length,
    cut: seen !== text,
    outcome: !fits ? "invalid_arguments" : failed ? "server_error" : "ok",
    resultDigest: mayShareState ? digestOf([isError, text]) : undefined,
  };
}

function nameOf({ name }: ToolCall, { originals }: Offer): string {
  return originals.get(name) ?? name;
}

function faultIn({ name, args }: ToolCall, { originals }: Offer): Pick<AnsweredCall, "text" | "outcome"> | undefined {
  if (!originals.has(name)) {
    const text = `unknown tool ${JSON.stringify(name)}. The tools are: ${[...originals.keys()].join(", ")}.`;
    return { text, outcome: "unknown_tool" };
  }
  if (args) return undefined;
  const text = "the arguments are not a valid JSON object. Call the tool again with valid JSON.";
  return { text, outcome: "invalid_arguments" };
}

/** The cut is the same wherever the task's folder is, and never inside its path, so that a recording still fits. */
function truncated(text: string, limit: number, taskDir: string | undefined): string {
  const even = taskDir === undefined ? text : text.replaceAll(taskDir, FOLDER);
  if (even.length <= limit) return text;
  const kept = clip(even, limit);
  const restored = taskDir === undefined ? kept : kept.replaceAll(FOLDER, () => taskDir).replaceAll(FOLDER[0], "");
  return `${restored}\n[truncated: the result has ${even.length} characters]`;
}

export interface WatchedCall
  extends Pick<AnsweredCall, "tool" | "args" | "text" | "hasFailed" | "isReadOnly" | "outcome"> {
  /** The call is meant to fail. */
  isExpected?: boolean;
}

/** Throws `Outage` when the call failed because the server is down. */
export type OnCall = (call: WatchedCall) => Promise<void>;

export interface ChatMessage {
  role: "system" | "user" | "assistant";
  content: string;
}
