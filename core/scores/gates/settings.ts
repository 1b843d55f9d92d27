import { InputError, quote } from "../../base/error.ts";
import { DECIMAL } from "../../sections/retrieval/read/decimal.ts";
import { type Gate, measurableName } from "../../suite/gates.ts";

type Present = Parameters<typeof measurableName>[1];

/** A name and the number it was given, if any. */
export type Setting = readonly [name: string, value: number | undefined];

export interface DropGate {
  metric: string;
  /** Without one, only a significant drop fails. */
  tolerance?: number;
}

/** Reads `name=number` or a bare `name`. */
export function parseSetting(text: string): Setting {
  const [, name, value] = /^([^=]*)(?:=(.*))?$/s.exec(text)!;
  if (value !== undefined && !DECIMAL.test(value.trim())) {
    throw new InputError(`${quote(text)}: a number must follow "=", as in ${quote(`${name}=0.8`)}.`);
  }
  return [name.trim(), value === undefined ? undefined : Number(value)];
}

export function gateOf([name, threshold]: Setting, present: Present): Gate {
  const metric = measurableName(name, present);
  if (threshold === undefined) {
    throw new InputError(`the gate ${quote(name)} needs a threshold, as in "${metric}=0.8".`);
  }
  if (threshold >= 0 && threshold <= 1) return { metric, threshold };
  throw new InputError(`${metric} lies between 0 and 1, and so must its threshold, which is ${threshold}.`);
}

export function dropGateOf([name, tolerance]: Setting, present: Present): DropGate {
  const metric = measurableName(name, present);
  if (tolerance === undefined) return { metric };
  if (tolerance >= 0 && tolerance < 1) return { metric, tolerance };
  throw new InputError(`the tolerance for ${metric} is ${tolerance}. Make it at least 0 and below 1, as in 0.02.`);
}

/** `later` gates replace `earlier` ones of the same name. Within `later`, a name may not have two values. */
export function merged<Item extends { metric: string }>(earlier: readonly Item[], later: readonly Item[]): Item[] {
  const added = new Map<string, Item>();
  for (const item of later) {
    if (JSON.stringify(added.get(item.metric) ?? item) !== JSON.stringify(item)) {
      throw new InputError(`the gate ${quote(item.metric)} is set twice, to different values. Keep one.`);
    }
    added.set(item.metric, item);
  }
  return [...new Map([...earlier.map((item) => [item.metric, item] as const), ...added]).values()];
}
