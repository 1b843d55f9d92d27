// An output line is what a file, a command, a service or a tool gives for one case.
import { InputError, quote } from "../base/error.ts";
import { clip, DECIMAL } from "../base/text.ts";
import { asText, isFilled, isRecord } from "../base/values.ts";
import { type Case, demandsIn, hasLabels, readsResults } from "../cases/case.ts";
import type { Data } from "../input/data.ts";
import { parseJsonOrLines } from "../input/json.ts";
import { isBlank, listIn, unpacked } from "../input/lists.ts";
import { unlessRefused } from "../input/parsed.ts";
import { listPaths, valueAt } from "../input/path.ts";
import { isLike } from "../matching/json.ts";
import { outage } from "./exchanges.ts";
import { errorFieldIn, failedRunIn, failureIn, isError } from "./failure.ts";
import { type Hit, type HitFields, hitList, hitOf, requireWhole } from "./hits.ts";
import { traceOf } from "./trace.ts";
import { CallLog, type Kept } from "./traces/log.ts";
import { lastAnswer, userTexts } from "./traces/messages/message.ts";
import { holdsSavedCall, textCallFault, textCallsIn } from "./traces/unknown_calls.ts";
import type { Trial } from "./trial.ts";

export type OutputLine = Record<string, unknown>;

