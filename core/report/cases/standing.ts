// How a target did on a case, over its repeats: what the grid shows, and orders by.
import { amountText, decimal } from "../../base/text.ts";
import type { Tone } from "../../base/verdict.ts";
import type { Fallen } from "../../scores/baseline/result.ts";
import type { MetricInfo } from "../../scores/table.ts";
import { mean } from "../../stats/basics.ts";
import { shareOf } from "../outline/model.ts";
import type { Answer, ShownCase } from "./model.ts";

export const FELL = "worse than the baseline";

/** Compared in order. The higher, the worse. */
type Rated = { badness: number[] };

export interface Standing extends Rated {
  /** Worst first. */
  answers: Answer[];
  value: number | undefined;
  /** On this metric, or else on another. */
  fall: Fallen | undefined;
  fault: Answer["fault"];
  why(): string | undefined;
}

export function valueText(value: number, { isPassRate, isBudget, range }: MetricInfo): string {
  if (isPassRate) return value === 1 ? "pass" : value === 0 ? "fail" : `${Math.round(100 * value)}% pass`;
  return isBudget ? amountText(value) : range[1] > 1 ? value.toFixed(1) : decimal(value);
}

export function fallsOf({ falls = [] }: ShownCase, target: string): Fallen[] {
  return falls.filter(({ variant }) => variant === target);
}

export function standingOf(one: ShownCase, target: string, { name, isBudget }: MetricInfo): Standing {
  const rated = (answers: Answer[], fallback?: number): Pick<Standing, "value" | "badness"> => {
    const values = answers.map(({ values }) => values[name]).filter(Number.isFinite) as number[];
    const value = values.length === 0 ? fallback : mean(values);
    const faults = answers.map(({ fault, passed }) => 2 * Number(fault?.tone === "bad") + Number(passed === false));
    const lack = value === undefined ? -Infinity : isBudget ? value : -value;
    return { value, badness: [Math.max(0, ...faults), Number(answers.some(({ fault }) => fault)), lack] };
  };
  const answers = one.answers.filter((answer) => answer.target === target).sort((a, b) =>
    byBadness(rated([a]), rated([b]))
  );
  const falls = fallsOf(one, target);
  const own = falls.find((fall) => fall.metric === name);
  const { value, badness } = rated(answers, own?.after);
  const fall = own ?? falls[0];
  return {
    answers,
    value,
    fall,
    fault: answers.find(({ fault }) => fault)?.fault,
    why: () => fall?.why ?? answers[0]?.why?.(name),
    badness: [own ? Math.abs(own.after - own.before) : 0, ...badness],
  };
}

/** Worst first. */
export function byBadness({ badness: a }: Rated, { badness: b }: Rated): number {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at < 0 ? 0 : b[at] - a[at];
}

/** A high value is not green when it fell, a check failed or a repeat ended in an error. */
export function toneOf({ answers, value, fall, fault }: Standing, { isBudget, range }: MetricInfo): Tone | undefined {
  if (fall || fault) return fall ? "bad" : fault!.tone;
  if (value === undefined || isBudget) return undefined;
  const share = shareOf(value, range);
  if (share < 0.5) return "bad";
  return share < 0.75 || answers.some(({ passed }) => passed === false) ? "warning" : "good";
}
