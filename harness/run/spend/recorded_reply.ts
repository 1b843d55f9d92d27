import * as z from "zod";
import { LlmError } from "../../../core/llm/failure.ts";
import { APIS, type Reply } from "../../../core/llm/types.ts";
import { toolCall } from "../../providers/openai.ts";
import { masked, parseUnmasked, type TaskValues } from "./task_values.ts";

const text = z.string();
const amount = z.number().min(0).nullable();

const reply = z.object({
  text,
  calls: z.array(z.object({ id: text, name: text, argsText: text })),
  cutShort: z.boolean(),
  servedModel: text.nullable(),
  usage: z.object({ inTokens: amount, outTokens: amount, costUsd: amount }),
  received: z.object({ api: z.enum(APIS), items: z.array(z.unknown()) }),
  seconds: z.number().min(0),
  dropped: z.array(text),
});

/** Users commit these: a change that an older line would not satisfy needs a new version. */
const line = z.object({
  formatVersion: z.literal(1),
  reply: reply.optional(),
  /** The model's own failure, which is as much its answer as a reply is. */
  failure: text.optional(),
}).refine(({ reply, failure }) => reply !== undefined || failure !== undefined);

/** What a request came to. An outage is no outcome. */
export type Outcome = Reply | LlmError;

/** The request is in a line only as hashes. `model` and `sample` are for readers. Older lines end at `sample`. */
export interface Heading {
  key: string;
  model: string;
  sample: number;
  /** Of the provider's headers and query. */
  sentWith?: string;
  /** Of its address, with the port. */
  sentTo?: string;
  /** Of each piece of the request, to tell where another differs. */
  pieces?: string;
}

export function lineOf(
  heading: Heading,
  outcome: Outcome,
  values: TaskValues,
): string {
  const failure = outcome instanceof LlmError ? outcome.message : undefined;
  const given = outcome instanceof LlmError ? outcome.reply : outcome;
  const reply = given && { ...given, calls: given.calls.map(({ id, name, argsText }) => ({ id, name, argsText })) };
  const body = JSON.parse(masked(JSON.stringify({ failure, reply }), values));
  return JSON.stringify({ ...heading, formatVersion: 1, ...body });
}

/** A line's outcome at no cost, or nothing if the line is damaged. */
export function outcomeOf(json: string, values: TaskValues, replayed: boolean): Outcome | undefined {
  let stored: z.output<typeof line>;
  try {
    stored = line.parse(parseUnmasked(json, values));
  } catch {
    return undefined;
  }
  const reply = stored.reply && {
    ...stored.reply,
    calls: stored.reply.calls.map(({ id, name, argsText }) => toolCall(id, name, argsText)),
    usage: { ...stored.reply.usage, costUsd: 0 },
    replayed,
  };
  return stored.failure === undefined ? reply : Object.assign(new LlmError(stored.failure, "model"), { reply });
}
