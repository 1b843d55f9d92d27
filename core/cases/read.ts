import { InputError, quote } from "../base/error.ts";
import { count } from "../base/text.ts";
import { isRecord } from "../base/values.ts";
import type { RunContext } from "../input/context.ts";
import { type Data, partOf, readBatches, readData } from "../input/data.ts";
import { LIMITS } from "../input/limits.ts";
import { fieldsHint } from "../input/mapping.ts";
import { relativeTo, type Source } from "../input/source.ts";
import { unreadSheets } from "../input/tables/table_file.ts";
import { tagsOf } from "../input/tags.ts";
import { Invalid, invalid, located, problemsAt } from "../input/validate.ts";
import { type ExpectedCall, validCalls } from "./calls/expectations.ts";
import { ALL_IGNORED, type Case, type CaseDefaults, compileCase, definitionOf, isAllIgnored } from "./case.ts";
import { Columns, SHEET } from "./columns.ts";

interface CaseReading {
  defaults?: CaseDefaults;
  /** A case's `ignore` replaces the default one, as the agent section has it, and does not add to it. */
  replacesIgnore?: boolean;
  /** Returns a message if the case lacks what the caller needs. */
  faultIn?(asked: Case, hasTrace: boolean): string | undefined;
  /** Given each case's own trace, inline or as a file. Without it, a case may not have one. */
  onTrace?(asked: Case, trace: Data | Source): void | Promise<void>;
}

/** Reads cases from JSON, JSONL, YAML or a sheet. The file's problems are thrown together. */
export async function readCases(source: Source, reading: CaseReading, context: RunContext = {}): Promise<Case[]> {
  const { defaults = {}, replacesIgnore, faultIn, onTrace } = reading;
  const columns = new Columns(source);
  const ids = new Set<string>();
  const expectedFiles = new Map<string, Promise<ExpectedCall[]>>();
  const readFile = (path: string): Promise<ExpectedCall[]> =>
    readExpected(relativeTo(source, path), context).then(expectedIn);
  const cases: Case[] = [];
  const problems = new Set<string>();
  let total = 0;
  let read = 0;
  let sheets = "";

  /** Adds the case's number to its place, as a whole file may be on one line. */
  const entryOf = (list: Data, index: number): Data =>
    list.format === "csv" ? partOf(list, [index]) : named(partOf(list, [index]), `case ${total}`);

  async function caseIn(list: Data & { value: unknown[] }, index: number): Promise<Case> {
    const record = list.value[index];
    if (!columns.isCase(record)) throw invalid("not a case. Write it as {id, input, checks}.");
    const isSheet = list.format === "csv";
    const written = columns.fieldsIn(record, isSheet);
    const expected: unknown = written.expected_calls;
    if (typeof expected === "string") {
      if (isSheet) {
        throw invalid(`cannot read ${quote(expected)} as expected calls. Write JSON, as in [{"tool": "search"}].`);
      }
      written.expected_calls = await expectedFiles.getOrInsertComputed(expected, readFile);
    }

    const { id = "", input = written.question, turns, trace, traceId, category, expectation, metadata } = written;
    if (turns && input !== undefined) throw invalid("cannot be used with turns. Make it the first turn.", "question");
    const shared = replacesIgnore && written.ignore ? { ...defaults, ignore: undefined } : defaults;
    const about = { id, input, category, tags: tagsOf(written), expectation, metadata, traceId };
    const asked = await compileCase(about, definitionOf(written, shared));
    asked.id ||= asked.question.trim();
    if (!asked.id) throw invalid("it has no id and no input. Add one.");

    // Only in a sheet is this a mistake: a recorded run of only ignored calls checks that no other is made.
    if (isSheet && asked.calls && isAllIgnored(asked.calls)) throw invalid(ALL_IGNORED);
    const fault = faultIn?.(asked, trace !== undefined);
    if (fault) throw invalid(fault);
    if (trace === undefined) {
      // Rows with one id may be meant as steps of one case, but would be checked separately.
      const key = onTrace && traceId ? `${asked.id}\0${traceId}` : asked.id;
      if (ids.has(key)) throw invalid(`duplicate id ${quote(asked.id)}. Give each case its own, with all it expects.`);
      ids.add(key);
    } else if (!onTrace) {
      throw invalid("only the agent section reads a case's own trace. Give it with the target's output.", "trace");
    } else if (typeof trace === "string") await onTrace(asked, relativeTo(source, trace));
    else await onTrace(asked, named(partOf(entryOf(list, index), ["trace"]), "trace"));
    return asked;
  }

  for await (const batch of readBatches(source, SHEET)) {
    sheets = unreadSheets(batch.workbook);
    const list = listOfCases(batch, columns);
    for (const message of columns.unreadAmong(batch.unread)) problems.add(`${source.name}: ${message}`);
    for (let index = 0; index < list.value.length; index++) {
      total++;
      if (problems.size >= LIMITS.problems) continue;
      read++;
      try {
        cases.push(await caseIn(list, index));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const placed = error instanceof Invalid ? located(entryOf(list, index), error.found) : error;
        for (const problem of placed.problems) problems.add(problem);
      }
    }
  }
  if (read < total) problems.add(`${source.name}: stopped at case ${read} of ${total}. Fix these first.`);
  if (problems.size > 0) throw new InputError([...problems]);
  const checks = cases.reduce((sum, one) => sum + one.checks.length + Number(one.calls !== undefined), 0);
  const notes = columns.notes.length > 0 ? `; not checked: ${columns.notes.join(", ")}` : "";
  context.onRead?.(source.name, `${count(total, "case")} with ${count(checks, "check")}${notes}${sheets}`);
  return cases;
}

function listOfCases(written: Data, columns: Columns): Data & { value: unknown[] } {
  // PowerShell writes a list of one as its only item. A data frame that was written by column has an object for its id.
  const isOne = columns.isCase(written.value) && !isRecord(written.value.id);
  const data: Data = isOne
    ? { ...written, value: [written.value], placeOf: (path) => written.placeOf(path.slice(1)) }
    : written;
  const { value, format, source } = data;
  const isList = Array.isArray(value);
  if (!isList || (format !== "jsonl" && !value.some((item) => columns.isCase(item)))) {
    const fault = isList && value.length === 0 ? "no cases, so it would check nothing" : "not a list of cases";
    const hint = fieldsHint(isList ? value[0] : value, "records=PATH,input=PATH");
    throw new InputError(
      `${source.name}: ${fault}. Write a list of {id, input, checks} (from pandas, orient="records"), ` +
        `or a sheet with a column for each. ${hint}`,
    );
  }
  const unknown = format === "csv" ? columns.unknownAmong(Object.keys(value[0]), "column") : [];
  if (unknown.length > 0) throw located(data, unknown.map(({ message }) => ({ path: [], message })));
  return { ...data, value };
}

export async function readExpected(source: Source, context: RunContext): Promise<Data> {
  const data = await readData(source);
  context.onRead?.(source.name, count(expectedIn(data).length, "expected call"));
  return data;
}

export function expectedIn(data: Data): ExpectedCall[] {
  try {
    return validCalls(data.value);
  } catch (error) {
    throw located(data, problemsAt([], error));
  }
}

function named(data: Data, name: string): Data {
  return { ...data, placeOf: (path) => `${data.placeOf(path)}: ${name}` };
}
