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
import type { BaselineResult, Fallen } from "../../scores/baseline/result.ts";
import type { MetricInfo } from "../../scores/table.ts";
import type { Outline, OutlineSection, Reported } from "../outline/model.ts";
import { rowAnswer, rowCases } from "./from_rows.ts";
import { type Answer, type Cases, type CaseSet, checked, FORBIDDEN, type Part, type ShownCase } from "./model.ts";

const NOW = "this run";

/** By a section's key in the result, or by profile. */
export function caseSetsOf(
  { sections }: Outline,
  result: Reported,
  rows: readonly KeptRow[] = [],
): Map<string, CaseSet> {
  const sets = new Map<string, CaseSet>();
  const sectionOf = (key: string): OutlineSection => sections.find((one) => one.key === key)!;
  if ("tracks" in result) return sets;
  const add = <Was>(key: string, cases: Cases, answerOf: (was: Was) => Partial<Answer>): void => {
    if (result.baseline) addFalls(cases, key, result.baseline, answerOf);
    sets.set(key, { ...cases, metrics: sectionOf(key).metrics!, failing: sectionOf(key).failing });
  };
  if ("profiles" in result) {
    for (const one of result.profiles) {
      const cases = rowCases(one, rows.filter(({ profile }) => profile === one.name), sectionOf(one.name));
      // Of a sweep's baseline, only the text is kept.
      add<KeptRow>(one.name, cases, ({ answer }) => ({ parts: () => [{ output: answer }] }));
    }
    return sets;
  }
  const { cases, retrieval, comparison, toolCalls, regression, agreement } = result;
  if (cases) add<KeptRow>("cases", rowCases(cases, cases.rows, sectionOf("cases")), rowAnswer);
  if (retrieval) add<QueryEvidence>("retrieval", queries(retrieval), (was) => rankedAnswer(NOW, {}, was));
  if (comparison) add<QueryEvidence>("comparison", compared(comparison), (was) => rankedAnswer(NOW, {}, was));
  if (toolCalls) add<CaseResult>("toolCalls", traces(toolCalls), (was) => tracedAnswer(was, toolCalls));
  if (regression) add<Side>("regression", prompts(regression), (was) => sampledAnswers("candidate", was)[0]);
  if (agreement) sets.set("agreement", votes(agreement));
  return sets;
}

function addFalls<Was>(
  set: Cases,
  key: string,
  baseline: BaselineResult,
  answerOf: (was: Was) => Partial<Answer>,
): void {
  // Older results list only the cases that lost most, and the first release's name no section.
  const fallen: Fallen[] = baseline.fallen ??
    [...baseline.losses, ...baseline.caseLosses ?? []].map((loss) => ({ ...loss, was: loss.evidence?.before }));
  const byId = Map.groupBy(fallen.filter(({ section = "retrieval" }) => section === key), ({ id }) => id);
  for (const one of set.cases) {
    one.falls = byId.get(one.id)?.map(({ variant = set.targets[0], was, ...fall }) => (
      { ...fall, target: variant, was: was && answerOf(was as Was) }
    ));
  }
}

function rankedAnswer(target: string, values: Answer["values"], evidence: QueryEvidence = {}, level?: number): Answer {
  const why = (metric: string): string => whyWeak(evidence, cutoffOf(metric) || Infinity, level);
  const { top, missed, allMissed } = evidence;
  return { target, repeat: 1, passed: null, values, why, parts: () => [{ passages: { top, missed, allMissed } }] };
}

function queries(retrieval: RetrievalResult): Cases {
  const { level } = retrieval.settings;
  const cases = retrieval.perQuery.map((query) => {
    const { queryId: id, text: input, tags, metrics } = query;
    return { id, input, tags, answers: [rankedAnswer(NOW, metrics, query, level)] };
  });
  return { targets: [NOW], level, cases, total: totalOf(retrieval, "perQuery") };
}

function compared(comparison: ComparisonResult): Cases {
  const { configs, metric, winner, runnerUp, pairs, bootstrap, perQuery, settings: { level } } = comparison;
  const names = configs.map(({ name }) => name);
  const cases = perQuery.map(({ queryId, text, tags, values, evidence }) => ({
    id: queryId,
    input: text,
    tags,
    answers: names.map((name, index) => rankedAnswer(name, { [metric]: values[index] }, evidence?.[index], level)),
  }));
  const targets = [...new Set([winner, ...names])];
  const total = totalOf(comparison, "perQuery");
  return { targets, against: runnerUp, level, pairs, bootstrap, cases, total };
}

