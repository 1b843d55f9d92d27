import { InputError, quote } from "../base/error.ts";
import { asText, isRecord } from "../base/values.ts";
import type { Case } from "../cases/case.ts";
import type { RunContext } from "../input/context.ts";
import { type Data, partOf, readBatches } from "../input/data.ts";
import type { Source } from "../input/source.ts";
import type { Call } from "./call.ts";
import { isError } from "./failure.ts";
import { checkBesideTrace } from "./output_calls.ts";
import { TRACE_FILE, uncheckedTraceOf } from "./trace.ts";
import { decoded, type Fields, idOf, recordsOf } from "./traces/fields.ts";
import { isInspectLog, messagesOfSample, readSample, samplesIn } from "./traces/inspect_log.ts";
import { CallLog, type TextCall } from "./traces/log.ts";
import { holdsSpans, isBesideSpans, notASpan } from "./traces/spans/exporters.ts";
import { MISSING_PAGES, Pages } from "./traces/spans/pages.ts";
import { byTrace, inputsOfTrace, readSpans, summariesIn } from "./traces/spans/spans.ts";
import type { Summary } from "./traces/spans/summary.ts";
import { traceIdOf } from "./traces/spans/values.ts";
import { textCallFault } from "./traces/text_calls.ts";
import { lastAnswer, userTexts } from "./traces/user_messages.ts";

/** The calls of one run, or why they cannot be read. That matters only if a case asks for the run. */
export type Run = { calls: Call[]; textCalls?: TextCall[]; answer?: string; isEmpty?: boolean } | InputError;

/** The runs in an export, by id. An id with several has as many trials. */
export type Runs = Map<string, Run[]>;

/** Told what the user sent in a run, oldest first. */
type OnInputs = (id: string, inputs: unknown[]) => void;

/** Reads spans, an Inspect log or `{id, output}` lines once, and keeps only the calls. */
export async function readExport(
  source: Source,
  keepsResults: boolean,
  context: RunContext,
  onInputs?: OnInputs,
): Promise<Runs> {
  const runs: Runs = new Map();
  const spans: Summary[] = [];
  const pages = new Pages();
  let firstOutput: Data | undefined;
  const add = (id: string, read: () => Run): void => void runs.getOrInsert(id, []).push(attempt(read));
  for await (const data of itemsOf(source, context)) {
    const item = isRecord(data.value) ? data.value : {};
    const log = new CallLog(data, keepsResults);
    if (isInspectLog(item)) {
      for (const sample of samplesIn(item, log)) {
        const id = idOf(sample.id);
        add(id, () => ({ ...filled(log.inner(), readSample, sample), answer: lastAnswer(messagesOfSample(sample)) }));
        onInputs?.(id, userTexts(messagesOfSample(sample)));
      }
    } else if (holdsSpans(item) || isBesideSpans(item)) {
      pages.add(item);
      for (const span of summariesIn(item, log, onInputs !== undefined)) {
        span.written = undefined;
        spans.push(span);
      }
    } else if (idOf(item.id) && ("output" in item || "trace" in item || "error" in item)) {
      firstOutput ??= data;
      add(idOf(item.id), () => outputCalls(data, log));
      onInputs?.(idOf(item.id), outputInputs(item, log));
    } else {
      throw log.refusal(
        'not a span, an Inspect log or {"id": ..., "output": TRACE}, so it has no id to pair with a case. ' +
          "For a file of one run, give it as the case's trace.",
      );
    }
  }
  if (!pages.areComplete) throw new InputError(`${source.name}: ${MISSING_PAGES}`);
  // A span that has lost its kind still has an id and an output.
  if (firstOutput && spans.length > 0) throw notASpan(firstOutput.value as Fields, new CallLog(firstOutput));
  for (const [id, trace] of byTrace(spans)) {
    if (id === "") throw new InputError(`${source.name}: some spans name no trace. Export them with their trace ids.`);
    const placeOf = (): string => `${source.name}: trace ${quote(id)}`;
    const log = new CallLog({ source, format: "json", value: undefined, placeOf }, keepsResults);
    add(id, () => filled(log, readSpans, trace));
    onInputs?.(id, inputsOfTrace(trace));
  }
  if (runs.size === 0) throw new InputError(`${source.name}: it holds no traces. Check the step that wrote it.`);
  return runs;
}

/** The lines or list members of an export. A line may be a list too. */
async function* itemsOf(source: Source, { onProgress }: RunContext): AsyncGenerator<Data> {
  const membersOf = (data: Data): Data[] =>
    Array.isArray(data.value)
      ? data.value.map((item, at) => ({ ...partOf(data, [at]), value: decoded(item) }))
      : [data];
  for await (const batch of readBatches(source, { ...TRACE_FILE, onProgress })) {
    yield* batch.format === "jsonl" ? membersOf(batch).flatMap(membersOf) : membersOf(batch);
  }
}

export function runFor(run: Run, asked?: Case): Run {
  return run instanceof InputError ? run : textCallFault(run, asked) ?? run;
}

export function runsWithId(runs: Runs, id: string): Run[] | undefined {
  return runs.get(id) ?? runs.get(traceIdOf(id));
}

function outputCalls(data: Data, log: CallLog): Run {
  const { error, output, trace, tool_calls, toolCalls } = data.value as Record<string, unknown>;
  if (isError(error)) throw log.refusal("this run ended in an error, and has no trace to check. Run it again.");
  const key = trace === undefined ? "output" : "trace";
  const { calls, textCalls, answer, isEmpty } = uncheckedTraceOf(
    { ...partOf(data, [key]), value: decoded(trace ?? output) },
    undefined,
    log.keepsResults,
  );
  const beside = { output: key === "trace" ? output : undefined, tool_calls, toolCalls };
  return {
    calls,
    textCalls: textCalls.concat(checkBesideTrace(beside, calls, log)),
    isEmpty,
    answer: log.keepsResults ? (trace === undefined ? undefined : asText(output)) ?? answer() : undefined,
  };
}

function outputInputs({ input, output }: Fields, log: CallLog): unknown[] {
  if (input !== undefined && input !== null) return [input];
  const items = recordsOf(decoded(output));
  if (!items.some(holdsSpans)) return userTexts(items);
  const spans = attempt(() => items.flatMap((item) => summariesIn(item, log, true)));
  return spans instanceof InputError ? [] : inputsOfTrace(spans);
}

function filled<Input>(log: CallLog, read: (input: Input, log: CallLog) => void, input: Input): Run {
  read(input, log);
  return { calls: log.calls, textCalls: log.textCalls };
}

function attempt<Result>(read: () => Result): Result | InputError {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}
