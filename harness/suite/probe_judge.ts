import { InputError } from "../../core/base/error.ts";
import { pathSource } from "../../core/input/source.ts";
import { type Controls, controlsOf, faultOn, KINDS } from "../../core/scorers/judge/controls.ts";
import type { Suite } from "../../core/suite/suite.ts";
import { usesControls } from "../providers/judge_variables.ts";
import { Harness } from "../run/harness.ts";
import type { Access } from "../run/settings.ts";
import { judgeOf } from "./section_run.ts";

/**
 * Tests a suite's judge as a run would, or on every kind where none is `used`, and records nothing. With controls off,
 * it has only to vote.
 */
export async function probeJudge(suite: Partial<Suite>, used: Controls, access: Access): Promise<string> {
  const { source = pathSource("-"), providers, run } = suite;
  using harness = new Harness({ source, providers, run, named: {}, noun: "run" }, { live: true }, {}, access);
  const judge = await harness.judge(await judgeOf({ suite, harness }));
  const isTested = judge.settings.controls ?? usesControls();
  for (const [kind, all] of new Map(used.length > 0 ? used : controlsOf(KINDS))) {
    const controls = isTested ? all : all.slice(0, 1);
    const { answers: ballots } = await judge.ballots(controls);
    if (judge.error) throw new InputError(judge.error);
    if (!isTested && ballots[0]!.vote) return `${judge.name} votes, and was not tested`;
    const fault = faultOn(kind, controls, ballots);
    if (fault) throw new InputError(`the judge ${judge.name} ${fault}. Use a stronger judge.`);
  }
  return `${judge.name} passed its controls`;
}
