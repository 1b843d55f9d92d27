import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import { count } from "../../core/base/text.ts";
import { agreementOf, type AgreementResult, type Poll } from "../../core/results/agreement/result.ts";
import { agreement, type AgreementJob } from "../../core/results/agreement/section.ts";
import { askedOnly, type Question, reachesJudge, trialOf } from "../../core/scorers/judge/examples.ts";
import { readLabelled } from "../../core/scorers/judge/labels.ts";
import { providerOf } from "../providers/judge_variables.ts";
import { Judge } from "../run/judge.ts";
import { Progress } from "../run/progress.ts";
import { askScorer, requestFor } from "../run/scorers.ts";
import { type Evaluation, judgeOf, offersOf, type SuiteRun } from "./section_run.ts";

const NO_CHECKS = { checks: [] };

/** The agreement section: each judge, or one of the user's scorers, votes on outputs that people have labelled. */
export async function prepareAgreement(job: AgreementJob, run: SuiteRun): Promise<Evaluation<AgreementResult>> {
  const { check, rubric, pairs } = job;
  const { scorers = {} } = run.suite;
  const scorer = check !== undefined && Object.hasOwn(scorers, check) ? scorers[check] : undefined;
  if (check !== undefined && !scorer && check !== "grounded" && check !== "correct") {
    const known = ["grounded", "correct", ...Object.keys(scorers)];
    throw new InputError(`unknown check ${quote(check)}. ${suggest(check, known)} A scorer's name needs --config.`);
  }
  if (scorer && job.judges) throw new InputError(`the scorer ${check} asks no judge model. Leave the judges out.`);
  const labelled = await readLabelled(job.labels, { ...job, asked: scorer ? NO_CHECKS : askedBy(job) }, run.context);
  const examples = scorer ? labelled : labelled.filter(reachesJudge);
  if (examples.length === 0) {
    throw new InputError(`${job.labels.name}: every output is blank, so no judge would be asked. Add some with text.`);
  }
  const session = await run.harness.session();
  const blanks = labelled.length - examples.length;
  if (blanks > 0) {
    session.display.note(`note: left out ${count(blanks, "blank output")}, which no judge is asked about.`);
  }
  const judges = scorer ? [] : await judgesOf(job, run);
  const measured = check ?? (rubric ? `the rubric ${quote(rubric)}` : pairs ? "pairs" : "their own checks");

  async function poll(judge: Judge): Promise<Poll> {
    using progress = run.options.live ? new Progress(examples.length, session.costCap, session.display) : undefined;
    const { answers: ballots, cost } = await judge.ballots(examples, { progress });
    const { id } = judge.settings;
    run.asked.set(
      { ...judge.settings, kind: "model", label: id, digest: "" },
      judge.replies.map((reply) => ["", reply]),
    );
    const isReplayed = judge.replies.some(({ n_replayed }) => n_replayed);
    const isMute = ballots.every((ballot) => !ballot?.vote);
    const problem = judge.error ?? (isMute ? `${id} gave no vote: ${ballots[0]!.reason}` : undefined);
    return { model: id, ballots, cost: isReplayed ? null : cost, problem };
  }

  async function pollScorer(name: string): Promise<Poll> {
    const requests = examples.map((one) => requestFor({ id: one.id, input: one.input }, trialOf(one)));
    const marks = await askScorer(name, scorer!, requests, session);
    const ballots = marks.map(({ value }) =>
      value &&
      { vote: value.pass ?? value.score >= 0.5 ? "pass" : "fail", reason: value.reason ?? `it scored ${value.score}` }
    );
    const problem = marks.find(({ problem }) => problem)?.problem;
    return { model: name, ballots, cost: null, problem: problem && `the scorer ${name} failed: ${problem}` };
  }

  return {
    offers: offersOf([], agreement.gateMetric),
    async run(): Promise<AgreementResult> {
      const polls = scorer ? [await pollScorer(check!)] : [];
      for (const judge of judges) polls.push(await poll(judge));
      return agreementOf(measured, examples, polls);
    },
  };
}

function askedBy({ check, rubric, pairs }: AgreementJob): Question | "correct" | undefined {
  if (pairs) return NO_CHECKS;
  if (rubric) return askedOnly({ kind: "rubric", text: rubric });
  if (check === "grounded") return askedOnly({ kind: check });
  return check ? "correct" : undefined;
}

/** A listed judge that names no provider is served where the suite's own judge is. */
async function judgesOf({ judges }: AgreementJob, run: SuiteRun): Promise<Judge[]> {
  const own = await judgeOf(run);
  const refuse = (message: string): never => {
    throw new InputError(`agreement.judges: ${message}`);
  };
  const all = judges?.map(({ provider, ...model }) => ({
    ...own,
    ...model,
    provider: provider ? providerOf(provider, run.suite.providers ?? {}, refuse) : own.provider,
  })) ?? [own];
  const session = await run.harness.session();
  await session.connect(all);
  return await Promise.all(all.map((settings) => Judge.recorded(settings, session)));
}
