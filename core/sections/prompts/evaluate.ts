import type { RunContext } from "../../input/context.ts";
import { allOrProblems, InputError, quote } from "../../base/error.ts";
import type { Source } from "../../input/source.ts";
import type { ModelContext } from "../../llm/model.ts";
import { checkCases } from "./check_cases.ts";
import { whyMissing } from "./checks/list.ts";
import { type GoldenCase, readGolden } from "./golden.ts";
import type { PromptsJob } from "./job.ts";
import { OUTPUT_FORMS, type Outputs, readOutputs } from "./outputs.ts";
import { compareSides } from "./regression.ts";
import type { RegressionResult } from "./result.ts";

export async function evaluatePrompts(job: PromptsJob, context: RunContext): Promise<RegressionResult> {
  let golden: GoldenCase[] | undefined;
  const readSide = async (source: Source): Promise<Outputs> => {
    const outputs = await readOutputs(source, context);
    if (golden) requireOverlap(golden, outputs, source);
    return outputs;
  };
  const [cases, baseline, candidate] = await allOrProblems([
    async () => golden = await readGolden(job.golden, context),
    () => readSide(job.baseline),
    () => readSide(job.candidate),
  ]);

  const { checked, modelChecks } = await checkCases(cases, { baseline, candidate }, job, context);
  const result = compareSides(checked, idsNotIn(cases, { baseline, candidate }));
  return await withAnyVotes({ ...result, ...modelChecks && { modelChecks } }, job, context);
}

export function idsNotIn(golden: readonly GoldenCase[], sides: Record<"baseline" | "candidate", Outputs>): string[] {
  const ids = new Set([...sides.baseline.keys(), ...sides.candidate.keys()]);
  for (const { id } of golden) ids.delete(id);
  return [...ids];
}

export async function withAnyVotes(
  result: RegressionResult,
  job: PromptsJob,
  context: ModelContext,
): Promise<RegressionResult> {
  if (!job.judge.enabled) return result;
  return await (await import("./judge/cases.ts")).withVotes(result, job.judge, context);
}

export function requireOverlap(golden: readonly GoldenCase[], outputs: Outputs, { name }: Source): void {
  if (golden.some(({ id, checks }) => outputs.get(id)?.some(({ text }) => !whyMissing(text, checks)))) return;
  throw new InputError(
    golden.some(({ id }) => outputs.has(id))
      ? `${name}: the output of every golden case is missing (null, blank, cut off or an error). Check the step that wrote it.`
      : `${name}: shares no id with the golden set, whose first is ${quote(golden[0].id)}. ${OUTPUT_FORMS}`,
  );
}
