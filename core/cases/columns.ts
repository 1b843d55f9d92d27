// The names that a file of cases may use, and how its cells are read. A name is read, or is a note, or is refused.
import { InputError, quote } from "../base/error.ts";
import { nearest } from "../base/suggest.ts";
import { clip } from "../base/text.ts";
import { asText, isFilled, isRecord } from "../base/values.ts";
import type { DataOptions } from "../input/data.ts";
import { columnName } from "../input/header.ts";
import { listIn, NO_ITEMS, unpacked, valueInCell } from "../input/lists.ts";
import { rolesOf } from "../input/mapping.ts";
import { NAMES, plainName, unnumbered } from "../input/names.ts";
import { headOf } from "../input/path.ts";
import type { Source } from "../input/source.ts";
import type { Problem } from "../input/validate.ts";
import { remembered } from "../matching/remembered.ts";
import type { Refusal } from "./calls/expectations.ts";
import { jsonCell } from "./checks/cells.ts";
import { FROM_CELL } from "./checks/readings.ts";
import { CHECK_TYPES } from "./checks/table.ts";

/** Reads a cell into the case that is being built. */
type Column = (cell: unknown, into: Record<string, unknown>, name: string) => void;

const HARMLESS = ("description title name summary owner author reviewer assignee team priority severity status state " +
  "remark remarks comment comments source sources origin reference_url ticket issue jira bug link url uuid date " +
  "created updated created_at updated_at added version language locale difficulty topic area feature section " +
  "group kind type reason rationale why purpose reviewed index unnamed").split(" ");

export const SHEET: DataOptions = {
  columns: [["id", "input", "question", "turns", "query", "user_input", "qid", "query_id"]],
  isText: (name) => /^(?:not_)?(?:contains|starts_with|exact|regex)|snippet/.test(name),
};

/** Names under which a cell holds a field's value as it is. */
const AS_WRITTEN = ["id", "input", "question", "tags", "category", "expectation", "errorPattern", "traceId", "trace"];

function field(key: string, fromText: (cell: string) => unknown = String): Column {
  return (cell, into) => into[key] = typeof cell === "string" ? fromText(cell) : cell;
}

/** Several columns may add to one list, as "snippet 1" and "snippet 2" do. */
function items(key: string, fromText: (cell: string, name: string) => unknown): Column {
  return (cell, into, name) => {
    const value = typeof cell === "string" ? fromText(cell, name) : cell;
    const isGraded = key === "relevant_ids" && isRecord(value);
    const all = isGraded ? value : ([] as unknown[]).concat(into[key] ?? [], value ?? []);
    if (Array.isArray(all) ? all.length > 0 : isFilled(all)) into[key] = all;
  };
}

function globs(cell: string): unknown {
  return cell.startsWith("[") ? jsonCell(cell) : cell.split(/[\s|;]+|,(?![^{]*})/).filter(Boolean);
}

function toolsIn(cell: string): unknown {
  const list = cell.startsWith("[") ? valueInCell(cell) : undefined;
  if (Array.isArray(list)) return list;
  return NO_ITEMS.test(cell) ? [] : cell.split(/[,;|\n→]|->/).map((name) => name.trim()).filter(Boolean);
}

const TEXT_CHECKS = ["contains", "starts_with", "exact"];

function checkColumn(type: string, not: boolean): Column {
  const { fromCell = (value: string): object => ({ value }) } = CHECK_TYPES.get(type)!;
  // A column often has one cell in every row.
  const known = remembered<object | undefined>();
  const checkIn = (cell: string): object | undefined => {
    const options = fromCell(cell);
    // A JSON list says what its texts are.
    const isPlainText = TEXT_CHECKS.includes(type) || (type === "contains_any" && !cell.startsWith("["));
    return options && { ...options, type, ...not && { not, [FROM_CELL]: isPlainText } };
  };
  const add = items("checks", (cell) => known(cell, () => checkIn(cell)));
  return (cell, into, name) => add(asText(cell), into, name);
}

