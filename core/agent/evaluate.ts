import type { RunContext } from "../input/context.ts";
import { InputError, quote } from "../input/error.ts";
import type { Source } from "../input/source.ts";
import { mapGuarded } from "../matching/guard.ts";
import { digestOf } from "../stats/digest.ts";
import { aggregate } from "./aggregate.ts";
import { readCases, readTrial, type Trial } from "./cases.ts";
import { canFail, checkCalls } from "./check.ts";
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
  const results = cases.map((entry, index): CaseResult => {
    const { id } = entry, trial = (trials.get(id) ?? 0) + 1;
    trials.set(id, trial);
    const own = entry.settings === settings ? undefined : entry.settings;
    return { id, trial, ...outcomes[index], settings: own, digest: digestOfTrial(entry) };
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
  let current: string | undefined;
  try {
    return await mapGuarded(trials, ({ id, calls, expectations, settings }) => {
      current = id;
      return checkCalls(calls, expectations, settings);
    });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${source.name}: ${current === undefined ? "" : `case ${quote(current)}: `}${error.message}`);
  }
}

function digestOfTrial({ expectations, settings }: Trial): string {
  const { ignore, forbid } = settings;
  return digestOf([expectations.map(({ written }) => written), {
    ...settings,
    ignore: ignore.toSorted(),
    forbid: forbid.toSorted(),
  }]);
}
