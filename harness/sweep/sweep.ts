import { InputError } from "../../core/base/error.ts";
import type { Report } from "../../core/base/report.ts";
import { count, someOf } from "../../core/base/text.ts";
import { pathSource, relativeTo } from "../../core/input/source.ts";
import type { Caller } from "../../core/llm/settings.ts";
import { setupChanges, toolChanges } from "../../core/sections/sweep/baseline/changes.ts";
import { changedToolsText } from "../../core/sections/sweep/baseline/describe.ts";
import { type Plan, questionsIn } from "../../core/sections/sweep/plan.ts";
import { noRows } from "../../core/sections/sweep/row_index.ts";
import { baselinePath, type StoredSweep, storedSweep } from "../../core/sections/sweep/stored.ts";
import { type Display, Progress } from "../control/progress.ts";
import { Stop } from "../control/stop.ts";
import { clientsOf, missingKeys, offlineClients, unpriced } from "../providers/clients.ts";
import { envFilesFor, type Environment, loadEnvironment } from "../providers/environment.ts";
import type { ServerContext } from "../servers/context.ts";
import { CostCap } from "../spend/cost_cap.ts";
import { DEFAULT_PRICING_FILE, loadPrices, type Prices } from "../spend/prices.ts";
import { storeBaseline } from "./baseline.ts";
import { type Config, loadConfig, serversOf } from "./config.ts";
import { writeOutputs } from "./outputs.ts";
import { dryRunReport, toolsReport } from "./preview.ts";
import { openRecording, recordedFiles, recordingNote, type RecordingOptions } from "./recording.ts";
import { Runner } from "./runner.ts";
import { RunsFile } from "./runs_file.ts";
import { type Choices, freshSchedule, rejudgeSchedule, resumeSchedule, type Schedule } from "./schedule.ts";
import { Servers } from "./servers.ts";

export interface SweepOptions extends Choices, RecordingOptions {
  config: string;
  pricing?: string;
  outdir: string;
  concurrency?: number;
  resume?: string;
  rejudge?: string;
}

export interface Ended {
  /** Absent when the sweep stopped before it had a row. */
  report?: StoredSweep;
  /** Where its rows are. */
  runsFile: string;
  /** Why the sweep cannot be evaluated. Show the report first; any of these then means exit code 2. */
  problems: string[];
  /** The runs file, if a resume has work to do on it. */
  unfinished?: string;
}

/** The files that a sweep reads, which no report may replace. */
export async function inputsOf(options: SweepOptions): Promise<string[]> {
  const { config: path, pricing = DEFAULT_PRICING_FILE, resume, rejudge } = options;
  const baseline = options.baseline && baselinePath(options.baseline);
  const config = await loadConfig(pathSource(path));
  const named = [
    ...config.profiles.map(({ questions }) => questions),
    ...serversOf(config).flatMap((server) => server.config ?? []),
  ].map((file) => relativeTo(config.source, file).name);
  return [path, pricing, ...named, ...envFilesFor(config.source), ...recordedFiles(options), resume, rejudge, baseline]
    .filter((file) => file !== undefined);
}

export async function listTools(options: SweepOptions, display: Display): Promise<Report> {
  const config = await loadConfig(pathSource(options.config));
  using stop = new Stop();
  const context = serverContext(config, await environmentOf(config), stop, display);
  await using servers = await Servers.open(config, { models: config.models, toAnswer: [] }, context, 1);
  return toolsReport(servers.offered);
}

export async function dryRun(options: SweepOptions, display: Display): Promise<Report> {
  const { config, environment, schedule, callers, prices } = await prepare(options);
  using stop = new Stop();
  await using servers = await openServers(config, options, schedule, serverContext(config, environment, stop, display));
  // Going through them is what finds the rows that a real run would refuse.
  for await (const _ of schedule.keptRows(servers.planOf(schedule)));
  return dryRunReport(schedule, {
    tools: servers.offered,
    missingKeys: options.offline ? [] : missingKeys(config, callers, environment),
    unpriced: unpriced(config, callers, prices),
  });
}

