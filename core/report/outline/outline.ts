import { type Block, deciding, figure, leadOf, left, note, rich, right, table } from "../../base/blocks.ts";
import type { Report } from "../../base/report.ts";
import { count, decimal, dollars, range } from "../../base/text.ts";
import { fixedGatesLast, STAMPS } from "../../base/verdict.ts";
import { tableOfRows } from "../../results/cases/result.ts";
import type { StoredSweep } from "../../results/runs/report.ts";
import type { RowSummary } from "../../results/runs/row_summary.ts";
import { metricsOf } from "../../results/runs/scores.ts";
import type { ProfileSummary, Summary } from "../../results/runs/summary.ts";
import { sectionsIn } from "../../results/table.ts";
import { hasFault } from "../../scores/baseline/describe.ts";
import { gateTable } from "../../scores/brief.ts";
import type { Contents } from "../../scores/section.ts";
import { intervalOf, type MetricInfo, type ScoreTable } from "../../scores/table.ts";
import { sectionName } from "../../suite/report.ts";
import type { Result } from "../../suite/result.ts";
import type { History } from "../history/history.ts";
import { trackBlocks } from "../history/report.ts";
import { configChart, costChart, historyCharts } from "./charts.ts";
import {
  type Decision,
  type Filled,
  isFault,
  type Outline,
  type OutlineSection,
  type Reported,
  rowKey,
} from "./model.ts";

/** Longer lists are of cases, which the grid has in full. */
const MOST_ROWS = 1000;
/** Beyond this, intervals would slow the writing of the page. */
const MOST_RESAMPLED = 10_000;

const RESUME = "To finish a sweep that stopped, run it again with --resume and its runs file. " +
  "To join shards, give all their files.";

/** What a section has that is its own. */
type Tab = Partial<OutlineSection> & Pick<OutlineSection, "blocks">;

export function outlineOf(report: Report): Outline {
  const data = report.data as Reported;
  if ("tracks" in data) return historyOutline(data);
  const { name, verdict, overview = [], parts, gates, baseline, describeBaseline } = report as Report & Contents;
  const { status, reasons } = verdict;
  const sections = parts.map(({ key, title, describe }): OutlineSection => {
    const [fault] = reasons.filter((one) => one.section === key && isFault(one)).sort(fixedGatesLast);
    const section = { key, view: key, title, isFailing: fault !== undefined, failing: fault?.metric };
    const tab = "profiles" in data
      ? profileTab(key, describe(), report as StoredSweep)
      : suiteTab(section, describe(), data);
    return { ...section, ...tab };
  });
  if (baseline) {
    const blocks = filled(describeBaseline());
    sections.push({ key: "baseline", view: "baseline", title: "Baseline", isFailing: hasFault(baseline), blocks });
  }
  const all = [...gates, ...baseline?.gates ?? []];
  const met = `${all.filter(({ passed }) => passed).length} of ${count(all.length, "gate")} met`;
  const blocks = [
    ...filled("profiles" in data && !data.complete ? [note(RESUME, "warning"), ...overview] : overview),
    // Folded unless the run passed, as the reasons already name the gates at fault.
    ...filled(gateTable(gates, baseline), status === "pass" ? undefined : [], met),
  ];
  return { name, stamp: STAMPS[status], reasons, blocks, sections, ..."profiles" in data && sweepHead(data) };
}

function suiteTab({ key, isFailing, failing }: Omit<OutlineSection, "blocks">, blocks: Block[], result: Result): Tab {
  const { section, part } = sectionsIn(result).find((one) => one.section.resultKey === key) ?? {};
  if (!section) return { view: "targets", blocks: filled(blocks) };
  const scores = { ...section.scores(part), name: key };
  const bars = key === "retrieval" ? scoreBars(scores, failing) : [];
  // Where one target fails, its cases say more than its means.
  const isBrief = isFailing && scores.variants.length === 1 && key !== "agreement";
  const lead = bars.length > 0 ? bars : leadOf(blocks).filter(({ kind }) => !isBrief || kind !== "table");
  const { cases, comparison } = result;
  return {
    view: section.key,
    blocks: filled([...bars, ...blocks], lead),
    metrics: headlineFirst(scores.metrics, scores.headline),
    charts: key === "comparison" ? configChart(comparison!) : [],
    ...key === "cases" && rowScores(cases!, [...tableOfRows(cases!.plan, cases!.rows).answers.values()].flat(2)),
  };
}

function profileTab(key: string, blocks: Block[], { data, summaries }: StoredSweep): Tab {
  const rows = summaries.filter((row) => row.profile === key && row.status !== "infra_error");
  return {
    view: `profile-${key}`,
    title: `Profile: ${key}`,
    blocks: filled(blocks, leadOf(blocks).filter(({ kind }) => kind === "table")),
    ...rowScores(data.profiles.find(({ name }) => name === key)!, rows),
  };
}

