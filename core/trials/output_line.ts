// An output line is what a file, a command, a service or a tool gives for one case.
import { InputError, quote } from "../base/error.ts";
import { clip, DECIMAL } from "../base/text.ts";
import { asText, isRecord } from "../base/values.ts";
import { type Case, demandsIn, readsResults } from "../cases/case.ts";
import { isBlank, unpacked } from "../input/lists.ts";
import { valueAt } from "../input/path.ts";
import { outage } from "./exchanges.ts";
import { errorFieldIn, failedRunIn, failureIn, isError } from "./failure.ts";
import { type Hit, type HitFields, hitList, hitOf, requireWhole } from "./hits.ts";
import { checkBesideTrace, executorRunIn, fieldData, parsedReply, transcriptIn } from "./output_calls.ts";
import { type Trace, traceOf } from "./trace.ts";
import { CallLog } from "./traces/log.ts";
import { textCallFault } from "./traces/text_calls.ts";
import type { Trial } from "./trial.ts";

export { parsedReply };

export type OutputLine = Record<string, unknown>;

export interface LineReading extends HitFields {
  /** What a bare `output` is. The agent section's targets give traces, and a retrieval section's give hits. */
  gives?: "trace" | "retrieved";
  /** Keeps the tool results, though no check of the case reads them. */
  keepsResults?: boolean;
  /** Keeps the line itself, to be saved. */
  keepsLine?: boolean;
}

/** What cannot be read is an outage, and never an empty answer. */
export function trialOf(line: OutputLine, asked: Case, reading: LineReading = {}): Trial {
  try {
    if (isError(line.error)) return outage(asText(line.error)!);
    if (line.success === false) return outage("it says success: false");
    return readLine(line, asked, reading);
  } catch (error) {
    if (error instanceof InputError) return outage(error.message);
    throw error;
  }
}

