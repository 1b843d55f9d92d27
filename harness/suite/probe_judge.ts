import { InputError } from "../../core/base/error.ts";
import { pathSource } from "../../core/input/source.ts";
import { controlsFor, faultOn, KINDS } from "../../core/scorers/judge/controls.ts";
import type { Suite } from "../../core/suite/suite.ts";
import { usesControls } from "../providers/judge_variables.ts";
import { Harness } from "../run/harness.ts";
import type { Display } from "../run/progress.ts";
import { judgeOf } from "./section_run.ts";

/** Asks a suite's judge the controls of every kind, and records nothing. With controls off, it has only to vote. */
export async function probeJudge(suite: Partial<Suite>, openDisplay: () => Promise<Display>): Promise<string> {
  const { source = pathSource("-"), providers, run } = suite;
  using harness = new Harness({ source, providers, run, named: {}, noun: "run" }, { live: true }, {}, { openDisplay });
  const judge = await harness.judge(await judgeOf({ suite, harness }));
  const isTested = judge.settings.controls ?? usesControls();
  for (const kind of isTested ? KINDS : KINDS.slice(0, 1)) {
    const controls = controlsFor(kind).slice(0, isTested ? undefined : 1);
    const { answers: ballots } = await judge.ballots(controls);
    if (judge.error) throw new InputError(judge.error);
    const fault = (isTested || !ballots[0]!.vote) && faultOn(kind, controls, ballots);
    if (fault) throw new InputError(`the judge ${judge.name} ${fault}. Use a stronger judge.`);
  }
  return `${judge.name} ${isTested ? "passed its controls" : "votes, and was not tested"}`;
}
