// The columns and keys of a file of cases. An unknown one is an error, unless it is marked as a note.
import { quote } from "../base/error.ts";
import { nearest } from "../base/suggest.ts";
import { asText, isFilled, isRecord } from "../base/values.ts";
import type { DataOptions } from "../input/data.ts";
import { columnName } from "../input/header.ts";
import { listIn, NO_ITEMS, unpacked } from "../input/lists.ts";
import { rolesOf } from "../input/mapping.ts";
import { NAMES, plainName, unnumbered } from "../input/names.ts";
import { headOf } from "../input/path.ts";
import type { Source } from "../input/source.ts";
import { Invalid, invalid, type Problem, problemsAt, valid } from "../input/validate.ts";
import { isLike } from "../matching/json.ts";
import { remembered } from "../matching/remembered.ts";
import { validCalls } from "./calls/expectations.ts";
import { FROM_CELL, itemsIn, jsonCell } from "./checks/cells.ts";
import { type Check, oneCheck } from "./checks/list.ts";
import { CHECK_TYPES } from "./checks/table.ts";
import { caseSchema, type WrittenCase } from "./schema.ts";

type Fields = Record<string, unknown>;

const HARMLESS = ("description title name summary owner author reviewer assignee team priority severity status state " +
  "remark remarks comment comments source sources origin reference_url ticket issue jira bug link url uuid date " +
  "created updated created_at updated_at added version language locale difficulty topic area feature section " +
  "group kind type reason rationale why purpose reviewed index unnamed").split(" ");

export const SHEET: DataOptions = {
  columns: [["id", "input", "question", "turns", "query", "user_input", "qid", "query_id"]],
  isText: (name) => /^(?:not_)?(?:contains|starts_with|exact|regex)|snippet/.test(name),
};

