import type * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import { type DataField, sourceField } from "../../core/input/fields.ts";
import type { Result, Sections } from "../../core/suite/result.ts";
import { runSuite } from "../../core/suite/run.ts";
import { buildSuite, type Suite } from "../../core/suite/suite.ts";
import { fitted } from "./fit.ts";
import { ServiceError } from "../tool_error.ts";
import type { Arguments } from "./tool.ts";
import { requireBoundedWork } from "./work.ts";

/** What a result calls each section of a suite. */
export const RESULT_KEYS = {
  retrieval: "retrieval",
  compare: "comparison",
  agent: "toolCalls",
  prompts: "regression",
} as const;

/** The keys of a suite's section, bar those that name data: a tool has every option that a suite file has. */
export function optionArguments(
  section: (data: DataField) => z.ZodType,
  data: readonly string[],
  descriptions: Record<string, string> = {},
): z.ZodRawShape {
  const options = Object.entries((section(sourceField) as z.ZodObject).shape).filter(([key]) => !data.includes(key));
  return Object.fromEntries(
    options.map(([key, schema]) => [key, descriptions[key] ? schema.describe(descriptions[key]) : schema]),
  );
}

/** Runs a suite of one section, and gives that section of the result. */
export async function runSection(key: keyof typeof RESULT_KEYS, section: Arguments): Promise<object> {
  const suite = await buildSuite({ [key]: section }).catch((error) => {
    if (!(error instanceof InputError)) throw error;
    // The caller wrote arguments, and knows nothing of the section around them.
    throw new InputError(error.problems.map((problem) => problem.replace(new RegExp(`^${key}\\.`), "")));
  });
  return await fitted(await score(suite), (sections: Sections) => sections[RESULT_KEYS[key]]!);
}

export async function score(suite: Suite): Promise<Result> {
  if (suite.compare) await requireBoundedWork(suite.compare);
  const result = await runSuite(suite);
  const { judgeError, summary } = result.regression ?? {};
  if (!judgeError) return result;
  throw new ServiceError(
    `${judgeError} The checks alone gave: ${summary} For their result, set judge.enabled to false.`,
  );
}
