import { InputError, quote } from "../base/error.ts";
import { asText, isRecord } from "../base/values.ts";
import { columnName } from "./header.ts";
import { headOf, listPaths, valueAt } from "./path.ts";
import type { Source } from "./source.ts";

/** The roles that a source maps in each record, with their paths. */
export function rolesOf({ fields }: Source): [role: string, path: string][] {
  return Object.entries(fields ?? {}).filter(([role]) => role !== "records" && role !== "notes") as [string, string][];
}

/** Whether a sheet's row names every column that the source maps, and so is its header. */
export function isMappedHeader(source: Source, names: readonly string[]): boolean {
  const paths = rolesOf(source).map(([, path]) => path);
  const isNamed = (path: string): boolean => [path, headOf(path)].some((name) => names.includes(columnName(name)));
  return paths.length > 0 && paths.every(isNamed);
}

export function fieldsHint(value: unknown, example: string): string {
  return `Its paths are: ${listPaths(value)}. Say which is what, as in --fields ${example} (fields).`;
}

/** Rewrites a source's records under the names of their roles, so that no reader needs to know the layout. */
export class Mapper {
  readonly #source: Source;
  readonly #roles: [role: string, path: string][];
  readonly #isDropped: (name: string) => boolean;
  readonly #unseen: Set<string>;
  #first: unknown;

  /** `isOverruled` names the other keys that a reader would take for a mapped role. */
  constructor(source: Source, isOverruled?: (name: string) => boolean) {
    this.#source = source;
    this.#roles = rolesOf(source);
    // A mapped column is read only as its role.
    const moved = new Set(this.#roles.flat().map(columnName));
    this.#isDropped = (name) => moved.has(columnName(name)) || Boolean(isOverruled?.(name));
    this.#unseen = new Set(this.#roles.map(([role]) => role));
  }

  /** Maps a list of records, one record, or an object of records by id. */
  map(written: unknown, isSheet: boolean): unknown {
    const value = this.#recordsIn(written);
    if (this.#roles.length === 0) return value;
    if (Array.isArray(value)) return value.map((record) => this.mapRecord(record, isSheet));
    if (!isRecord(value)) return value;
    this.#first ??= value;
    if (this.#roles.some(([, path]) => valueAt(value, path) !== undefined)) return this.mapRecord(value, isSheet);
    return Object.fromEntries(Object.entries(value).map(([id, record]) => [id, this.mapRecord(record, isSheet)]));
  }

  /** Call it after the last record. A misspelt path would leave its check out of every case. */
  finish(): void {
    const unseen = this.#roles.find(([role]) => this.#unseen.has(role));
    if (unseen && this.#first !== undefined) throw this.#nothingAt(...unseen, this.#first);
  }

  #recordsIn(value: unknown): unknown {
    const path = this.#source.fields?.records;
    if (path === undefined) return value;
    const records = valueAt(value, path);
    if (typeof records === "object" && records !== null) return records;
    throw this.#nothingAt("records", path, value);
  }

  mapRecord(record: unknown, isSheet: boolean): unknown {
    if (this.#roles.length === 0 || !isRecord(record)) return record;
    this.#first ??= record;
    const entries = Object.entries(record).filter(([name]) => !this.#isDropped(name));
    for (const [role, path] of this.#roles) {
      const value = valueAt(record, path);
      if (value === undefined) continue;
      this.#unseen.delete(role);
      entries.push([role, isSheet ? asText(value) ?? "" : value]);
    }
    return Object.fromEntries(entries);
  }

  #nothingAt(role: string, path: string, value: unknown): InputError {
    return new InputError(
      `${this.#source.name}: nothing is at ${quote(path)}, which --fields (fields) gives for ${role}. ` +
        `Its paths are: ${listPaths(value)}.`,
    );
  }
}
