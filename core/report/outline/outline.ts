import { type Block, deciding, figure, leadOf, left, note, rich, right, table } from "../../base/blocks.ts";
import type { Report } from "../../base/report.ts";
import { count, decimal, dollars, range } from "../../base/text.ts";
import { fixedGatesLast, type Reason, STAMPS } from "../../base/verdict.ts";
import { tableOfRows } from "../../results/cases/result.ts";
import { comparisonBlocks } from "../../results/runs/baseline/describe.ts";
import { profileBlocks } from "../../results/runs/describe.ts";
import { spendText, type StoredSweep } from "../../results/runs/report.ts";
import type { RowSummary } from "../../results/runs/row_summary.ts";
import { metricsOf } from "../../results/runs/scores.ts";
import { type ProfileSummary, type Summary, sweepVerdict } from "../../results/runs/summary.ts";
import { sectionsIn } from "../../results/table.ts";
import { baselineBlocks, hasFault } from "../../scores/baseline/describe.ts";
import type { BaselineResult } from "../../scores/baseline/result.ts";
import { gateTable } from "../../scores/brief.ts";
import { sliceBlocks } from "../../scores/slices.ts";
import { intervalOf, type MetricInfo, type ScoreTable } from "../../scores/table.ts";
import { liveBlocks, TARGETS_TITLE } from "../../suite/live/result.ts";
import { sectionName } from "../../suite/report.ts";
import type { Result } from "../../suite/result.ts";
import { suiteVerdict } from "../../suite/verdict.ts";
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

export function outlineOf(report: Report): Outline {
  const data = report.data as Reported;
  if ("tracks" in data) return historyOutline(data);
  if ("profiles" in data) return sweepOutline(data, (report as StoredSweep).summaries, report.verdict);
  return suiteOutline(data, report.verdict);
}

export function suiteOutline(result: Result, verdict = suiteVerdict(result)): Outline {
  const { name, baseline, slices, live, cases, comparison } = result;
  const parts = sectionsIn(result);
  // A gate names only its metric.
  const sectionOf = ({ section, metric }: Reason): string | undefined =>
    section ?? parts.find((one) => metric && one.section.gateMetric(metric))?.section.resultKey;
  const reasons = verdict.reasons.map((one) => ({ ...one, section: sectionOf(one) }));
  const sections = parts.map(({ section, part }): OutlineSection => {
    const { resultKey: key, key: view, title } = section;
    const fault = faultIn(reasons, key);
    const scores = { ...section.scores(part), name: key };
    const bars = key === "retrieval" ? scoreBars(scores, fault.failing) : [];
    const blocks = [...bars, ...section.describe(part), ...sliceBlocks(slices, key)];
    // Where one target fails, its cases say more than its means.
    const isBrief = fault.isFailing && scores.variants.length === 1 && key !== "agreement";
    const lead = bars.length > 0 ? bars : leadOf(blocks).filter(({ kind }) => !isBrief || kind !== "table");
    const own = key === "cases"
      ? rowScores(cases!, [...tableOfRows(cases!.plan, cases!.rows).answers.values()].flat(2))
      : {
        metrics: headlineFirst(scores.metrics, scores.headline),
        charts: key === "comparison" ? configChart(comparison!) : [],
      };
    return { key, view, title, ...fault, blocks: filled(blocks, lead), ...own };
  });
  if (baseline) sections.push(baselineSection(baseline, baselineBlocks(baseline, sectionName)));
  if (live) {
    const isFailing = live.targets.some(({ outages }) => outages.length > 0);
    sections.push({ key: "live", view: "targets", title: TARGETS_TITLE, isFailing, blocks: filled(liveBlocks(live)) });
  }
  return { name, stamp: STAMPS[verdict.status], reasons, blocks: gateBlocks(result), sections };
}