function sweepHead({ profiles, shard, passed }: Summary): Partial<Outline> {
  const questions = profiles.reduce((sum, profile) => sum + profile.questions, 0);
  const name = `Sweep of ${count(profiles[0]?.models.length ?? 0, "model")} on ${count(questions, "question")}`;
  // A model that failed is not one to use, and part of a sweep decides nothing.
  if (!passed) return { name };
  if (shard) return { name, stamp: { label: "PARTIAL", tone: "warning" } };
  return { name, decisions: profiles.flatMap((profile) => decisionsOf(profile, profiles.length > 1)) };
}

function historyOutline(history: History): Outline {
  const sections = history.tracks.map((track) => {
    const title = sectionName(track.title);
    const blocks = filled(trackBlocks(history, track));
    return { key: title, view: title, title, charts: historyCharts(history, track), blocks };
  });
  const name = count(history.commits.length, "result");
  return { name, stamp: { label: "HISTORY" }, reasons: [], blocks: [], sections };
}

/** The highest mean alone names no model to use: it may lose where both are scored. */
function decisionsOf({ name, metric, verdict, models }: ProfileSummary, isNamed: boolean): Decision[] {
  const subject = isNamed ? `${name}: ` : "";
  if (verdict) {
    const chosen = models.find(({ model }) => model === (verdict.cheapest_not_worse ?? verdict.winner));
    const cost = typeof chosen?.cost_usd === "number" ? `, at ${dollars(chosen.cost_usd)} a question` : "";
    return [{ choice: subject + (chosen ? `Use ${chosen.model}${cost}` : "No clear winner"), why: verdict.summary }];
  }
  // With one model that has a score there is none to choose, and the question is how well the server does.
  const own = metric && Reflect.get(models[0], metric);
  if (!own) return [];
  return [{ choice: `${subject}${metric} is ${decimal(own.mean)}`, why: `We are 95% sure that it is ${range(own)}.` }];
}

/** The metrics that some row has, each row's values, and the models against their cost. */
function rowScores({ metric, dimensions, models }: ProfileSummary, rows: RowSummary[]): Partial<OutlineSection> {
  const headline = metric ?? "pass_rate";
  const own = new Set(rows.flatMap((row) => Object.keys({ ...row.metrics, ...row.checkScores })));
  const measured = metricsOf({ dimensions, metrics: [...own] })
    .filter(({ name, read }) => name === headline || rows.some((row) => read(row) !== null));
  const metrics = headlineFirst(measured, headline);
  const valuesOf = (row: RowSummary): number[] => metrics.map(({ read }) => Number(read(row) ?? NaN));
  const rivals = models.map((one) => ({ name: one.model, cost: one.cost_usd, interval: Reflect.get(one, headline) }));
  return {
    metrics,
    rowValues: Object.fromEntries(rows.map((row) => [rowKey(row), valuesOf(row)])),
    charts: costChart(rivals, metrics[0]),
  };
}

function headlineFirst<Metric extends MetricInfo>(metrics: Metric[], headline: string): Metric[] {
  return metrics.toSorted((a, b) => Number(b.name === headline) - Number(a.name === headline));
}

/** Fills in the tables' rows, and folds every block under `title` except warnings and those in `lead`. */
function filled(blocks: Block[], lead = blocks, title = "Every table"): Filled[] {
  return blocks.map((block) => {
    const isWarning = "tone" in block && block.tone !== undefined && !block.under;
    const under = isWarning || lead.includes(block) ? undefined : title;
    if (block.kind !== "table") return { ...block, under };
    const rows = Array.from({ length: Math.min(block.length, MOST_ROWS) }, (_, index) => block.rowAt(index).map(rich));
    return { ...block, under, rows };
  });
}

/** The main metrics of a section with one run, each with its interval. */
function scoreBars(scores: ScoreTable, failing: string | undefined): Block[] {
  const [variant] = scores.variants;
  const hasIntervals = !scores.isCut && scores.cases.length <= MOST_RESAMPLED;
  return table(
    [left("metric"), deciding(right("mean")), right("95% interval")],
    scores.metrics.filter(({ name, isMain }) => isMain || name === failing),
    (metric) => {
      const interval = hasIntervals && intervalOf(scores, variant, metric) || undefined;
      return [
        { text: metric.name, link: { metric: metric.name } },
        { ...figure(scores.stated!(variant, metric.name)), plot: { kind: "bar", scale: metric.range, interval } },
        interval ? range(interval) : "-",
      ];
    },
    { label: "Scores" },
  );
}
