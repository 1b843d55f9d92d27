// How a target did on a case, over its repeats: what the grid shows, and orders by.

import { amountText, decimal } from "../../../base/text.ts";
import type { Tone } from "../../../base/verdict.ts";
import { mean } from "../../../stats/basics.ts";
import type { Answer, CaseSet, Fall, ShownCase } from "./model.ts";

/** Less is better, and there is no worst value. */
const BUDGETS = ["latency_s", "latency_p95_s", "tokens", "cost_usd", "context_chars"];

export const FELL = "worse than the baseline";

export interface Standing {
  /** Worst first. */
  answers: Answer[];
  value: number | undefined;
  /** On this metric, or else on another. */
  fall: Fall | undefined;
  /** Compared in order. The higher, the worse. */
  badness: number[];
}

/** One row of the grid. */
export interface Line {
  one: ShownCase;
  position: number;
  /** One for each of the set's targets. */
  standings: Standing[];
  matches: Answer[];
}

export function isPassRate(metric: string): boolean {
  return metric.endsWith("pass_rate");
}

export function valueText(value: number, metric: string, { judged }: CaseSet): string {
  if (isPassRate(metric)) return value === 1 ? "pass" : value === 0 ? "fail" : `${Math.round(100 * value)}% pass`;
  if (BUDGETS.includes(metric)) return amountText(value);
  return judged?.includes(metric) ? value.toFixed(1) : decimal(value);
}

export function valueOf(answers: readonly Answer[], metric: string): number | undefined {
  const known = answers.map(({ values }) => values[metric]).filter((value) => typeof value === "number");
  return known.length === 0 ? undefined : mean(known);
}

export function standingOf(one: ShownCase, target: string, metric: string): Standing {
  const sign = BUDGETS.includes(metric) ? 1 : -1;
  const faultOf = ({ fault, passed }: Answer): number => 2 * Number(fault?.tone === "bad") + Number(passed === false);
  const badnessOf = (answers: Answer[], value = valueOf(answers, metric)): number[] => [
    Math.max(0, ...answers.map(faultOf)),
    Number(answers.some(({ fault }) => fault)),
    value === undefined ? -Infinity : sign * value,
  ];
  const answers = one.answers.filter((answer) => answer.target === target)
    .sort((a, b) => byBadness(badnessOf([a]), badnessOf([b])));
  const falls = one.falls?.filter((fall) => fall.target === target) ?? [];
  const own = falls.find((fall) => fall.metric === metric);
  const value = valueOf(answers, metric) ?? own?.after;
  const loss = own ? Math.abs(own.after - own.before) : 0;
  return { answers, value, fall: own ?? falls[0], badness: [loss, ...badnessOf(answers, value)] };
}

/** Worst first. */
export function byBadness(a: readonly number[], b: readonly number[]): number {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at < 0 ? 0 : b[at] - a[at];
}

/** A high value is not green when it fell, a check failed or a repeat ended in an error. */
export function toneOf({ answers, value, fall }: Standing, metric: string, { judged }: CaseSet): Tone | undefined {
  const fault = answers.find(({ fault }) => fault)?.fault;
  if (fall || fault) return fall ? "bad" : fault!.tone;
  if (value === undefined || BUDGETS.includes(metric)) return undefined;
  const share = judged?.includes(metric) ? (value - 1) / 4 : value;
  if (share < 0.5) return "bad";
  return share < 0.75 || answers.some(({ passed }) => passed === false) ? "warning" : "good";
}

export function whyOf({ answers, fall }: Standing, metric: string): string | undefined {
  return fall?.why ?? answers[0]?.why(metric);
}

export function statusesOf(one: ShownCase, { target, passed, fault, statuses = [] }: Answer): string[] {
  return [
    ...one.falls?.some((fall) => fall.target === target) ? [FELL] : [],
    ...passed === null ? [] : [passed ? "passed" : "failed"],
    ...fault ? [fault.text] : [],
    ...statuses,
  ];
}
