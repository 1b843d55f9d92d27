import { InputError } from "../../core/base/error.ts";
import type { Report } from "../../core/base/report.ts";
import { count, someOf } from "../../core/base/text.ts";
import { pathSource, relativeTo } from "../../core/input/source.ts";
import type { Caller } from "../../core/llm/settings.ts";
import { type Plan, questionsIn } from "../../core/sections/sweep/plan.ts";
import { type StoredSweep, storedSweep } from "../../core/sections/sweep/stored.ts";
import { type Display, Progress } from "../control/progress.ts";
import { Stop } from "../control/stop.ts";
import { clientsOf, missingKeys, unpriced } from "../providers/clients.ts";
import { envFilesFor, type Environment, loadEnvironment } from "../providers/environment.ts";
import type { ServerContext } from "../servers/context.ts";
import { CostCap } from "../spend/cost_cap.ts";
import { DEFAULT_PRICING_FILE, loadPrices, type Prices } from "../spend/prices.ts";
import { BackEndWatch } from "./back_end_watch.ts";
import { storeBaseline } from "./baseline.ts";
import { type Config, loadConfig } from "./config.ts";
import { requireNamedTools } from "./named_tools.ts";
import { writeOutputs } from "./outputs.ts";
import { dryRunReport, toolsReport } from "./preview.ts";
import { Runner } from "./runner.ts";
import { RunsFile } from "./runs_file.ts";
import { type Choices, freshSchedule, rejudgeSchedule, resumeSchedule, type Schedule } from "./schedule.ts";
import { Toolbox } from "./toolbox.ts";

export interface SweepOptions extends Choices {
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
export async function inputsOf(
  { config: path, pricing = DEFAULT_PRICING_FILE, resume, rejudge, baseline }: SweepOptions,
): Promise<string[]> {
  const { source, profiles } = await loadConfig(pathSource(path));
  const questions = profiles.map((profile) => relativeTo(source, profile.questions).name);
  return [path, pricing, ...questions, ...envFilesFor(source), resume, rejudge, baseline].filter((file) =>
    file !== undefined
  );
}

export async function listTools(options: SweepOptions, display: Display): Promise<Report> {
  const config = await loadConfig(pathSource(options.config));
  using stop = new Stop();
  const context = serverContext(config, await loadEnvironment(config), stop, display);
  await using toolbox = await Toolbox.open(config.mcp, context, { tasks: 0, concurrency: 1 });
  return toolsReport(toolbox.offered);
}

export async function dryRun(options: SweepOptions, display: Display): Promise<Report> {
  const { config, environment, schedule, callers, prices } = await prepare(options);
  using stop = new Stop();
  await using toolbox = await openToolbox(config, options, schedule, serverContext(config, environment, stop, display));
  // Going through them is what finds the rows that a real run would refuse.
  for await (const _ of schedule.keptRows(planWith(schedule, toolbox)));
  return dryRunReport(schedule, {
    tools: toolbox?.offered ?? [],
    missingKeys: missingKeys(config, callers, environment),
    unpriced: unpriced(config, callers, prices),
  });
}

export async function runSweep(options: SweepOptions, display: Display): Promise<Ended> {
  // Locked before it is read, so that no other sweep adds to it meanwhile.
  using resumed = options.resume === undefined ? undefined : new RunsFile(options.resume);
  const { config, environment, schedule, callers, prices } = await prepare(options);
  const maxCost = schedule.plan.max_cost;
  const unknown = maxCost === undefined ? [] : unpriced(config, callers, prices);
  if (unknown.length > 0) {
    throw new InputError(
      `--max-cost needs every cost to be known, and there is no price for ${someOf(unknown)}. ` +
        "Run evalsmith pricing, or add them to the pricing file (0 for a local model).",
    );
  }
  const clients = clientsOf(config, callers, environment);
  const costCap = new CostCap(maxCost && maxCost * shareOf(schedule.plan), schedule.paidFor);

  using stop = new Stop();
  await using toolbox = await openToolbox(config, options, schedule, serverContext(config, environment, stop, display));
  const plan = planWith(schedule, toolbox);
  const watch = new BackEndWatch({
    tasks: config.run.outage_after,
    questions: new Set(schedule.toAnswer.map(({ question }) => question)).size,
    tools: toolbox?.offered.length ?? 0,
  }, (reason) => stop.request(reason));
  using created = resumed ? undefined : RunsFile.create(options.outdir);
  const file = resumed ?? created!;
  await file.start(watch.recalling(schedule.keptRows(plan))).catch(async (error) => {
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
      toolbox,
      watch,
      prices,
      costCap,
      file,
      stop,
      progress,
    });
    stops = await runner.run(options.concurrency ?? config.run.concurrency);
  }
  // First, so that a teardown which fails is in the results.
  await toolbox?.[Symbol.asyncDispose]();
  return await finish(file, { ...schedule, plan }, stops, stop, display);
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
    environment: await loadEnvironment(config),
    prices: await loadPrices(options.pricing),
  };
}

function scheduleOf(config: Config, options: SweepOptions): Promise<Schedule> {
  const { resume, rejudge } = options, path = resume ?? rejudge;
  if (path === undefined) return freshSchedule(config, options);
  return (resume === undefined ? rejudgeSchedule : resumeSchedule)(config, options, { kind: "file", name: path, path });
}

function serverContext({ source, run }: Config, environment: Environment, stop: Stop, display: Display): ServerContext {
  return { source, environment, timeoutMs: run.request_timeout_s * 1000, stop, display };
}

/** Even a complete file is checked against the server, or it would pass on a server that has changed or gone. */
async function openToolbox(
  config: Config,
  options: SweepOptions,
  { plan, profiles, toAnswer, toJudge }: Schedule,
  context: ServerContext,
): Promise<Toolbox | undefined> {
  const isRejudging = options.rejudge !== undefined || (plan.selection.rejudge && toJudge.length > 0);
  if (isRejudging && toAnswer.length === 0) return undefined;
  const demand = { tasks: toAnswer.length, concurrency: options.concurrency ?? config.run.concurrency };
  const toolbox = await Toolbox.open(config.mcp, context, demand);
  try {
    const questions = profiles.reduce((sum, profile) => sum + profile.questions.length, 0);
    if (toAnswer.length > 0 && questions * plan.models.length * plan.repeats > 1) toolbox.forbidSharedWrites();
    requireNamedTools(profiles, toolbox.names);
    return toolbox;
  } catch (error) {
    await toolbox[Symbol.asyncDispose]();
    throw error;
  }
}

function planWith({ plan, sendsInstructions }: Schedule, toolbox: Toolbox | undefined): Plan {
  return { ...plan, ...toolbox?.digests(sendsInstructions) };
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
  try {
    await file.compact(plan);
    if (baseline) await storeBaseline(file.path, baseline);
    const source = { kind: "file", name: file.path, path: file.path } as const;
    report = await storedSweep([source], { failUnder: [] }, { stopped: stop.reason });
    display.note(`wrote ${[file.path, ...await writeOutputs(file.path, report, plan)].join(", ")}`);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    faults.push(...error.problems);
  }
  // A cost cap that was reached on the very last reply stopped nothing.
  const isComplete = report?.data.complete;
  const problems = [...isComplete ? [] : stops, ...report?.data.problems ?? [], ...faults];
  const unfinished = isComplete && faults.length === 0 && !stop.reason ? undefined : file.path;
  return { report, runsFile: file.path, problems: problems.map((problem) => problem.replace(/\.?$/, ".")), unfinished };
}
