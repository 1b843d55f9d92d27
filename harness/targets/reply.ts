import { quote } from "../../core/base/error.ts";
import { withoutOptionalEscapes } from "../../core/base/text.ts";
import { isRecord, typeName } from "../../core/base/values.ts";
import { valueAt } from "../../core/input/path.ts";
import type { Redact } from "../../core/llm/secrets.ts";
import type { TargetKinds } from "../../core/suite/live/target_schema.ts";
import { failedStatusIn, failureIn, isError, partialSearchIn } from "../../core/trials/failure.ts";
import { type OutputLine, parsedReply } from "../../core/trials/output_line.ts";
import { Outage } from "../run/stop.ts";
import { joinedAt, requireRecovery, type StreamEvent } from "./stream.ts";

type ReplyFields = Pick<TargetKinds["http"], "pick" | "context">;

/** The output line in a service's reply, which is tried as each of `texts` in turn. Throws `Outage` if there is none. */
export function lineIn(texts: readonly string[], { pick, context }: ReplyFields, redact: Redact): OutputLine {
  // A handler that returns nothing sends the JSON null, which is not the answer "null".
  if (texts[0].trim() === "null") return { output: null };
  const values = texts.map(parsedReply).filter((value) => value !== undefined);
  const fault = values.map((value) => faultIn(value, pick)).find(Boolean);
  if (fault) throw new Outage(fault);
  // An error object is left for the case to decide, as its check may expect one.
  const error = values.find((value) => failureIn(value));
  if (error) return { output: error };

  const at = (path: string): unknown => {
    if (values.length === 0) throw new Outage(`the reply is not JSON: ${quote(redact(texts[0]))}`);
    const part = values.map((value) => valueAt(value, path)).find((part) => part !== undefined);
    if (part !== undefined) return part;
    const [first] = values;
    const found = isRecord(first)
      ? `Its keys are: ${Object.keys(first).join(", ") || "none"}`
      : `It is a JSON ${typeName(first)}`;
    throw new Outage(`the reply has nothing at ${quote(path)}. ${found}`);
  };
  const whole = values.length > 0 ? withoutOptionalEscapes(texts[0]) : texts[0];
  const line = picked(pathsOf({ pick, context }), at) as OutputLine;
  return pick === undefined ? { ...line, output: whole } : line;
}

/** The output line that a stream's events add up to. */
export function lineInStream(events: readonly StreamEvent[], fields: ReplyFields): OutputLine {
  if (fields.pick === undefined) {
    throw new Outage(
      "the reply is a stream, whose pieces must be joined to be checked. Set pick to the text's path in each event",
    );
  }
  const paths = pathsOf(fields);
  requireRecovery(events, [paths.output, paths.retrieved, paths.trace].find((path) => typeof path === "string"));
  const line = picked(paths, (path) => joinedAt(events, path).value) as OutputLine;
  return typeof paths.output === "string" ? { ...line, first_token_s: joinedAt(events, paths.output).seconds } : line;
}

function pathsOf({ pick, context }: ReplyFields): Record<string, unknown> {
  return { context, ...typeof pick === "string" ? { output: pick } : pick };
}

function picked(paths: unknown, at: (path: string) => unknown): unknown {
  if (!isRecord(paths)) return typeof paths === "string" ? at(paths) : undefined;
  return Object.fromEntries(Object.entries(paths).map(([field, path]) => [field, picked(path, at)]));
}

/** Some services report a failure as a success. A list of errors beside a picked answer is a list of warnings. */
function faultIn(reply: unknown, pick: ReplyFields["pick"]): string | undefined {
  if (!isRecord(reply)) return undefined;
  const error = [reply.error, pick === undefined ? reply.errors : undefined].find(isError);
  if (error !== undefined && !failureIn(reply)) return `the reply holds an error: ${JSON.stringify(error)}`;
  // What is picked would lose the status beside it, unless that is itself the answer.
  const status = pick === undefined || failureIn(reply) ? undefined : failedStatusIn(reply);
  if (status && status !== pathsOf({ pick }).output) return `the reply holds an error: ${JSON.stringify(reply)}`;
  return partialSearchIn(reply);
}