function traces(toolCalls: ToolCallsResult): Cases {
  const cases = [...Map.groupBy(callTrials(toolCalls), ({ id }) => id)].map(([id, members]) => (
    { id, input: members[0].input, tags: members[0].tags, answers: members.map((one) => tracedAnswer(one, toolCalls)) }
  ));
  const total = toolCalls.caseCounts?.ids ?? cases.length;
  return { targets: [NOW], cases, total };
}

function tracedAnswer(trial: CaseResult, toolCalls: ToolCallsResult): Answer {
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
      checks: [checked(passed, undefined, summary), ...failures.map((text) => checked(false, undefined, text))],
      calls: trial,
      extra: settings.extra,
    }],
  };
}

function prompts({ perCase, cases }: RegressionResult): Cases {
  const targets = ["candidate", "baseline"];
  return { targets, against: "baseline", cases: perCase.map(prompted), total: cases };
}

function prompted(one: PromptCase): ShownCase {
  const { id, input, tags, confirmation, judge, pValue, newlyFailed = [] } = one;
  const answers = (["candidate", "baseline"] as const).flatMap((side) => {
    const deciding = sampledAnswers(side, (confirmation ?? one)[side]);
    const first = confirmation ? sampledAnswers(side, one[side], deciding.length) : [];
    return [...deciding, ...first.map((answer) => ({ ...answer, passed: null, values: {} }))];
  });
  const { label: text, tone } = PROMPT_STATUSES[one.status];
  for (const answer of answers.filter(({ target }) => target === "candidate")) {
    if (tone === "good") answer.statuses = one.status === "pass" ? [] : [text];
    else answer.fault = { text, tone };
  }
  const notes = [
    confirmation && "It looked worse at first, so it was asked again. The fresh repeats decide, and come first.",
    pValue !== undefined && `Test of a drop in this case: p ${pText(pValue)}.`,
    judge && `The judge's vote: ${judge.vote}. ${judge.reason}`,
    ...newlyFailed.map((text) => `Newly fails: ${text}`),
  ];
  return { id, input, tags, notes: notes.filter((text) => typeof text === "string"), answers };
}

/** For first-round samples, `earlier` is the number of fresh samples listed before them. */
function sampledAnswers(target: string, side: Side, earlier = 0): Answer[] {
  return (side.samples ?? [side]).map(({ output = null, failures, undecided = [], passed: hasPassed }, index) => {
    const passed = undecided.length > 0 && failures.length === 0 ? null : hasPassed;
    const checks = [
      ...failures.map((text) => checked(false, undefined, text)),
      ...undecided.map((text) => checked(null, undefined, text)),
    ];
    return {
      target,
      repeat: earlier + index + 1,
      passed,
      values: { prompt_pass_rate: passed === null ? null : Number(passed) },
      why: () => failures[0] ?? undecided[0],
      parts: () => [{ facts: earlier > 0 ? ["of the first round"] : [], output, checks }],
    };
  });
}

/** A result holds the texts only of the rows on which a judge disagreed. */
function votes(agreement: AgreementResult): CaseSet {
  const targets = agreement.judges.map(({ model }) => model);
  const disputes = Map.groupBy(agreement.disagreements, ({ id }) => id);
  const cases = agreement.rows.map(({ id, label, votes }) => {
    const answers = votes.map((vote, at): Answer => {
      const { output, reason } = disputes.get(id)?.find(({ model }) => model === targets[at]) ?? {};
      const passed = vote === null ? null : vote === label;
      const why = `labelled ${label}, judged ${vote ?? "nothing"}${reason ? `: ${reason}` : ""}`;
      const parts = (): Part[] => [{ output, checks: [checked(passed, undefined, why)] }];
      return {
        target: targets[at],
        repeat: 1,
        passed,
        values: { agrees: Number(passed ?? NaN) },
        why: () => why,
        parts,
      };
    });
    return { id, input: disputes.get(id)?.[0].input, answers };
  });
  const metrics: MetricInfo[] = [{ name: "agrees", range: [0, 1], isPassRate: true }];
  return { targets, metrics, cases, total: totalOf(agreement, "rows") };
}
