import { clip } from "../../../core/base/text.ts";
import { answerOf } from "../../../core/base/thinking.ts";
import { mapTexts } from "../../../core/base/values.ts";
import type { Case } from "../../../core/cases/case.ts";
import { unpacked } from "../../../core/input/lists.ts";
import { REDACTED } from "../../../core/llm/secrets.ts";
import { MOST } from "../../../core/llm/settings.ts";
import { sumIfKnown } from "../../../core/stats/basics.ts";
import { digestOf } from "../../../core/stats/digest.ts";
import { uncheckedTurn } from "../../../core/trials/exchanges.ts";
import { refusesArguments } from "../../../core/trials/failure.ts";
import { trialOf } from "../../../core/trials/output_line.ts";
import type { Trial, Verified } from "../../../core/trials/trial.ts";
import { asFailure, isModelsFault, Outage } from "../../run/outage.ts";
import { OUTPUT_LIMITS } from "../../run/spend/cost_ceiling.ts";
import type { Model, Target, Task } from "../../run/work.ts";
import type { Answerer, Keep, Preparation } from "../answerer.ts";
import { checkTemplate, fillText, fillValue } from "../template.ts";
import { Servers } from "./servers.ts";
import { type ChatMessage, type Conversation, converse, emptyConversation, type OnCall } from "./tool_loop.ts";
import type { TaskTools } from "./toolbox.ts";
import { callToVerify, requireChange } from "./verify.ts";
/** A model answers at once, or through the tool loop when it has a server. */
export function modelAnswerer(
  model: Model,
  all: readonly Target[],
  preparation: Preparation,
  servers: () => Servers,
): Answerer {
  const { where, askings, session } = preparation;
  const { prompt = "{{input}}", system, context, promptFile } = model.templates ?? {};
  if (model.templates) checkTemplate([prompt, system], askings, promptFile ?? where, ["id"]);
  if (context) checkTemplate(context, askings, `${where}.context`, ["id"]);
  // One model under two labels is asked for each. A shared reply is free, and would make one label look cheaper.
  const settingsOf = (target: Target): string =>
    target.kind === "model" ? digestOf([target.id, target.provider, target.params, target.templates]) : "";
  const twins = all.slice(0, all.indexOf(model)).filter((other) => settingsOf(other) === settingsOf(model)).length;
  const sampleOffset = model.templates && !model.mcp ? 0 : MOST.repeats * twins;

  async function ask(task: Task, tools: TaskTools | undefined, keep: Keep): Promise<void> {
    const { asked, profile, repeat } = task;
    const inputs = (asked.turns ?? [asked]).map(({ input }) => input);
    const values = inputs.map((input) => ({ id: asked.id, input }));
    const messages = prompt === "{{input}}" && !asked.turns ? messagesIn(asked.input) : undefined;
    const client = session.clientFor(model, repeat + sampleOffset, tools?.taskDir);
    const onCall: OnCall = (call) => servers().of(model).watch.record(task, call, tools!);
    const own = system === undefined ? model.system_prompt ?? profile.system_prompt : fillText(system, values[0]);
    const systemPrompt = [own, model.mcp?.instructions && tools?.instructions].filter(Boolean).join("\n\n");
    const conversation = emptyConversation();
    let verify: Verified[] | undefined;
    try {
      if (tools && repeat === 1) await requireChange(task, tools);
      const questions = messages ? [messages.at(-1)!.content] : values.map((one) => fillText(prompt, one));
      await converse(conversation, client.complete, tools, {
        systemPrompt,
        earlier: messages?.slice(0, -1),
        questions,
        onCall,
        errorPattern: asked.definition.errorPattern,
      }, session.run);
      if (asked.verify && conversation.answers.length === inputs.length) {
        verify = await callToVerify(asked.verify, tools!, onCall);
      }
      // Under a limit of the user's own, a cut answer is what their system gives.
      if (!tools && conversation.replies.at(-1)?.cutShort && !OUTPUT_LIMITS.some((field) => field in model.params)) {
        throw new Outage("the reply was cut off at the provider's output limit. Set max_tokens in the model's params");
      }
    } catch (error) {
      conversation.failure = asFailure(error);
    }
    const trial: Trial = {
      ...trialOfConversation(asked, conversation, client.costs, model.serverDigest),
      verify,
      task_dir: tools?.taskDir,
      has_unknown_spend: !client.isSpendKnown() || undefined,
      server_restarts: tools?.restarts || undefined,
      tool_wordings: tools && task.index === 0 && repeat === 1 ? servers().of(model).toolbox.wordings : undefined,
      found_other_tools: tools?.foundOtherTools || undefined,
    };
    if (context) trial.retrieved = trialOf({ context: fillValue(context, values.at(-1)!) }, asked).retrieved;
    if (!tools) trial.calls = undefined;
    // The model never saw the server's secrets, but repeating their stand-in is as good as repeating them.
    const secrets = [...tools?.secretsSeen ?? []].join(" ");
    keep(
      secrets ? { ...trial, raw: mapTexts(trial, (text) => text.replaceAll(REDACTED, () => secrets)) } : trial,
      conversation.failure,
    );
  }

  async function answer(task: Task, keep: Keep): Promise<void> {
    let tools: TaskTools | undefined;
    try {
      tools = model.mcp && await servers().of(model).toolbox.forTask();
    } catch (error) {
      const failure = asFailure(error);
      if (!session.stop.reason) keep(trialOfConversation(task.asked, { ...emptyConversation(), failure }, []), failure);
      return;
    }
    // The answer is stored before the server is released, and the judge needs no server.
    await using _held = tools;
    await ask(task, tools, keep);
  }
  return { answer };
}

