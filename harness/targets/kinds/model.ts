import { InputError, quote } from "../../../core/base/error.ts";
import { suggest } from "../../../core/base/suggest.ts";
import { readText } from "../../../core/input/bytes.ts";
import type { Source } from "../../../core/input/source.ts";
import type { Turn } from "../../../core/llm/types.ts";
import type { TargetKinds } from "../../../core/suite/live/target_schema.ts";
import { Outage } from "../../control/outage.ts";
import { OUTPUT_LIMITS } from "../../spend/cost_ceiling.ts";
import { checkTemplate, fillText, fillValue } from "../template.ts";
import { eachCall } from "./each_call.ts";
import type { TargetKind } from "./kind.ts";

export const modelTarget: TargetKind<TargetKinds["model"]> = async (target, { where, questions, session }) => {
  const read = async (file: Source): Promise<string> => {
    // A checkout on Windows must ask the same as the one that made the recording.
    const text = (await readText(file)).replaceAll("\r\n", "\n").replace(/\n$/, "");
    session.context.onRead?.(file.name, "a prompt");
    return text;
  };
  const prompt = target.prompt ? await read(target.prompt) : "{{input}}";
  const system = target.system && await read(target.system);
  checkTemplate([prompt, system], questions, target.prompt?.name ?? where);
  if (target.context) checkTemplate(target.context, questions, `${where}.context`);

  const providers = Object.keys(session.providers);
  const provider = target.model.provider ?? (providers.length === 1 ? providers[0] : "openrouter");
  if (providers.length === 0) throw new InputError(`${where}: a model needs a provider. Define one under providers.`);
  if (!providers.includes(provider)) {
    throw new InputError(`${where}: unknown provider ${quote(provider)}. ${suggest(provider, providers)}`);
  }
  const clientFor = await session.model({ ...target.model, provider });
  const temperature = session.run.temperature ?? undefined;
  // Under a limit of the user's own, a cut answer is what their system gives.
  const hasOwnLimit = OUTPUT_LIMITS.some((field) => field in target.model.params);

  return (calls) =>
    eachCall(calls, session, async ({ input, sample }) => {
      const turns: Turn[] = [{ role: "user", text: fillText(prompt, input) }];
      if (system) turns.unshift({ role: "system", text: fillText(system, input) });
      const { text, seconds, replayed, cutShort } = await clientFor(sample)({ turns, temperature });
      if (cutShort && !hasOwnLimit) {
        throw new Outage("the reply was cut off at the provider's output limit. Set max_tokens in the model's params");
      }
      return { output: text, context: fillValue(target.context, input), seconds, replayed };
    }, { isModel: true });
};
