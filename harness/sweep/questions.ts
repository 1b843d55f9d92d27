import * as z from "zod";
import { InputError, quote } from "../../core/base/error.ts";
import { isRecord } from "../../core/base/values.ts";
import { type Data, partOf, readData } from "../../core/input/data.ts";
import { idField, tagFields, tagsOf, uniqueBy } from "../../core/input/fields.ts";
import { parseJson } from "../../core/input/json.ts";
import type { Source } from "../../core/input/source.ts";
import { located, validate } from "../../core/input/validate.ts";
import { canFail } from "../../core/sections/agent/check.ts";
import { compileExpectations, type Expectation, expectedCalls } from "../../core/sections/agent/expectations.ts";
import { optionFields, type Settings, settingsOf } from "../../core/sections/agent/options.ts";
import { type Checker, checkList, compileChecks } from "../../core/sections/prompts/checks/list.ts";
import { digestOf } from "../../core/stats/digest.ts";
import { couldAssert, isOwnKey } from "./question_keys.ts";

export interface Question {
  id: string;
  category: string | null;
  tags: string[] | undefined;
  question: string;
  expectation: string | null;
  checks: { type: string; checker: Checker }[];
  calls: { expectations: Expectation[]; settings: Settings } | undefined;
  /** Of the checks and the expected calls. */
  checksDigest: string;
}

const written = z.strictObject({
  id: idField,
  ...tagFields,
  question: z.string().regex(/\S/, "must not be empty."),
  expectation: idField.optional(),
  expected_calls: expectedCalls.optional(),
  ...optionFields,
  checks: checkList.optional(),
});

const KNOWN_KEYS = Object.keys(written.shape);

const questionList = z.array(written).min(1).superRefine(uniqueBy("id"));

export async function loadQuestions(source: Source): Promise<Question[]> {
  const read = await readData(source, { columns: ["id", "question"] });
  const tidied = Array.isArray(read.value) ? read.value.map((entry, index) => tidy(entry, read, index)) : read.value;
  const data = { ...read, value: tidied };
  const questions: Question[] = [];
  for (const [index, entry] of validate(questionList, data).entries()) {
    questions.push(await compile(entry, data, index));
  }
  return questions;
}

/** Spreadsheets and data frames write an empty cell or null where other files leave the key out. */
function tidy(entry: unknown, data: Data, index: number): unknown {
  if (!isRecord(entry)) return entry;
  const fields = Object.entries(entry).map(([key, value]): [string, unknown] =>
    data.format === "csv" ? cellField(key, (value as string).trim(), data, index) : [key, value]
  );
  const keys = fields.map(([key]) => key);
  const isAbsent = (key: string, value: unknown): boolean =>
    value === null || value === "" || (key === "checks" && Array.isArray(value) && value.length === 0);
  const given = fields.filter(([key, value]) => !isAbsent(key, value));
  const own = new Set(given.map(([key]) => key).filter((key) => isOwnKey(key, keys, KNOWN_KEYS)));
  const suspects = [...own].filter(couldAssert);
  if (suspects.length > 0) {
    throw located(data, suspects.map((key) => ({ path: [index, key], message: remedyFor(key) })));
  }
  return Object.fromEntries(given.filter(([key]) => !own.has(key)));
}

function remedyFor(key: string): string {
  const isBan = /forbid|disallow|prohibit|banned|deny|denied|blocked|(?:not|never|no)[-_ ]?(?:call|tool)/i.test(key);
  const meant = isBan ? "forbid" : /tool|call/i.test(key) ? "expected_calls or maxCalls" : "checks or expectation";
  return `unknown key ${quote(key)}, which nothing would check. Use ${meant}, ` +
    `or name it ${quote(`note_${key}`)} if it is only a note.`;
}

function cellField(column: string, cell: string, data: Data, index: number): [string, unknown] {
  if (/^max_?calls$/.test(column)) return ["maxCalls", /^\d+(\.0)?$/.test(cell) ? Number(cell) : cell];
  if (column === "order" || column === "extra") return [column, cell.toLowerCase()];
  const isGlobs = column === "ignore" || column === "forbid";
  if (isGlobs && cell !== "" && !cell.startsWith("[")) {
    return [column, cell.split(/[\s|;]+|,(?![^{]*})/).filter(Boolean)];
  }
  if (cell === "" || !(isGlobs || column === "checks" || column === "expected_calls")) return [column, cell];
  try {
    return [column, parseJson(cell, column)];
  } catch {
    throw located(data, [{ path: [index, column], message: "not valid JSON. Write a JSON list, with double quotes." }]);
  }
}

async function compile(entry: z.output<typeof written>, data: Data, index: number): Promise<Question> {
  const { id, category = null, question, expectation = null, expected_calls: expected, checks: given = [] } = entry;
  const checks: Question["checks"] = [];
  for (const [position, check] of given.entries()) {
    const checker = await compileChecks([check]).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      throw located(data, [{ path: [index, "checks", position], message: error.message }]);
    });
    checks.push({ type: `${check.not ? "not " : ""}${check.type}`, checker });
  }
  let calls: Question["calls"];
  if (expected || Object.keys(optionFields).some((option) => option in entry)) {
    const place = partOf(data, [index, "expected_calls"]);
    const expectations = await compileExpectations(expected ?? [], (problems) => located(place, problems));
    calls = { expectations, settings: settingsOf(entry, { order: "lax" }) };
    if (!canFail(expectations, calls.settings)) {
      const message = 'any calls would pass. List a call, or set "extra": "fail" to allow none.';
      throw located(data, [{ path: [index, "expected_calls"], message }]);
    }
  }
  const checksDigest = digestOf({ checks: given, expected, settings: calls?.settings });
  return { id, category, tags: tagsOf({ tags: entry.tags }), question, expectation, checks, calls, checksDigest };
}
