// The columns and keys of a file of cases. An unknown one is an error, unless it is marked as a note.
import { quote } from "../base/error.ts";
import { nearest } from "../base/suggest.ts";
import { clip } from "../base/text.ts";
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
import { itemsIn, jsonCell } from "./checks/cells.ts";
import { type Check, oneCheck } from "./checks/list.ts";
import { FROM_CELL } from "./checks/readings.ts";
import { CHECK_TYPES } from "./checks/table.ts";
import { caseSchema, type WrittenCase } from "./schema.ts";

/** Validates a cell, and puts it into the case that is being built. */
type Column = (cell: unknown, into: Record<string, unknown>, name: string) => void;

const HARMLESS = ("description title name summary owner author reviewer assignee team priority severity status state " +
  "remark remarks comment comments source sources origin reference_url ticket issue jira bug link url uuid date " +
  "created updated created_at updated_at added version language locale difficulty topic area feature section " +
  "group kind type reason rationale why purpose reviewed index unnamed").split(" ");

export const SHEET: DataOptions = {
  columns: [["id", "input", "question", "turns", "query", "user_input", "qid", "query_id"]],
  isText: (name) => /^(?:not_)?(?:contains|starts_with|exact|regex)|snippet/.test(name),
};

type Key = keyof typeof caseSchema.shape;

function field(key: Key, fromText: (cell: string) => unknown = String): Column {
  return (cell, into) => set(into, key, valid(caseSchema.shape[key], typeof cell === "string" ? fromText(cell) : cell));
}

/** Under two names, such as `expected` and `expected_calls`, one of the values would be lost. */
function set(into: Record<string, unknown>, key: Key, value: unknown): void {
  if (into[key] !== undefined && !isLike(into[key], value)) {
    throw invalid(`another name also gives its ${key}. Keep one, or use --fields notes=NAME.`);
  }
  into[key] = value;
}

function add(into: Record<string, unknown>, key: Key, items: unknown[]): void {
  if (Array.isArray(into[key])) into[key] = into[key].concat(items);
  else if (items.length > 0) set(into, key, items);
}

/** Several columns may add to one list, as "snippet 1" and "snippet 2" do. */
function items(
  key: Key,
  fromText: (cell: string, name: string) => unknown,
  validated = (list: unknown[]): unknown => valid(caseSchema.shape[key], list),
): Column {
  return (cell, into, name) => {
    const value = (typeof cell === "string" ? fromText(cell, name) : cell) ?? [];
    const list = Array.isArray(value) ? value : [value];
    if (key === "relevant_ids" && isRecord(value)) {
      if (isFilled(value)) set(into, key, valid(caseSchema.shape[key], value));
    } else if (list.length > 0) add(into, key, validated(list) as unknown[]);
  };
}

/** Cases share most of their checks, so each distinct one is validated and compiled once. */
const knownChecks = remembered<Check>();

function validChecks(list: unknown[]): Check[] {
  try {
    return list.map((check) => knownChecks(JSON.stringify(check), () => oneCheck.parse(check)));
  } catch {
    // This finds every problem and its place.
    return valid(caseSchema.shape.checks, list)!;
  }
}

