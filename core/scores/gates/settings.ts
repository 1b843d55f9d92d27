import * as z from "zod";
import { InputError, quote } from "../../base/error.ts";
import { DECIMAL } from "../../base/text.ts";
import { type MetricInfo, scaleOf } from "../table.ts";

/** A name and the number it was given, if any. A number with a percent sign is a share, from 0. */
export type Setting = readonly [name: string, value: number | undefined, isShare?: boolean];

/** The four kinds of gate, as flags, action inputs and MCP arguments give them. */
export type GateSettings<Item = Setting> = Partial<Record<typeof GATE_KINDS[number], readonly Item[]>>;

export const GATE_KINDS = ["failUnder", "failOver", "failOnDrop", "failOnRise"] as const;

/** What a gate is set on: a metric, over all cases or those with a tag. */
export const gateTarget = z.object({ metric: z.string(), tag: z.string().optional() });

export const fixedGate = gateTarget.extend({
  threshold: z.number().min(0),
  /** The threshold is the most that is allowed. */
  isCeiling: z.boolean().optional(),
});

export const dropGate = gateTarget.extend({
  /** Without one, a significant drop fails, and so do cases that broke. */
  tolerance: z.number().min(0).optional(),
  /** It limits the rise of a budget. With `isShare`, the tolerance is a share of the baseline's value. */
  isRise: z.boolean().optional(),
  isShare: z.boolean().optional(),
});

export type GateTarget = z.infer<typeof gateTarget>;
export type Gate = z.infer<typeof fixedGate>;
export type DropGate = z.infer<typeof dropGate>;

/** A gate that can decide the verdict in place of a section's failed cases. */
export interface DecidingGate extends GateTarget {
  hasTolerance?: boolean;
}

/** Gives the metric that a text names, or throws why there is none to gate. */
export type FindMetric = (text: string) => Pick<MetricInfo, "name" | "range" | "isBudget">;

/** Reads `name=number`, `name=number%` or a bare `name`. */
export function parseSetting(text: string): Setting {
  const [, name, value, percent] = /^([^=]*)(?:=(.*?)(%\s*)?)?$/s.exec(text)!;
  if (value !== undefined && !DECIMAL.test(value.trim())) {
    throw new InputError(`${quote(text)}: a number must follow "=", as in ${quote(`${name}=0.8`)}.`);
  }
  return percent
    ? [name.trim(), Number(value) / 100, true]
    : [name.trim(), value === undefined ? undefined : Number(value)];
}

export function parseSettings(written: GateSettings<string>): GateSettings {
  return Object.fromEntries(GATE_KINDS.map((kind) => [kind, written[kind]?.map(parseSetting)]));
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

/** `names` are the metrics whose own name may hold a colon. */
export function gatesOf(
  { failUnder = [], failOver = [], failOnDrop = [], failOnRise = [] }: GateSettings,
  find: FindMetric,
  names?: readonly string[],
): { gates: Gate[]; dropGates: DropGate[] } {
  const targetOf = ([text, , isShare]: Setting, kind: keyof GateSettings): [GateTarget, MetricInfo["range"]] => {
    const written = parseTarget(text, names);
    const { name, range, isBudget = false } = find(written.metric);
    if (isBudget !== (kind === "failOver" || kind === "failOnRise")) {
      const remedy = isBudget
        ? "Less of it is better: use --fail-over or --fail-on-rise (ceilings, failOnRise)."
        : "More of it is better: use --fail-under or --fail-on-drop (gates, failOnDrop).";
      throw new InputError(`${quote(name)} cannot be gated that way. ${remedy}`);
    }
    if (isShare && kind !== "failOnRise") {
      throw new InputError(`the gate ${quote(text)} takes no percentage. Write a number.`);
    }
    return [{ ...written, metric: name }, range];
  };
  const fixed = (setting: Setting, kind: keyof GateSettings): Gate => {
    const [text, threshold] = setting;
    const [target, [low, high]] = targetOf(setting, kind);
    if (threshold !== undefined && threshold >= low && threshold <= high) return { ...target, threshold };
    const wanted = high === Infinity
      ? `of 0 or more, as in "${text}=2"`
      : `from ${low} to ${high}, as in "${gateName(target)}=${high * 0.8}"`;
    throw new InputError(
      `the gate ${quote(text)} needs a threshold ${wanted}${threshold === undefined ? "" : `, and has ${threshold}`}.`,
    );
  };
  const relative = (setting: Setting, kind: keyof GateSettings): DropGate => {
    const [, tolerance, isShare] = setting;
    const [target, range] = targetOf(setting, kind);
    if (tolerance === undefined) return target;
    const scale = scaleOf({ range });
    if (tolerance >= 0 && tolerance < scale) return { ...target, tolerance, ...isShare && { isShare } };
    const wanted = scale === Infinity ? "at least 0, as in 20%" : `at least 0 and below ${scale}, as in 0.02`;
    throw new InputError(`the tolerance for ${target.metric} is ${tolerance}. Make it ${wanted}.`);
  };
  return {
    gates: [
      ...failUnder.map((one) => fixed(one, "failUnder")),
      ...failOver.map((one) => ({ ...fixed(one, "failOver"), isCeiling: true })),
    ],
    dropGates: [
      ...failOnDrop.map((one) => relative(one, "failOnDrop")),
      ...failOnRise.map((one) => ({ ...relative(one, "failOnRise"), isRise: true })),
    ],
  };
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
