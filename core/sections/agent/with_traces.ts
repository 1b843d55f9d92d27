import { InputError, quote } from "../../base/error.ts";
import { count, someOf } from "../../base/text.ts";
import type { RunContext } from "../../input/context.ts";
import { LIMITS } from "../../input/limits.ts";
import type { Source } from "../../input/source.ts";
import { readExport, runsWithId } from "./export.ts";
import type { Case, WrittenCase } from "./trial.ts";

/** Pairs each case that has no trace with the runs that have its `traceId`, or else its id. */
export async function withTraces(cases: readonly WrittenCase[], source: Source, context: RunContext): Promise<Case[]> {
  if (cases.every(({ calls }) => calls)) {
    throw new InputError(
      `${source.name}: no case would use it, as each has its own trace. Give them a traceId instead.`,
    );
  }
  const runs = await readExport(source, cases.some(({ settings }) => settings.errorPattern !== undefined), context);
  const problems = new Set<string>();
  const pairs = new Set<string>();
  const used = new Set<unknown>();
  const known = someOf([...runs.keys()]);
  const paired = cases.flatMap((one): Case[] => {
    if (one.calls) return [one as Case];
    const id = one.traceId ?? one.id;
    const trials = runsWithId(runs, id);
    const pair = JSON.stringify([one.id, id]);
    if (!trials) {
      problems.add(
        `${source.name}: no trace ${quote(id)} for case ${quote(one.id)}. Set its traceId to one of: ${known}.`,
      );
    } else if (pairs.has(pair)) {
      problems.add(
        `${source.name}: case ${quote(one.id)} takes trace ${quote(id)} twice. List it once for each trace.`,
      );
    }
    pairs.add(pair);
    used.add(trials);
    return (trials ?? []).flatMap((calls) => {
      if (!(calls instanceof InputError)) return [{ ...one, calls }];
      for (const problem of calls.problems) problems.add(problem);
      return [];
    });
  });
  if (problems.size > 0) throw new InputError([...problems].slice(0, LIMITS.problems));
  context.onRead?.(source.name, `${count(runs.size, "trace id")}, ${used.size} paired with a case`);
  return paired;
}