/** The fields of a line in a file. */
export const OUTPUT_ROLES =
  ("id input question output samples error success retrieved context trace tool_calls usage " +
    "latency_s first_token_s").split(" ");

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
  const { usage } = line;
  // A JSON check is of the whole output, whatever its shape.
  const checksJson = asked.checks.some(({ type }) => type.startsWith("json_"));
  const isProse = typeof line.output === "string" && !/^\s*[[{]/.test(line.output);
  const executorRun = isProse || checksJson || gives ? undefined : executorRunIn(line.output);
  const output = executorRun ? executorRun.answer : line.output;
  if (!isProse) refuseFailure(output, asked);
  if (!isProse && !gives) refusePassages(output, asked);
  const trace = line.trace ?? (gives === "trace" ? output ?? "null" : undefined);
  const retrieved = line.retrieved ?? (gives === "retrieved" ? output ?? "null" : undefined);
  if (output === null && trace === undefined && retrieved === undefined) throw new InputError("the output is null");
  const trial: Trial = {
    status: "ok",
    answer: trace === output || retrieved === output ? null : asText(output) ?? null,
    errors: [],
  };

  const keeps = { results: keepsResults || readsResults(asked) };
  const transcript = trial.answer === null || checksJson ? undefined : transcriptIn(output, keeps, trial.answer);
  const read = trace === undefined ? transcript : traceIn(trace, keeps);
  if (demandsIn(asked).some(({ calls }) => calls)) {
    const log = read ?? new CallLog(fieldData("its line", line));
    checkBesideTrace(trace === output ? { ...line, output: undefined } : line, log, Boolean(asked.turns));
    const fault = textCallFault(log.calls, log.textCalls, asked);
    if (fault) throw fault;
  }
  if (read) Object.assign(trial, read.reported());
  if (read && (transcript || trial.answer === null)) trial.answer = lastAnswer((transcript ?? read).messages) ?? null;

  if (gives === "retrieved") trial.retrieved = hitsIn(hitItemsIn(line), asked, reading);
  else trial.retrieved = retrievedIn(line, asked, reading);
  if (line.latency_s !== undefined) trial.latency_s = amountIn(line.latency_s, "latency_s");
  if (line.first_token_s !== undefined) trial.first_token_s = amountIn(line.first_token_s, "first_token_s");
  if (!isBlank(usage)) Object.assign(trial, usageIn(unpacked(usage)));
  return trial;
}

/** The passages of a line, under either name. */
function retrievedIn(
  { retrieved, context }: OutputLine,
  asked: Case,
  fields: HitFields,
): Hit[] | undefined {
  if (isFilled(retrieved) && isFilled(context) && !isLike(retrieved, context)) {
    throw new InputError(
      'it has both "retrieved" and "context", and only one is scored. Keep what the model was given',
    );
  }
  if (retrieved !== undefined && retrieved !== null) return hitsIn(itemsIn(retrieved, asked), asked, fields);
  // Only labels need a cell's passages apart. A judge's recorded votes are on the cell as it is.
  const isCell = typeof context === "string" && hasLabels(asked);
  return context === undefined
    ? undefined
    : passagesIn(isCell ? listIn(context, "context", "passages") : context, fields);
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

/** Where RAG chains and services put the passages beside their answer. */
const PASSAGE_FIELDS = ["retrieved", "context", "contexts", "source_documents", "source_nodes", "sources"];

/** A check on text would find in the passages what the answer lacks. */
function refusePassages(output: unknown, asked: Case): void {
  const value = unpacked(output);
  if (!isRecord(value)) return;
  const checks = demandsIn(asked).flatMap(({ checks }) => checks);
  if (checks.length === 0 || checks.some(({ type }) => type.startsWith("json_"))) return;
  const field = PASSAGE_FIELDS.find((name) => {
    const items = [value[name] ?? []].flat();
    if (items.some(isRecord)) return items.some((item) => isRecord(item) && hitOf(item).text);
    // Bare text may be a part of the answer, or the names of its sources, unless it is most of the output.
    return name !== "sources" && 2 * items.join("").length > asText(output)!.length;
  });
  if (!field) return;
  throw new InputError(
    `the output holds passages in ${quote(field)}, which its checks would match. Give only the answer as the output ` +
      `(for a service, pick: {output: PATH, retrieved: ${field}})`,
  );
}

function traceIn(given: unknown, keeps: Kept): CallLog {
  const data = fieldData("the trace", given);
  const { value } = data;
  if (isRecord(value) && isError(value.error)) throw new InputError(`the trace holds an error: ${asText(value.error)}`);
  return traceOf(data, keeps);
}

/** The value that a text spells as JSON or JSONL, or `undefined`. */
export function parsedReply(text: string): unknown {
  return unlessRefused(() => parseJsonOrLines(text, "the reply").value);
}

/** A field of a line, which may be JSON text. */
export function fieldData(name: string, given: unknown): Data {
  const value = typeof given === "string" ? parsedReply(given) : given;
  return { source: { kind: "value", name, value }, format: "json", value, placeOf: () => name };
}

/** An output that is a whole conversation holds calls and tool results too, which are not the answer. */
export function transcriptIn(output: unknown, keeps?: Kept, text = asText(output) ?? ""): CallLog | undefined {
  if (!/^\s*[[{]/.test(text) || !/"(?:assistant|ai|AIMessage|model|response)"\s*[,}\]]/.test(text)) return undefined;
  return unlessRefused(() => traceOf(fieldData("the output", output), keeps));
}

/** What LangChain's AgentExecutor returns: the answer, beside its calls and their results. */
function executorRunIn(output: unknown): { answer: unknown; steps: unknown } | undefined {
  const value = typeof output === "string" && /["']intermediate_?steps["']/i.test(output) ? unpacked(output) : output;
  if (!isRecord(value) || !("output" in value)) return undefined;
  const steps = value.intermediate_steps ?? value.intermediateSteps;
  return steps === undefined ? undefined : { answer: value.output, steps };
}

/**
 * Only the trace in `log` is checked, so a forbidden call elsewhere in the line would vanish. Throws if the line lists
 * another call, and notes the texts that look like one. The transcript of one turn may repeat the turns before it.
 */
export function checkBesideTrace(line: OutputLine, log: CallLog, isTurn = false): void {
  if ((line.output ?? line.tool_calls ?? line.toolCalls) === undefined) return;
  log.at = undefined;
  const output = isTurn ? lastTurnOf(line.output) : line.output;
  const text = asText(output) ?? "";
  const transcript = transcriptIn(output, {}, text);
  const inOutput = hasOtherCall(transcript?.calls ?? executorRunIn(output)?.steps, log);
  if (inOutput || hasOtherCall(line.tool_calls ?? line.toolCalls, log)) {
    throw log.refusal(`"${inOutput ? "output" : "tool_calls"}" lists a call that is not in "trace". Add it there.`);
  }
  if (transcript) log.textCalls.push(...transcript.textCalls);
  else log.noteTextCalls(holdsSavedCall(text) ? [text] : textCallsIn(output));
}

function lastTurnOf(output: unknown): unknown {
  const value = unpacked(output);
  const messages = isRecord(value) ? value.messages : value;
  const start = Array.isArray(messages) ? messages.findLastIndex((message) => userTexts(message).length > 0) : -1;
  return start < 0 ? output : (messages as unknown[]).slice(start);
}

/** The last three are of an AgentExecutor's step. */
const TOOL_PATHS = ["tool", "name", "toolName", "function.name", "[0].tool", "[0].kwargs.tool", "action.tool"];

function hasOtherCall(list: unknown, { calls }: CallLog): boolean {
  if (list === undefined) return false;
  const left = calls.map(({ tool }) => tool);
  for (const listed of [unpacked(list)].flat()) {
    if (!isFilled(listed) || typeof listed === "number") continue;
    // Python's default=str leaves an action as its repr.
    const inRepr = Array.isArray(listed) && /\btool='([^']+)'/.exec(asText(listed[0]) ?? "")?.[1];
    const names = [listed, inRepr, ...TOOL_PATHS.map((path) => valueAt(listed, path))];
    const at = left.findIndex((tool) => names.includes(tool));
    if (at < 0) return true;
    left.splice(at, 1);
  }
  return false;
}

/** The hits of a line as they were written. `blocks` are those of an MCP tool's result. */
export function hitItemsIn({ retrieved, output, blocks }: OutputLine): unknown[] {
  const given = retrieved ?? output ?? null;
  const value = typeof given === "string" ? parsedReply(given) ?? unpacked(given) : given;
  requireWhole(value);
  const inBlocks = retrieved === undefined && blocks ? hitList({ content: blocks }) : undefined;
  const list = hitList(value) ?? inBlocks;
  if (list) return list;
  const found = isRecord(value) ? `an object with the paths ${listPaths(value)}` : quote(String(value));
  throw new InputError(`what was retrieved is not a list of hits, but ${found}. Give the list, or pick its path`);
}

/** Text is read as a cell of a run is. A broken list must not be scored as one long passage, at rank 1. */
function itemsIn(given: unknown, asked: Case): unknown[] {
  if (Array.isArray(given)) return given;
  const { relevant_ids, snippets } = asked.definition;
  const value = typeof given === "string" ? parsedReply(given) ?? unpacked(given) : given;
  if (typeof value === "object") return hitItemsIn({ retrieved: value });
  if (!hasLabels(asked)) return [value];
  return hitItemsIn({ retrieved: listIn(given, "retrieved", relevant_ids && !snippets ? "ids" : "passages") });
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
  const text = asText(value)!;
  const amount = DECIMAL.test(text.trim()) ? Number(text) : NaN;
  if (amount >= 0 && amount <= Number.MAX_SAFE_INTEGER) return amount;
  throw new InputError(`${name} is ${quote(text)}. Give a number from 0 to 2^53, or leave it out`);
}

export function isOutputLine(record: OutputLine): boolean {
  return ["output", "error", "retrieved", "context", "trace"].some((key) => record[key] !== undefined);
}
