import * as z from "zod";
import { InputError, quote } from "../base/error.ts";
import { count } from "../base/text.ts";
import { isRecord } from "../base/values.ts";
import type { RunContext } from "../input/context.ts";
import { type Data, partOf, readBatches, readData } from "../input/data.ts";
import { LIMITS } from "../input/limits.ts";
import { fieldsHint } from "../input/mapping.ts";
import type { Path } from "../input/parsed.ts";
import { relativeTo, type Source } from "../input/source.ts";
import { unreadSheets } from "../input/table_file.ts";
import { tagsOf } from "../input/tags.ts";
import { located, type Problem, validate } from "../input/validate.ts";
import { remembered } from "../matching/remembered.ts";
import { type ExpectedCall, expectedCalls, isPlainlyValid } from "./calls/expectations.ts";
import { ALL_IGNORED, type Case, type CaseDefaults, compileCase, definitionOf, isAllIgnored } from "./case.ts";
import { type Check, oneCheck } from "./checks/list.ts";
import { FROM_CELL } from "./checks/readings.ts";
import { Columns, SHEET } from "./columns.ts";
import { caseSchema, type WrittenCase } from "./schema.ts";

export interface CaseReading {
  defaults?: CaseDefaults;
  /** A case's `ignore` replaces the default one, as the agent section has it, and does not add to it. */
  replacesIgnore?: boolean;
  /** Refuses a case that lacks what the caller needs, by saying what that is. */
  faultIn?(asked: Case, hasTrace: boolean): string | undefined;
  /** Given each case's own trace, inline or as a file. Without it, a case may not have one. */
  onTrace?(asked: Case, trace: Data | Source): void | Promise<void>;
}

/** The schema without the two lists that are validated by quicker means. */
const outline = caseSchema.extend({ checks: z.array(z.unknown()).optional(), expected_calls: z.unknown().optional() });

/** Reads cases from JSON, JSONL, YAML or a sheet. The file's problems are thrown together. */
export async function readCases(source: Source, reading: CaseReading, context: RunContext = {}): Promise<Case[]> {
  const { defaults = {}, replacesIgnore, faultIn, onTrace } = reading;
  const columns = new Columns(source);
  const ids = new Set<string>();
  const expectedFiles = new Map<string, Promise<Data>>();
  /** Cases share most of their checks, so each distinct one is validated and compiled once. */
  const knownChecks = remembered<Check | null>();

  function validCheck(check: Check): Check | null {
    const isCell = check?.[FROM_CELL];
    return knownChecks((isCell ? "cell " : "") + JSON.stringify(check), () => {
      const valid = oneCheck.safeParse(check).data ?? null;
      return valid && isCell ? { ...valid, [FROM_CELL]: true } : valid;
    });
  }

  async function caseIn(entry: Data): Promise<Case> {
    const refusal = (problems: Problem[]): InputError => located(entry, problems);
    const refuse = (message: string, ...path: Path): never => {
      throw refusal([{ path, message }]);
    };
    if (!columns.isCase(entry.value)) return refuse("not a case. Write it as {id, input, checks}.");
    const isSheet = entry.format === "csv";
    const fields = columns.fieldsIn(entry.value, isSheet, refusal);
    const written = (outline.safeParse(fields).data ?? validate(outline, { ...entry, value: fields })) as WrittenCase;
    const checks = written.checks?.map(validCheck);
    // Only at a fault is the whole list validated, which finds every problem and its place.
    if (checks?.includes(null)) validate(caseSchema.pick({ checks: true }).loose(), { ...entry, value: fields });
    written.checks = checks as Check[] | undefined;

    const expected = fields.expected_calls;
    if (typeof expected === "string") {
      if (isSheet) refuse(`cannot read ${quote(expected)} as expected calls. Write JSON, as in [{"tool": "search"}].`);
      const read = (): Promise<Data> => readExpected(relativeTo(source, expected), context);
      written.expected_calls = expectedIn(await expectedFiles.getOrInsertComputed(expected, read));
    } else if (expected !== undefined) {
      const key = "expected" in entry.value ? "expected" : "expected_calls";
      written.expected_calls = expectedIn(named({ ...partOf(entry, [key]), value: expected }, key));
    }

    const { turns, trace, traceId, input = written.question } = written;
    if (turns && input !== undefined) refuse("cannot be used with turns. Make it the first turn.", "question");
    const shared = replacesIgnore && written.ignore ? { ...defaults, ignore: undefined } : defaults;
    const { id = "", category, expectation, metadata } = written;
    const about = { id, input, category, tags: tagsOf(written), expectation, metadata, traceId };
    const asked = await compileCase(about, definitionOf(written, shared), refusal);
    asked.id ||= asked.question.trim() || refuse("it has no id and no input. Add one.");

    // A recorded run may hold only ignored calls, and then checks that no other is made. A sheet's row was typed.
    if (isSheet && asked.calls && isAllIgnored(asked.calls)) refuse(ALL_IGNORED);
    const fault = faultIn?.(asked, trace !== undefined);
    if (fault) refuse(fault);
    if (trace === undefined) {
      // Rows that were meant as the steps of one case would be checked one at a time, and in no order.
      const key = onTrace && traceId ? `${asked.id}\0${traceId}` : asked.id;
      if (ids.has(key)) refuse(`duplicate id ${quote(asked.id)}. Give each case its own, with all it expects.`);
      ids.add(key);
      return asked;
    }
    if (!onTrace) refuse("only the agent section reads a case's own trace. Give it with the target's output.", "trace");
    await onTrace!(
      asked,
      typeof trace === "string" ? relativeTo(source, trace) : named(partOf(entry, ["trace"]), "trace"),
    );
    return asked;
  }

  const cases: Case[] = [];
  const problems = new Set<string>();
  let total = 0;
  let read = 0;
  let sheets = "";
  for await (const batch of readBatches(source, SHEET)) {
    sheets = unreadSheets(batch.workbook);
    const list = listOfCases(batch, columns);
    for (const index of list.value.keys()) {
      total++;
      if (problems.size >= LIMITS.problems) continue;
      read++;
      try {
        // A line alone says little when a whole file is on it.
        const entry = partOf(list, [index]);
        cases.push(await caseIn(list.format === "csv" ? entry : named(entry, `case ${total}`)));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        for (const problem of error.problems) problems.add(problem);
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
  // A data frame that was written by column has an object for its id.
  const data = columns.isCase(written.value) && !isRecord(written.value.id) ? asList(written) : written;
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

/** The expected calls as they were written, once they are known to be valid. */
export function expectedIn(written: Data): ExpectedCall[] {
  const data = isRecord(written.value) && "tool" in written.value ? asList(written) : written;
  const list = data.format === "csv" && Array.isArray(data.value)
    ? data.value.map((call) => typeof call === "string" ? { tool: call } : call)
    : data.value;
  if (!Array.isArray(list) || list.length > 0 && !list.some((item) => isRecord(item) && "tool" in item)) {
    const message = 'not a list of expected calls, as in [{"tool": ..., "args": {...}}]. ' +
      '"evalsmith calls TRACE --as-expected" writes one.';
    throw located(data, [{ path: [], message }]);
  }
  if (!isPlainlyValid(list)) validate(expectedCalls, { ...data, value: list });
  return list;
}

/** PowerShell writes a list of one as its only item, and so does JSONL under another name. */
function asList(data: Data): Data {
  return { ...data, value: [data.value], placeOf: (path) => data.placeOf(path.slice(1)) };
}

function named({ source, format, value, placeOf }: Data, name: string): Data {
  return { source, format, value, placeOf: (path) => `${placeOf(path)}: ${name}` };
}
