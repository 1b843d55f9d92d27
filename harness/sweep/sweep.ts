import { InputError } from "../../core/base/error.ts";
import type { Report } from "../../core/base/report.ts";
import { count } from "../../core/base/text.ts";
import { pathSource } from "../../core/input/source.ts";
import type { Caller } from "../../core/llm/settings.ts";
import { setupChanges, toolChanges } from "../../core/results/runs/baseline/changes.ts";
import { changedToolsText } from "../../core/results/runs/baseline/describe.ts";
import type { Baseline, Snapshot } from "../../core/results/runs/baseline/snapshot.ts";
import { completenessOf } from "../../core/results/runs/completeness.ts";
import { type Decisions, withDecisions } from "../../core/results/runs/gates.ts";
import { gatesIn, type Plan } from "../../core/results/runs/plan.ts";
import type { StoredSweep } from "../../core/results/runs/report.ts";
import { noRows } from "../../core/results/runs/row_index.ts";
import { scanRuns } from "../../core/results/runs/runs_reader.ts";
import { rowTables } from "../../core/results/runs/scores.ts";
import { baselineChoice, baselinePath, readBaseline, storedSweep } from "../../core/results/runs/stored.ts";
import { unjudged } from "../../core/scorers/judge/votes.ts";
import { GATE_KINDS, parseTarget } from "../../core/scores/gates/settings.ts";
import { outage } from "../../core/trials/exchanges.ts";
import { missingKeys, unpriced } from "../providers/clients.ts";
import { envFilesFor } from "../providers/environment.ts";
import { followUpRows } from "../run/follow_up.ts";
import { Harness } from "../run/harness.ts";
import { type Config, serversOf, shareOf } from "../run/plan.ts";
import type { Display } from "../run/progress.ts";
import { Runner } from "../run/runner.ts";
import { RunsFile } from "../run/runs_file.ts";
import { type Choices, rejudgeSchedule, type Schedule, scheduleOf } from "../run/schedule.ts";
import { DEFAULT_PRICING_FILE, loadPrices } from "../run/spend/prices.ts";
import { recordedFiles } from "../run/spend/recording_folder.ts";
import { storeIn } from "../run/stored_run.ts";
import { dimensionNames, type Store } from "../run/work.ts";
import { Servers } from "../targets/model/servers.ts";
import { requireDecidable } from "./baseline.ts";
import { loadConfig } from "./config.ts";
import { writeOutputs } from "./outputs.ts";
import { dryRunReport, toolsReport } from "./preview.ts";

export interface SweepOptions extends Choices, Decisions {
  config: string;
  baseline?: string;
  recording?: string;
  reuse?: boolean;
  offline?: boolean;
  pricing?: string;
  outdir: string;
  concurrency?: number;
  rejudge?: string;
}

interface Ended {
  /** Absent when the sweep stopped before it had a row. */
  report?: StoredSweep;
  runsFile: string;
  /** Why the sweep cannot be evaluated. Show the report first; any of these then means exit code 2. */
  problems: string[];
  /** The runs file, if a resume has work to do on it. */
  unfinished?: string;
}

/** The files that a sweep reads, which no report may replace. */
export async function inputsOf(options: SweepOptions): Promise<string[]> {
  const { config: path, pricing = DEFAULT_PRICING_FILE, resume, rejudge, recording } = options;
  const baseline = options.baseline && baselinePath(options.baseline);
  const { source, files } = await loadConfig(pathSource(path));
  const recorded = recording === undefined ? [] : recordedFiles(recording);
  return [path, pricing, ...files(), ...envFilesFor(source), ...recorded, resume, rejudge, baseline]
    .filter((file) => file !== undefined);
}

export async function listTools(options: SweepOptions, display: Display): Promise<Report> {
  const config = await loadConfig(pathSource(options.config));
  using harness = harnessOf(config, options, display);
  await using servers = await Servers.open(config.targets, [], await harness.session());
  return toolsReport(servers.offered);
}

export async function dryRun(options: SweepOptions, display: Display): Promise<Report> {
  const { config, schedule, callers } = await prepare(options);
  using harness = harnessOf(config, options, display);
  await using runner = await Runner.prepare({ ...schedule, judge: undefined }, harness);
  const plan = await start(runner, schedule, options);
  // Iterating throws for any row that a real run would refuse.
  for await (const _ of schedule.keptRows(plan));
  return dryRunReport(schedule, {
    tools: runner.servers?.offered ?? [],
    missingKeys: options.offline ? [] : missingKeys(config, callers, (await harness.session()).environment),
    unpriced: unpriced(config, callers, await loadPrices(options.pricing)),
  });
}

