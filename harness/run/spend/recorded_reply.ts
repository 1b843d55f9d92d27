import * as z from "zod";
import { isFilled, isRecord, parsedOrNothing } from "../../../core/base/values.ts";
import { LlmError } from "../../../core/llm/failure.ts";
import { APIS, type Reply } from "../../../core/llm/types.ts";
import { toolCall } from "../../providers/openai.ts";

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
  /** Digests of the provider's headers and query, and of its address. Older lines have neither. */
  sentWith: text.optional(),
  sentTo: text.optional(),
  reply: reply.optional(),
  /** The model's own failure, which is as much its answer as a reply is. */
  failure: text.optional(),
});

/** A reply, or the model's own failure. Outages are not recorded. */
export type Outcome = Reply | LlmError;

export type Route = Pick<z.output<typeof line>, "sentWith" | "sentTo">;

/** The `heading` starts with the key, and holds the request only as hashes. */
export function lineOf(heading: { key: string }, outcome: Outcome, values: TaskValues): string {
  const failure = outcome instanceof LlmError ? outcome.message : undefined;
  const given = outcome instanceof LlmError ? outcome.reply : outcome;
  const reply = given && { ...given, calls: given.calls.map(({ id, name, argsText }) => ({ id, name, argsText })) };
  const body = masked(JSON.stringify({ formatVersion: 1, failure, reply }), values);
  return `${JSON.stringify(heading).slice(0, -1)},${body.slice(1)}`;
}

/** A line's outcome at no cost, or nothing if the line is damaged. */
export function recordedIn(
  json: string,
  values: TaskValues,
  replayed: boolean,
): Route & { outcome: Outcome } | undefined {
  const { reply: stored, failure, ...route } = line.safeParse(unmasked(parsedOrNothing(json), values)).data ?? {};
  const reply = stored && {
    ...stored,
    calls: stored.calls.map(({ id, name, argsText }) => toolCall(id, name, argsText)),
    usage: { ...stored.usage, costUsd: 0 },
    replayed,
  };
  const outcome = failure === undefined ? reply : Object.assign(new LlmError(failure, "model"), { reply });
  return outcome && { ...route, outcome };
}

/** Values that differ from one run of a task to the next, by name, such as `TASK_DIR`. */
export type TaskValues = Readonly<Record<string, string>>;

/** The fields of a reply whose text is itself JSON. */
const HOLDS_JSON = ["argsText", "arguments"];

function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Replaces each value in a JSON text with a marker, also where it is inside a call's arguments. */
export function masked(json: string, values: TaskValues): string {
  const longestFirst = Object.entries(values).filter(([, value]) => value).sort((a, b) => b[1].length - a[1].length);
  return longestFirst.reduce((text, [name, value]) => {
    const marker = `<<evalsmith:${name}>>`;
    return text.replaceAll(escaped(escaped(value)), marker).replaceAll(escaped(value), marker);
  }, json);
}

/** A parsed line with this run's values in place of the markers. */
export function unmasked(part: unknown, values: TaskValues, field = ""): unknown {
  if (!isFilled(values)) return part;
  const restored = (text: string, isJson = false): string =>
    text.replace(/<<evalsmith:(\w+)>>/g, (marker, name) => (isJson ? escaped : String)(values[name] ?? marker));
  if (typeof part === "string") return restored(part, HOLDS_JSON.includes(field));
  if (Array.isArray(part)) return part.map((item) => unmasked(item, values));
  if (!isRecord(part)) return part;
  return Object.fromEntries(Object.entries(part).map(([key, inner]) => [restored(key), unmasked(inner, values, key)]));
}
