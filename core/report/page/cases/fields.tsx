import type { ComponentChildren, VNode } from "preact";
import { isRecord } from "../../../base/values.ts";

type Path = readonly string[];

interface FieldsProps {
  args: Record<string, unknown>;
  marked: readonly Path[];
  /** Whether the values are matchers, and not what a call was given. */
  areMatchers?: boolean;
}

/** A call's arguments, a line for each, with the values at the `marked` paths picked out. */
export function Fields({ args, marked, areMatchers }: FieldsProps): VNode {
  const keys = new Set([...Object.keys(args), ...marked.flatMap((path) => path.slice(0, 1))]);
  const draw = (key: string): ComponentChildren =>
    Object.hasOwn(args, key) ? (areMatchers ? matcher : json)(args[key], within(marked, key)) : <mark>absent</mark>;
  return <pre>{[...keys].map((key) => <div key={key}><span class="muted">{key}:</span> {draw(key)}</div>)}</pre>;
}

function within(paths: readonly Path[], key: string): Path[] {
  return paths.filter((path) => path[0] === key).map((path) => path.slice(1));
}

/** An exact matcher reads as its value, so that it lines up with the call. The others are named. */
function matcher(written: unknown, marked: readonly Path[]): ComponentChildren {
  if (!isRecord(written)) return json(written, marked);
  const { type, optional, ...settings } = written;
  const values = Object.values(settings);
  const name = [optional && "optional", type !== "exact" && type].filter(Boolean).join(" ");
  const label = name && <i>{`${name} `}</i>;
  if (type === "exact" || type === "subset") return [label, json(settings.value, marked)];
  const text = [label, values.length > 0 && json(values.length === 1 && type !== "range" ? values[0] : settings, [])];
  return marked.length > 0 ? <mark>{text}</mark> : text;
}

function json(value: unknown, marked: readonly Path[]): ComponentChildren {
  const isList = Array.isArray(value);
  if (!isList && !isRecord(value)) {
    return marked.length > 0 ? <mark>{JSON.stringify(value)}</mark> : JSON.stringify(value);
  }
  const members = Object.entries(value).map(([key, member], index) => [
    index > 0 && ", ",
    !isList && `${JSON.stringify(key)}: `,
    json(member, within(marked, key)),
  ]);
  const text = isList ? ["[", members, "]"] : ["{", members, "}"];
  // A path that ends here, or leads to a member that is not there, marks the whole value.
  return marked.some(([key]) => key === undefined || !Object.hasOwn(value, key)) ? <mark>{text}</mark> : text;
}
