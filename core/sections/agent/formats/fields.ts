import { isLongInteger, isRecord } from "../../../base/values.ts";

export type Fields = Record<string, unknown>;

const NO_FIELDS: Fields = Object.freeze({});

/** The value if it is an object, else one with no fields. */
export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : NO_FIELDS;
}

/** The objects in a list. A lone object counts as a list of one, as PowerShell writes it. */
export function recordsOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : isRecord(value) ? [value] : [];
}

/** An id as text, and empty when there is none. */
export function idOf(value: unknown): string {
  return isLongInteger(value) ? value.rawJSON : typeof value === "object" || value === undefined ? "" : String(value);
}

/** Whether a field says something: Python writes null or an empty list for the ones that it does not use. */
export function isFilled(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}
