import { InputError, quote } from "../base/error.ts";
import { someOf } from "../base/text.ts";
import { isFilled, isRecord } from "../base/values.ts";
import { columnName } from "./header.ts";
import { holdsNothing, isBlank, unpacked } from "./lists.ts";

/** A key with the name that a sheet would give it, a position in a list, or `[]`. */
type Step = { key: string; column: string } | number | "each";

const STEP = /\[(-?\d*)\]|((?:\\.|[^.[\\]|\[(?!-?\d*\]))+)/g;

type ParsedPath = { whole: Step; steps: Step[] };

const parsedPaths = new Map<string, ParsedPath>();
const parsed = (path: string): ParsedPath => parsedPaths.getOrInsertComputed(path, parsePath);

function parsePath(path: string): ParsedPath {
  const named = (key: string): Step => ({ key, column: columnName(key) });
  const steps = [...path.matchAll(STEP)].map(([, position, key]): Step => {
    if (key !== undefined) return named(key.replace(/\\(.)/g, "$1"));
    return position === "" ? "each" : Number(position);
  });
  return { whole: named(path), steps };
}

/**
 * The part of a value at a path such as `choices[0].text`, `messages[-1].content` or `evidence[].quote`, or
 * `undefined`. A step may lead into JSON in a cell, and a sheet's column may have the whole path for its name.
 */
export function valueAt(value: unknown, path: string): unknown {
  const { whole, steps } = parsed(path);
  const found = follow(value, steps, 0);
  return found === undefined && steps.length > 1 ? follow(value, [whole], 0) : found;
}

/** As `valueAt`, but throws if the path meets another shape, or with `needsEveryItem`, an item that lacks it. */
export function mappedValue(record: unknown, path: string, needsEveryItem: boolean): unknown {
  const { whole, steps } = parsed(path);
  const refusal = (fault: string): InputError =>
    new InputError(`cannot follow ${quote(path)}: ${fault}. Correct the record, or --fields (fields).`);
  const column = steps.length > 1 ? follow(record, [whole], 0) : undefined;
  // pandas leaves an empty `e` beside the columns that it flattens `e` into.
  if (!isBlank(column) && !holdsNothing(follow(record, steps.slice(0, 1), 0))) {
    throw refusal(`it names a column, and also a part of ${quote(headOf(path))}`);
  }
  const found = follow(record, steps, 0, (part) => {
    if (part === undefined && needsEveryItem) throw refusal("an item lacks it");
    if (!holdsNothing(part)) throw refusal("what is there is broken, or has another shape");
  });
  return found === undefined ? column : found;
}

/** `onMisfit` is given each part that a step does not fit, and `undefined` for an item that leads nowhere. */
function follow(value: unknown, steps: readonly Step[], at: number, onMisfit?: (part?: unknown) => void): unknown {
  if (at === steps.length || value === undefined) return value;
  const parent = unpacked(value);
  const step = steps[at];
  if (typeof step === "object" && isRecord(parent)) {
    const key = Object.hasOwn(parent, step.key) ? step.key : step.column;
    return Object.hasOwn(parent, key) ? follow(parent[key], steps, at + 1, onMisfit) : undefined;
  }
  const position = typeof step === "object" ? Number(step.key) : step;
  if (Number.isNaN(position) || !Array.isArray(parent)) return void onMisfit?.(parent);
  if (position !== "each") return follow(parent.at(position), steps, at + 1, onMisfit);
  const items = parent.map((item) => follow(item, steps, at + 1, onMisfit)).filter((item) => item !== undefined);
  if (items.length > 0 && items.length < parent.length) onMisfit?.();
  if (items.length === 0 && parent.length > 0) return undefined;
  return steps.includes("each", at + 1) ? items.flat() : items;
}

/** The filled keys of the objects that the paths lead through, to which none of them leads. */
export function keysBeside(value: unknown, paths: readonly string[], prefix = ""): string[] {
  const parent = unpacked(value);
  return Object.entries(isRecord(parent) ? parent : {}).flatMap(([key, inner]) => {
    const name = prefix + key;
    if (!isFilled(inner) || paths.some((path) => path === name || path.startsWith(`${name}[`))) return [];
    return paths.some((path) => path.startsWith(`${name}.`)) ? keysBeside(inner, paths, `${name}.`) : name;
  });
}

/** The key or column in which a path starts. */
export function headOf(path: string): string {
  const [first] = parsed(path).steps;
  return typeof first === "object" ? first.key : "";
}

/** For a message: the paths that a value has. */
export function listPaths(value: unknown): string {
  return someOf(pathsIn(value, "", 6), undefined, 20) || "none";
}

function pathsIn(cell: unknown, path: string, depth: number): string[] {
  const value = depth > 0 ? unpacked(cell) : undefined;
  if (Array.isArray(value) && typeof value[0] === "object") return pathsIn(value[0], `${path}[]`, depth - 1);
  if (!isRecord(value)) return [path];
  return Object.entries(value).flatMap(([key, inner]) => pathsIn(inner, path ? `${path}.${key}` : key, depth - 1));
}
