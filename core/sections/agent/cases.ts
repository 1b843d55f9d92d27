import * as z from "zod";
import { allOrProblems, InputError } from "../../base/error.ts";
import { count } from "../../base/text.ts";
import { isRecord } from "../../base/values.ts";
import type { RunContext } from "../../input/context.ts";
import { type Data, partOf, readData } from "../../input/data.ts";
import { idField, tagFields, tagsOf } from "../../input/fields.ts";
import { readPieces } from "../../input/jsonl.ts";
import { LIMITS } from "../../input/limits.ts";
import { relativeTo, type Source } from "../../input/source.ts";
import { located, validate } from "../../input/validate.ts";
import { valueField } from "../../matching/fields.ts";
import type { Call } from "./call.ts";
import { canFail, isAllIgnored } from "./check.ts";
import { compileExpectations, type Expectation, expectedCalls, isPlainlyValid } from "./expectations.ts";
import { type AgentJob, errorPatternField, traceIdField } from "./job.ts";
import { optionFields, type Settings, settingsOf } from "./options.ts";
import { casesOfSheet, SHEET_COLUMNS } from "./sheet.ts";
import { readTraceData, traceOf } from "./trace.ts";
import type { Case, Trial, WrittenCase } from "./trial.ts";

const caseSchema = z.strictObject({
  id: idField,
  trace: z.unknown().optional(),
  input: z.unknown().optional(),
  expected: valueField,
  traceId: traceIdField,
  errorPattern: errorPatternField,
  ...tagFields,
  ...optionFields,
});

export async function readTrial(job: AgentJob, context: RunContext): Promise<Trial> {
  const settings = settingsOf(job);
  const [calls, expectations] = await allOrProblems([
    async () => callsIn(await readTraceData(job.trace!), job.traceId, settings, context),
    () => readExpectations(job.expected!, context),
  ]);
  return { calls, expectations, settings };
}

/** One case for each trial. A case that overrides no option has `settings` itself. */
export async function* readCases(job: AgentJob, settings: Settings, context: RunContext): AsyncGenerator<Case> {
  const cases = readWrittenCases(job, settings, context);
  if (!job.traces) return yield* cases as AsyncGenerator<Case>;
  const all = await Array.fromAsync(cases);
  const answered = all.filter(({ id, traceId, calls }) => calls || !job.unanswered?.has(traceId ?? id));
  const { withTraces } = await import("./with_traces.ts");
  yield* await withTraces(answered, job.traces, context);
}

/**
 * The cases, before `traces` is read. One may lack a trace only when the job has `traces`. The file's problems are
 * thrown together, at its end.
 */