/** How a cell's text becomes a value, where that is not the text itself. */
const FROM_TEXT: Record<string, (cell: string, name: string) => unknown> = {
  metadata: unpacked,
  turns: jsonCell,
  verify: jsonCell,
  checks: jsonCell,
  expected_args: jsonCell,
  expected_tool: (cell) => NO_ITEMS.test(cell) ? [] : itemsIn(cell, /[,;|\n→]|->/),
  // Text that is not JSON may name a file.
  expected_calls: (cell) =>
    /^[[{]/.test(cell) ? [jsonCell(cell)].flat().map((call) => typeof call === "string" ? { tool: call } : call) : cell,
  order: (cell) => cell.toLowerCase(),
  extra: (cell) => cell.toLowerCase(),
  ignore: globs,
  forbid: globs,
  maxCalls: (cell) => /^\d+(\.0)?$/.test(cell) ? Number(cell) : cell,
  relevant_ids: (cell, name) => listIn(cell, name, "ids"),
  snippets: (cell) => cell.startsWith("[") ? jsonCell(cell) : cell,
};

function globs(cell: string): unknown {
  return itemsIn(cell, /[\s|;]+|,(?![^{]*})/);
}

/** Several columns may add to one of these, as "snippet 1" and "snippet 2" do. */
const LISTS = ["turns", "verify", "checks", "relevant_ids", "snippets"];

const CHECK_ROLES = new Set(CHECK_TYPES.keys().flatMap((type) => [type, `not_${type}`]));
const ROLES = [...Object.keys(caseSchema.shape), ...CHECK_ROLES, "extract", "expected_tool", "expected_args"];

const ALIASES = {
  // Beside `id`, a column such as `qid` is a note.
  otherId: NAMES.recordId,
  question: NAMES.question,
  relevant_ids: [...NAMES.relevant, ...NAMES.oneRelevant],
  snippets: [...NAMES.snippets, ...NAMES.oneSnippet],
  expected_calls: ["expected"],
};

function roleNamed(name: string): string | undefined {
  if (name.startsWith("input.")) return "inputFields";
  const plain = unnumbered(name);
  return ROLES.find((role) => plainName(role) === plain) ??
    Object.entries(ALIASES).find(([, names]) => names.includes(plain))?.[0];
}

function valueIn(cell: unknown, role: string, name: string): unknown {
  if (CHECK_ROLES.has(role)) return cellChecks(`${role} ${asText(cell)}`, () => checksInCell(role, asText(cell)!));
  const value = typeof cell === "string" && role in FROM_TEXT ? FROM_TEXT[role](cell, name) : cell;
  // Zod takes longer over these than their checks do. An empty cell never comes here.
  if (typeof value === "string" && (role === "id" || role === "input")) return value;
  if (role === "snippets" && Array.isArray(value) && value.every(isText)) return value;
  const schema = caseSchema.shape[role as keyof WrittenCase];
  if (role === "expected_calls") return typeof value === "string" ? value : validCalls(value);
  if (!LISTS.includes(role) || role === "relevant_ids" && isRecord(value)) return schema ? valid(schema, value) : value;
  const list = Array.isArray(value) ? value : [value];
  return role === "checks" ? validChecks(list) : list.length > 0 && valid(schema, list);
}

function isText(value: unknown): boolean {
  return typeof value === "string" && value.trim() !== "";
}

function put(into: Fields, key: string, value: unknown): void {
  const earlier = into[key];
  if (LISTS.includes(key) && !isFilled(value)) return;
  if (earlier === undefined) into[key] = value;
  else if (LISTS.includes(key) && Array.isArray(earlier) && Array.isArray(value)) into[key] = earlier.concat(value);
  // Under two names, such as `expected` and `expected_calls`, one of the values would be lost.
  else if (key !== "otherId" && !isLike(earlier, value)) {
    throw invalid(`another name also gives its ${key}. Keep one, or use --fields notes=NAME.`);
  }
}

/** Cases share most of their checks, so each distinct one is validated and compiled once. */
const knownChecks = remembered<Check>();
const cellChecks = remembered<Check[]>();

function validChecks(list: unknown[]): Check[] {
  try {
    return list.map((check) => knownChecks(JSON.stringify(check), () => oneCheck.parse(check)));
  } catch {
    // This finds every problem and its place.
    return valid(caseSchema.shape.checks, list)!;
  }
}

function checksInCell(role: string, cell: string): Check[] {
  const not = role.startsWith("not_");
  const type = not ? role.slice("not_".length) : role;
  const { fromCell = (value: string): object => ({ value }) } = CHECK_TYPES.get(type)!;
  const options = fromCell(cell);
  if (!options) return [];
  const check = valid(oneCheck, { ...options, type, ...not && { not } });
  // A JSON list is unambiguous.
  const isPlainText = /^(?:contains|starts_with|exact|regex)$/.test(type) ||
    (type === "contains_any" && !cell.startsWith("["));
  return [not && isPlainText ? { ...check, [FROM_CELL]: true } : check];
}

const UNREAD = ["note", "unknown"];

/** What each name in one file is read as. */
export class Columns {
  /** The names that are left unread. */
  readonly notes: string[] = [];
  readonly #known = new Map<string, string>();

  constructor(readonly source: Source) {}

  /** Unknown keys are quoted in messages, which is safe only in what is plainly a case. */
  isCase(value: unknown): value is Fields {
    for (const name in isRecord(value) ? value : {}) if (!UNREAD.includes(this.#of(name))) return true;
    return false;
  }

  /** A problem for each unknown name that has not had one. */
  unknownAmong(names: string[], noun: "column" | "key"): Problem[] {
    return names.filter((name) => this.#of(name) === "unknown").map((name) => {
      this.#known.set(name, "note");
      return { path: [name], message: unknownName(name, noun, nearest(name, ROLES)) };
    });
  }

  /** Why each key that mapping left behind is refused. Even one with a known name would not be checked. */
  unreadAmong(names: Iterable<string> = []): string[] {
    const isNote = (name: string): boolean =>
      this.#isNote(name) || name.split(".").some((step) => step === "metadata" || this.#isNote(step));
    return [...names].filter((name) => !isNote(name)).map((name) => unknownName(name, "key"));
  }

  /** A record's known names and cells as the fields of `caseSchema`. Throws `Invalid`. */
  fieldsIn(record: Fields, isSheet: boolean): WrittenCase {
    const problems: Problem[] = [];
    const fields: Fields = {};
    for (const name in record) {
      const role = this.#of(name);
      if (role === "unknown") problems.push(...this.unknownAmong([name], "key"));
      // A space around a cell's text cannot be seen, and would quietly defeat a not_contains.
      const cell = isSheet ? (record[name] as string).trim() : record[name];
      // Columns such as `input.plan` make the input an object, for a prompt with several placeholders.
      if (role === "inputFields") fields[role] = { ...fields[role] as object, [name.slice("input.".length)]: cell };
      // Spreadsheets and data frames write an empty cell or null where other files leave the key out.
      if (role === "inputFields" || UNREAD.includes(role) || cell === null || cell === "") continue;
      try {
        put(fields, CHECK_ROLES.has(role) ? "checks" : role, valueIn(cell, role, name));
      } catch (error) {
        problems.push(...problemsAt([name], error));
      }
    }
    if (problems.length > 0) throw new Invalid(problems);
    joinParts(fields);
    return fields;
  }

  #of(name: string): string {
    return this.#known.getOrInsertComputed(name, () => this.#find(name));
  }

  #find(name: string): string {
    const roles = rolesOf(this.source);
    const named = roleNamed(name);
    // A role in --fields is never a note: a misspelt one would drop its check.
    if (roles.some(([role]) => role === name)) return named ?? (isHarmless(name) ? "note" : "unknown");
    if (named && !isAmong(name, this.source.fields?.notes)) return named;
    if (!this.#isNote(name) && !isAmong(name, roles.map(([, path]) => headOf(path)))) return "unknown";
    if (/\D/.test(columnName(name))) this.notes.push(name);
    return "note";
  }

  #isNote(name: string): boolean {
    const { notes } = this.source.fields ?? {};
    return isHarmless(name) || isAmong(name, notes) || isAmong("*", notes);
  }
}

function isAmong(name: string, names: readonly string[] = []): boolean {
  return names.map(columnName).includes(columnName(name));
}

function isHarmless(name: string): boolean {
  const word = columnName(name).replace(/:?_?\d+$/, "");
  return word === "" || word.startsWith("note") || HARMLESS.includes(word);
}

function unknownName(name: string, noun: string, meant?: string): string {
  const remedy = meant
    ? `Did you mean "${meant}"?`
    : "Use checks, expected_calls or forbid, or --fields ROLE=NAME, such as correct for a reference answer.";
  return `unknown ${noun} ${quote(name)}, which nothing would check. ${remedy} ` +
    `If it is only a note, use --fields notes=NAME (notes=* for all such), or call it ${quote(`note_${name}`)}.`;
}

/** Joins the columns that hold another id, or a part of the input, of a check or of the expected calls. */
function joinParts(fields: Fields): void {
  const { otherId, input, question, inputFields, expected_tool: tools, expected_args: args, extract } = fields;
  if (extract !== undefined) {
    const checks = fields.checks as Check[] | undefined;
    // It would narrow a not_contains beside the check that it was meant for.
    if (checks?.length !== 1 || checks[0].extract) {
      const example = '[{"type": "number", "value": 7, "extract": "#### (.*)"}]';
      throw invalid(`extract goes with one check. Otherwise write it in "checks", as in ${example}.`);
    }
    fields.checks = [{ ...checks[0], extract: asText(extract) }];
  }
  if (otherId !== undefined) fields.id ??= valid(caseSchema.shape.id, otherId);
  if (inputFields) {
    fields.input = { ...input !== undefined && { input }, ...question !== undefined && { question }, ...inputFields };
  }
  if (!tools && !args) return;
  const names = [tools ?? []].flat();
  if (fields.expected_calls) throw invalid("fill in either expected, or expected_tool and expected_args.");
  if (args && names.length !== 1) throw invalid('expected_args goes with one tool. List several calls in "expected".');
  fields.expected_calls = validCalls(names.map((tool) => args ? { tool, args } : { tool }));
}
