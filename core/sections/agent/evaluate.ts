import type { RunContext } from "../../input/context.ts";
import { InputError, quote } from "../../base/error.ts";
import type { Source } from "../../input/source.ts";
import { mapGuarded } from "../../matching/guard.ts";
import { aggregate } from "./aggregate.ts";
import { readCases, readTrial, type Trial } from "./cases.ts";
import { canFail, checkCalls } from "./check.ts";
import { digestOfTrial } from "./digest.ts";
import type { AgentJob } from "./job.ts";
import { settingsOf } from "./options.ts";
import type { CaseResult, Outcome, ToolCallsResult } from "./result.ts";

export async function evaluateAgent(job: AgentJob, context: RunContext): Promise<ToolCallsResult> {
  const settings = settingsOf(job);
  if (!job.cases) {
    const trial = await readTrial(job, context);
    const [outcome] = await checkAll([trial], job.expected!);
    return { ...outcome, settings, digest: digestOfTrial(trial) };
  }
  const cases = await readCases(job, settings, context);
  const outcomes = await checkAll(cases, job.cases);
  const trials = new Map<string, number>();
  const tagsById = new Map<string, string[]>();
  for (const { id, tags } of cases) if (tags) tagsById.set(id, [...new Set([...tagsById.get(id) ?? [], ...tags])]);
  const results = cases.map((entry, index): CaseResult => {
    const { id } = entry, trial = (trials.get(id) ?? 0) + 1;
    trials.set(id, trial);
    const own = entry.settings === settings ? undefined : entry.settings;
    return { id, trial, tags: tagsById.get(id), ...outcomes[index], settings: own, digest: digestOfTrial(entry) };
  });
  return aggregate(results, settings);
}

async function checkAll(trials: readonly (Trial & { id?: string })[], source: Source): Promise<Outcome[]> {
  if (!trials.some(({ expectations, settings }) => canFail(expectations, settings))) {
    throw new InputError(
      `${source.name}: no trace could fail this check: nothing that is not ignored is expected, and other calls are ` +
        'allowed or ignored. Expect a call, or set forbid, maxCalls or "extra: fail".',
    );
  }
  const placeOf = ({ id }: { id?: string }): string =>
    id === undefined ? source.name : `${source.name}: case ${quote(id)}`;
  const check = ({ calls, expectations, settings }: Trial): Outcome => checkCalls(calls, expectations, settings);
  // The guard starts slow work over again, which a long trace without patterns should not pay for.
  if (trials.some(mayRunAway)) return await mapGuarded(trials, check, placeOf);
  return trials.map((trial) => {
    try {
      return check(trial);
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${placeOf(trial)}: ${error.message}`) : error;
    }
  });
}

function mayRunAway({ expectations, settings }: Trial): boolean {
  return settings.errorPattern !== undefined ||
    expectations.some(({ args }) => args.some(({ test }) => test.mayRunAway));
}
