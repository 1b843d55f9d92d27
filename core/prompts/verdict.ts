import type { RegressionResult } from "./result.ts";

/** Why the prompt checks fail the run. */
export function regressionFailures(regression: RegressionResult): string[] {
  return regression.verdict === "pass" ? [] : [regression.summary];
}

/** What a reader should know even when the run passes. */
export function regressionCaveats(_regression: RegressionResult): string[] {
  return [];
}
