import * as z from "zod";
import { allOrProblems, InputError } from "../../base/error.ts";
import { count } from "../../base/text.ts";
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
import { type AgentJob, traceIdField } from "./job.ts";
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
}

const caseSchema = z.strictObject({
  id: idField,
  trace: valueField,
  expected: valueField,
  traceId: traceIdField,
  ...tagFields,
  ...optionFields,
});

export async function readTrial(job: AgentJob, context: RunContext): Promise<Trial> {
  const [calls, expectations] = await allOrProblems([
    async () => callsIn(await readTraceData(job.trace!), job.traceId, context),
    () => readExpectations(job.expected!, context),
  ]);
  return { calls, expectations, settings: settingsOf(job) };
}

/** A case that overrides no option has `settings` itself. */
export async function readCases(job: AgentJob, settings: Settings, context: RunContext): Promise<Case[]> {
  const file = job.cases!, entries = await entriesOf(file);
  const expectedFiles = new Map<string, Promise<Expectation[]>>();
  // Cases that choose traces from one span file come together, and whole logs are too large to keep.
  let traceFile: { name: string; data: Promise<Data> } | undefined;

  const readCase = async (entry: Data): Promise<Case> => {
    // Unknown keys are quoted, which is safe only in what is plainly a case.
    if (!isRecord(entry.value) || !("trace" in entry.value || "expected" in entry.value)) {
      throw located(entry, [{ path: [], message: "not a case. Write it as {id, trace, expected}." }]);
    }
    const { id, trace, expected, traceId, tags, category, ...options } = validate(caseSchema, entry);
    const inline = (key: string): Data => named(partOf(entry, [key]), key);
    const [calls, expectations] = await allOrProblems([
      async () => {
        if (typeof trace !== "string") return callsIn(inline("trace"), traceId ?? job.traceId, {});
        const source = relativeTo(file, trace);
        if (traceFile?.name !== source.name) traceFile = { name: source.name, data: readTraceData(source) };
        return callsIn(await traceFile.data, traceId ?? job.traceId, context);
      },
      () => {
        if (typeof expected !== "string") return expectationsIn(inline("expected"));
        if (!expectedFiles.has(expected)) {
          expectedFiles.set(expected, readExpectations(relativeTo(file, expected), context));
        }
        return expectedFiles.get(expected)!;
      },
    ]);
    const own = Object.keys(options).length > 0 ? settingsOf(options, job) : settings;
    return { id, tags: tagsOf({ tags, category }), calls, expectations, settings: own };
  };

  const cases: Case[] = [];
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
      const value = parseJson(content, source.name, line);
      return { source, format: "jsonl", value, placeOf: () => `${source.name}:${line}` };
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

function callsIn(data: Data, traceId: string | undefined, context: RunContext): Call[] {
  const { calls, format } = traceOf(data, traceId);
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
