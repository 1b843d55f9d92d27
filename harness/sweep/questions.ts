import * as z from "zod";
import { quote } from "../../core/base/error.ts";
import { isRecord } from "../../core/base/values.ts";
import { valueInCell } from "../../core/input/cell.ts";
import { type Data, readData } from "../../core/input/data.ts";
import { idField, tagFields, tagsOf, uniqueBy } from "../../core/input/fields.ts";
import type { Source } from "../../core/input/source.ts";
import { located, validate } from "../../core/input/validate.ts";
import type { Options } from "../../core/sections/agent/options.ts";
import { digestOf } from "../../core/stats/digest.ts";
import { compileDemands, demandFields, type Demands, joinedGlobs } from "./demands.ts";
import { couldAssert, isOwnKey } from "./question_keys.ts";
import { compileVerify, type Verification, verifyList } from "./verify.ts";

/** With turns, its own checks are of the last answer, and its own calls are those of the whole conversation. */
export interface Question extends Demands {
  id: string;
  category: string | null;
  tags: string[] | undefined;
  /** With turns, each one's question on a line. */
  question: string;
  expectation: string | null;
  turns: Turn[] | undefined;
  verify: Verification[] | undefined;
  snippets: string[] | undefined;
  /** Of all that is checked or looked for. */
  checksDigest: string;
}

export interface Turn extends Demands {
  question: string;
}

const someText = z.string().regex(/\S/, "must not be empty.");

const written = z.strictObject({
  id: idField,
  ...tagFields,
  question: someText.optional(),
  turns: z.array(z.strictObject({ question: someText, ...demandFields })).min(1).optional(),
  expectation: idField.optional(),
  ...demandFields,
  verify: verifyList.optional(),
  snippets: z.preprocess((value) => [value].flat(), z.array(idField.pipe(someText))).optional(),
});

type Written = z.output<typeof written>;

const KNOWN_KEYS = Object.keys(written.shape);
const JSON_COLUMNS = ["checks", "expected_calls", "turns", "verify", "snippets", "ignore", "forbid"];
/** An empty list of these says nothing. */
const OPTIONAL_LISTS = ["checks", "turns", "verify", "snippets"];

const questionList = z.array(written.superRefine(({ question, turns }, context) => {
  if ((question === undefined) !== (turns === undefined)) return;
  const message = turns ? "cannot be used with turns. Make it the first turn." : "missing. Add it.";
  context.addIssue({ code: "custom", path: ["question"], message });
})).min(1).superRefine(uniqueBy("id"));

export function hasChecks({ checks, calls, verify, turns }: Demands & Partial<Question>): boolean {
  return checks.length > 0 || calls !== undefined || verify !== undefined || (turns?.some(hasChecks) ?? false);
}

/** `inherited` is what the profile sets for all its questions. */
export async function loadQuestions(source: Source, inherited: Options = {}): Promise<Question[]> {
  const read = await readData(source, { columns: ["id", ["question", "turns"]] });
  const tidied = Array.isArray(read.value) ? read.value.map((entry, index) => tidy(entry, read, index)) : read.value;
  const data = { ...read, value: tidied };
  const questions: Question[] = [];
  for (const [index, entry] of validate(questionList, data).entries()) {
    questions.push(await compile(entry, inherited, data, index));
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
    value === null || value === "" || (OPTIONAL_LISTS.includes(key) && Array.isArray(value) && value.length === 0);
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
  const isOneSnippet = column === "snippets" && !cell.startsWith("[");
  if (cell === "" || isOneSnippet || !JSON_COLUMNS.includes(column)) return [column, cell];
  const value = valueInCell(cell);
  if (value !== undefined) return [column, value];
  throw located(data, [{ path: [index, column], message: "not valid JSON. Write a JSON list, with double quotes." }]);
}

async function compile(entry: Written, inherited: Options, data: Data, index: number): Promise<Question> {
  const { id, category = null, expectation = null, expected_calls: expected, snippets } = entry;
  const turns = entry.turns && await compileTurns(entry, inherited, data, index);
  // Unless the whole conversation has expected calls, these options are only the turns' defaults.
  const isForTurns = turns && !expected;
  const own = isForTurns ? { ...entry, order: undefined, extra: undefined, ignore: undefined } : entry;
  const ignore = isForTurns ? joinedGlobs(entry.ignore, inherited.ignore) : inherited.ignore;
  const { checks, calls } = await compileDemands(own, { ...inherited, ignore }, data, [index]);
  const checksDigest = digestOf({
    checks: entry.checks ?? [],
    expected,
    settings: calls?.settings,
    turns: entry.turns?.map((turn, position) => [turn, turns![position].calls?.settings ?? null]),
    verify: entry.verify,
    snippets,
  });
  return {
    id,
    category,
    tags: tagsOf({ tags: entry.tags }),
    question: entry.question ?? turns!.map(({ question }) => question).join("\n"),
    expectation,
    checks,
    calls,
    turns,
    verify: entry.verify && await compileVerify(entry.verify, data, [index, "verify"]),
    snippets,
    checksDigest,
  };
}

async function compileTurns(entry: Written, inherited: Options, data: Data, index: number): Promise<Turn[]> {
  const { order, extra } = entry.expected_calls ? {} as Options : entry;
  const defaults = { order, extra, ignore: joinedGlobs(entry.ignore, inherited.ignore) };
  const turns: Turn[] = [];
  for (const [position, turn] of entry.turns!.entries()) {
    turns.push({ question: turn.question, ...await compileDemands(turn, defaults, data, [index, "turns", position]) });
  }
  return turns;
}
