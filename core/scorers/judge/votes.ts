import type { Case, Demands } from "../../cases/case.ts";
import type { Criterion } from "../../cases/checks/check.ts";
import { type CheckResult, SCALE, type Trial, type TrialTurn } from "../../trials/trial.ts";
import { hasOpenChecks, settle } from "../grade.ts";
import { resultOf } from "../text.ts";
import { finalAnswer, type Material, materialOf } from "./material.ts";
import type { Ruling } from "./ruling.ts";

/** Has the judge decide one check on one output. */
type Rule = (criterion: Criterion, material: Material) => Promise<Ruling>;

/** The trial with the judge's votes on its open checks. A check that got none says why. Throws what `rule` throws. */
export async function withVotes(asked: Case, trial: Trial, rule: Rule): Promise<Trial> {
  const voted = async (results: readonly CheckResult[], { checks }: Demands, turn?: number): Promise<CheckResult[]> => {
    const decided = [...results];
    for (const [index, { by_judge, passed, type }] of results.entries()) {
      if (!by_judge || passed !== null) continue;
      const material = materialOf(asked.question, trial, turn);
      material.output = checks[index].extract?.extract(material.output) ?? material.output;
      const { value, problem } = await rule(checks[index].criterion!, material);
      decided[index] = {
        ...value ? resultOf(checks[index], value) : { type, passed, reason: `${type}: ${problem}` },
        by_judge,
      };
    }
    return decided;
  };
  const turns: TrialTurn[] = [];
  for (const [index, turn] of trial.turns?.entries() ?? []) {
    turns.push({ ...turn, checks: await voted(turn.checks, asked.turns![index], index) });
  }
  const checks = await voted(trial.checks!, asked);
  return settle({ ...trial, checks, turns: trial.turns && turns });
}

/** Whether the judge has voted on any of the trial's checks, or is to. */
export function hasVotes(trial: Trial): boolean {
  return trial.status === "ok" &&
    [trial, ...trial.turns ?? []].some(({ checks }) => checks?.some(({ by_judge }) => by_judge));
}

/** The trial with its votes taken back, to be judged again, or with each replaced by `passed`. */
export function withoutVotes(trial: Trial, passed: boolean | null = null): Trial {
  if (!hasVotes(trial)) return trial;
  const replaced = (checks: CheckResult[] = []): CheckResult[] =>
    checks.map((one) => one.by_judge ? { type: one.type, passed, by_judge: true } : one);
  const turns = trial.turns?.map((turn) => ({ ...turn, checks: replaced(turn.checks) }));
  return settle({ ...trial, checks: replaced(trial.checks), turns });
}

/** A trial's marks before any judge has seen it. One with no answer and no call needs no judge. */
export function unjudged(trial: Trial, dimensions: readonly string[], hasJudge: boolean): Partial<Trial> {
  const isScored = hasJudge && dimensions.length > 0 && trial.status !== "infra_error";
  const isMute = !finalAnswer(trial.answer).trim() && !trial.turns && !(trial.trace ?? trial.calls)?.length;
  const score = isScored && (trial.status === "model_error" || isMute) ? SCALE.lowest : null;
  return {
    judge_cost_usd: null,
    scores: Object.fromEntries(dimensions.map((name) => [name, score])),
    judging: hasOpenChecks(trial) || (isScored && score === null) ? "pending" : isScored ? "done" : "off",
    judge_reasons: {},
    judge_replies: [],
    judge_error: null,
    judge_dropped_params: undefined,
    judge_doubt: undefined,
    reviewed_pass: undefined,
  };
}