export function sweepOutline(summary: Summary, rows: RowSummary[], verdict = sweepVerdict(summary)): Outline {
  const { profiles, tasks, spend, judge, repeats, shard, passed, complete, baseline } = summary;
  const sections = profiles.map((profile): OutlineSection => {
    const key = profile.name;
    const blocks = profileBlocks(profile, summary);
    return {
      key,
      view: `profile-${key}`,
      title: `Profile: ${key}`,
      ...faultIn(verdict.reasons, key),
      blocks: filled(blocks, leadOf(blocks).filter(({ kind }) => kind === "table")),
      ...rowScores(profile, rows.filter((row) => row.profile === key && row.status !== "infra_error")),
    };
  });
  if (baseline) sections.push(baselineSection(baseline, comparisonBlocks(baseline)));
  const questions = profiles.reduce((sum, profile) => sum + profile.questions, 0);
  const facts = [
    tasks.finished < tasks.planned && `${tasks.finished} of ${count(tasks.planned, "task")} finished`,
    repeats > 1 && count(repeats, "repeat"),
    judge !== null && `judged by ${judge}`,
    `spend ${spendText(spend)}`,
  ];
  return {
    name: `Sweep of ${count(profiles[0]?.models.length ?? 0, "model")} on ${count(questions, "question")}`,
    stamp: shard && passed ? { label: "PARTIAL", tone: "warning" } : STAMPS[verdict.status],
    reasons: verdict.reasons,
    // Part of a sweep decides nothing, and a model that failed is not one to use.
    decisions: passed && !shard ? profiles.flatMap((profile) => decisionOf(profile, profiles.length > 1) ?? []) : [],
    blocks: [
      ...filled([...complete ? [] : [note(RESUME, "warning")], note(facts.filter(Boolean).join(" · "))]),
      ...gateBlocks(summary),
    ],
    sections,
  };
}

export function historyOutline(history: History): Outline {
  const sections = history.tracks.map((track) => {
    const title = sectionName(track.title);
    const blocks = trackBlocks(history, track);
    return { key: title, view: title, title, charts: historyCharts(history, track), blocks: filled(blocks) };
  });
  const name = count(history.commits.length, "result");
  return { name, stamp: { label: "HISTORY" }, reasons: [], blocks: [], sections };
}

/** The highest mean alone names no model to use: it may lose where both are scored. */
function decisionOf({ name, metric, verdict, models }: ProfileSummary, isNamed: boolean): Decision | undefined {
  const subject = isNamed ? `${name}: ` : "";
  if (!verdict) {
    // With one model that has a score there is none to choose, and the question is how well the server does.
    const own = metric && Reflect.get(models[0], metric);
    return own &&
      { choice: `${subject}${metric} is ${decimal(own.mean)}`, why: `We are 95% sure that it is ${range(own)}.` };
  }
  const chosen = models.find(({ model }) => model === (verdict.cheapest_not_worse ?? verdict.winner));
  const cost = typeof chosen?.cost_usd === "number" ? `, at ${dollars(chosen.cost_usd)} a question` : "";
  return { choice: subject + (chosen ? `Use ${chosen.model}${cost}` : "No clear winner"), why: verdict.summary };
}

/** The metrics that some row has, each row's values, and the models against their cost. */
function rowScores({ metric, dimensions, models }: ProfileSummary, rows: RowSummary[]): Partial<OutlineSection> {
  const headline = metric ?? "pass_rate";
  const own = new Set(rows.flatMap((row) => Object.keys(row.metrics ?? {})));
  const measured = metricsOf({ dimensions, metrics: [...own] })
    .filter(({ name, read }) => name === headline || rows.some((row) => read(row) !== null));
  const metrics = headlineFirst(measured, headline);
  const valuesOf = (row: RowSummary): (number | null)[] => metrics.map(({ read }) => Number(read(row) ?? NaN));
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

function faultIn(reasons: readonly Reason[], key: string): Pick<OutlineSection, "isFailing" | "failing"> {
  const faults = reasons.filter((one) => one.section === key && isFault(one)).sort(fixedGatesLast);
  return { isFailing: faults.length > 0, failing: faults[0]?.metric };
}

function baselineSection(baseline: BaselineResult, blocks: Block[]): OutlineSection {
  return {
    key: "baseline",
    view: "baseline",
    title: "Baseline",
    isFailing: hasFault(baseline),
    blocks: filled(blocks),
  };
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

/** The gate table is folded unless the run passed, as the reasons already name the gates at fault. */
function gateBlocks({ gates, baseline, status }: Pick<Result, "gates" | "baseline" | "status">): Filled[] {
  const all = [...gates, ...baseline?.gates ?? []];
  const met = `${all.filter(({ passed }) => passed).length} of ${count(all.length, "gate")} met`;
  return filled(gateTable(gates, baseline), status === "pass" ? undefined : [], met);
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
