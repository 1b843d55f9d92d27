import { count } from "../../base/text.ts";
import { type Settings, settingsOf } from "../../cases/calls/options.ts";
import type { Case } from "../../cases/case.ts";
import { sectionDigest } from "../../cases/digests.ts";
import type { Definition } from "../../cases/schema.ts";
import { checkCalls } from "../../scorers/calls/check.ts";
import { hasOnlyIgnoredSteps } from "../../scorers/calls/findings.ts";
import { reasonsIn } from "../../scorers/text.ts";
import { mean } from "../../stats/basics.ts";
import { passHatK } from "../../stats/pass_hat_k.ts";
import { groupedWilson } from "../../stats/wilson.ts";
import type { Outcome } from "../../trials/checked_calls.ts";
import { exchangeOf } from "../../trials/exchanges.ts";
import type { Trial } from "../../trials/trial.ts";
import type { CaseResult, ToolCallsResult } from "./result.ts";
import { isForbidden, tallyOf, trialsById } from "./scores.ts";

/** The agent section's result for a list of cases, which is not empty. */
export function toolCallsOf(answered: readonly { asked: Case; trial?: Trial }[], settings: Settings): ToolCallsResult {
  const usual = JSON.stringify(settings);
  const cases = answered.map(({ asked, trial }) => caseResultOf(asked, trial!, usual));
  const groups = trialsById(cases);
  for (const trials of groups) if (trials.length > 1) joinTrials(trials);
  const tallies = groups.map(tallyOf);
  const total = (amountOf: (result: CaseResult) => number | boolean): number =>
    cases.reduce((sum, result) => sum + Number(amountOf(result)), 0);
  const passes = total(({ passed }) => passed);
  const forbidden = total(isForbidden);
  const ignored = total(hasOnlyIgnoredSteps);
  const grouping = groups.length < cases.length ? `, over ${count(groups.length, "id")}` : "";
  const warning = forbidden > 0 ? `; ${forbidden} called a forbidden tool` : "";
  return {
    passed: passes === cases.length,
    order: settings.order,
    score: mean(cases.map(({ score }) => score)),
    matched: total(({ matched }) => matched),
    callCount: total(({ callCount }) => callCount),
    steps: [],
    unexpected: [],
    forbidden: [],
    calls: [],
    summary: `${passes} of ${count(cases.length, "tool-call case")} passed${grouping}${warning}.`,
    settings,
    caseCounts: { ids: groups.length, failed: cases.length - passes, forbidden, ...ignored > 0 && { ignored } },
    passRate: passes / cases.length,
    passRateInterval: groupedWilson(tallies),
    passHatK: Object.fromEntries(passHatK(tallies).map((value, index) => [index + 1, value])),
    cases,
  };
}

/** `usual` is the JSON of the section's settings. */
function caseResultOf(asked: Case, trial: Trial, usual: string): CaseResult {
  const settings = asked.calls?.settings ?? settingsOf({ order: "lax" });
  const outcome = trial.expected_calls ?? checkCalls(exchangeOf(trial).calls, [], settings);
  const result: CaseResult = {
    id: asked.id,
    trial: 1,
    tags: asked.tags,
    input: asked.question || undefined,
    ...outcome,
    settings: JSON.stringify(settings) === usual ? undefined : settings,
    digest: sectionDigest(asked),
  };
  if (trial.checks!.length > 0) result.definition = asked.definition;
  const failures = reasonsIn(trial.checks!);
  if (failures.length === 0) return result;
  const score = outcome.steps.length > 0 ? outcome.score : 0;
  return { ...result, passed: false, score, failures, summary: `${outcome.summary} ${failures[0]}` };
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
