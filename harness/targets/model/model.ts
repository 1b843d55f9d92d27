import { InputError, quote } from "../../../core/base/error.ts";
import { answerOf } from "../../../core/base/thinking.ts";
import { isFilled, mapTexts } from "../../../core/base/values.ts";
import type { Case } from "../../../core/cases/case.ts";
import { unpacked } from "../../../core/input/lists.ts";
import { REDACTED } from "../../../core/llm/secrets.ts";
import { MOST } from "../../../core/llm/settings.ts";
import { sumIfKnown } from "../../../core/stats/basics.ts";
import { digestOf } from "../../../core/stats/digest.ts";
import { uncheckedTurn } from "../../../core/trials/exchanges.ts";
import { trialOf } from "../../../core/trials/output_line.ts";
import type { Message, Trial, Verified } from "../../../core/trials/trial.ts";
import { asFailure, type Failure, isModelsFault, Outage } from "../../run/stop.ts";
import { outputLimitOf } from "../../run/spend/meter.ts";
import type { Model, Target, Task } from "../../run/work.ts";
import type { Answerer, Asking, Keep, Preparation } from "../answerer.ts";
import { checkTemplate, fillText, fillValue } from "../template.ts";
import type { Servers } from "./servers.ts";
import { TaskTools } from "./task_tools.ts";
import { Conversation } from "./tool_loop.ts";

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
  if (prompt === "{{input}}") askings.forEach((asking) => messagesIn(asking, where));
  // One model under two labels is asked for each. A shared reply is free, and would make one label look cheaper.
  const settingsOf = (target: Target): string =>
    target.kind === "model" ? digestOf([target.id, target.provider, target.params, target.templates]) : "";
  const twins = all.slice(0, all.indexOf(model)).filter((other) => settingsOf(other) === settingsOf(model)).length;
  const sampleOffset = model.templates && !model.mcp ? 0 : MOST.repeats * twins;

  async function converse(conversation: Conversation, { asked, profile }: Task, tools?: TaskTools): Promise<boolean> {
    const values = (asked.turns ?? [asked]).map(({ input }) => ({ id: asked.id, input }));
    const own = system === undefined ? model.system_prompt ?? profile.system_prompt : fillText(system, values[0]);
    const content = [own, model.mcp?.instructions && tools?.session.instructions].filter(Boolean).join("\n\n");
    if (content) conversation.add({ role: "system", content });
    const messages = prompt === "{{input}}" && !asked.turns ? messagesIn(asked, where) : undefined;
    for (const message of messages?.slice(0, -1) ?? []) conversation.add(message);
    for (const one of values) {
      if (!await conversation.ask(messages?.at(-1)?.content ?? fillText(prompt, one), tools)) return false;
    }
    return true;
  }

  async function answer(task: Task, keep: Keep): Promise<void> {
    const { asked, repeat } = task;
    const toolbox = model.mcp && servers().of(model.label);
    const lease = await toolbox?.pool.lease().catch(asFailure);
    if (lease instanceof Error && session.stop.reason) return;
    // The answer is stored before the server is released, and the judge needs no server.
    await using tools = lease && !(lease instanceof Error) ? new TaskTools(toolbox!, task, lease) : undefined;
    const client = session.meters.get(model)!.clientFor({
      sample: repeat + sampleOffset,
      taskDir: tools?.session.taskDir,
    });
    const conversation = new Conversation(client.complete, session.run);
    let verify: Verified[] | undefined;
    let failure: Failure | undefined;
    try {
      if (lease instanceof Error) throw lease;
      if (repeat === 1) await tools?.requireChange();
      if (await converse(conversation, task, tools) && asked.verify) verify = await tools!.verify();
      // If the user set the limit, a cut answer is their system's real output.
      if (!tools && conversation.replies.at(-1)?.cutShort && !outputLimitOf(model)) {
        throw new Outage("the reply was cut off at the provider's output limit. Set max_tokens in the model's params");
      }
    } catch (error) {
      failure = asFailure(error);
    }
    const trial: Trial = {
      ...trialOfConversation(asked, conversation, tools?.record, failure),
      verify,
      cost_usd: sumIfKnown(client.replies.map(({ cost }) => cost)),
      has_unknown_spend: client.hasUnknownSpend,
    };
    const { input } = asked.turns?.at(-1) ?? asked;
    if (context) trial.retrieved = trialOf({ context: fillValue(context, { id: asked.id, input }) }, asked).retrieved;
    // The model saw only [redacted]. Checks treat repeating that marker as leaking the secret.
    const secrets = [...tools?.secretsSeen ?? []].join(" ");
    const raw = secrets && mapTexts(trial, (text) => text.replaceAll(REDACTED, () => secrets));
    keep(raw ? { ...trial, raw } : trial, failure);
  }
  return { answer };
}

function trialOfConversation(
  asked: Case,
  { replies, hitCap, answers, transcript }: Conversation,
  ofTools: TaskTools["record"] | undefined,
  failure: Failure | undefined,
): Trial {
  const last = replies.at(-1);
  const answer = failure ? null : answerOf(last!.text) ?? null;
  const isAnswer = answer?.trim() || (answer !== null && asked.checks.some(({ expectsBlank }) => expectsBlank));
  const errors = [...ofTools?.errors ?? []];
  if (failure) errors.push(failure.message);
  else {
    if (last!.cutShort) errors.push("the answer reached the output limit");
    if (!isAnswer) errors.push(answer === null ? "the reply ended inside its <think> block" : "the answer is empty");
  }
  const seconds = [...replies, ...ofTools?.calls ?? []].reduce((sum, { seconds }) => sum + seconds, 0);
  return {
    ...ofTools,
    status: failure && !isModelsFault(failure) ? "infra_error" : isAnswer ? "ok" : "model_error",
    answer,
    errors,
    served_model: last?.servedModel ?? null,
    n_iters: replies.length,
    n_replayed: replies.filter(({ replayed }) => replayed).length || undefined,
    hit_iteration_cap: hitCap,
    dropped_params: [...new Set(replies.flatMap(({ dropped }) => dropped))],
    latency_s: Math.round(seconds * 1000) / 1000,
    in_tokens: sumIfKnown(replies.map(({ usage }) => usage.inTokens)),
    out_tokens: sumIfKnown(replies.map(({ usage }) => usage.outTokens)),
    turns: asked.turns?.map(({ question }, index) => uncheckedTurn({ question, answer: answers[index] ?? null })),
    transcript,
  };
}

/** An input that is a list of chat messages, of which the last is the user's or a tool's. */
function messagesIn({ id, input }: Asking, where: string): Message[] | undefined {
  const list = unpacked(input);
  if (!Array.isArray(list) || !["user", "tool"].includes(list.at(-1)?.role)) return undefined;
  if (!list.every((one) => one?.role && "content" in one)) return undefined;
  return list.map(({ role, content, tool_calls }) => {
    const texts = [content].flat().map((part) => part?.type === "text" ? part.text : part);
    const isText = texts.every((text) => typeof text === "string") && !isFilled(tool_calls);
    if (role === "developer") role = "system";
    if (isText && ["system", "user", "assistant"].includes(role)) return { role, content: texts.join("\n") };
    throw new InputError(
      `${where}: the input of case ${quote(id)} has a message that is not text from the system, user or assistant. ` +
        "Remove it, or set a prompt to send the list as JSON.",
    );
  });
}
