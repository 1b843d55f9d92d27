import { InputError, quote } from "../base/error.ts";
import { asText } from "../base/values.ts";
import type { RunContext } from "../input/context.ts";
import { type Data, partOf, readBatches } from "../input/data.ts";
import { isBlank } from "../input/lists.ts";
import type { Source } from "../input/source.ts";
import { isError } from "./failure.ts";
import { checkBesideTrace, fieldData, OUTPUT_ROLES, transcriptIn } from "./output_line.ts";
import { TRACE_FILE, traceOf } from "./trace.ts";
import { decoded, type Fields, fieldsOf, idOf } from "./traces/fields.ts";
import { isInspectLog, readSample, samplesIn } from "./traces/inspect_log.ts";
import { CallLog, type TextCall } from "./traces/log.ts";
import { lastAnswer, userTexts } from "./traces/messages/message.ts";
import { holdsSpans, isBesideSpans, notASpan } from "./traces/spans/exporters.ts";
import { readSpans, SpanFile } from "./traces/spans/spans.ts";

/** The calls of one run, or why they cannot be read. That matters only if a case asks for the run. */
export type Run =
  | ReturnType<CallLog["reported"]> & { answer: string | null; textCalls: TextCall[]; passages?: Fields }
  | InputError;

/**
 * The runs in spans, an Inspect log or `{id, output}` lines, by id. An id with several has as many trials. `onInputs`
 * is told what the user sent in each, oldest first.
 */
export async function readExport(
  source: Source,
  keepsResults: boolean,
  context: RunContext,
  onInputs?: (id: string, inputs: unknown[]) => void,
): Promise<Map<string, Run[]>> {
  const runs = new Map<string, Run[]>();
  const keeps = { results: keepsResults, inputs: onInputs !== undefined };
  const file = new SpanFile();
  let firstOutput: CallLog | undefined;

  /** `line` is the run's `{id, output}` line, if it has one. */
  function add(id: string, read: () => CallLog, line: Fields = {}): void {
    try {
      const log = read();
      const output = line.trace === undefined ? undefined : line.output;
      const said = keepsResults || onInputs ? transcriptIn(output)?.messages : undefined;
      const answer = keepsResults
        ? (said ? lastAnswer(said) : asText(output) ?? lastAnswer(log.messages)) ?? null
        : null;
      const passages = keepsResults ? { retrieved: line.retrieved, context: line.context } : undefined;
      runs.getOrInsert(id, []).push({ ...log.reported(), answer, textCalls: log.textCalls, passages });
      onInputs?.(id, isBlank(line.input) ? userTexts([said, log.messages]) : [line.input]);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      runs.getOrInsert(id, []).push(error);
    }
  }

  for await (const data of itemsOf(source, context)) {
    const item = fieldsOf(data.value);
    const log = new CallLog(data, keeps);
    if (isInspectLog(item)) {
      for (const sample of samplesIn(item, log)) add(idOf(sample.id), () => readSample(sample, log.inner()));
    } else if (holdsSpans(item) || isBesideSpans(item)) {
      for (const span of file.add(item, log)) span.written = undefined;
    } else if (idOf(item.id) && ("output" in item || "trace" in item || "error" in item)) {
      firstOutput ??= log;
      add(idOf(item.id), () => lineTrace(item, log), item);
    } else {
      throw log.refusal(
        'not a span, an Inspect log or {"id": ..., "output": TRACE}, so it has no id to pair with a case. ' +
          "For a file of one run, give it as the case's trace.",
      );
    }
  }
  const logAt = (place: string): CallLog => new CallLog(fieldData(place, undefined), keeps);
  const whole = logAt(source.name);
  const traces = file.traces(whole);
  // A span that has lost its kind still has an id and an output.
  if (firstOutput && traces.size > 0) throw notASpan(fieldsOf(firstOutput.data.value), firstOutput);
  if (traces.has("")) throw whole.refusal("some spans name no trace. Export them with their trace ids.");
  for (const [id, spans] of traces) add(id, () => readSpans(spans, logAt(`${source.name}: trace ${quote(id)}`)));
  if (runs.size === 0) throw whole.refusal("it holds no traces. Check the step that wrote it.");
  return runs;
}

function lineTrace(line: Fields, log: CallLog): CallLog {
  if (isError(line.error) || line.success === false) throw log.refusal("this run ended in an error. Run it again.");
  const key = line.trace === undefined ? "output" : "trace";
  const read = traceOf({ ...partOf(log.data, [key]), value: decoded(line.trace ?? line.output) }, log.keeps);
  checkBesideTrace({ ...line, [key]: undefined }, read);
  return read;
}

/** The lines or list members of an export. A line may be a list too. */
async function* itemsOf(source: Source, { onProgress }: RunContext): AsyncGenerator<Data> {
  const membersOf = (data: Data): Data[] =>
    Array.isArray(data.value)
      ? data.value.map((item, at) => ({ ...partOf(data, [at]), value: decoded(item) }))
      : [data];
  for await (const batch of readBatches(source, { ...TRACE_FILE, roles: OUTPUT_ROLES, onProgress })) {
    yield* batch.format === "jsonl" ? membersOf(batch).flatMap(membersOf) : membersOf(batch);
  }
}
