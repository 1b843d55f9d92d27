// Made when a report is written, so that its script needs no schema or scorer. The viewer makes it in the browser.

import { type Block, deciding, figure, leadOf, left, note, right, table, under } from "../../../base/blocks.ts";
import { count, range } from "../../../base/text.ts";
import { type Reason, STAMPS, type Tone, type Verdict } from "../../../base/verdict.ts";
import { comparisonBlocks } from "../../../results/runs/baseline/describe.ts";
import { profileBlocks } from "../../../results/runs/describe.ts";
import { spendText } from "../../../results/runs/report.ts";
import { type Summary, sweepVerdict } from "../../../results/runs/summary.ts";
import { sectionsIn } from "../../../results/table.ts";
import { BASELINE_TITLE, baselineBlocks, hasFault } from "../../../scores/baseline/describe.ts";
import type { BaselineResult } from "../../../scores/baseline/result.ts";
import { gateTable } from "../../../scores/brief.ts";
import type { GateResult } from "../../../scores/gates/apply.ts";
import { sliceBlocks } from "../../../scores/slices.ts";
import { intervalOf, type ScoreTable } from "../../../scores/table.ts";
import { liveBlocks, TARGETS_TITLE } from "../../../suite/live/describe.ts";
import { sectionName } from "../../../suite/report.ts";
import type { Result } from "../../../suite/result.ts";
import { suiteVerdict } from "../../../suite/verdict.ts";
import { decisionOf } from "./decision.ts";
import { type Filled, filled } from "./filled.ts";

export interface OutlineSection {
  /** What links and reasons call it, and what the address does. */
  key?: string;
  view: string;
  title: string;
  isFailing: boolean;
  /** Above the grid of cases, and below it. */
  lead: Filled[];
  detail: Filled[];
}

/** All that the page says of a result, apart from its cases. */
export interface Outline {
  name: string;
  stamp: { label: string; tone?: Tone };
  reasons: Reason[];
  /** Which model to use, when nothing failed. */
  decisions: { choice: string; certainty: string }[];
  blocks: Filled[];
  sections: OutlineSection[];
}

/** Beyond this, intervals would slow the writing of the page. */
const MOST_RESAMPLED = 10_000;
/** Any other section shows its worst cases as the terminal does. */
const WITH_GRID = ["cases", "retrieval", "comparison", "toolCalls", "regression"];
const PARTIAL = { label: "PARTIAL", tone: "warning" } as const;

export function outlineOf(result: Result | Summary, verdict?: Verdict): Outline {
  return "profiles" in result ? sweepOutline(result, verdict) : suiteOutline(result, verdict);
}

function suiteOutline(result: Result, verdict = suiteVerdict(result)): Outline {
  const { name, gates, baseline, slices, live } = result;
  const parts = sectionsIn(result);
  // A gate names only its metric.
  const sectionOf = ({ section, metric }: Reason): string | undefined =>
    section ?? parts.find((one) => metric && one.section.gateMetric(metric))?.section.resultKey;
  const reasons = verdict.reasons.map((one) => ({ ...one, section: sectionOf(one) }));
  const sections = parts.map(({ section, part }): OutlineSection => {
    const key = section.resultKey;
    const blocks = section.describe(part);
    const isFailing = fails(reasons, key);
    const scores = { ...section.scores(part), name: key };
    const leading = key === "retrieval" ? scoreBars(scores) : leadOf(blocks);
    // Where one target fails, its cases say more than its means.
    const isBrief = isFailing && scores.variants.length === 1 && key !== "retrieval" && WITH_GRID.includes(key);
    const lead = leading.filter(({ kind }) => !isBrief || kind !== "table");
    if (!WITH_GRID.includes(key)) lead.push(...section.worstCases?.(part) ?? []);
    const detail = [...blocks.filter((block) => !lead.includes(block)), ...sliceBlocks(slices, key)];
    return { key, view: section.key, title: section.title, ...bodyOf(lead, detail, isFailing) };
  });
  if (baseline) sections.push(baselineSection(baseline, baselineBlocks(baseline, sectionName)));
  if (live) {
    const isDown = live.targets.some(({ outages }) => outages.length > 0);
    sections.push({ key: "live", view: "targets", title: TARGETS_TITLE, ...bodyOf(liveBlocks(live), [], isDown) });
  }
  const blocks = filled(gateBlocks(gates, baseline, verdict));
  return { name, stamp: STAMPS[verdict.status], reasons, decisions: [], blocks, sections };
}