/** `costs` has one for each reply. */
function trialOfConversation(
  asked: Case,
  conversation: Conversation,
  costs: (number | null)[],
  serverDigest?: string,
): Trial {
  const { replies, calls, failure, breach, hitCap, answers, transcript } = conversation;
  const last = replies.at(-1);
  const hasEnded = !failure && !breach;
  const answer = hasEnded ? answerOf(last!.text) ?? null : null;
  const isAnswer = answer?.trim() || (answer !== null && asked.checks.some(({ expectsBlank }) => expectsBlank));
  const status = failure && !isModelsFault(failure) ? "infra_error" : isAnswer ? "ok" : "model_error";
  const failed = calls.filter(({ hasFailed }) => hasFailed);
  // Two servers may well answer the same call differently.
  const digests = calls.flatMap(({ tool, args, resultDigest: result }) =>
    result === undefined ? [] : [{ tool, args: digestOf(serverDigest ? [serverDigest, args] : args), result }]
  );
  const seconds = [...replies, ...calls].reduce((sum, { seconds }) => sum + seconds, 0);
  return {
    status,
    answer,
    errors: [
      ...failed.map(({ tool, text }) => `${tool}: ${clip(text, 200)}`),
      hasEnded && last!.cutShort && "the answer reached the output limit",
      hasEnded && status === "model_error" &&
      (answer === null ? "the reply ended inside its <think> block" : "the answer is empty"),
      breach,
      failure?.message,
    ].filter((error) => typeof error === "string"),
    served_model: last?.servedModel ?? null,
    n_tool_errors: failed.length,
    n_invalid_calls: calls.filter(({ isInvalid }) => isInvalid).length,
    n_refused_calls: failed.filter(({ isInvalid, text }) => !isInvalid && refusesArguments(text)).length || undefined,
    call_digests: digests.length > 0 ? digests : undefined,
    calls: calls.map(({ tool, seconds, size, cut, outcome }) => ({
      tool,
      seconds: Math.round(seconds * 1e4) / 1e4,
      size,
      cut,
      outcome,
    })),
    n_iters: replies.length,
    n_replayed: replies.filter(({ replayed }) => replayed).length || undefined,
    hit_iteration_cap: hitCap,
    dropped_params: [...new Set(replies.flatMap(({ dropped }) => dropped))],
    latency_s: Math.round(seconds * 1000) / 1000,
    in_tokens: sumIfKnown(replies.map(({ usage }) => usage.inTokens)),
    out_tokens: sumIfKnown(replies.map(({ usage }) => usage.outTokens)),
    cost_usd: sumIfKnown(costs),
    turns: asked.turns?.map(({ question }, index) => uncheckedTurn({ question, answer: answers[index] ?? null })),
    transcript,
  };
}

/** An input that is a list of chat messages, of which the last is the user's. */
function messagesIn(input: unknown): ChatMessage[] | undefined {
  const list = unpacked(input);
  if (!Array.isArray(list) || list.at(-1)?.role !== "user") return undefined;
  const isMessage = (one: ChatMessage): boolean =>
    ["system", "user", "assistant"].includes(one?.role) && typeof one.content === "string";
  return list.every(isMessage) ? list : undefined;
}
