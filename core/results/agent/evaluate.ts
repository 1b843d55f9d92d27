import { type Settings, settingsOf } from "../../cases/calls/options.ts";
import type { Case } from "../../cases/case.ts";
import { sectionDigest } from "../../cases/digests.ts";
import type { Definition } from "../../cases/schema.ts";
import { checkCalls } from "../../scorers/calls/check.ts";
import { reasonsIn } from "../../scorers/text.ts";
import type { Outcome } from "../../trials/checked_calls.ts";
import { exchangeOf } from "../../trials/exchanges.ts";
import type { Trial } from "../../trials/trial.ts";
import { aggregate } from "./aggregate.ts";
import type { CaseResult, ToolCallsResult } from "./result.ts";
/** Builds the agent section's result from its trials. Without trials there is none. */
export function toolCallsOf(
  answered: readonly { asked: Case; trial?: Trial }[],
  settings: Settings,
  isSingle: boolean,
): ToolCallsResult | undefined {
  if (answered.length === 0) return undefined;
  if (isSingle) return { ...answered[0].trial!.expected_calls!, settings, digest: sectionDigest(answered[0].asked) };
  const usual = JSON.stringify(settings);
  const results = answered.map(({ asked, trial }): CaseResult => {
    const own = asked.calls?.settings ?? settingsOf({ order: "lax" });
    const outcome = trial!.expected_calls ?? checkCalls(exchangeOf(trial!).calls, [], own);
    const result: CaseResult = {
      id: asked.id,
      trial: 1,
      tags: asked.tags,
      input: asked.question || undefined,
      ...outcome,
      settings: JSON.stringify(own) === usual ? undefined : own,
      digest: sectionDigest(asked),
    };
    if (trial!.checks!.length === 0) return result;
    const failures = reasonsIn(trial!.checks!);
    const failed = {
      passed: false,
      failures,
      summary: `${outcome.summary} ${failures[0]}`,
      ...outcome.steps.length === 0 && { score: 0 },
    };
    return { ...result, definition: asked.definition, ...failures.length > 0 && failed };
  });
  for (const trials of Map.groupBy(results, ({ id }) => id).values()) if (trials.length > 1) joinTrials(trials);
  return aggregate(results, settings);
}

/** Numbers the trials of one id, and gives each the tags of all. */
function joinTrials(trials: readonly CaseResult[]): void {
  const tags = [...new Set(trials.flatMap(({ tags = [] }) => tags))];
  trials.forEach((result, index) => {
    result.trial = index + 1;
    if (tags.length > 0) result.tags = tags;
  });
}

/** What each case of a stored result checked. Its steps and settings say that, unless it checked more than calls. */
export function definitionsIn(result: ToolCallsResult): Map<string, Definition> {
  const trials: (Outcome & Partial<CaseResult>)[] = result.cases ?? [result];
  return new Map(trials.map(({ id = "trace", definition, steps, settings = result.settings }) => [
    id,
    definition ?? { ...settings, expected_calls: steps.map(({ expected }) => expected) },
  ]));
}
