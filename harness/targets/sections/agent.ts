import { InputError, quote } from "../../../core/base/error.ts";
import { readWrittenCases } from "../../../core/sections/agent/cases.ts";
import type { AgentJob } from "../../../core/sections/agent/job.ts";
import { settingsOf } from "../../../core/sections/agent/options.ts";
import { agent } from "../../../core/sections/agent/section.ts";
import { traceOf } from "../../../core/sections/agent/trace.ts";
import type { TargetSource } from "../../../core/suite/live/targets.ts";
import type { Answer } from "../kinds/kind.ts";
import { errorOf, jsonIn } from "../reply.ts";
import { outagesIn, requireInputs } from "../system.ts";
import type { LiveSection } from "./section.ts";

export const liveAgent: LiveSection<AgentJob & { samples?: number }> = async (job, { context, prepare }) => {
  const { trace, samples, ...options } = job;
  const file = job.cases!;
  const cases = await Array.fromAsync(readWrittenCases({ ...options, traces: trace }, settingsOf(job), context));
  const questions = cases.filter(({ calls }) => !calls).map(({ id, traceId, input }) => ({ id: traceId ?? id, input }));
  if (questions.length === 0) {
    throw new InputError(`${file.name}: each case has its own trace, so the target would not be asked. Remove them.`);
  }
  requireInputs(questions, file, "Give each case an input.");
  const repeated = Map.groupBy(questions, ({ id }) => id).values().find((group) => group.length > 1);
  if (repeated) {
    throw new InputError(`${file.name}: case ${quote(repeated[0].id)} is listed twice. For trials, set samples.`);
  }
  const system = await prepare((trace as TargetSource).target, questions);

  return async (gated) => {
    const answers = await system.ask(questions, { samples, vet: (given) => given.map(asTrace) });
    const unanswered = new Set(outagesIn(answers).keys());
    const records = answers.flatMap((one) => "error" in one ? [] : [{ id: one.id, output: one.output }]);
    const traces = await system.sourceOf(records, unanswered.size === 0);
    const answered = { ...options, traces, unanswered };
    try {
      return await agent.evaluate(answered, context, gated);
    } catch (error) {
      // What an outage leaves may be nothing, or only cases that cannot fail.
      if (unanswered.size > 0 && error instanceof InputError) return undefined;
      throw error;
    }
  };
};

/** An output that is no trace is an outage, and never "no calls". */
function asTrace(answer: Answer): Answer {
  if ("error" in answer) return answer;
  const { id, output } = answer;
  const value = typeof output === "string" ? jsonIn(output) : output;
  const error = errorOf(value);
  if (error) return { id, error };
  const name = "the output";
  try {
    traceOf({ source: { kind: "value", name, value }, format: "json", value, placeOf: () => name });
    return { ...answer, output: value };
  } catch (error) {
    if (error instanceof InputError) return { id, error: error.message };
    throw error;
  }
}