function readLine(line: OutputLine, asked: Case, reading: LineReading): Trial {
  const { gives, keepsResults } = reading;
  const { context, usage, latency_s } = line;
  // A JSON check is of the whole output, whatever its shape.
  const checksJson = asked.checks.some(({ type }) => type.startsWith("json_"));
  const isProse = typeof line.output === "string" && !/^\s*[[{]/.test(line.output);
  const executorRun = isProse || checksJson || gives ? undefined : executorRunIn(line.output);
  const output = executorRun ? executorRun.answer : line.output;
  if (!isProse) refuseFailure(output, asked);
  const trace = line.trace ?? (gives === "trace" ? output ?? "null" : undefined);
  const retrieved = line.retrieved ?? (gives === "retrieved" ? output ?? "null" : undefined);
  if (output === null && trace === undefined && retrieved === undefined) throw new InputError("the output is null");
  const trial: Trial = {
    status: "ok",
    answer: trace === output || retrieved === output ? null : asText(output) ?? null,
    errors: [],
  };

  const withResults = keepsResults || readsResults(asked);
  const transcript = trial.answer === null || checksJson ? undefined : transcriptIn(output, trial.answer, withResults);
  const read = trace === undefined ? transcript : traceIn(trace, asked, withResults);
  if (demandsIn(asked).some(({ calls }) => calls)) {
    const calls = read?.calls ?? [];
    const beside = trace === output ? { ...line, output: undefined } : line;
    const textCalls = checkBesideTrace(beside, calls, new CallLog(fieldData("its line", line)), Boolean(asked.turns));
    const fault = textCallFault({ calls, textCalls }, asked);
    if (fault) throw fault;
  }
  if (read) trial.trace = read.calls;
  if (read?.calls.length === 0) trial.hasReplied = !read.isEmpty;
  if (read && (transcript || trial.answer === null)) trial.answer = (transcript ?? read).answer() ?? null;

  if (retrieved !== undefined) trial.retrieved = hitsIn(hitItemsIn(line, gives), asked, reading);
  else if (context !== undefined) trial.retrieved = passagesIn(context, reading);
  if (latency_s !== undefined) trial.latency_s = amountIn(latency_s, "latency_s");
  if (line.first_token_s !== undefined) trial.first_token_s = amountIn(line.first_token_s, "first_token_s");
  if (usage !== undefined && usage !== null) Object.assign(trial, usageIn(unpacked(usage)));
  return trial;
}

/** An error object is an answer only to a JSON check that asks about it. */
function refuseFailure(output: unknown, asked: Case): void {
  const failedRun = failedRunIn(
    typeof output === "string" && output.includes('"is_error"') ? parsedReply(output) : output,
  );
  if (failedRun) throw new InputError(failedRun);
  const failure = failureIn(output);
  const field = errorFieldIn(output);
  if (!failure && !field) return;
  const isExpected = demandsIn(asked).flatMap(({ checks }) => checks).some(({ expectsError, not, type, written }) =>
    expectsError || (field && !not && type.startsWith("json_") && JSON.stringify(written).includes(`"${field}"`))
  );
  if (!isExpected) throw new InputError(`the output is an error: ${failure ?? clip(asText(output)!, 500)}`);
}

function traceIn(given: unknown, asked: Case, keepsResults: boolean): Trace {
  const data = fieldData("the trace", given);
  const { value } = data;
  if (isRecord(value) && isError(value.error)) throw new InputError(`the trace holds an error: ${asText(value.error)}`);
  return traceOf(data, undefined, keepsResults, asked);
}

/** The hits of a line as they were written. `blocks` are those of an MCP tool's result. */
export function hitItemsIn({ retrieved, output, blocks }: OutputLine, gives: LineReading["gives"]): unknown[] {
  const given = retrieved ?? output ?? null;
  const value = typeof given === "string" ? parsedReply(given) ?? unpacked(given) : given;
  requireWhole(value);
  const inBlocks = retrieved === undefined && blocks ? hitList({ content: blocks }) : undefined;
  const list = hitList(value) ?? inBlocks ?? (gives !== "retrieved" && typeof value === "string" ? [value] : undefined);
  if (list) return list;
  const found = isRecord(value)
    ? `an object (its keys: ${Object.keys(value).join(", ") || "none"}). Give the list alone, or choose it with pick`
    : quote(String(value));
  throw new InputError(`what was retrieved is not a list of hits, but ${found}`);
}

function hitsIn(list: readonly unknown[], { definition }: Case, fields: HitFields): Hit[] {
  const labels = definition.relevant_ids ?? [];
  const isLabelled = (id: string): boolean => Array.isArray(labels) ? labels.includes(id) : Object.hasOwn(labels, id);
  return list.map((item) => {
    const hit = hitOf(item, fields);
    // A Bedrock hit names both its chunk and its file, and the labels show which is meant.
    const file = isRecord(item) && item.location && valueAt(item, "location.s3Location.uri");
    if (typeof file === "string" && isLabelled(file)) hit.doc ??= file;
    if ((hit.id ?? hit.doc ?? hit.text) === undefined) {
      throw new InputError(
        `the hit ${quote(JSON.stringify(item))} has no id and no text. Name the id's field with docId`,
      );
    }
    // A bare text is an id only where the labels are ids.
    return typeof item === "string" && !definition.relevant_ids ? { text: item } : hit;
  });
}

/** Exports write "no passages" in many ways, and a sheet's cell holds a list as text. */
const NO_PASSAGE = /^(?:null|none|nan|n\/?a|false|[\s[\]{},"']*)$/i;

/** A passage that is not text is shown to the judge as its JSON. */
function passagesIn(context: unknown, fields: HitFields): Hit[] | undefined {
  requireWhole(context);
  const hits = [context].flat()
    .map((item): Hit => {
      const hit = isRecord(item) ? hitOf(item, fields) : {};
      return { ...hit, text: (fields.docText && hit.text !== undefined ? hit.text : asText(item))?.trim() ?? "" };
    })
    .filter(({ text }) => !NO_PASSAGE.test(text!));
  return hits.length > 0 ? hits : undefined;
}

/** Also as OpenAI's chat API and the AI SDK name them. */
function usageIn(usage: unknown): Pick<Trial, "in_tokens" | "out_tokens" | "cost_usd"> {
  if (!isRecord(usage)) throw new InputError("usage is not an object. Write {input_tokens, output_tokens, cost_usd}");
  const input = amountIn(usage.input_tokens ?? usage.prompt_tokens ?? usage.inputTokens, "usage.input_tokens");
  // Anthropic counts these beside its input tokens, where OpenAI counts them within.
  const cached = ["cache_read_input_tokens", "cache_creation_input_tokens"]
    .reduce((sum, name) => sum + (amountIn(usage[name], `usage.${name}`) ?? 0), 0);
  return {
    in_tokens: input === null || usage.input_tokens === undefined ? input : input + cached,
    out_tokens: amountIn(usage.output_tokens ?? usage.completion_tokens ?? usage.outputTokens, "usage.output_tokens"),
    cost_usd: amountIn(usage.cost_usd, "usage.cost_usd"),
  };
}

function amountIn(value: unknown, name: string): number | null {
  if (isBlank(value)) return null;
  const amount = DECIMAL.test(String(value).trim()) ? Number(value) : NaN;
  if (amount >= 0 && Number.isFinite(amount)) return amount;
  throw new InputError(`${name} is ${quote(asText(value)!)}. Give a number of 0 or more, or leave it out`);
}

const LINE_FIELDS = ["output", "error", "retrieved", "context", "trace"];

export function isOutputLine(record: Record<string, unknown>): boolean {
  return LINE_FIELDS.some((key) => record[key] !== undefined);
}
