import { answerOf } from "../../../core/base/thinking.ts";
import { LlmError } from "../../../core/llm/failure.ts";
import type { RunSettings } from "../../../core/llm/settings.ts";
import type { Complete, Reply, Turn } from "../../../core/llm/types.ts";
import type { Message } from "../../../core/trials/trial.ts";
import type { TaskTools } from "./task_tools.ts";

const FINAL_REQUEST = "You have used all your tool calls. Give your final answer now, from what you have found.";
const NOT_RUN = "Error: this call was not run, as all tool calls for the question were used.";

/** One trial's talk with a model, as far as it got. */
export class Conversation {
  readonly transcript: Message[] = [];
  readonly replies: Reply[] = [];
  /** One for each question that was answered, without reasoning. */
  readonly answers: string[] = [];
  hitCap = false;
  readonly #turns: Turn[] = [];

  constructor(private readonly complete: Complete, private readonly run: RunSettings) {}

  /** Adds a message that the model did not write in this trial. */
  add(message: Message): void {
    const { role, content: text } = message;
    this.transcript.push(message);
    if (role === "tool") {
      return void this.#turns.push({
        role,
        callId: message.tool_call_id,
        text: message.is_error ? `Error: ${text}` : text,
      });
    }
    if (role !== "assistant") return void this.#turns.push({ role, text });
    const usage = { inTokens: null, outTokens: null, costUsd: null };
    const received = { api: "chat" as const, items: [{ role, content: text }] };
    this.#turns.push({ role, reply: { text, calls: [], cutShort: false, servedModel: null, usage, received } });
  }

  /** Runs the model's tool calls until it makes no more, and says whether it answered. Throws what ended it. */
  async ask(question: string, tools: TaskTools | undefined): Promise<boolean> {
    const { run, transcript } = this;
    const turns = this.#turns;
    this.add({ role: "user", content: question });
    for (let round = 0;; round++) {
      const noMoreCalls = round === run.max_tool_iterations;
      this.hitCap ||= noMoreCalls;
      if (noMoreCalls) this.add({ role: "user", content: FINAL_REQUEST });
      const offer = await tools?.offer();
      const temperature = run.temperature ?? undefined;
      const reply = await this.complete({ turns, tools: offer?.tools, noMoreCalls, temperature });
      const asked = noMoreCalls || !tools ? [] : reply.calls;
      const written = asked.map(({ id, name, argsText }) => ({
        id,
        type: "function" as const,
        function: { name: offer!.originals.get(name) ?? name, arguments: argsText },
      }));
      this.replies.push(reply);
      turns.push({ role: "assistant", reply });
      transcript.push({ role: "assistant", content: reply.text, tool_calls: asked.length > 0 ? written : undefined });
      if (asked.length === 0) {
        // Providers refuse a later question while any call is unanswered.
        for (const { id } of reply.calls) turns.push({ role: "tool", callId: id, text: NOT_RUN });
        const answer = answerOf(reply.text);
        if (answer?.trim()) this.answers.push(answer);
        return Boolean(answer?.trim());
      }
      if (asked.length > run.max_calls_per_turn) {
        const limit = `run.max_calls_per_turn (${run.max_calls_per_turn})`;
        throw new LlmError(
          `the model made ${asked.length} tool calls in one turn, above ${limit}, so none was sent`,
          "model",
        );
      }
      // One after another: a model that writes and then reads in one turn means that order.
      for (const call of asked) await tools!.answer(call, offer!, (message) => this.add(message));
    }
  }
}
