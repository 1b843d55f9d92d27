// Each section's cases in the page's one shape.

import { totalOf } from "../../base/omitted.ts";
import { pText } from "../../base/text.ts";
import type { CaseResult, ToolCallsResult } from "../../results/agent/result.ts";
import { callTrials } from "../../results/agent/scores.ts";
import type { AgreementResult } from "../../results/agreement/result.ts";
import type { ComparisonResult } from "../../results/compare/result.ts";
import type { PromptCase, RegressionResult, Side } from "../../results/prompts/result.ts";
import { PROMPT_STATUSES } from "../../results/prompts/statuses.ts";
import { whyWeak } from "../../results/retrieval/explain.ts";
import type { QueryEvidence, RetrievalResult } from "../../results/retrieval/result.ts";
import { cutoffOf } from "../../results/retrieval/scores.ts";
import type { KeptRow } from "../../results/runs/row.ts";
import type { Summary } from "../../results/runs/summary.ts";
import type { Fallen } from "../../scores/baseline/result.ts";
import type { OutlineSection, Reported } from "../outline/model.ts";
import { rowCases } from "./from_rows.ts";
import { type Answer, type Cases, type CaseSet, checked, FORBIDDEN, type ShownCase } from "./model.ts";

const NOW = "this run";

/** By a section's key in the result. */
const READERS: Record<string, (part: never, section: OutlineSection) => Cases> = {
  cases: rowCases,
  retrieval: queries,
  comparison: compared,
  toolCalls: traces,
  regression: prompts,
  agreement: votes,
};

/** `rows` are a sweep's. A section with no metrics has no cases. */
export function caseSetOf(section: OutlineSection, result: Reported, rows: KeptRow[] = []): CaseSet | undefined {
  const { key, metrics, failing } = section;
  if (!metrics) return undefined;
  const { profiles, baseline } = result as Partial<Summary>;
  const profile = profiles?.find(({ name }) => name === key);
  const set = profile
    ? rowCases({ ...profile, rows: rows.filter((row) => row.profile === key) }, section)
    : READERS[key](Reflect.get(result, key) as never, section);
  // Older results list only the cases that lost most, and the first release's name no section.
  const fallen: Fallen[] = baseline?.fallen ??
    [...baseline?.losses ?? [], ...baseline?.caseLosses ?? []].map((loss) => ({ ...loss, was: loss.evidence?.before }));
  const byId = Map.groupBy(fallen.filter(({ section = "retrieval" }) => section === key), ({ id }) => id);
  for (const one of set.cases) {
    one.falls = byId.get(one.id)?.map((fall) => ({ ...fall, variant: fall.variant ?? set.targets[0] }));
  }
  return { metrics, failing, ...set };
}

function ranked(evidence: QueryEvidence = {}, level?: number, values: Answer["values"] = {}, target = NOW): Answer {
  const why = (metric: string): string => whyWeak(evidence, cutoffOf(metric) || Infinity, level);
  const { top, missed, allMissed } = evidence;
  return { target, repeat: 1, passed: null, values, why, parts: () => [{ passages: { top, missed, allMissed } }] };
}

function queries(retrieval: RetrievalResult): Cases {
  const { level } = retrieval.settings;
  const cases = retrieval.perQuery.map((query) => {
    const { queryId: id, text: input, tags, metrics } = query;
    return { id, input, tags, answers: [ranked(query, level, metrics)] };
  });
  return { targets: [NOW], level, cases, total: totalOf(retrieval, "perQuery"), stored: ranked };
}

function compared(comparison: ComparisonResult): Cases {
  const { configs, metric, winner, runnerUp, pairs, bootstrap, perQuery, settings: { level } } = comparison;
  const cases = perQuery.map(({ queryId: id, text: input, tags, values, evidence }) => {
    const answers = configs.map(({ name }, at) => ranked(evidence?.[at], level, { [metric]: values[at] }, name));
    return { id, input, tags, answers };
  });
  const targets = [...new Set([winner, ...configs.map(({ name }) => name)])];
  const total = totalOf(comparison, "perQuery");
  return { targets, against: runnerUp, level, pairs, bootstrap, cases, total, stored: ranked };
}