const COLUMNS: Record<string, Column> = {
  ...Object.fromEntries(AS_WRITTEN.map((key) => [key, field(key)])),
  metadata: field("metadata", unpacked),
  turns: items("turns", jsonCell),
  verify: items("verify", jsonCell),
  checks: items("checks", jsonCell),
  ...Object.fromEntries(
    CHECK_TYPES.keys().flatMap((type) => [[type, checkColumn(type, false)], [`not_${type}`, checkColumn(type, true)]]),
  ),
  expected_calls: field("expected_calls", (cell) => /^[[{]/.test(cell) ? jsonCell(cell) : cell),
  expected_tool: field("expected_tool", toolsIn),
  expected_args: field("expected_args", jsonCell),
  order: field("order", (cell) => cell.toLowerCase()),
  extra: field("extra", (cell) => cell.toLowerCase()),
  ignore: field("ignore", globs),
  forbid: field("forbid", globs),
  maxCalls: field("maxCalls", (cell) => /^\d+(\.0)?$/.test(cell) ? Number(cell) : cell),
  relevant_ids: items("relevant_ids", (cell, name) => listIn(cell, name, "ids")),
  snippets: items("snippets", (cell) => cell.startsWith("[") ? jsonCell(cell) : cell),
};

const BY_PLAIN_NAME = new Map<string, Column>([
  ...Object.entries(COLUMNS).map(([name, column]) => [plainName(name), column] as const),
  ["expected", COLUMNS.expected_calls],
  ...NAMES.question.map((name) => [name, COLUMNS.question] as const),
  ...[...NAMES.relevant, ...NAMES.oneRelevant].map((name) => [name, COLUMNS.relevant_ids] as const),
  ...[...NAMES.snippets, ...NAMES.oneSnippet].map((name) => [name, COLUMNS.snippets] as const),
  // Beside `id`, a column such as `qid` is a note.
  ...NAMES.recordId.filter((name) => name !== "id").map((
    name,
  ): [string, Column] => [name, (cell, into) => into.id ??= cell]),
]);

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
      const message = `unknown ${noun} ${quote(name)}, which nothing would check. ${remedy} Or give its role with ` +
        `--fields ROLE=${clip(name, 80)} (fields). If it is only a note, use the role notes, or call it ${
          quote(`note_${name}`)
        }.`;
      return { path: [name], message };
    });
  }

  /** A record's known names and cells as the fields of `caseSchema`. */
  fieldsIn(record: Record<string, unknown>, isSheet: boolean, refusal: Refusal): Record<string, unknown> {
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
        if (!(error instanceof InputError)) throw error;
        problems.push({ path: [name], message: error.message });
      }
    }
    const joined = withPartsJoined(fields, problems);
    if (problems.length > 0) throw refusal(problems);
    return joined;
  }

  #of(name: string): Column | "note" | "unknown" {
    return this.#known.get(name) ?? this.#known.getOrInsert(name, this.#find(name));
  }

  #find(name: string): Column | "note" | "unknown" {
    const notes = this.source.fields?.notes ?? [];
    const isAmong = (names: string[]): boolean => names.map(columnName).includes(columnName(name));
    const column = name.startsWith("input.") ? inputField : BY_PLAIN_NAME.get(unnumbered(name));
    const roles = rolesOf(this.source);
    // A role is never set aside: a misspelt one would drop its check.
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

/** Joins the columns that each hold a part of the input, or of the expected calls. */
function withPartsJoined(fields: Record<string, unknown>, problems: Problem[]): Record<string, unknown> {
  if (fields.inputFields === undefined && !fields.expected_tool && !fields.expected_args) return fields;
  const { inputFields, expected_tool: tools, expected_args: args, ...rest } = fields;
  if (inputFields) {
    const { input, question } = rest;
    rest.input = { ...input !== undefined && { input }, ...question !== undefined && { question }, ...inputFields };
    delete rest.question;
  }
  if (tools || args) {
    const names = [tools ?? []].flat();
    const fault = (message: string): number => problems.push({ path: [], message });
    if (rest.expected_calls) fault("fill in either expected, or expected_tool and expected_args.");
    else if (args && names.length !== 1) fault('expected_args goes with one tool. List several calls in "expected".');
    rest.expected_calls = names.map((tool) => args ? { tool, args } : { tool });
  }
  return rest;
}
