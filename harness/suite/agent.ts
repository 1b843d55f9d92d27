import { allOrProblems, InputError, quote } from "../../core/base/error.ts";
import { count, someOf } from "../../core/base/text.ts";
import { settingsOf } from "../../core/cases/calls/options.ts";
import {
  type Case,
  type CaseDefaults,
  checksOnlyBans,
  compileCase,
  definitionOf,
  needsContext,
  readsResults,
} from "../../core/cases/case.ts";
import { sectionDigest } from "../../core/cases/digests.ts";
import { expectedIn, readCases, readExpected } from "../../core/cases/read.ts";
import type { RunContext } from "../../core/input/context.ts";
import type { Data } from "../../core/input/data.ts";
import { LIMITS } from "../../core/input/limits.ts";
import type { Source } from "../../core/input/source.ts";
import { located, problemsAt } from "../../core/input/validate.ts";
import { definitionsIn, toolCallsOf } from "../../core/results/agent/evaluate.ts";
import type { ToolCallsResult } from "../../core/results/agent/result.ts";
import { agent, type AgentJob } from "../../core/results/agent/section.ts";
import { hasOpenChecks } from "../../core/scorers/grade.ts";
import { isTarget } from "../../core/suite/live/targets.ts";
import { trialOf } from "../../core/trials/output_line.ts";
import { readTraceData, traceOf } from "../../core/trials/trace.ts";
import { lastAnswer } from "../../core/trials/traces/messages/message.ts";
import { withId } from "../../core/trials/traces/spans/spans.ts";
import { textCallFault } from "../../core/trials/traces/unknown_calls.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { type Profile, type Target, type Task, tasksOf } from "../run/work.ts";
import { saveAnswers } from "./saved.ts";
import { type Evaluation, offersOf, SectionRun, type SuiteRun } from "./section_run.ts";

/** The agent section: one target, whose answers are traces. */
export async function prepareAgent(job: AgentJob, run: SuiteRun): Promise<Evaluation<ToolCallsResult>> {
  const { context } = run;
  const settings = settingsOf(job);
  const live = isTarget(job.trace) ? job.trace.target : undefined;
  const traces = new Traces(job, context, run.baseline !== undefined);
  const defaults = { ...job, order: settings.order };
  const cases = job.cases
    ? await readCases(job.cases, {
      defaults,
      replacesIgnore: true,
      onTrace: (asked, trace) => traces.read(asked, trace),
      faultIn,
    }, context)
    : [await singleCase(job, defaults, traces)];

  function faultIn(asked: Case, hasTrace: boolean): string | undefined {
    if (!asked.definition.expected_calls && asked.checks.length === 0 && !asked.turns) {
      return 'no expected call. Give "expected" (in a sheet, expected_tool), or put [] there for none.';
    }
    const isLogged = hasTrace || !live;
    if (isLogged && asked.verify) return "verify needs a model's MCP server, and a logged trace has none. Remove it.";
    if (isLogged && asked.turns) return "a logged trace is not divided into turns. Check the whole conversation.";
    if (!hasTrace && !job.traces && !live) {
      return "trace: missing. Add it, or give an export with --traces (traces in a suite).";
    }
  }

  const lacking = cases.filter((asked) => !traces.has(asked));
  if ((job.traces || live) && lacking.length === 0) {
    const { name } = job.traces ?? job.cases!;
    throw new InputError(`${name}: no case would use it, as each has its own trace. Give them a traceId instead.`);
  }
  if (job.traces) await traces.pair(lacking, job.traces);
  const logs: Target = { kind: "file", label: "agent", id: "", digest: "", trialsOf: (asked) => traces.take(asked) };
  const file = (job.cases ?? job.expected!).name;
  const profile: Profile = { name: "agent", file, cases: live ? lacking : cases, reading: { gives: "trace" } };
  const target = live && await (await import("./targets.ts")).targetOf("agent.trace", live, profile, run);
  const section = await SectionRun.prepare(run, profile, [target ?? logs]);
  const { samples = run.suite.run?.repeats ?? 1 } = job;
  let tasks: Task[];

  async function evaluate(): Promise<ToolCallsResult | undefined> {
    const logged = tasksOf({ ...profile, cases: cases.filter((asked) => traces.has(asked)) }, [logs]);
    tasks = await section.ask([...logged, ...target ? tasksOf(profile, [target], { repeats: samples }) : []]);
    await saveAnswers(
      run,
      tasks,
      ({ asked, trial }) => trial!.given && { id: asked.id, output: trial!.given.trace ?? trial!.given.output },
    );
    const undecided = tasks.find(({ trial }) => hasOpenChecks(trial!));
    if (undecided) {
      const why = (await run.harness.usedJudge)?.error ?? undecided.trial!.judge_error;
      throw new InputError(`${file}: case ${quote(undecided.asked.id)} is undecided: ${why}`);
    }
    const unanswered = new Set(tasks.filter(({ trial }) => trial!.status === "infra_error").map(({ asked }) => asked));
    const unreadable = tasks.find(({ asked, target }) => target === logs && unanswered.has(asked));
    if (unreadable) {
      throw new InputError(`${file}: case ${quote(unreadable.asked.id)}: ${unreadable.trial!.errors.at(-1)}.`);
    }
    return resultOf(tasks.filter(({ asked }) => !unanswered.has(asked)));
  }

  function resultOf(answered: readonly Task[]): ToolCallsResult | undefined {
    if (answered.length === 0) return undefined;
    const [{ asked, trial }] = answered;
    return job.cases
      ? toolCallsOf(answered, settings)
      : { ...trial!.expected_calls!, settings, digest: sectionDigest(asked) };
  }

  return {
    offers: target && offersOf(cases, agent.gateMetric),
    run: evaluate,
    async askAgain(suspects): Promise<ToolCallsResult | undefined> {
      const fresh = await section.confirm(tasks, suspects.get("agent"), samples);
      return resultOf(fresh.filter(({ trial }) => trial!.status !== "infra_error"));
    },
    async rescore(baseline, edits): Promise<ToolCallsResult | undefined> {
      const stored = definitionsIn(baseline);
      const answered = tasks.map((task) => traces.withAnswer(task));
      return resultOf(await section.rescore(answered, (id) => stored.get(edits.get(id)!)));
    },
  };
}