/** Text that is not JSON is returned as is, as it may name a file. */
function callsIn(cell: unknown): unknown {
  if (typeof cell !== "string") return validCalls(cell);
  if (!/^[[{]/.test(cell)) return cell;
  return validCalls([jsonCell(cell)].flat().map((call) => typeof call === "string" ? { tool: call } : call));
}

function globs(cell: string): unknown {
  return itemsIn(cell, /[\s|;]+|,(?![^{]*})/);
}

function toolsIn(cell: string): unknown {
  return NO_ITEMS.test(cell) ? [] : itemsIn(cell, /[,;|\n→]|->/);
}

const TEXT_CHECKS = ["contains", "starts_with", "exact"];

function checkColumn(type: string, not: boolean): Column {
  const { fromCell = (value: string): object => ({ value }) } = CHECK_TYPES.get(type)!;
  // A column often has one cell in every row.
  const known = remembered<Check[]>();
  const checksIn = (cell: string): Check[] => {
    const options = fromCell(cell);
    if (!options) return [];
    const check = valid(oneCheck, { ...options, type, ...not && { not } });
    // A JSON list is unambiguous.
    const isPlainText = TEXT_CHECKS.includes(type) || (type === "contains_any" && !cell.startsWith("["));
    return [not && isPlainText ? { ...check, [FROM_CELL]: true } : check];
  };
  return (cell, into) => {
    const text = asText(cell)!;
    add(into, "checks", known(text, () => checksIn(text)));
  };
}

const AS_WRITTEN: Key[] = [
  "id",
  "input",
  "question",
  "tags",
  "category",
  "expectation",
  "errorPattern",
  "traceId",
  "trace",
];

const COLUMNS: Record<string, Column> = {
  ...Object.fromEntries(AS_WRITTEN.map((key) => [key, field(key)])),
  metadata: field("metadata", unpacked),
  turns: items("turns", jsonCell),
  verify: items("verify", jsonCell),
  checks: items("checks", jsonCell, validChecks),
  ...Object.fromEntries(
    CHECK_TYPES.keys().flatMap((type) => [[type, checkColumn(type, false)], [`not_${type}`, checkColumn(type, true)]]),
  ),
  extract: (cell, into) => into.extract = asText(cell),
  expected_calls: (cell, into) => set(into, "expected_calls", callsIn(cell)),
  expected_tool: (cell, into) => into.tools = typeof cell === "string" ? toolsIn(cell) : cell,
  expected_args: (cell, into) => into.args = typeof cell === "string" ? jsonCell(cell) : cell,
  order: field("order", (cell) => cell.toLowerCase()),
  extra: field("extra", (cell) => cell.toLowerCase()),
  ignore: field("ignore", globs),
  forbid: field("forbid", globs),
  maxCalls: field("maxCalls", (cell) => /^\d+(\.0)?$/.test(cell) ? Number(cell) : cell),
  relevant_ids: items("relevant_ids", (cell, name) => listIn(cell, name, "ids")),
  snippets: items("snippets", (cell) => cell.startsWith("[") ? jsonCell(cell) : cell),
};

const ALIASES: [string[], Column][] = [
  // Beside `id`, a column such as `qid` is a note.
  [NAMES.recordId, (cell, into) => into.otherId ??= cell],
  [NAMES.question, COLUMNS.question],
  [[...NAMES.relevant, ...NAMES.oneRelevant], COLUMNS.relevant_ids],
  [[...NAMES.snippets, ...NAMES.oneSnippet], COLUMNS.snippets],
  [["expected"], COLUMNS.expected_calls],
];

function columnNamed(name: string): Column | undefined {
  if (name.startsWith("input.")) return inputField;
  const plain = unnumbered(name);
  const own = Object.keys(COLUMNS).find((key) => plainName(key) === plain);
  return own ? COLUMNS[own] : ALIASES.find(([names]) => names.includes(plain))?.[1];
}

/** Columns such as `input.plan` make the input an object, for a prompt with several placeholders. */
function inputField(cell: unknown, into: Record<string, unknown>, name: string): void {
  into.inputFields = { ...into.inputFields as object, [name.slice("input.".length)]: cell };
}

/** What each name in one file is read as. */
export class Columns {
  /** The names that are left unread. */
  readonly notes: string[] = [];
  readonly #known = new Map<string, Column | "note" | "unknown">();
  readonly #reported = new Set<string>();

  constructor(readonly source: Source) {}

  /** Unknown keys are quoted in messages, which is safe only in what is plainly a case. */
  isCase(value: unknown): value is Record<string, unknown> {
    for (const name in isRecord(value) ? value : {}) if (typeof this.#of(name) !== "string") return true;
    return false;
  }

  /** A problem for each unknown name that has not had one. */
  unknownAmong(names: string[], noun: "column" | "key"): Problem[] {
    const unknown = names.filter((name) => this.#of(name) === "unknown" && !this.#reported.has(name));
    return unknown.map((name) => {
      this.#reported.add(name);
      const meant = nearest(name, Object.keys(COLUMNS));
      const remedy = meant ? `Did you mean "${meant}"?` : "Use checks, expected_calls or forbid, or a type of check.";
      const asNote = quote(`note_${name}`);
      const message = `unknown ${noun} ${quote(name)}, which nothing would check. ${remedy} Or give its role with ` +
        `--fields ROLE=${clip(name, 80)} (fields). ` +
        `If it is only a note, use the role notes (notes=* for all such), or call it ${asNote}.`;
      return { path: [name], message };
    });
  }

  /** A record's known names and cells as the fields of `caseSchema`. Throws `Invalid`. */
  fieldsIn(record: Record<string, unknown>, isSheet: boolean): WrittenCase {
    const problems: Problem[] = [];
    const fields: Record<string, unknown> = {};
    for (const name in record) {
      const column = this.#of(name);
      if (column === "unknown") problems.push(...this.unknownAmong([name], "key"));
      // A space around a cell's text cannot be seen, and would quietly defeat a not_contains.
      const cell = isSheet ? (record[name] as string).trim() : record[name];
      // Spreadsheets and data frames write an empty cell or null where other files leave the key out.
      if (typeof column === "string" || (column !== inputField && (cell === null || cell === ""))) continue;
      try {
        column(cell, fields, name);
      } catch (error) {
        problems.push(...problemsAt([name], error));
      }
    }
    if (problems.length > 0) throw new Invalid(problems);
    joinParts(fields);
    return fields;
  }

  #of(name: string): Column | "note" | "unknown" {
    return this.#known.get(name) ?? this.#known.getOrInsert(name, this.#find(name));
  }

  #find(name: string): Column | "note" | "unknown" {
    const notes = this.source.fields?.notes ?? [];
    const isAmong = (names: string[]): boolean => names.map(columnName).includes(columnName(name));
    const column = columnNamed(name);
    const roles = rolesOf(this.source);
    // A role in --fields is never a note: a misspelt one would drop its check.
    const isRole = roles.some(([role]) => role === name);
    if (column && (isRole || !isAmong(notes))) return column;
    const word = columnName(name).replace(/:?_?\d+$/, "");
    const isHarmless = word === "" || word.startsWith("note") || HARMLESS.includes(word);
    const isSetAside = notes.includes("*") || isAmong([...notes, ...roles.map(([, path]) => headOf(path))]);
    if (!isHarmless && (isRole || !isSetAside)) return "unknown";
    if (word !== "") this.notes.push(name);
    return "note";
  }
}

/** Joins the columns that hold another id, or a part of the input, of a check or of the expected calls. */
function joinParts(fields: Record<string, unknown>): void {
  const { otherId, input, question, inputFields, tools, args, extract } = fields;
  if (extract !== undefined) {
    const checks = fields.checks as Check[] | undefined;
    // It would narrow a not_contains beside the check that it was meant for.
    if (checks?.length !== 1 || checks[0].extract) {
      const example = '[{"type": "number", "value": 7, "extract": "#### (.*)"}]';
      throw invalid(`extract goes with one check. Otherwise write it in "checks", as in ${example}.`);
    }
    fields.checks = [{ ...checks[0], extract }];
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
