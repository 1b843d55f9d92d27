import { basename } from "node:path";
import * as z from "zod";
import { parsedOrNothing } from "../../../core/base/values.ts";
import { LlmError } from "../../../core/llm/failure.ts";
import { APIS, type Reply } from "../../../core/llm/types.ts";
import { toolCall } from "../../providers/openai.ts";
import { damaged, jsonOf, type Line } from "./recording_folder.ts";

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
const lineSchema = z.object({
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

export type Route = Pick<z.output<typeof lineSchema>, "sentWith" | "sentTo">;

/** The `heading` starts with the key, and holds the request only as hashes. */
export function lineOf(heading: { key: string }, outcome: Outcome, taskDir: string | undefined): string {
  const [failure, given] = outcome instanceof LlmError ? [outcome.message, outcome.reply] : [undefined, outcome];
  const reply = given && { ...given, calls: given.calls.map((call) => ({ ...call, args: undefined })) };
  return masked(JSON.stringify({ ...heading, formatVersion: 1, failure, reply }), taskDir);
}

/** A line's outcome, at no cost. */
export function recordedIn(line: Line, taskDir: string | undefined, replayed: boolean): Route & { outcome: Outcome } {
  const parsed = lineSchema.safeParse(parsedOrNothing(unmasked(jsonOf(line), taskDir)));
  const { reply: stored, failure, sentWith, sentTo } = parsed.data ?? {};
  const reply = stored && {
    ...stored,
    calls: stored.calls.map(({ id, name, argsText }) => toolCall(id, name, argsText)),
    usage: { ...stored.usage, costUsd: 0 },
    replayed,
  };
  const outcome = failure === undefined ? reply : Object.assign(new LlmError(failure, "model"), { reply });
  return { outcome: outcome ?? damaged(line), sentWith, sentTo };
}

const PATH_MARKER = "<<evalsmith:TASK_DIR>>";
const NAME_MARKER = "<<evalsmith:TASK_DIR_NAME>>";
/** A field whose text is itself JSON, so that a path in it is escaped twice. */
const INNER_JSON = /"(?:argsText|arguments)":\s*"[^"\\]*(?:\\.[^"\\]*)*/g;

function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** A JSON text with markers in place of the task's folder, which differs on every run. */
export function masked(json: string, taskDir: string | undefined): string {
  if (!taskDir) return json;
  const path = escaped(taskDir);
  return json.replaceAll(escaped(path), PATH_MARKER).replaceAll(path, PATH_MARKER).replaceAll(
    basename(taskDir),
    NAME_MARKER,
  );
}

export function unmasked(json: string, taskDir: string | undefined): string {
  if (!taskDir) return json;
  const path = escaped(taskDir);
  return json.replace(INNER_JSON, (field) => field.replaceAll(PATH_MARKER, () => escaped(path)))
    .replaceAll(PATH_MARKER, () => path).replaceAll(NAME_MARKER, () => basename(taskDir));
}