export async function runSweep(options: SweepOptions, display: Display): Promise<Ended> {
  // Locked before it is read, so that no other sweep adds to it meanwhile.
  using resumed = options.resume === undefined ? undefined : new RunsFile(options.resume);
  const { config, environment, schedule, callers, prices } = await prepare(options);
  const maxCost = schedule.plan.max_cost;
  const unknown = maxCost === undefined || options.offline ? [] : unpriced(config, callers, prices);
  if (unknown.length > 0) {
    throw new InputError(
      `--max-cost needs every cost to be known, and there is no price for ${someOf(unknown)}. ` +
        "Run evalsmith pricing, or add them to the pricing file (0 for a local model).",
    );
  }
  const clients = options.offline ? offlineClients(callers) : clientsOf(config, callers, environment);
  const recording = await openRecording(options, config);
  const costCap = new CostCap(
    options.offline ? undefined : maxCost && maxCost * shareOf(schedule.plan),
    schedule.paidFor,
  );

  using stop = new Stop();
  await using servers = await openServers(config, options, schedule, serverContext(config, environment, stop, display));
  const plan = servers.planOf(schedule);
  using created = resumed ? undefined : RunsFile.create(options.outdir);
  const file = resumed ?? created!;
  await file.start(servers.recalling(schedule.keptRows(plan))).catch(async (error) => {
    if (created) await Deno.remove(created.path);
    throw error;
  });

  const total = schedule.toAnswer.length + schedule.toJudge.length;
  display.note(`${count(total, "task")} to run, writing ${file.path}`);
  let stops: string[];
  {
    using progress = new Progress(total, costCap, display);
    const runner = new Runner({ ...schedule, plan }, {
      run: config.run,
      clients,
      servers,
      recording,
      prices,
      costCap,
      file,
      stop,
      progress,
    });
    stops = await runner.run(options.concurrency ?? config.run.concurrency);
  }
  if (recording) display.note(recordingNote(recording));
  // First, so that a teardown which fails is in the results.
  await servers[Symbol.asyncDispose]();
  if (options.offline && stops.length > 0) stops.push(...changesSince(schedule.baseline, plan));
  return await finish(file, { ...schedule, plan }, stops, stop, display);
}

/** The likeliest reasons for a recording not to fit. A replay stops too early for its report to give them. */
function changesSince(baseline: Schedule["baseline"], plan: Plan): string[] {
  if (typeof baseline !== "object") return [];
  const now = { file: "", plan, profiles: [] };
  const tools = toolChanges(baseline, now);
  const setup = setupChanges(baseline, now).map((change) => `since the baseline, ${change}`);
  return tools.length === 0 ? setup : [changedToolsText(tools), ...setup];
}

async function prepare(
  options: SweepOptions,
): Promise<{ config: Config; schedule: Schedule; callers: Caller[]; environment: Environment; prices: Prices }> {
  const config = await loadConfig(pathSource(options.config));
  const schedule = await scheduleOf(config, options);
  const models = new Set(schedule.toAnswer.map(({ model }) => model));
  const callers: Caller[] = [
    ...models,
    ...schedule.judge && models.size + schedule.toJudge.length > 0 ? [schedule.judge] : [],
  ];
  return {
    config,
    schedule,
    callers,
    environment: await environmentOf(config),
    prices: await loadPrices(options.pricing),
  };
}

function scheduleOf(config: Config, options: SweepOptions): Promise<Schedule> {
  const { resume, rejudge } = options;
  const path = resume ?? rejudge;
  if (path === undefined) return freshSchedule(config, options);
  return (resume === undefined ? rejudgeSchedule : resumeSchedule)(config, options, { kind: "file", name: path, path });
}

function environmentOf(config: Config): Promise<Environment> {
  return loadEnvironment({ ...config, mcp: serversOf(config) });
}

function serverContext({ source, run }: Config, environment: Environment, stop: Stop, display: Display): ServerContext {
  return { source, environment, timeoutMs: run.request_timeout_s * 1000, stop, display };
}

/** Even a complete file is checked against the server, or it would pass on a server that has changed or gone. */
async function openServers(
  config: Config,
  options: SweepOptions,
  schedule: Schedule,
  context: ServerContext,
): Promise<Servers> {
  const { plan, toAnswer, toJudge } = schedule;
  const isRejudging = options.rejudge !== undefined || (plan.selection.rejudge && toJudge.length > 0);
  if (isRejudging && toAnswer.length === 0) return new Servers();
  const servers = await Servers.open(config, schedule, context, options.concurrency ?? config.run.concurrency);
  try {
    servers.check(schedule);
    return servers;
  } catch (error) {
    await servers[Symbol.asyncDispose]();
    throw error;
  }
}

/** A shard's part of the questions, and so of the cost cap. */
function shareOf({ profiles, shard }: Plan): number {
  const total = (of: Plan["shard"]): number => profiles.flatMap((_, index) => questionsIn(profiles, index, of)).length;
  return total(shard) / total(null);
}

async function finish(
  file: RunsFile,
  { plan, baseline }: Schedule,
  stops: string[],
  stop: Stop,
  display: Display,
): Promise<Ended> {
  let report: StoredSweep | undefined;
  const faults: string[] = [];
  const source = { kind: "file", name: file.path, path: file.path } as const;
  try {
    await file.compact(plan);
    if (baseline) await storeBaseline(file.path, baseline);
    report = await storedSweep([source], { failUnder: [] }, { stopped: stop.reason });
    display.note(`wrote ${[file.path, ...await writeOutputs(file.path, report, plan)].join(", ")}`);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // What stopped the sweep says why it has no rows, and what to do.
    const isExplained = stops.length > 0 && error.message === noRows([source]).message;
    if (!isExplained) faults.push(...error.problems);
  }
  // A cost cap that was reached on the very last reply stopped nothing.
  const isComplete = report?.data.complete;
  const problems = [...isComplete ? [] : stops, ...report?.data.problems ?? [], ...faults];
  const unfinished = isComplete && faults.length === 0 && !stop.reason ? undefined : file.path;
  return { report, runsFile: file.path, problems: problems.map((problem) => problem.replace(/\.?$/, ".")), unfinished };
}