function traces(toolCalls: ToolCallsResult): Cases {
  const traced = (trial: CaseResult): Answer => {
    const { passed, score, summary, steps, forbidden, failures = [], settings = toolCalls.settings } = trial;
    return {
      target: NOW,
      repeat: trial.trial,
      passed,
      values: { tool_pass_rate: Number(passed), tool_calls: score },
      fault: forbidden.length > 0 ? FORBIDDEN : undefined,
      why: () => passed ? undefined : steps.find((step) => !step.passed)?.reasons[0] ?? failures[0] ?? summary,
      parts: () => [{
        facts: [`order: ${settings.order}`, `extra calls: ${settings.extra}`],
        checks: [checked(passed, summary), ...failures.map((text) => checked(false, text))],
        calls: trial,
        extra: settings.extra,
      }],
    };
  };
  const cases = [...Map.groupBy(callTrials(toolCalls), ({ id }) => id)]
    .map(([id, trials]) => ({ id, input: trials[0].input, tags: trials[0].tags, answers: trials.map(traced) }));
  return { targets: [NOW], cases, total: toolCalls.caseCounts?.ids ?? cases.length, stored: traced };
}

function prompts({ perCase, cases: total }: RegressionResult): Cases {
  const stored = (was: Side): Answer => sampled("candidate", was)[0];
  return { targets: ["candidate", "baseline"], against: "baseline", cases: perCase.map(prompted), total, stored };
}

function prompted(one: PromptCase): ShownCase {
  const { id, input, tags, confirmation, judge, pValue, newlyFailed = [] } = one;
  const [candidates, baselines] = (["candidate", "baseline"] as const).map((side) => {
    const deciding = sampled(side, (confirmation ?? one)[side]);
    const first = confirmation ? sampled(side, one[side], deciding.length) : [];
    return [...deciding, ...first.map((answer) => ({ ...answer, passed: null, values: {} }))];
  });
  const { label: text, tone } = PROMPT_STATUSES[one.status];
  for (const answer of candidates) {
    if (tone !== "good") answer.fault = { text, tone };
    else if (one.status !== "pass") answer.statuses = [text];
  }
  const notes = [
    confirmation && "It looked worse at first, so it was asked again. The fresh repeats decide, and come first.",
    pValue !== undefined && `Test of a drop in this case: p ${pText(pValue)}.`,
    judge && `The judge's vote: ${judge.vote}. ${judge.reason}`,
    ...newlyFailed.map((text) => `Newly fails: ${text}`),
  ].filter((text) => typeof text === "string");
  return { id, input, tags, notes, answers: [...candidates, ...baselines] };
}

/** For first-round samples, `earlier` is the number of fresh samples listed before them. */
function sampled(target: string, side: Side, earlier = 0): Answer[] {
  return (side.samples ?? [side]).map(({ output = null, failures, undecided = [], passed: hasPassed }, index) => {
    const passed = undecided.length > 0 && failures.length === 0 ? null : hasPassed;
    const checks = [...failures.map((text) => checked(false, text)), ...undecided.map((text) => checked(null, text))];
    return {
      target,
      repeat: earlier + index + 1,
      passed,
      values: { prompt_pass_rate: Number(passed ?? NaN) },
      why: () => checks[0]?.text,
      parts: () => [{ facts: earlier > 0 ? ["of the first round"] : [], output, checks }],
    };
  });
}

/** A result holds the texts only of the rows on which a judge disagreed. */
function votes(agreement: AgreementResult): Cases {
  const targets = agreement.judges.map(({ model }) => model);
  const disputes = Map.groupBy(agreement.disagreements, ({ id }) => id);
  const cases = agreement.rows.map(({ id, label, votes }) => {
    const answers = targets.map((target, at): Answer => {
      const { output, reason } = disputes.get(id)?.find(({ model }) => model === target) ?? {};
      const passed = votes[at] === null ? null : votes[at] === label;
      const why = `labelled ${label}, judged ${votes[at] ?? "nothing"}${reason ? `: ${reason}` : ""}`;
      const values = { agrees: Number(passed ?? NaN) };
      return {
        target,
        repeat: 1,
        passed,
        values,
        why: () => why,
        parts: () => [{ output, checks: [checked(passed, why)] }],
      };
    });
    return { id, input: disputes.get(id)?.[0].input, answers };
  });
  const total = totalOf(agreement, "rows");
  return { targets, metrics: [{ name: "agrees", range: [0, 1], isPassRate: true }], cases, total };
}
