import { isRecord } from "../../../core/base/values.ts";

/** Values that differ from one run of a task to the next, by name, such as `TASK_DIR`. */
export type TaskValues = Readonly<Record<string, string>>;

/** The fields of a reply whose text is itself JSON. */
const HOLDS_JSON = ["argsText", "arguments"];

function markerOf(name: string): string {
  return `<<evalsmith:${name}>>`;
}

function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Replaces each value in a JSON text with a marker, also where it is inside a call's arguments. */
export function masked(json: string, values: TaskValues): string {
  const longestFirst = Object.entries(values).filter(([, value]) => value).sort((a, b) => b[1].length - a[1].length);
  return longestFirst.reduce(
    (text, [name, value]) =>
      text.replaceAll(escaped(escaped(value)), markerOf(name)).replaceAll(escaped(value), markerOf(name)),
    json,
  );
}

/** Parses a masked text, with this run's values in place of the markers. */
export function parseUnmasked(json: string, values: TaskValues): unknown {
  const named = Object.entries(values).filter(([name]) => json.includes(markerOf(name)));
  if (named.length === 0) return JSON.parse(json);
  const restored = (text: string, spell = (value: string) => value): string =>
    named.reduce((rest, [name, value]) => rest.replaceAll(markerOf(name), () => spell(value)), text);
  return JSON.parse(json, (field, value) => {
    if (typeof value === "string") return HOLDS_JSON.includes(field) ? restored(value, escaped) : restored(value);
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [restored(key), inner]));
  });
}
