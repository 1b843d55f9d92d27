import type { RunContext } from "../../input/context.ts";
import { InputError, quote } from "../../base/error.ts";
import type { Source } from "../../input/source.ts";
import { mapGuarded } from "../../matching/guard.ts";
import { aggregate } from "./aggregate.ts";
import { readCases, readTrial } from "./cases.ts";
import { canFail, checkCalls } from "./check.ts";
import { digestOfTrial } from "./digest.ts";
import type { AgentJob } from "./job.ts";
import { settingsOf } from "./options.ts";
import type { CaseResult, Outcome, ToolCallsResult } from "./result.ts";
import type { Trial } from "./trial.ts";

export async function evaluateAgent(job: AgentJob, context: RunContext): Promise<ToolCallsResult> {
  const settings = settingsOf(job);
  if (!job.cases) {
    const trial = await readTrial(job, context);
    const [outcome] = await checkAll([trial], job.expected!, (_, outcome) => outcome);
    return { ...outcome, settings, digest: digestOfTrial(trial) };
  }
  const results = await checkAll(readCases(job, settings, context), job.cases, (one, outcome): CaseResult => {
    const own = one.settings === settings ? undefined : one.settings;
    return { id: one.id, trial: 1, tags: one.tags, ...outcome, settings: own, digest: digestOfTrial(one) };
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

/** Checks each trial as it is read, so that only its result stays in memory. `resultOf` must have no effects. */
async function checkAll<One extends Trial & { id?: string }, Result>(
  trials: AsyncIterable<One> | Iterable<One>,
  source: Source,
  resultOf: (trial: One, outcome: Outcome) => Result,
): Promise<Result[]> {
  const placeOf = ({ id }: One): string => id === undefined ? source.name : `${source.name}: case ${quote(id)}`;
  const check = (trial: One): Result => resultOf(trial, checkCalls(trial.calls, trial.expectations, trial.settings));
  const results: Result[] = [];
  // These wait for one guard, which adds up each pattern's slow matches. The others should not pay for it.
  const guarded = new Map<One, number>();
  let canAnyFail = false;
  let position = 0;
  for await (const trial of trials) {
    canAnyFail ||= canFail(trial.expectations, trial.settings);
    try {
      if (mayRunAway(trial)) guarded.set(trial, position);
      else results[position] = check(trial);
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${placeOf(trial)}: ${error.message}`) : error;
    }
    position++;
  }
  if (!canAnyFail) {
    throw new InputError(
      `${source.name}: no trace could fail this check: nothing that is not ignored is expected, and other calls are ` +
        'allowed or ignored. Expect a call, or set forbid, maxCalls or "extra: fail".',
    );
  }
  if (guarded.size > 0) {
    mapGuarded([...guarded.keys()], (trial) => results[guarded.get(trial)!] = check(trial), placeOf);
  }
  return results;
}

function mayRunAway({ expectations, settings }: Trial): boolean {
  return settings.errorPattern !== undefined ||
    expectations.some(({ args }) => args.some(({ test }) => test.mayRunAway));
}