export async function* readWrittenCases(
  job: AgentJob,
  settings: Settings,
  context: RunContext,
): AsyncGenerator<WrittenCase> {
  const file = job.cases!;
  const expectedFiles = new Map<string, Promise<Expectation[]>>();
  // Cases that choose traces from one span file come together, and whole logs are too large to keep.
  let traceFile: { name: string; data: Promise<Data> } | undefined;

  const readCase = async (entry: Data): Promise<WrittenCase> => {
    // Unknown keys are quoted, which is safe only in what is plainly a case.
    if (!isRecord(entry.value) || !("trace" in entry.value || "expected" in entry.value)) {
      throw located(entry, [{ path: [], message: "not a case. Write it as {id, trace, expected}." }]);
    }
    const { id, trace, input, expected, traceId, tags, category, ...options } = validate(caseSchema, entry);
    if (trace === undefined && !job.traces) {
      throw located(entry, [{
        path: ["trace"],
        message: "missing. Add it, or give an export with --traces (traces in a suite).",
      }]);
    }
    const own = Object.keys(options).length > 0 ? settingsOf(options, job) : settings;
    const inline = (key: string): Data => named(partOf(entry, [key]), key);
    const [calls, expectations] = await allOrProblems([
      async () => {
        if (trace === undefined) return undefined;
        if (typeof trace !== "string") return callsIn(inline("trace"), traceId ?? job.traceId, own, {});
        const source = relativeTo(file, trace);
        if (traceFile?.name !== source.name) traceFile = { name: source.name, data: readTraceData(source) };
        return callsIn(await traceFile.data, traceId ?? job.traceId, own, context);
      },
      () => {
        if (typeof expected !== "string") return expectationsIn(inline("expected"));
        if (!expectedFiles.has(expected)) {
          expectedFiles.set(expected, readExpectations(relativeTo(file, expected), context));
        }
        return expectedFiles.get(expected)!;
      },
    ]);
    // A recorded run may hold only ignored calls, and then checks that no other is made. A sheet's row was typed.
    if (isAllIgnored(expectations, own.ignore) && (entry.format === "csv" || !canFail(expectations, own))) {
      const message = "ignore drops every call that it expects, so none would be checked. Narrow ignore, or expect [].";
      throw located(entry, [{ path: [], message }]);
    }
    return { id, tags: tagsOf({ tags, category }), input, traceId, calls, expectations, settings: own };
  };

  const ids = new Set<string>();
  const problems = new Set<string>();
  let read = 0;
  let total = 0;
  for await (const entry of entriesOf(file)) {
    total++;
    if (problems.size >= LIMITS.problems) continue;
    read++;
    try {
      const written = await readCase(numbered(entry(), read));
      ids.add(written.id);
      if (problems.size === 0) yield written;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const problem of error.problems) problems.add(problem);
    }
  }
  if (read < total) problems.add(`${file.name}: stopped at case ${read} of ${total}. Fix these first.`);
  if (problems.size > 0) throw new InputError([...problems]);
  context.onRead?.(file.name, `${count(total, "case")} with ${count(ids.size, "id")}`);
}

/** Each case, parsed when asked for. */
async function* entriesOf(source: Source): AsyncGenerator<() => Data> {
  for await (const piece of readPieces(source, { columns: SHEET_COLUMNS })) {
    if ("line" in piece) yield piece.line;
    else yield* membersOf(piece.whole.format === "csv" ? casesOfSheet(piece.whole) : piece.whole);
  }
}

function membersOf(written: Data): (() => Data)[] {
  const data = asList(written, "id");
  if (Array.isArray(data.value) && data.value.length > 0) return data.value.map((_, at) => () => partOf(data, [at]));
  throw located(data, [{ path: [], message: "no cases. Write a list of {id, trace, expected}." }]);
}

function numbered(entry: Data, number: number): Data {
  return entry.format === "csv" ? entry : named(entry, `case ${number}`);
}

/** Adds a name to each place, as a line alone says little when a whole case or file is on it. */
function named(data: Data, name: string): Data {
  return { ...data, placeOf: (path) => `${data.placeOf(path)}: ${name}` };
}

function callsIn(data: Data, traceId: string | undefined, settings: Settings, context: RunContext): Call[] {
  const { calls, format } = traceOf(data, traceId, settings.errorPattern !== undefined);
  context.onRead?.(data.source.name, `${count(calls.length, "call")} (${format})`);
  return calls;
}

async function readExpectations(source: Source, context: RunContext): Promise<Expectation[]> {
  const expectations = await expectationsIn(await readData(source));
  context.onRead?.(source.name, count(expectations.length, "expected call"));
  return expectations;
}

function expectationsIn(written: Data): Promise<Expectation[]> {
  const data = asList(written, "tool");
  const list = data.value;
  if (!Array.isArray(list) || list.length > 0 && !list.some((item) => isRecord(item) && "tool" in item)) {
    const message = 'not a list of expected calls, as in [{"tool": ..., "args": {...}}]. ' +
      '"evalsmith calls TRACE --as-expected" writes one.';
    throw located(data, [{ path: [], message }]);
  }
  if (!isPlainlyValid(list)) validate(expectedCalls, data);
  return compileExpectations(list, (problems) => located(data, problems));
}

/** PowerShell writes a list of one as its only item, and so does JSONL under another name. */
function asList(data: Data, key: string): Data {
  if (!isRecord(data.value) || !(key in data.value)) return data;
  return { ...data, value: [data.value], placeOf: (path) => data.placeOf(path.slice(1)) };
}
