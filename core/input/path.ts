import { someOf } from "../base/text.ts";
import { isRecord } from "../base/values.ts";
import { columnName } from "./header.ts";
import { unpacked } from "./lists.ts";

/** A key with the name that a sheet would give it, a position in a list, or `[]`. */
type Step = { key: string; column: string } | number | "each";

const STEP = /\[(-?\d*)\]|((?:\\.|[^.[\\]|\[(?!-?\d*\]))+)/g;

const parsedPaths = new Map<string, { whole: Step; steps: Step[] }>();

function parsePath(path: string): { whole: Step; steps: Step[] } {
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
  const { whole, steps } = parsedPaths.get(path) ?? parsedPaths.getOrInsertComputed(path, parsePath);
  const found = follow(value, steps, 0);
  return found === undefined && steps.length > 1 ? follow(value, [whole], 0) : found;
}

function follow(value: unknown, steps: readonly Step[], at: number): unknown {
  if (at === steps.length || value === undefined) return value;
  const parent = unpacked(value);
  const step = steps[at];
  if (typeof parent !== "object" || parent === null) return undefined;
  if (typeof step === "object") {
    const key = Object.hasOwn(parent, step.key) ? step.key : step.column;
    return Object.hasOwn(parent, key) ? follow(parent[key as keyof object], steps, at + 1) : undefined;
  }
  if (!Array.isArray(parent)) return undefined;
  if (step !== "each") return follow(parent.at(step), steps, at + 1);
  const items = parent.map((item) => follow(item, steps, at + 1)).filter((item) => item !== undefined);
  if (items.length === 0 && parent.length > 0) return undefined;
  return steps.includes("each", at + 1) ? items.flat() : items;
}

/** The key or column in which a path starts. */
export function headOf(path: string): string {
  const [first] = parsePath(path).steps;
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
