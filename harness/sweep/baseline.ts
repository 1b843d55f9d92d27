import { tagsOf } from "../../core/input/fields.ts";
import { writeAtomically } from "../../core/report/write.ts";
import { type Questions, requireComparable, requireMeasurable } from "../../core/sections/sweep/baseline/forecast.ts";
import { type Baseline, profileIn } from "../../core/sections/sweep/baseline/snapshot.ts";
import { takeSnapshot } from "../../core/sections/sweep/baseline/take_snapshot.ts";
import type { Plan } from "../../core/sections/sweep/plan.ts";
import type { Collected } from "../../core/sections/sweep/row_index.ts";
import { questionDigest } from "../../core/sections/sweep/row_summary.ts";
import { inPieces, linesOf } from "../../core/sections/sweep/runs_reader.ts";
import { baselineChoice, readBaseline } from "../../core/sections/sweep/stored.ts";
import type { Work } from "./planning.ts";
import { hasChecks } from "./questions.ts";

/** Reads `--baseline`, or else takes the `inherited` one, and refuses gates that could never be decided. */
export async function baselineFor(
  flag: string | undefined,
  { plan, profiles }: Work,
  inherited?: Baseline,
): Promise<Baseline | undefined> {
  const baseline = await readBaseline(baselineChoice(flag)) ?? inherited;
  const questionsOf = (name: string): Questions =>
    profiles.find((profile) => profile.name === name)!.questions.map((one) => ({
      id: one.id,
      digest: questionDigest({ question: one.question, expectation: one.expectation, checks_digest: one.checksDigest }),
      tags: tagsOf(one),
      lacks: [...hasChecks(one) ? [] : ["pass_rate"], ...one.snippets ? [] : ["context_recall"]],
    }));
  requireMeasurable(plan, questionsOf);
  if (baseline || plan.drop_gates) requireComparable(baseline, plan, questionsOf);
  return baseline;
}

/** The same for stored answers that are to be judged again under `plan`. A shard's are compared only when merged. */
export async function baselineForStored(
  flag: string | undefined,
  plan: Plan,
  stored: Collected,
): Promise<Baseline | undefined> {
  const baseline = await readBaseline(baselineChoice(flag));
  const isPart = baseline !== undefined && (plan.shard?.count ?? 1) > 1;
  if (isPart || !(baseline || plan.drop_gates)) return baseline;
  const answered = takeSnapshot(stored, "");
  requireComparable(baseline, plan, (name) => profileIn(answered, name)!.questions);
  return baseline;
}

/** Adds the baseline to the last row of a compacted runs file, which then gives its verdict by itself. */
export async function storeBaseline(path: string, baseline: Baseline): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    let last: string | undefined;
    for await (const { text } of linesOf({ kind: "file", name: path, path })) {
      if (text === "") continue;
      if (last !== undefined) yield last;
      last = text;
    }
    if (last !== undefined) yield `${last.slice(0, -1)},"baseline":${JSON.stringify(baseline)}}`;
  }
  await writeAtomically(path, inPieces(lines()));
}