async function singleCase(job: AgentJob, defaults: CaseDefaults, traces: Traces): Promise<Case> {
  let asked: Case | undefined;
  await allOrProblems([
    async () => {
      const data = await readExpected(job.expected!, traces.context);
      const definition = definitionOf({ expected_calls: expectedIn(data) }, defaults);
      asked = await compileCase({ id: "trace", input: undefined }, definition).catch((error) => {
        throw located(data, problemsAt([], error).map(({ path, message }) => ({ path: path.slice(1), message })));
      });
    },
    async () => traces.read(asked ?? await compileCase({ id: "trace", input: undefined }, {}), job.trace!),
  ]);
  return asked!;
}

/** The logged runs of the cases: each one's own, or those of an export. */
class Traces {
  readonly #trials = new Map<Case, Trial[]>();
  /** Only for the baseline's checks. In today's trial, `errorPattern` would take the model's own words for an outage. */
  readonly #uncheckedAnswers = new Map<Case, string | undefined>();
  /** Cases that choose traces from one span file come together, and whole logs are too large to keep. */
  #file: { name: string; data: Promise<Data> } | undefined;

  /** With `keepsResults`, answers and results stay though no case reads them, as the baseline's version of one may. */
  constructor(readonly job: AgentJob, readonly context: RunContext, readonly keepsResults: boolean) {}

  has(asked: Case): boolean {
    return this.#trials.has(asked);
  }

  /** Works once for each case. The trials are then dropped to save memory, as graded ones replace them. */
  take(asked: Case): Trial[] {
    const trials = this.#trials.get(asked)!;
    this.#trials.set(asked, []);
    return trials;
  }

  async read(asked: Case, trace: Data | Source): Promise<void> {
    const isFile = "kind" in trace;
    if (isFile && this.#file?.name !== trace.name) this.#file = { name: trace.name, data: readTraceData(trace) };
    const data = isFile ? await this.#file!.data : trace;
    const log = traceOf(data, { results: this.keepsResults || readsResults(asked) }, asked.traceId ?? this.job.traceId);
    const fault = textCallFault(log.calls, log.textCalls, asked);
    if (fault) throw fault;
    if (isFile) this.context.onRead?.(trace.name, `${count(log.calls.length, "call")} (${log.format})`);
    const answer = asked.checks.length > 0 ? lastAnswer(log.messages) ?? null : null;
    this.#trials.set(asked, [{ status: "ok", answer, errors: [], ...log.reported() }]);
    if (this.keepsResults && answer === null) this.#uncheckedAnswers.set(asked, lastAnswer(log.messages));
  }

  withAnswer(task: Task): Task {
    const answer = this.#uncheckedAnswers.get(task.asked);
    return answer ? { ...task, trial: { ...task.trial!, answer } } : task;
  }

  /** Pairs each case with the runs that have its `traceId`, or else its id. */
  async pair(cases: readonly Case[], source: Source): Promise<void> {
    const { readExport } = await import("../../core/trials/export.ts");
    // An answer also shows that an empty trace is no logger's failure.
    const readsText = (asked: Case): boolean => readsResults(asked) || asked.checks.length > 0 || checksOnlyBans(asked);
    const keepsResults = this.keepsResults || cases.some(readsText);
    const runs = await readExport(source, keepsResults, this.context);
    const problems = new Set<string>();
    const used = new Set<unknown>();
    for (const asked of cases) {
      const id = asked.traceId ?? asked.id;
      const own = withId(runs, id);
      used.add(own);
      if (!own) {
        const remedy = `Set its traceId to one of: ${someOf([...runs.keys()])}.`;
        problems.add(`${source.name}: no trace ${quote(id)} for case ${quote(asked.id)}. ${remedy}`);
      }
      const trials: Trial[] = [];
      for (const run of own ?? []) {
        const one = run instanceof InputError ? run : textCallFault(run.trace, run.textCalls, asked) ?? run;
        if (one instanceof InputError) {
          for (const problem of one.problems) problems.add(problem);
          continue;
        }
        const { answer, trace, hasReplied, passages } = one;
        // Passages that cannot be read make this an outage, which names its case.
        const beside = trialOf({ ...needsContext(asked) && passages, output: "" }, asked);
        trials.push({ ...beside, answer, trace, hasReplied });
      }
      this.#trials.set(asked, trials);
      if (problems.size >= LIMITS.problems) break;
    }
    if (problems.size > 0) throw new InputError([...problems]);
    this.context.onRead?.(source.name, `${count(runs.size, "trace id")}, ${used.size} paired with a case`);
  }
}
