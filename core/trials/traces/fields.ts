import { asText, isLongInteger, isRecord } from "../../base/values.ts";
import { jsonIn } from "../call.ts";

export type Fields = Record<string, unknown>;

const NO_FIELDS: Fields = Object.freeze({});

/** The value if it is an object, else one with no fields. */
export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : NO_FIELDS;
}

/** The objects in a list, or in lists inside it. A lone object counts as a list of one, as PowerShell writes it. */
export function recordsOf(value: unknown): Fields[] {
  if (!Array.isArray(value)) return isRecord(value) ? [value] : [];
  return value.every(isRecord) ? value.slice() : value.flatMap(recordsOf);
}

/** A value that may be JSON text, as in an attribute or a database column. */
export function decoded(value: unknown): unknown {
  return typeof value === "string" && /^\s*["[{]/.test(value) ? jsonIn(value) ?? value : value;
}

/** The members of a list that should hold only objects, with JSON text decoded and lists inside it opened. */
export function membersIn(written: unknown): unknown[] {
  const value = decoded(written);
  if (value === undefined || value === null) return [];
  if (value !== written) return membersIn(value);
  return Array.isArray(value) ? value.flatMap(membersIn) : [value];
}

/** The objects among those members. */
export function objectsIn(written: unknown): Fields[] {
  return membersIn(written).filter(isRecord);
}

/** A keyword in lower case, without padding or punctuation. Some are typed by hand, and a miss would hide a call. */
export function keywordOf(written: unknown): string {
  if (typeof written !== "string") return "";
  return /\w(?:.*\w)?/s.exec(written.normalize("NFKC"))?.[0].toLowerCase() ?? "";
}

const SUCCESS = /^(?:|null|none|ok|succe(?:ss|ssful|eded)|completed?|done|finished|passed|true|0|2\d\d(?: .*)?)$/i;

/** Whether a status is given and is not a success. A word that we do not know must not satisfy an expectation. */
export function isFailedStatus(status: unknown): boolean {
  return status !== undefined && !SUCCESS.test(asText(fieldsOf(status).code ?? status)?.trim() ?? "");
}

/** An id as text, and empty when there is none. */
export function idOf(value: unknown): string {
  if (typeof value === "string") return value;
  return isLongInteger(value) ? value.rawJSON : typeof value === "object" || value === undefined ? "" : String(value);
}

/** Whether this is how JSON text starts, or Python's repr of a dict, a dataclass or a pydantic model. */
export function isSavedValue(value: unknown): value is string {
  return typeof value === "string" && /^(?:\[\s*)?(?:\{|[A-Z]\w*\()|^[a-z_]+=/.test(value);
}
