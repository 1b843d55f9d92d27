import type * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import { sentencesOf } from "../../core/base/verdict.ts";
import { type DataField, sourceField } from "../../core/input/fields.ts";
import { sectionsIn } from "../../core/results/table.ts";
import type { Result } from "../../core/suite/result.ts";
import type { Jobs } from "../../core/suite/schema.ts";
import { buildSuite, type Suite } from "../../core/suite/suite.ts";
import { suiteVerdict } from "../../core/suite/verdict.ts";
import { runSuite, type Starter } from "../../harness/suite/run.ts";
import { ServiceError } from "../tool_error.ts";
import { fitted } from "./fit.ts";
import type { Arguments } from "./tool.ts";
import { requireBoundedWork } from "./work.ts";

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
export async function runSection(key: keyof Jobs, section: Arguments): Promise<object> {
  const suite = await buildSuite({ [key]: section }).catch((error) => {
    if (!(error instanceof InputError)) throw error;
    // The caller wrote arguments, and knows nothing of the section around them.
    throw new InputError(error.problems.map((problem) => problem.replace(new RegExp(`^${key}\\.`), "")));
  });
  return await fitted(await score(suite), (result) => sectionsIn(result)[0].part as object);
}

export async function score(suite: Suite, starter?: Starter): Promise<Result> {
  if (suite.compare) await requireBoundedWork(suite.compare);
  const result = await runSuite(suite, {}, starter);
  // A baseline that cannot decide is no fault of the server, and the report says what to do about it.
  const isIncomplete = suiteVerdict({ ...result, baseline: undefined }).status === "incomplete";
  if (!isIncomplete) return result;
  // Checks that need a model cannot do without it.
  const checks = result.regression?.judgeError && !result.regression.modelChecks
    ? ` The checks alone gave: ${result.regression.summary} For their result, set judge.enabled to false.`
    : "";
  throw new ServiceError(`incomplete: ${sentencesOf(suiteVerdict(result), "problem").join(" ")}${checks}`);
}
