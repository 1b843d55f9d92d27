import { demandsIn } from "../../core/cases/case.ts";
import { judgedOutputs, reviewId } from "../../core/results/runs/reviews.ts";
import { type Controls, controlsOf, faultOn, type Kind, KINDS } from "../../core/scorers/judge/controls.ts";
import type { Example, Question } from "../../core/scorers/judge/examples.ts";
import { readLabelled } from "../../core/scorers/judge/labels.ts";
import { withoutVotes } from "../../core/scorers/judge/votes.ts";
import type { GateTarget } from "../../core/scores/gates/settings.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { usesControls } from "../providers/judge_variables.ts";
import type { Harness } from "./harness.ts";
import type { Judge } from "./judge.ts";
import { dimensionNames, idOfTask, type Profile, type Task, type Work } from "./work.ts";

const REMEDY = "Use a stronger judge. judge.controls: false, or EVALSMITH_JUDGE_CONTROLS=false, skips this test";

/** Tests a judge before a run relies on it, and marks the trials that it votes on with the outcome. */
export class JudgeTrust {
  readonly #labels: Map<string, string>;
  #doubt: Trial["judge_doubt"];
  /** A sweep's spend is that of its rows, so the first of them bears the cost of the test. */
  #unbilled = 0;

  static async prepare(work: Work, harness: Harness): Promise<JudgeTrust> {
    const { context, access } = harness;
    const judge = await harness.judge(work.judge!);
    const { profiles } = work;
    const source = work.judge!.reviews;
    const reviews = source ? await readLabelled(source, { usual: onlyQuestion(profiles) }, context) : [];
    const used = new Set<Kind>(judgedChecks(profiles).flat().map(({ criterion }) => criterion!.kind));
    if (profiles.some(({ dimensions }) => dimensions?.length)) used.add("dimension");
    const controls = controlsOf(KINDS.filter((kind) => used.has(kind)), reviews);
    access.onControls?.(controls);
    return new JudgeTrust(judge, work, controls, reviews);
  }

  private constructor(readonly judge: Judge, readonly work: Work, readonly controls: Controls, reviews: Example[]) {
    this.#labels = new Map(reviews.map(({ id, output, checks, label }) => [keyOf(id, output, checks), label]));
  }

  /** Gives the refusal if it fails at a kind that `gates` rest on. With `failsCases`, every check is a gate. */
  async test(gates: readonly GateTarget[], failsCases: boolean): Promise<string | undefined> {
    const { judge, work } = this;
    if (!(work.judge!.controls ?? usesControls())) return;
    const dimensions = work.profiles.flatMap(dimensionNames);
    const isGated = (...names: string[]): boolean => gates.some(({ metric }) => names.includes(metric));
    for (const [kind, controls] of this.controls) {
      const { answers: ballots, cost } = await judge.ballots(controls, { mayBeUnrecorded: true });
      this.#unbilled += cost ?? 0;
      // The judge now refuses every request, so the run is incomplete, and a resume tests it again.
      if (judge.outage) return;
      const fault = faultOn(kind, controls, ballots);
      const text = `the judge ${judge.settings.id} ${fault ?? "was not tested, as the recording lacks its controls"}`;
      const decides = kind === "dimension" ? isGated("score", ...dimensions) : failsCases || isGated("pass_rate", kind);
      const stopsRun = Boolean(fault && decides);
      if (!fault && (this.#doubt || !ballots.includes(undefined))) continue;
      const failed = fault ? [...this.#doubt?.failed ?? [], kind] : [];
      this.#doubt = { text: stopsRun ? `${text}. ${REMEDY}` : text, failed };
      if (!judge.doubt?.stopsRun) judge.doubt = { text: this.#doubt.text, stopsRun };
      if (stopsRun) return this.#doubt.text;
    }
  }

  marked(task: Task, trial: Trial): Trial {
    const { asked, profile, index } = task;
    const row = { ...trial, ...idOfTask(task), question: asked.question, definition: asked.definition };
    const outputs = this.#labels.size > 0 && task.repeat === 1 && trial.checks ? judgedOutputs(row, asked) : [];
    const labels = outputs.map(({ id, output, checks }) => this.#labels.get(keyOf(id, output, checks)));
    const isReviewed = labels.length > 0 && !labels.includes(undefined);
    row.reviewed_pass = isReviewed ? !labels.includes("fail") && withoutVotes(trial, true).passed === true : undefined;
    // The rows of a sweep and of `cases` are in their results. A case may be scored again as the baseline had it.
    const isKept = this.judge.sharesVotes && profile.name !== "cases" && asked === profile.cases[index];
    if (isKept && task.repeat === 1) this.judge.rows.set(reviewId(row), row);
    const marked = { ...trial, judge_doubt: this.#doubt, reviewed_pass: row.reviewed_pass };
    if (this.#unbilled > 0) marked.earlier_cost_usd = (trial.earlier_cost_usd ?? 0) + this.#unbilled;
    this.#unbilled = 0;
    return marked;
  }
}

function keyOf(id: string, output: string, checks: Example["checks"]): string {
  return JSON.stringify([id, output, checks.map(({ criterion, not }) => [criterion, not])]);
}

/** The one thing that the judge is asked of every case, if there is one. */
function onlyQuestion(profiles: readonly Profile[]): Question | undefined {
  const judged = judgedChecks(profiles);
  if (new Set(judged.map((checks) => keyOf("", "", checks))).size === 1) return { checks: judged[0] };
  const dimensions = profiles.find(({ dimensions }) => dimensions?.length)?.dimensions;
  return dimensions && judged.length === 0 ? { checks: [], dimensions } : undefined;
}

/** The checks that need a judge, for each case or turn that has any. */
function judgedChecks(profiles: readonly Profile[]): Question["checks"][] {
  return profiles.flatMap(({ cases }) => cases.flatMap(demandsIn))
    .map(({ checks }) => checks.filter(({ criterion }) => criterion)).filter(({ length }) => length > 0);
}
