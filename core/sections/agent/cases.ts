import * as z from "zod";
import { allOrProblems, InputError, quote } from "../../base/error.ts";
import { count, someOf } from "../../base/text.ts";
import { isRecord } from "../../base/values.ts";
import { readText } from "../../input/bytes.ts";
import type { RunContext } from "../../input/context.ts";
import { type Data, parseData, partOf, readData } from "../../input/data.ts";
import { idField, tagFields, tagsOf } from "../../input/fields.ts";
import { filledLines, parseJson } from "../../input/json.ts";
import { LIMITS } from "../../input/limits.ts";
import { relativeTo, type Source } from "../../input/source.ts";
import { located, validate } from "../../input/validate.ts";
import { valueField } from "../../matching/fields.ts";
import type { Call } from "./call.ts";
import { compileExpectations, type Expectation, expectedCalls, isPlainlyValid } from "./expectations.ts";
import { lineData } from "./export_items.ts";
import { type AgentJob, errorPatternField, traceIdField } from "./job.ts";
import { optionFields, type Settings, settingsOf } from "./options.ts";
import { readTraceData, traceOf } from "./trace.ts";

/** One trace with what is expected of it. */
export interface Trial {
  calls: Call[];
  expectations: Expectation[];
  settings: Settings;
}

export interface Case extends Trial {
  id: string;
  tags?: string[];
  /** What the agent was asked. It is in no digest. */
  input?: unknown;
}

/** A case as its file has it. Without `calls`, its trace is in the section's `traces`. */
export interface WrittenCase extends Omit<Case, "calls"> {
  calls?: Call[];
  traceId?: string;
}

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
export async function readCases(job: AgentJob, settings: Settings, context: RunContext): Promise<Case[]> {
  const all = await readWrittenCases(job, settings, context);
  const written = all.filter(({ id, traceId, calls }) => calls || !job.unanswered?.has(traceId ?? id));
  return job.traces ? await withTraces(written, job.traces, context) : written as Case[];
}

/** Pairs each case that has no trace with the runs that have its `traceId`, or else its id. */
export async function withTraces(cases: readonly WrittenCase[], source: Source, context: RunContext): Promise<Case[]> {
  if (cases.every(({ calls }) => calls)) {
    throw new InputError(
      `${source.name}: no case would use it, as each has its own trace. Give them a traceId instead.`,
    );
  }
  const { readExport, runsWithId } = await import("./export.ts");
  const runs = await readExport(source, cases.some(({ settings }) => settings.errorPattern !== undefined), context);
  const problems = new Set<string>();
  const pairs = new Set<string>();
  const used = new Set<unknown>();
  const known = someOf([...runs.keys()]);
  const paired = cases.flatMap((one): Case[] => {
    if (one.calls) return [one as Case];
    const id = one.traceId ?? one.id;
    const trials = runsWithId(runs, id);
    const pair = JSON.stringify([one.id, id]);
    if (!trials) {
      problems.add(
        `${source.name}: no trace ${quote(id)} for case ${quote(one.id)}. Set its traceId to one of: ${known}.`,
      );
    } else if (pairs.has(pair)) {
      problems.add(
        `${source.name}: case ${quote(one.id)} takes trace ${quote(id)} twice. List it once for each trace.`,
      );
    }
    pairs.add(pair);
    used.add(trials);
    return (trials ?? []).flatMap((calls) => {
      if (!(calls instanceof InputError)) return [{ ...one, calls }];
      for (const problem of calls.problems) problems.add(problem);
      return [];
    });
  });
  if (problems.size > 0) throw new InputError([...problems].slice(0, LIMITS.problems));
  context.onRead?.(source.name, `${count(runs.size, "trace id")}, ${used.size} paired with a case`);
  return paired;
}

/** The cases, before `traces` is read. One may lack a trace only when the job has `traces`. */
export async function readWrittenCases(job: AgentJob, settings: Settings, context: RunContext): Promise<WrittenCase[]> {
  const file = job.cases!, entries = await entriesOf(file);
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
    return { id, tags: tagsOf({ tags, category }), input, traceId, calls, expectations, settings: own };
  };

  const cases: WrittenCase[] = [];
  const problems = new Set<string>();
  for (let index = 0; index < entries.length; index++) {
    try {
      cases.push(await readCase(named(entries[index](), `case ${index + 1}`)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const problem of error.problems) problems.add(problem);
      if (problems.size < LIMITS.problems || index + 1 === entries.length) continue;
      problems.add(`${file.name}: stopped at case ${index + 1} of ${entries.length}. Fix these first.`);
      break;
    }
  }
  if (problems.size > 0) throw new InputError([...problems]);
  const ids = new Set(cases.map(({ id }) => id)).size;
  context.onRead?.(file.name, `${count(cases.length, "case")} with ${count(ids, "id")}`);
  return cases;
}

/** Each case, parsed when asked for. A JSONL file's conversations are then never all in memory, only their calls. */
async function entriesOf(source: Source): Promise<(() => Data)[]> {
  const text = source.kind === "value" ? undefined : await readText(source);
  if (text && /\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(source.name) && /^\{.*\}(?:[\r\n]|$)/.test(text)) {
    return filledLines(text).map(({ content, line }) => (): Data => {
      return lineData(parseJson(content, source.name, line), source, line);
    });
  }
  const data = asList(text === undefined ? await readData(source) : await parseData(text, source), "id");
  if (Array.isArray(data.value) && data.value.length > 0) return data.value.map((_, at) => () => partOf(data, [at]));
  throw located(data, [{ path: [], message: "no cases. Write a list of {id, trace, expected}." }]);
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
