import { dollars, percent } from "../../../base/text.ts";
import type { ProfileSummary } from "../../../results/runs/summary.ts";

/** How a profile's ranking metric is drawn. */
export interface Measure {
  metric: "score" | "pass_rate";
  title: string;
  scale: readonly [number, number];
  text(value: number): string;
}

const SCORE: Measure = {
  metric: "score",
  title: "score",
  scale: [1, 5],
  text: (value) => value.toFixed(2),
};

const PASS_RATE: Measure = {
  metric: "pass_rate",
  title: "pass rate",
  scale: [0, 1],
  text: (value) => percent(Number(value.toFixed(3))),
};

export function measureOf({ metric }: Pick<ProfileSummary, "metric">): Measure | undefined {
  return [SCORE, PASS_RATE].find((measure) => measure.metric === metric);
}

/** A question costs fractions of a cent, which are hard to compare. */
export function perThousand(costPerQuestion: number): string {
  return dollars(1000 * costPerQuestion);
}
