import * as z from "zod";
import { allOrProblems, InputError, quote } from "../base/error.ts";
import { count, DECIMAL } from "../base/text.ts";
import { isRecord } from "../base/values.ts";
import type { RunContext } from "../input/context.ts";
import { type Data, partOf, readData } from "../input/data.ts";
import { readPieces } from "../input/jsonl.ts";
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
import { columnOf, fieldsOfCase, isInput, isSetAside, isTextColumn, unknownName } from "./columns.ts";
import { caseSchema, type WrittenCase } from "./schema.ts";
export interface CaseReading {
  defaults?: CaseDefaults;
  /** A case's `ignore` replaces the default one, as the agent section has it, and does not add to it. */
  replacesIgnore?: boolean;
  /** Refuses a case that lacks what the caller needs, by saying what that is. */
  faultIn?(asked: Case, hasTrace: boolean): string | undefined;
  /** Given each case's own trace, inline or as a file. Without it, a case may not have one. */
  onTrace?(asked: Case, trace: Data | Source): void | Promise<void>;
  hasOutput?(id: string): boolean;
}

/** A sheet's header has one of these. */
const HEADER_NAMES = ["id", "input", "question", "turns", "query", "user_input", "qid", "query_id"];

/** Reads cases from JSON, JSONL, YAML or a sheet. The file's problems are thrown together, at its end. */
export async function readCases(source: Source, reading: CaseReading, context: RunContext = {}): Promise<Case[]> {
  const reader = new CaseReader(source, reading, context);
  const cases: Case[] = [];
  let total = 0;
  let read = 0;
  let sheets = "";
  for await (const piece of readPieces(source, { columns: [HEADER_NAMES], isText: isTextColumn })) {
    if ("whole" in piece) sheets = unreadSheets(piece.whole.workbook);
    for (const entry of "line" in piece ? [piece.line] : entriesIn(piece.whole, reading)) {
      total++;
      if (reader.problems.size >= LIMITS.problems) continue;
      read++;
      try {
        cases.push(await reader.caseIn(entry(), read));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        for (const problem of error.problems) reader.problems.add(problem);
      }
    }
  }
  if (read < total) reader.problems.add(`${source.name}: stopped at case ${read} of ${total}. Fix these first.`);
  if (reader.problems.size > 0) throw new InputError([...reader.problems]);
  const notes = [...reader.names].filter((name) => name !== "" && columnOf(name) === "note");
  for (const [name, isAside] of reader.setAside) if (isAside) notes.push(name);
  const checks = cases.reduce((sum, one) => sum + one.checks.length + Number(one.calls !== undefined), 0);
  const unread = notes.length > 0 ? `; not checked: ${notes.join(", ")}` : "";
  context.onRead?.(source.name, `${count(total, "case")} with ${count(checks, "check")}${unread}${sheets}`);
  return cases;
}

function entriesIn(written: Data, { hasOutput }: CaseReading): (() => Data)[] {
  // A data frame that was written by column has an object for its id.
  const data = isCase(written.value) && !isRecord(written.value.id) ? asList(written) : written;
  const { value, format, source } = data;
  if (!Array.isArray(value) || !value.some(isCase)) {
    const fault = Array.isArray(value) && value.length === 0
      ? "no cases, so it would check nothing"
      : "not a list of cases";
    throw new InputError(
      `${source.name}: ${fault}. Write a list of {id, input, checks} (from pandas, orient="records"), ` +
        `or a sheet with a column for each. ${
          fieldsHint(Array.isArray(value) ? value[0] : value, "records=PATH,input=PATH")
        }`,
    );
  }
  const isUnknown = (name: string): boolean => columnOf(name) === "unknown" && !isSetAside(name, source);
  const unknown = format === "csv" ? Object.keys(value[0]).filter(isUnknown) : [];
  if (unknown.length > 0) throw located(data, unknown.map((name) => ({ path: [], message: unknownName(name, true) })));
  const rows = format === "csv" && endsInTotals(value, hasOutput) ? value.slice(0, -1) : value;
  return rows.map((_, index) => () => partOf(data, [index]));
}

