import { InputError, quote } from "../../base/error.ts";
import { nearest } from "../../base/suggest.ts";
import { DECIMAL } from "../../base/text.ts";
import { type MetricInfo, scaleOf } from "../table.ts";

/** A name and the number it was given, if any. */
export type Setting = readonly [name: string, value: number | undefined];

/** What a gate is set on: a metric, over all cases or those with a tag. */
export interface GateTarget {
  metric: string;
  tag?: string;
}

export interface Gate extends GateTarget {
  threshold: number;
}

export interface DropGate extends GateTarget {
  /** Without one, only a significant drop fails. */
  tolerance?: number;
}

/** A gate that a section may leave its failed cases to. A drop gate has no say on the cases that it did not compare. */
export interface DecidingGate extends GateTarget {
  uncompared?: ReadonlySet<string>;
}

/** Gives the metric that a text names, or throws why there is none to gate. */
export type FindMetric = (text: string) => Pick<MetricInfo, "name" | "range">;

/** Reads `name=number` or a bare `name`. */
export function parseSetting(text: string): Setting {
  const [, name, value] = /^([^=]*)(?:=(.*))?$/s.exec(text)!;
  if (value !== undefined && !DECIMAL.test(value.trim())) {
    throw new InputError(`${quote(text)}: a number must follow "=", as in ${quote(`${name}=0.8`)}.`);
  }
  return [name.trim(), value === undefined ? undefined : Number(value)];
}

/** Splits `metric:tag`. Of `names`, any may have a colon of its own. */
export function parseTarget(text: string, names: readonly string[] = []): GateTarget {
  const whole = names.filter((name) => `${text}:`.startsWith(`${name}:`)).sort((a, b) => b.length - a.length)[0];
  const metric = whole ?? text.split(":")[0];
  if (metric === text) return { metric };
  const tag = text.slice(metric.length + 1).trim();
  if (tag === "") throw new InputError(`${quote(text)}: a tag must follow ":", as in ${quote(`${metric}:billing`)}.`);
  return { metric, tag };
}

export function gateName({ metric, tag }: GateTarget): string {
  return tag === undefined ? metric : `${metric}:${tag}`;
}

export function gateOf([text, threshold]: Setting, find: FindMetric, names?: readonly string[]): Gate {
  const written = parseTarget(text, names);
  const { name: metric, range: [low, high] } = find(written.metric);
  const target = { ...written, metric };
  if (threshold !== undefined && threshold >= low && threshold <= high) return { ...target, threshold };
  throw new InputError(
    `the gate ${quote(text)} needs a threshold from ${low} to ${high}, as in "${gateName(target)}=${high * 0.8}"` +
      (threshold === undefined ? "." : `, and has ${threshold}.`),
  );
}

export function dropGateOf([text, tolerance]: Setting, find: FindMetric, names?: readonly string[]): DropGate {
  const written = parseTarget(text, names);
  const metric = find(written.metric);
  const target = { ...written, metric: metric.name };
  if (tolerance === undefined) return target;
  if (tolerance >= 0 && tolerance < scaleOf(metric)) return { ...target, tolerance };
  throw new InputError(
    `the tolerance for ${metric.name} is ${tolerance}. Make it at least 0 and below ${scaleOf(metric)}, as in 0.02.`,
  );
}

/**
 * `later` gates replace `earlier` ones of the same name. Within `later`, a name may not have two values, though it may
 * have both a drop gate with a tolerance and one without.
 */
export function merged<Item extends GateTarget>(earlier: readonly Item[], later: readonly Item[]): Item[] {
  const added = new Map<string, Item>();
  for (const item of later) {
    const key = JSON.stringify([gateName(item), "tolerance" in item]);
    if (JSON.stringify(added.get(key) ?? item) !== JSON.stringify(item)) {
      throw new InputError(`the gate ${quote(gateName(item))} is set twice, to different values. Keep one.`);
    }
    added.set(key, item);
  }
  const byName = new Map([...Map.groupBy(earlier, gateName), ...Map.groupBy(added.values(), gateName)]);
  return [...byName.values()].flat();
}

/** `usages` are the valid names as help lists them, such as `mrr[@k]`. */
export function unknownMetric(text: string, usages: readonly string[]): InputError {
  const [name, cutoff] = text.trim().toLowerCase().split("@");
  const near = nearest(name, usages.map((usage) => usage.replace(/\[?@k\]?$/, "")));
  const remedy = near
    ? `Did you mean ${quote(cutoff ? `${near}@${cutoff}` : near)}?`
    : `Valid choices: ${usages.join(", ")}.`;
  return new InputError(`unknown metric ${quote(text)}. ${remedy}`);
}
