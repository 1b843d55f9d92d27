import { join } from "node:path";
import { allOrProblems, InputError } from "../../core/base/error.ts";
import type { RunContext } from "../../core/input/context.ts";
import { folderOf, pathSource, type Source } from "../../core/input/source.ts";
import { UntrustedJudge } from "../../core/llm/failure.ts";
import { isJudgeAllowed } from "../../core/results/prompts/section.ts";
import { checksNothing } from "../../core/results/runs/gates.ts";
import { shardOf } from "../../core/results/runs/plan.ts";
import { rowMetric } from "../../core/results/runs/scores.ts";
import { SECTIONS, type Sections, tablesOf } from "../../core/results/table.ts";
import { requireOneSpelling, requireTag, tagsIn } from "../../core/scores/gates/apply.ts";
import type { Gate } from "../../core/scores/gates/settings.ts";
import type { Section } from "../../core/scores/section.ts";
import { metricIn, type ScoreTable } from "../../core/scores/table.ts";
import { conclude } from "../../core/suite/conclude.ts";
import { type LiveResult, targetTally } from "../../core/suite/live/result.ts";
import type { WrittenTarget } from "../../core/suite/live/target_schema.ts";
import { describeTarget } from "../../core/suite/live/targets.ts";
import type { Result } from "../../core/suite/result.ts";
import type { Address, ServerSettings } from "../../core/suite/servers.ts";
import { type Jobs, type Suite, targetsIn } from "../../core/suite/suite.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { Harness } from "../run/harness.ts";
import type { Access } from "../run/settings.ts";
import { description } from "../run/work.ts";
import type { Evaluation, SuiteOptions, SuiteRun } from "./section_run.ts";

type Prepare = (job: never, run: SuiteRun) => Promise<Evaluation<unknown>>;

/** Each section's code loads only if the suite has it. */
const SECTION_CODE: Record<keyof Jobs, () => Promise<Prepare>> = {
  cases: async () => (await import("./cases.ts")).prepareCases,
  retrieval: async () => (await import("./retrieval.ts")).prepareRetrieval,
  compare: async () => (await import("./retrieval.ts")).prepareComparison,
  agent: async () => (await import("./agent.ts")).prepareAgent,
  prompts: async () => (await import("./prompts.ts")).preparePrompts,
  agreement: async () => (await import("./agreement.ts")).prepareAgreement,
};

/** Who started a run. */
export interface Starter extends Access {
  options?: SuiteOptions;
  /** Told of a runs file that a resume has work to do on. */
  onUnfinished?(path: string): void;
}

/** The one way in which every interface runs a suite. */
export async function runSuite(
  suite: Suite,
  given: RunContext = {},
  { options = {}, onUnfinished, ...access }: Starter = {},
): Promise<Result> {
  requireAllowed(suite, options, access.openDisplay !== undefined, given);
  const filesRead: string[] = [];
  const onRead = (name: string, description: string): void => {
    filesRead.push(name);
    given.onRead?.(name, description);
  };
  const context = { ...given, onRead, pastReads: new Map() };
  using harness = await harnessFor(suite, options, context, access);
  await using resources = new AsyncDisposableStack();
  const run: SuiteRun = { suite, options, context, harness, asked: new Map(), resources };

  // Before the work, so that a missing baseline costs nothing. A shard uses it only to find its suspects.
  const isPart = options.shard !== undefined && shardOf(options.shard).count > 1;
  const hasBaseline = suite.baseline || suite.failOnDrop.length > 0 || suite.retrieval?.baselineRun;
  if (isPart ? typeof suite.baseline === "object" : hasBaseline) {
    run.baseline = await (await import("./baseline.ts")).loadBaseline(suite, context);
  }

  // Files first, so that a fault in one costs no call.
  const evaluations = new Map<string, Evaluation>();
  const parts = new Map<string, unknown>();
  const present = SECTIONS.filter(({ key }) => Reflect.get(suite, key));
  await allOrProblems(present.map(({ key, resultKey }) => async () => {
    const evaluation = await (await SECTION_CODE[key as keyof Jobs]())(Reflect.get(suite, key) as never, run);
    evaluations.set(resultKey, evaluation);
    const onlyReads = !evaluation.offers && !(context.onlyValidates && await harness.usedJudge);
    if (onlyReads) parts.set(resultKey, await partOf(evaluation));
  }));
  const waiting = [...evaluations].filter(([key]) => !parts.has(key));
  requireGateable(suite, tablesOf(Object.fromEntries(parts)), waiting.map(([, { offers }]) => offers));
  if (options.save !== undefined) (await import("./saved.ts")).checkSaveFolder(options.save, suite, filesRead);
  if (context.onlyValidates) return conclude(suite.name, Object.fromEntries(parts), []);
  for (const [key, evaluation] of waiting) parts.set(key, await partOf(evaluation));

  const sections: Sections = Object.fromEntries(
    present.map(({ resultKey }) => [resultKey, parts.get(resultKey)]).filter(([, part]) => part),
  );
  const isOutage = ([, { status }]: [string, Trial]): boolean => status === "infra_error";
  const down = [...run.asked].flatMap(([{ label }, trials]) => trials.some(isOutage) ? label : []);
  const hadOutage = ({ key, resultKey }: Section): boolean =>
    !(resultKey in sections) || targetsIn(suite).some(({ section, name }) => section === key && down.includes(name));
  // A gate on the cases that happened to be answered would mean nothing.
  const unanswered = present.filter(hadOutage);
  const isOpen = ({ metric }: Gate): boolean =>
    unanswered.some((section) => section.key === "cases" || section.gateMetric(metric));
  const isWhole = unanswered.length === 0 && !sections.cases?.problem && !isPart;
  const baseline = isWhole ? await run.baseline?.compare(sections, evaluations) : undefined;
  if (run.unfinished) onUnfinished?.(run.unfinished);
  return conclude(suite.name, sections, suite.gates.filter((gate) => !isOpen(gate)), baseline, await liveResultOf(run));
}