/** Unknown keys are quoted in messages, which is safe only in what is plainly a case. */
function isCase(value: unknown): value is Record<string, unknown> {
  if (!isRecord(value)) return false;
  for (const name in value) if (typeof columnOf(name) !== "string") return true;
  return false;
}

/** A case may be called "sum" too, so a row with an input, an output or any text in it is kept. */
function endsInTotals(rows: Record<string, string>[], hasOutput: CaseReading["hasOutput"]): boolean {
  const last = rows.at(-1)!;
  const [label, ...cells] = Object.values(last).map((cell) => cell.trim());
  const hasInput = Object.entries(last).some(([name, cell]) => isInput(name) && cell.trim() !== "");
  return rows.length > 1 && /^(?:(?:grand |sub)?totals?|sum|count):?$/i.test(label) && !hasInput &&
    !hasOutput?.(label) && cells.every((cell) => cell === "" || cell.startsWith("=") || DECIMAL.test(cell));
}

/** The schema without the two lists that `CaseReader` validates by quicker means. */
const outline = caseSchema.extend({ checks: z.array(z.unknown()).optional(), expected_calls: z.unknown().optional() });

class CaseReader {
  readonly problems = new Set<string>();
  readonly names = new Set<string>();
  readonly setAside = new Map<string, boolean>();
  /** Each id, with the trace that it names. */
  readonly #seen = new Set<string>();
  /** Cases share most of their checks, so each distinct one is validated and compiled once. */
  readonly #checks = remembered<Check | null>();
  readonly #expectedFiles = new Map<string, Promise<Data>>();

  constructor(readonly source: Source, readonly reading: CaseReading, readonly context: RunContext) {}

  async caseIn(record: Data, number: number): Promise<Case> {
    const isSheet = record.format === "csv";
    // A line alone says little when a whole file is on it.
    const entry = isSheet ? record : named(record, `case ${number}`);
    const { defaults = {}, replacesIgnore, faultIn, onTrace } = this.reading;
    const written = await this.#validated(entry, isSheet).catch((error) => this.#refuseWithTrace(entry, error));
    const refusal = (problems: Problem[]): InputError => located(entry, problems);
    const refuse = (message: string, ...path: Path): never => {
      throw refusal([{ path, message }]);
    };
    const { turns, trace, traceId } = written;
    const input = written.input ?? written.question;
    if (turns && input !== undefined) refuse("cannot be used with turns. Make it the first turn.", "question");
    const shared = replacesIgnore && written.ignore ? { ...defaults, ignore: undefined } : defaults;
    const asked = await compileCase({ id: written.id ?? "", input }, definitionOf(written, shared), refusal);
    asked.id ||= asked.question.trim() || refuse("it has no id and no input. Add one.");
    asked.category = written.category;
    asked.tags = tagsOf(written);
    asked.expectation = written.expectation;
    asked.metadata = written.metadata;
    asked.traceId = traceId;

    // A recorded run may hold only ignored calls, and then checks that no other is made. A sheet's row was typed.
    if (isSheet && asked.calls && isAllIgnored(asked.calls.expectations, asked.calls.settings.ignore)) {
      refuse(ALL_IGNORED);
    }
    const fault = faultIn?.(asked, trace !== undefined);
    if (fault) refuse(fault);
    if (trace === undefined) {
      // Rows that were meant as the steps of one case would be checked one at a time, and in no order.
      const key = onTrace && traceId ? `${asked.id}\0${traceId}` : asked.id;
      if (this.#seen.has(key)) refuse(`duplicate id ${quote(asked.id)}. Give each case its own, with all it expects.`);
      this.#seen.add(key);
    } else if (onTrace) {
      await onTrace(
        asked,
        typeof trace === "string" ? relativeTo(this.source, trace) : named(partOf(entry, ["trace"]), "trace"),
      );
    } else {
      refuse("only the agent section reads a case's own trace. Give it with the target's output.", "trace");
    }
    return asked;
  }

  /** Throws a case's problems with those of its inline trace, so that one run shows both. */
  async #refuseWithTrace(entry: Data, error: unknown): Promise<never> {
    const { trace, traceId } = isRecord(entry.value) ? entry.value : {} as Record<string, unknown>;
    if (!trace || typeof trace === "string" || traceId) throw error;
    const blank = await compileCase({ id: "", input: undefined }, {});
    await allOrProblems([
      () => Promise.reject(error),
      async () => await this.reading.onTrace?.(blank, named(partOf(entry, ["trace"]), "trace")),
    ]);
    throw error;
  }

