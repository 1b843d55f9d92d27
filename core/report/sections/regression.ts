import type { RegressionResult } from "../../prompts/result.ts";
import { type Block, heading, note } from "../document.ts";
import type { TestCase } from "../report.ts";

export function regressionBlocks(regression: RegressionResult): Block[] {
  return [heading("Prompts"), note(regression.summary)];
}

export function regressionTests(regression: RegressionResult): TestCase[] {
  return [{ name: "prompts", failure: regression.verdict === "pass" ? undefined : regression.summary }];
}
