import { allOrProblems, quote } from "../../base/error.ts";
import type { RunContext } from "../../input/context.ts";
import { mapGuarded } from "../../matching/guard.ts";
import { checkSide, newlyFailed } from "./check_side.ts";
import type { GoldenCase } from "./golden.ts";
import { isJudgeAllowed, type PromptsJob } from "./job.ts";
import type { Outputs } from "./outputs.ts";
import type { CheckedCase } from "./regression.ts";
import type { ModelChecks } from "./result.ts";

type Sides = Record<"baseline" | "candidate", Outputs>;
type Job = Record<"golden" | keyof Sides, { name: string }> & Pick<PromptsJob, "judge">;

/** Runs every check on both sides, asking the judge for those that need it. */
export async function checkCases(
  cases: readonly GoldenCase[],
  sides: Sides,
  job: Job,
  context: RunContext,
): Promise<{ checked: CheckedCase[]; modelChecks?: ModelChecks }> {
  const modelChecks = await askModelChecks(cases, sides, job, context);
  const checked = mapGuarded(
    cases,
    ({ id, input, tags, digest, checks }): CheckedCase => {
      const before = sides.baseline.get(id) ?? [];
      const after = sides.candidate.get(id) ?? [];
      const one = { id, input, tags, digest, baseline: checkSide(before, checks), candidate: checkSide(after, checks) };
      const added = newlyFailed(one, before, after, checks);
      return added ? { ...one, newlyFailed: added } : one;
    },
    ({ id }) => `${job.golden.name}: case ${quote(id)}`,
  );
  return { checked, modelChecks };
}

async function askModelChecks(
  cases: readonly GoldenCase[],
  sides: Sides,
  job: Job,
  context: RunContext,
): Promise<ModelChecks | undefined> {
  const judged = cases.filter(({ checks }) => checks.some(({ criterion }) => criterion));
  if (judged.length === 0) return undefined;
  const { addRulings, judgeForChecks, mattersIn } = await import("./judge/rulings.ts");
  const matters = await allOrProblems([
    () => mattersIn(judged, sides.baseline, job.baseline.name),
    () => mattersIn(judged, sides.candidate, job.candidate.name),
  ]);
  if (context.onlyValidates) {
    context.onRead?.("judge", `${(await import("./judge/connect.ts")).judgeName()}, not called`);
    return undefined;
  }
  return await addRulings(matters.flat(), await judgeForChecks(isJudgeAllowed(job.judge), context, job.golden.name));
}