/** A section whose judge is refused has no part. The run's `live` says why. */
function partOf(evaluation: Evaluation): Promise<unknown> {
  return evaluation.run().catch((error) => {
    if (!(error instanceof UntrustedJudge)) throw error;
  });
}

/** Without --live only a model may be used, through its recording. Any other target could have changed unseen. */
function requireAllowed(suite: Suite, options: SuiteOptions, canReplay: boolean, { onlyValidates }: RunContext): void {
  const stray = (["outdir", "resume", "shard", "margin"] as const).find((flag) =>
    options[flag] !== undefined && !(flag === "margin" && suite.compare)
  );
  if (stray && !suite.cases) {
    throw new InputError(`--${stray} applies to a suite's own "cases", and this has none. Leave it out.`);
  }
  if (options.margin !== undefined && !(options.margin > 0)) throw new InputError("--margin must be above 0.");
  if (options.live || onlyValidates) return;
  const scorers = scorersIn(suite).map(([name, target]) => ({ name: `the scorer ${name}`, target }));
  const refused = [...targetsIn(suite), ...scorers].filter(({ target }) =>
    !canReplay || !("model" in target) || target.mcp
  );
  if (refused.length === 0) return;
  throw new InputError(
    refused.map(({ name, target }) =>
      `${name} would run ${describeTarget(target)}. Only "evalsmith run --live" does that ` +
      "(in the action, live: true; for an assistant, evalsmith mcp --live)."
    ),
  );
}

/** The scorers that would run. */
function scorersIn({ scorers = {}, cases, agreement }: Suite): [string, WrittenTarget][] {
  return Object.entries(scorers).filter(([name]) => cases || name === agreement?.check);
}

async function harnessFor(
  suite: Suite,
  options: SuiteOptions,
  context: RunContext,
  access: Access,
): Promise<Harness> {
  const source = suite.source ?? suite.prompts?.golden ?? suite.agent?.cases ?? suite.agreement?.labels ??
    pathSource("-");
  const written = targetsIn(suite).map(({ target }) => target);
  const servers = written.flatMap((target) => "model" in target && target.mcp || []);
  const named = {
    targets: [written.filter((target) => !("model" in target)), Object.fromEntries(scorersIn(suite))],
    mcp: [servers, await Promise.all(servers.map((server) => listedServers(server, source)))],
  };
  const recording = options.recording ?? join(folderOf(source), "recordings");
  const allowsJudge = access.hasDirectJudge || (suite.prompts && isJudgeAllowed(suite.prompts.judge));
  const settings = { ...suite, source, named, noun: "run" } as const;
  return new Harness(settings, { ...options, recording }, context, { ...access, allowsJudge });
}

/** A host's config may hold secrets too. A fault in it is reported with its target's other faults. */
async function listedServers({ config, servers }: ServerSettings, source: Source): Promise<Address[] | undefined> {
  if (!config) return undefined;
  const { readClientConfig } = await import("../servers/client_config.ts");
  return readClientConfig(source, config, servers).catch((error) => {
    if (error instanceof InputError) return undefined;
    throw error;
  });
}

/** Finds a gate on a metric or a tag that no section has, before the first call. */
function requireGateable(suite: Suite, tables: readonly ScoreTable[], waiting: readonly Evaluation["offers"][]): void {
  if (waiting.length === 0 || waiting.includes(undefined)) return;
  for (const gate of [...suite.gates, ...suite.failOnDrop]) {
    const measuring = tables.filter((table) => !table.takesNoGates && metricIn(table, gate.metric));
    const offering = waiting.filter((offers) => offers!.has(gate.metric));
    if (measuring.length + offering.length === 0) throw checksNothing(rowMetric(gate.metric));
    const tags = [...tagsIn(measuring), ...offering.flatMap((offers) => offers!.tags)];
    requireTag(gate, tags);
    requireOneSpelling(gate, tags);
  }
}

async function liveResultOf({ asked, harness }: SuiteRun): Promise<LiveResult | undefined> {
  const targets = [...asked].map(([target, trials]) => targetTally(target.label, description(target), trials));
  const judge = await harness.usedJudge;
  // A judge that gave no reply is left out of the table.
  if (judge?.replies.length) {
    targets.push(targetTally("judge", `the model ${judge.settings.id}`, judge.replies.map((reply) => ["", reply])));
  }
  return targets.length === 0 && !judge?.doubt ? undefined : { targets, ...judge?.findings };
}
