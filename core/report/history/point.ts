import { InputError } from "../../base/error.ts";
import type { Report } from "../../base/report.ts";
import { parsedOrNothing } from "../../base/values.ts";
import type { Status } from "../../base/verdict.ts";
import { gatesIn } from "../../results/runs/plan.ts";
import type { StoredSweep } from "../../results/runs/report.ts";
import { rowTables } from "../../results/runs/scores.ts";
import { tablesOf } from "../../results/table.ts";
import { gateName, type GateTarget } from "../../scores/gates/settings.ts";
import { metricIn, type MetricInfo, type ScoreTable, valueOf } from "../../scores/table.ts";
import { FORMAT_VERSION, type Result } from "../../suite/result.ts";
import { areRuns, planIn, type RunsOpener, type StoredFile } from "../stored.ts";

/** One variant's scores at one commit. */
export interface Scores {
  section: string;
  variant: string;
  /** Names the variant where there are several. */
  title: string;
  /** The gated and main metrics, and the budgets. */
  shown: { name: string; isBudget?: boolean }[];
  means: Map<string, number>;
  /**
   * `watched` is the metric that tells whether a case broke. `columns` has each case's value of every main or gated
   * metric.
   */
  watched: MetricInfo;
  columns: Map<string, Float64Array>;
  ids: string[];
  digests: string[];
}

/** What a history keeps of one result or sweep. It holds no answers or evidence, so hundreds fit in memory. */
export interface Point {
  file: string;
  name: string;
  commit?: string;
  time?: string;
  status: Status;
  scores: Scores[];
}

export async function pointOf<File extends StoredFile>(files: File[], openRuns: RunsOpener<File>): Promise<Point> {
  const { name: file, read } = files.at(-1)!;
  // Validation would dominate the time for hundreds of results.
  if (!areRuns(files)) return pointOfResult(file, parsedOrNothing(await read()) as Result);
  const { data, verdict: { status }, summaries } = await openRuns(files) as Report & Partial<StoredSweep>;
  const plan = planIn(files[0])!;
  const gates = gatesIn(plan);
  if (!summaries) return pointOfResult(file, data as unknown as Result, gates);
  const scores = rowTables({ plan, summaries }).flatMap((table) => scoresOf(table, gates));
  return { file, name: "sweep", commit: plan.commit, status, scores };
}

/** A missing field throws a TypeError. */
function pointOfResult(file: string, result: Result, planned: GateTarget[] = []): Point {
  try {
    const { formatVersion, name, commit, time, passed, status = passed ? "pass" : "fail" } = result;
    const gates = [...result.gates, ...result.baseline?.gates ?? [], ...planned];
    const tables = tablesOf(result);
    // A comparison's configs are experiments, so they are tracked only when nothing else is.
    const shipped = tables.filter(({ takesNoGates }) => !takesNoGates);
    const scores = (shipped.length > 0 ? shipped : tables).flatMap((table) => scoresOf(table, gates));
    if (formatVersion === FORMAT_VERSION && !("profiles" in result)) {
      return { file, name, commit, time, status, scores };
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  throw new InputError(`${file}: not a whole evalsmith result. Run evalsmith report on it alone to see why.`);
}

function scoresOf(table: ScoreTable, allGates: readonly GateTarget[]): Scores[] {
  const { name: section, metrics, cases, variants } = table;
  const gates = allGates.filter(({ metric }) => metricIn(table, metric));
  const gated = gates.map(({ metric }) => metricIn(table, metric)!);
  const main = [...gated, ...metrics.filter(({ isMain }) => isMain)].filter(({ isBudget }) => !isBudget);
  const budgets = metrics.filter(({ isBudget }) => isBudget);
  const ids = cases.map(({ id }) => id);
  const digests = cases.map(({ digest }) => digest);
  return variants.map((variant) => {
    const columns = new Map(main.map(({ name }) => [name, table.column(variant, name)]));
    const targets = [...metrics.map(({ name }) => ({ metric: name })), ...gates];
    const means = new Map(targets.map((target) => [gateName(target), valueOf(table, variant, target)]));
    const names = new Set([...gates.map(gateName), ...[...main, ...budgets].map(({ name }) => name)]);
    const shown = [...names].filter((name) => !Number.isNaN(means.get(name)))
      .map((name) => ({ name, isBudget: metricIn(table, name)?.isBudget }));
    const measured = main.filter(({ name }) => !Number.isNaN(means.get(name)));
    const watched = measured.find(({ isPassRate }) => isPassRate) ?? measured[0] ?? metrics[0];
    const title = variants.length > 1 ? `${section}, ${variant}` : section;
    return { section, variant, title, shown, means, watched, columns, ids, digests };
  });
}