function sweepOutline(summary: Summary, verdict = sweepVerdict(summary)): Outline {
  const { profiles, tasks, spend, judge, repeats, shard, passed, complete, baseline, gates } = summary;
  const questions = profiles.reduce((sum, profile) => sum + profile.questions, 0);
  const decisions = profiles.map((profile) => {
    const { choice, certainty } = decisionOf(profile, summary);
    return { choice: profiles.length > 1 ? `${profile.name}: ${choice}` : choice, certainty };
  });
  const sections = profiles.map((profile, index): OutlineSection => {
    const blocks = profileBlocks(profile, summary);
    const leaderboard = blocks.find(({ kind }) => kind === "table");
    const decision = passed ? [] : [note(`${decisions[index].choice}. ${decisions[index].certainty}`)];
    const lead = [...decision, ...leaderboard ? [leaderboard] : []];
    const key = profile.name;
    const body = bodyOf(lead, blocks.filter((block) => block !== leaderboard), fails(verdict.reasons, key));
    return { key, view: `profile-${key}`, title: `Profile: ${key}`, ...body };
  });
  if (baseline) sections.push(baselineSection(baseline, comparisonBlocks(baseline)));
  const facts = [
    `${tasks.finished} of ${count(tasks.planned, "task")} finished`,
    repeats > 1 && count(repeats, "repeat"),
    judge !== null && `judged by ${judge}`,
    `spend ${spendText(spend)}`,
  ];
  const resume =
    "To finish a sweep that stopped, run it again with --resume and its runs file. To join shards, give all their files.";
  return {
    name: `Sweep of ${count(profiles[0]?.models.length ?? 0, "model")} on ${count(questions, "question")}`,
    stamp: shard && passed ? PARTIAL : STAMPS[verdict.status],
    reasons: verdict.reasons,
    decisions: passed ? decisions : [],
    blocks: filled([
      ...complete ? [] : [note(resume, "warning")],
      note(facts.filter(Boolean).join(" · ")),
      ...gateBlocks(gates, baseline, verdict),
    ]),
    sections,
  };
}

function fails(reasons: readonly Reason[], key: string): boolean {
  return reasons.some(({ section, kind }) => section === key && (kind === "failure" || kind === "problem"));
}

function baselineSection(baseline: BaselineResult, blocks: Block[]): OutlineSection {
  return { view: "baseline", title: BASELINE_TITLE, ...bodyOf(blocks, [], hasFault(baseline)) };
}

/** Of the detail, only warnings stay in view. */
function bodyOf(lead: Block[], detail: Block[], isFailing: boolean): Omit<OutlineSection, "view" | "title"> {
  const isWarning = (block: Block): boolean => "tone" in block && block.tone !== undefined && !block.under;
  const folded = detail.map((block) => ({ ...block, under: isWarning(block) ? undefined : "Every table" }));
  return { isFailing, lead: filled(lead), detail: filled(folded) };
}

/** Under a failure it is folded, as the reasons say what matters of it. */
function gateBlocks(gates: readonly GateResult[], baseline: BaselineResult | undefined, verdict: Verdict): Block[] {
  const all = [...gates, ...baseline?.gates ?? []];
  const met = `${all.filter(({ passed }) => passed).length} of ${count(all.length, "gate")} met`;
  return verdict.status === "pass" ? gateTable(gates, baseline) : under(met, gateTable(gates, baseline));
}

/** The main metrics of a section with one run, each with its interval. */
function scoreBars(scores: ScoreTable): Block[] {
  const [variant] = scores.variants;
  const hasIntervals = !scores.isCut && scores.cases.length <= MOST_RESAMPLED;
  return table(
    [left("metric"), deciding(right("mean")), right("95% interval")],
    scores.metrics.filter(({ isMain }) => isMain),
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
