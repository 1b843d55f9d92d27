import type { Criterion } from "../../cases/checks/check.ts";
import type { CompiledCheck } from "../../cases/checks/list.ts";
import type { JudgeSettings } from "../../llm/settings.ts";
import type { Complete } from "../../llm/types.ts";
import { mean } from "../../stats/basics.ts";
import { SCALE, type Trial } from "../../trials/trial.ts";
import { type Dimensions, scoreDimensions } from "./dimensions.ts";
import { voteOn } from "./pairs.ts";
import type { Material } from "./material.ts";
import { ruleOn } from "./ruling.ts";

/** What the judge is asked of one output: its checks, or else its dimensions. */
export interface Question {
  checks: readonly Pick<CompiledCheck, "criterion" | "not" | "extract">[];
  dimensions?: Dimensions;
}

/** An output whose right verdict is known. With a `rival`, the judge is asked which is better. */
export interface Example extends Material, Question {
  id: string;
  /** "pass" or "fail". Of a pair, "1" when `output` is the better, and "2" when `rival` is. */
  label: string;
  rival?: string;
}

/** `vote` is a label, "tie" or "order", or null if the reply was unusable. */
export interface Ballot {
  vote: string | null;
  /** May be empty where it agrees with the label. */
  reason: string;
}

const PAIR_VOTES = { baseline: "1", candidate: "2", tie: "tie", order: "order", unjudged: null };

/** A blank output, or one in which `extract` finds nothing, fails with no judge, and so shows nothing about one. */
export function reachesJudge({ output, rival, checks }: Example): boolean {
  if (rival !== undefined) return true;
  return output.trim() !== "" && checks.every(({ extract }) => !extract || extract.extract(output) !== undefined);
}

/** Asks as a run would, if the example `reachesJudge`. Dimensions pass with a mean above the middle of the scale. */
export async function ballotOn(example: Example, complete: Complete, judge: JudgeSettings): Promise<Ballot> {
  const { input, output, rival, dimensions } = example;
  if (rival !== undefined) {
    const { vote, reason } = await voteOn({ input, baseline: output, candidate: rival }, complete);
    return { vote: PAIR_VOTES[vote], reason: reason.replace("the baseline", "1").replace("the candidate", "2") };
  }
  if (dimensions) {
    const trial = { ...trialOf(example), question: input ?? "", scores: { [dimensions[0].name]: null } };
    const { scores, judge_error } = await scoreDimensions(complete, judge, dimensions, trial);
    if (!scores) return { vote: null, reason: judge_error! };
    const score = mean(Object.values(scores) as number[]);
    return { vote: score > (SCALE.lowest + SCALE.highest) / 2 ? "pass" : "fail", reason: `it scored ${score}` };
  }
  let reason = "";
  for (const { criterion, not, extract } of example.checks) {
    const part = extract?.extract(output) ?? output;
    const { value, problem } = await ruleOn(criterion!, { ...example, output: part }, complete, judge.temperature);
    if (!value) return { vote: null, reason: problem };
    const vote = value.holds === not ? "fail" : "pass";
    reason = vote === example.label ? "" : value.describe();
    if (vote === "fail") return { vote, reason };
  }
  return { vote: "pass", reason };
}

export function askedOnly(criterion: Criterion): Question {
  return { checks: [{ criterion, not: false }] };
}

export function trialOf({ output, context = [] }: Example): Trial {
  return { status: "ok", errors: [], answer: output, retrieved: context.map((text) => ({ text })) };
}
