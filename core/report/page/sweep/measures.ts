import { SCALE } from "../../../sections/sweep/row.ts";
import type { ProfileSummary } from "../../../sections/sweep/summary.ts";
import { percent } from "../../../base/text.ts";

/** How a profile's ranking metric is drawn. */
export interface Measure {
  metric: NonNullable<ProfileSummary["metric"]>;
  title: string;
  scale: readonly [number, number];
  text(value: number): string;
}

export const SCORE: Measure = {
  metric: "score",
  title: "score",
  scale: [SCALE.lowest, SCALE.highest],
  text: (value) => value.toFixed(2),
};

export const PASS_RATE: Measure = {
  metric: "pass_rate",
  title: "pass rate",
  scale: [0, 1],
  text: (value) => percent(Number(value.toFixed(3))),
};

export function seconds(value: number): string {
  return `${value.toFixed(value < 10 ? 2 : 1)} s`;
}

export function wholeNumber(value: number): string {
  return Math.round(value).toLocaleString("en");
}