  async #validated(entry: Data, isSheet: boolean): Promise<WrittenCase> {
    if (!isCase(entry.value)) {
      throw located(entry, [{ path: [], message: "not a case. Write it as {id, input, checks}." }]);
    }
    const problems: Problem[] = [];
    const record = this.source.fields ? this.#withoutSetAside(entry.value) : entry.value;
    for (const name in record) {
      if (!this.names.has(name) && columnOf(name) === "unknown") {
        problems.push({ path: [name], message: unknownName(name, isSheet) });
      }
      this.names.add(name);
    }
    const fields = fieldsOfCase(record, isSheet, problems);
    if (problems.length > 0) throw located(entry, problems);
    const data = { ...entry, value: fields };
    const written = (outline.safeParse(fields).data ?? validate(outline, data)) as WrittenCase;
    const checks = written.checks?.map((check) => {
      const isCell = check?.[FROM_CELL] === true;
      return this.#checks(`${isCell}${JSON.stringify(check)}`, () => {
        const valid = oneCheck.safeParse(check).data ?? null;
        return valid && isCell ? { ...valid, [FROM_CELL]: true } : valid;
      });
    });
    // Only at a fault is the whole list validated, which finds every problem and its place.
    if (checks?.includes(null)) validate(caseSchema.pick({ checks: true }).loose(), data);
    written.checks = checks as Check[] | undefined;
    const expected = fields.expected_calls;
    if (typeof expected === "string") written.expected_calls = expectedIn(await this.#expectedFile(expected, entry));
    else if (expected !== undefined && expected !== null) {
      const key = "expected" in entry.value ? "expected" : "expected_calls";
      written.expected_calls = expectedIn(named({ ...partOf(entry, [key]), value: expected }, key));
    }
    return written;
  }

  #withoutSetAside(record: Record<string, unknown>): Record<string, unknown> {
    const isAside = (name: string): boolean =>
      this.setAside.getOrInsertComputed(name, () => isSetAside(name, this.source));
    return Object.fromEntries(Object.entries(record).filter(([name]) => !isAside(name)));
  }

  #expectedFile(path: string, entry: Data): Promise<Data> {
    if (entry.format === "csv") {
      const message = `cannot read ${quote(path)} as expected calls. Write it as JSON, such as [{"tool": "search"}].`;
      throw located(entry, [{ path: [], message }]);
    }
    return this.#expectedFiles.getOrInsertComputed(
      path,
      () => readExpected(relativeTo(this.source, path), this.context),
    );
  }
}

export async function readExpected(source: Source, context: RunContext): Promise<Data> {
  const data = await readData(source);
  context.onRead?.(source.name, count(expectedIn(data).length, "expected call"));
  return data;
}

/** The expected calls as they were written, once they are known to be valid. */
export function expectedIn(written: Data): ExpectedCall[] {
  const data = isRecord(written.value) && "tool" in written.value ? asList(written) : written;
  const isNames = data.format === "csv" && Array.isArray(data.value);
  const list = isNames
    ? (data.value as unknown[]).map((call) => typeof call === "string" ? { tool: call } : call)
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

function named(data: Data, name: string): Data {
  return { ...data, placeOf: (path) => `${data.placeOf(path)}: ${name}` };
}
