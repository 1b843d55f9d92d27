import { InputError, quote } from "../base/error.ts";
import { suggest } from "../base/suggest.ts";
import { asText, isRecord } from "../base/values.ts";
import { columnName } from "./header.ts";
import { areRivals, LIST_ROLES, Names } from "./names.ts";
import { at, type Path, type Placed } from "./parsed.ts";
import { headOf, keysBeside, listPaths, mappedValue, valueAt } from "./path.ts";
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
export async function* mapped<Batch extends Placed>(
  batches: AsyncIterable<Batch>,
  source: Source,
  usual?: readonly string[],
  isKnown = (role: string) => usual?.includes(role) ?? true,
): AsyncGenerator<Batch> {
  if (!source.fields) return yield* batches;
  const { records } = source.fields;
  const roles = rolesOf(source);
  // A misspelt role would leave its field unread.
  const [unknown] = roles.find(([role]) => !isKnown(role)) ?? [];
  if (unknown) throw new InputError(`${source.name}: unknown role ${quote(unknown)}. ${suggest(unknown, usual!)}`);
  const unseen = new Map(roles);
  const dropped = new Map<string, boolean>();
  const labelRoles = new Names(roles.map(([role]) => role)).all(...LIST_ROLES.qrels);
  const paths = roles.map(([, path]) => path);
  const isDeep = paths.some((path) => path.includes("."));
  let first: unknown;

  // A mapped column is read only as its role, and no other column is read as that.
  const isDropped = (name: string): boolean =>
    roles.flat().map(columnName).includes(columnName(name)) || roles.some(([role]) => areRivals(name, role));

  const nothingAt = (role: string, path: string, value: unknown): InputError =>
    new InputError(
      `${source.name}: nothing is at ${quote(path)}, which --fields (fields) gives for ${role}. ` +
        `Its paths are: ${listPaths(value)}.` +
        (role === "error" ? " If it is spelt right, write null there in each record that has no error." : ""),
    );

  function mapRecord(record: unknown, { format, placeOf, unread }: Batch, key?: PropertyKey): unknown {
    if (!isRecord(record)) return record;
    first ??= record;
    const entries = Object.entries(record).filter(([name]) => !dropped.getOrInsertComputed(name, isDropped));
    const place = (): string => placeOf(key === undefined ? [] : [key]);
    for (const [role, path] of roles) {
      const value = at(place, () => mappedValue(record, path, labelRoles.includes(role)));
      if (value === undefined) continue;
      unseen.delete(role);
      entries.push([role, format === "csv" ? asText(value) ?? "" : value]);
    }
    for (const name of isDeep ? keysBeside(record, paths) : []) if (!Object.hasOwn(record, name)) unread!.add(name);
    return Object.fromEntries(entries);
  }

  /** A list of records, one record, or an object of records by id. */
  function mapAll(value: unknown, data: Batch): unknown {
    if (Array.isArray(value)) return value.map((record, index) => mapRecord(record, data, index));
    if (!isRecord(value)) return value;
    first ??= value;
    if (roles.some(([, path]) => valueAt(value, path) !== undefined)) return mapRecord(value, data);
    return Object.fromEntries(Object.entries(value).map(([id, record]) => [id, mapRecord(record, data, id)]));
  }

  // Each batch waits for the next, so that a misspelt path is named before the faults that follow from it.
  let waiting: Batch | undefined;
  for await (const data of batches) {
    if (waiting) yield waiting;
    const held = records ? valueAt(data.value, records) : data.value;
    if (records && (typeof held !== "object" || held === null)) throw nothingAt("records", records, data.value);
    const unread = new Set(records ? keysBeside(data.value, [records]) : []);
    waiting = { ...data, unread, placeOf: (path: Path) => data.placeOf([...records?.split(".") ?? [], ...path]) };
    waiting.value = roles.length > 0 ? mapAll(held, waiting) : held;
  }
  // This holds for errors too, though a healthy file has none: a misspelt path would hide them all.
  const [misspelt] = unseen;
  if (misspelt && first) throw nothingAt(...misspelt, first);
  yield waiting!;
}