export async function runSweep(options: SweepOptions, display: Display): Promise<Ended> {
  // Locked before it is read, so that no other sweep adds to it meanwhile.
  using resumed = options.resume === undefined ? undefined : new RunsFile(options.resume);
  const { config, schedule, baseline, callers } = await prepare(options);
  const { max_cost } = schedule.plan;
  using harness = harnessOf(config, { ...options, maxCost: max_cost && max_cost * shareOf(schedule.plan) }, display);
  const session = await harness.session();
  session.costCap.carryOver(schedule.paidFor);
  await session.connect(callers);
  await using runner = await Runner.prepare({
    ...schedule,
    judge: callers.includes(schedule.judge!) ? schedule.judge : undefined,
  }, harness);
  const plan = await start(runner, schedule, options);
  const refusal = await runner.trust?.test(gatesIn(plan), false);

  using created = resumed ? undefined : RunsFile.create(options.outdir);
  const file = resumed ?? created!;
  const store = await storeIn(file, schedule, plan, runner, config.run).catch(async (error) => {
    if (created) await Deno.remove(created.path);
    throw error;
  });
  if (refusal) {
    // Store the refusal in each row, so that there is a report and a file to resume with another judge.
    for (const task of [...schedule.toAnswer, ...schedule.toScore]) {
      const unasked = { ...outage(refusal), ...unjudged(outage(refusal), dimensionNames(task.profile), true) };
      store.put(task, runner.trust!.marked(task, store.get(task) ?? unasked));
    }
    return await finish(file, plan, baseline, [], refusal, display);
  }
  display.note(`${count(schedule.toAnswer.length + schedule.toScore.length, "task")} to run, writing ${file.path}`);
  await runner.run(schedule.toAnswer, schedule.toScore, store);
  if (typeof baseline === "object") await followUp(runner, baseline, schedule, file.path, store);
  const stops = [...runner.stops];
  const stopped = session.stop.reason;
  if (session.recording) {
    const { asked, replayed } = session.recording.counts;
    display.note(`${count(asked, "request")} sent and recorded, ${replayed} replayed`);
  }
  // First, so that a teardown which fails is in the results.
  await runner[Symbol.asyncDispose]();
  if (options.offline && stops.length > 0) stops.push(...changesSince(baseline, plan));
  return await finish(file, plan, baseline, stops, stopped ?? session.stop.reason, display);
}

async function followUp(
  runner: Runner,
  baseline: Snapshot,
  { tasks }: Schedule,
  path: string,
  store: Store,
): Promise<void> {
  const collected = (await scanRuns([pathSource(path)])).result();
  if (!collected || !completenessOf(collected, collected.plan.shard).complete) return;
  const { problem } = await followUpRows(runner, baseline, rowTables(collected), tasks, store);
  if (problem) (await runner.harness.session()).stop.request(problem);
}

function harnessOf(config: Config, options: SweepOptions, display: Display): Harness {
  const settings = { ...config, named: { mcp: serversOf(config) }, noun: "sweep" } as const;
  return new Harness(settings, { ...options, live: !options.offline }, {}, {
    openDisplay: () => Promise.resolve(display),
  });
}

async function prepare(
  options: SweepOptions,
): Promise<{ config: Config; schedule: Schedule; baseline?: Baseline; callers: Caller[] }> {
  const { rejudge } = options;
  const gated = GATE_KINDS.flatMap((kind) => options[kind] ?? []).map(([text]) => parseTarget(text).metric);
  const config = await loadConfig(pathSource(options.config), gated);
  const schedule = rejudge === undefined
    ? await scheduleOf(config, options)
    : await rejudgeSchedule(config, rejudge, options.maxCost);
  const tagged = rejudge === undefined ? schedule.profiles.flatMap(({ cases }) => cases) : schedule.stored!.summaries;
  const resumed = rejudge === undefined ? schedule.stored : undefined;
  schedule.plan = withDecisions(schedule.plan, resumed?.plan, options, tagged.flatMap(({ tags }) => tags ?? []));
  const baseline = await readBaseline(baselineChoice(options.baseline)) ?? resumed?.baseline;
  requireDecidable(baseline, schedule, rejudge !== undefined);
  // Any model may have a suspect to ask again.
  const asked = schedule.plan.drop_gates ? schedule.targets : new Set(schedule.toAnswer.map(({ target }) => target));
  const callers = [...asked] as Caller[];
  if (schedule.judge && callers.length + schedule.toScore.length > 0) callers.push(schedule.judge);
  return { config, schedule, baseline, callers };
}

/** Even a complete file is checked against the server, or it would pass on a server that has changed or gone. */
async function start(
  runner: Runner,
  { plan, profiles, toAnswer, toScore }: Schedule,
  options: SweepOptions,
): Promise<Plan> {
  const isRejudging = options.rejudge !== undefined || (plan.selection.rejudge && toScore.length > 0);
  const planned = profiles.reduce((sum, { cases }) => sum + cases.length, 0) * plan.models.length * plan.repeats;
  if (!isRejudging || toAnswer.length > 0) await runner.start(toAnswer, planned);
  return runner.servers?.filledIn(plan) ?? plan;
}

/** The likeliest reasons for a recording not to fit. A replay stops too early for its report to give them. */
function changesSince(baseline: Baseline | undefined, plan: Plan): string[] {
  if (typeof baseline !== "object") return [];
  const now = { file: "", plan, profiles: [] };
  const tools = toolChanges(baseline, now);
  const setup = setupChanges(baseline, now).map((change) => `since the baseline, ${change}`);
  return tools.length === 0 ? setup : [changedToolsText(tools), ...setup];
}

async function finish(
  file: RunsFile,
  plan: Plan,
  baseline: Baseline | undefined,
  stops: string[],
  stopped: string | undefined,
  display: Display,
): Promise<Ended> {
  let report: StoredSweep | undefined;
  const faults: string[] = [];
  const source = { kind: "file", name: file.path, path: file.path } as const;
  try {
    await file.compact(plan, baseline);
    report = await storedSweep([source], {}, { stopped });
    display.note(`wrote ${await writeOutputs(file.path, report, plan)}, with the scores and rows beside it`);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // What stopped the sweep says why it has no rows, and what to do.
    const isExplained = stops.length > 0 && error.message === noRows([source]).message;
    if (!isExplained) faults.push(...error.problems);
  }
  // A cost cap that was reached on the very last reply stopped nothing.
  const isComplete = report?.data.complete;
  const problems = [...isComplete ? [] : stops, ...report?.data.problems ?? [], ...faults];
  const unfinished = isComplete && faults.length === 0 && !stopped ? undefined : file.path;
  return { report, runsFile: file.path, problems: problems.map((problem) => problem.replace(/\.?$/, ".")), unfinished };
}
