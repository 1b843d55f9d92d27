import {
  type Block,
  caseHeading,
  type Cell,
  deciding,
  figure,
  left,
  linked,
  list,
  note,
  right,
  SHOWN_ROWS,
  status,
  table,
} from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import type { TestCase } from "../../base/report.ts";
import { clip, count, decimal, percent, range } from "../../base/text.ts";
import { callFindings, failureLines, hidesFailures, linesOf, stepFinding } from "../../scorers/calls/findings.ts";
import type { DecidingGate } from "../../scores/gates/settings.ts";
import { isLeftToGate } from "../../scores/section.ts";
import type { CaseResult, ToolCallsResult } from "./result.ts";
import { callTrials } from "./scores.ts";
import { isForbidden, PASS_RATES } from "./verdict.ts";

const SHOWN_K = 10;
const REASONS_PER_CASE = 2;

export function toolCallBlocks(toolCalls: ToolCallsResult): Block[] {
  const { summary, passed, score, caseCounts, passRate, passRateInterval: interval, passHatK = {} } = toolCalls;
  const verdict = note(summary, passed ? "good" : "bad");
  if (!caseCounts) return [verdict, note(`Score (tool_calls): ${decimal(score)}`)];
  const overTrials = hasTrials(toolCalls) ? Object.entries(passHatK).slice(0, SHOWN_K) : [];
  const rows: Cell[][] = [
    [linked("tool_calls", { metric: "tool_calls" }), figure(score), ""],
    [linked("tool_pass_rate", { metric: "tool_pass_rate" }), figure(passRate), interval ? range(interval) : ""],
    ...overTrials.map(([k, value]) => [`pass^${k}`, figure(value), ""]),
  ];
  const columns = [left("Metric"), deciding(right("Value")), left(`${percent(interval?.confidence ?? 0.95)} interval`)];
  return [verdict, ...table(columns, rows, (row) => row, { label: "Tool-call metrics" })];
}

export function failedCallBlocks(toolCalls: ToolCallsResult): Block[] {
  return toolCalls.caseCounts ? casesBlocks(toolCalls) : traceBlocks(toolCalls);
}

function trialsOf(toolCalls: ToolCallsResult, id: string): CaseResult[] {
  return callTrials(toolCalls).filter((one) => one.id === id);
}

export function whyCallsFailed(toolCalls: ToolCallsResult, id: string): string | undefined {
  const failed = trialsOf(toolCalls, id).find(({ passed }) => !passed);
  return failed && failureLines(failed, failed.settings ?? toolCalls.settings).join(" ");
}

export function explainCalls(toolCalls: ToolCallsResult, id: string): Block[] {
  const trials = trialsOf(toolCalls, id);
  return trials.flatMap((one) => [
    ...caseHeading(trials.length > 1 ? `${id}, trial ${one.trial}` : id, one.input),
    note(one.summary, one.passed ? "good" : "bad"),
    ...table(
      [left("call"), left("arguments")],
      one.calls ?? [],
      ({ tool, args }) => [tool, JSON.stringify(args ?? {})],
    ),
    ...traceBlocks({ settings: toolCalls.settings, ...one }),
    ...list(one.failures ?? [], String),
  ]);
}

function hasTrials(toolCalls: ToolCallsResult): boolean {
  return toolCalls.caseCounts!.ids < totalOf(toolCalls, "cases");
}

function traceBlocks(toolCalls: ToolCallsResult): Block[] {
  const { steps, settings } = toolCalls;
  const total = totalOf(toolCalls, "steps");
  const failed = steps.filter(({ passed }) => !passed);
  const rows = total > SHOWN_ROWS ? [...failed, ...steps.filter(({ passed }) => passed)] : steps;
  const columns = [right("Step"), deciding(left("Expected")), right("Call"), deciding(left("Result"))];
  const calls = callFindings(toolCalls, settings);
  return [
    ...table(columns, rows, ({ index, expected, matchedIndex, passed }): Cell[] => {
      const call = matchedIndex === null ? "-" : String(matchedIndex + 1);
      return [String(index + 1), clip(expected.tool, 60), call, status(passed)];
    }, { total }),
    ...list(failed.flatMap((step) => linesOf(stepFinding(step))), String),
    ...list(calls.flatMap(linesOf), String, { total: calls.length + (toolCalls.omitted?.unexpected ?? 0) }),
  ];
}

function casesBlocks(toolCalls: ToolCallsResult): Block[] {
  const { cases = [], caseCounts } = toolCalls;
  const failed = cases.filter(({ passed }) => !passed)
    .sort((a, b) => Number(isForbidden(b)) - Number(isForbidden(a)) || a.score - b.score);
  const line = (result: CaseResult): string => {
    const lines = failureLines(result, result.settings ?? toolCalls.settings);
    const more = lines.length - REASONS_PER_CASE;
    const reasons = lines.slice(0, REASONS_PER_CASE).join(" ") + (more > 0 ? ` And ${more} more.` : "");
    return `${clip(caseName(result, toolCalls), 80)}: ${reasons}`;
  };
  return [
    ...failed.length > 0 ? [note("Failed cases, worst first:")] : [],
    ...list(failed, line, { total: caseCounts!.failed }),
  ];
}

/** There is a failure exactly when the section fails the run. What a rate gate decides about is skipped instead. */
export function toolCallTests(toolCalls: ToolCallsResult, gates: readonly DecidingGate[]): TestCase[] {
  const failing: Failing = (name, reasons, forbidden, one = {}) =>
    isLeftToGate(gates, PASS_RATES, one) && !forbidden
      ? { name, skipped: `Failed; the gate on the pass rate decides. ${reasons.join("\n")}` }
      : { name, failure: reasons.join("\n") };
  return toolCalls.caseCounts ? casesTests(toolCalls, failing) : traceTests(toolCalls, failing);
}

type Failing = (name: string, reasons: readonly string[], forbidden: boolean, one?: Partial<CaseResult>) => TestCase;

function traceTests(toolCalls: ToolCallsResult, failing: Failing): TestCase[] {
  const { steps, settings, summary } = toolCalls;
  const named = steps.map((step) => ({
    ...stepFinding(step),
    subject: `step ${step.index + 1}: ${step.expected.tool}`,
  }));
  const tests = [...named, ...callFindings(toolCalls, settings)].map(({ subject, reasons, fails }) =>
    fails ? failing(subject, reasons, isForbidden(toolCalls)) : { name: subject, output: reasons.join("\n") }
  );
  if (hidesFailures(toolCalls, settings)) tests.push(failing("not listed", [summary], isForbidden(toolCalls)));
  return tests.length > 0 ? tests : [{ name: "tool calls", output: summary }];
}

function casesTests(toolCalls: ToolCallsResult, failing: Failing): TestCase[] {
  const { cases = [], caseCounts, settings } = toolCalls;
  const tests = cases.map((result): TestCase => {
    const name = caseName(result, toolCalls);
    return result.passed
      ? { name }
      : failing(name, failureLines(result, result.settings ?? settings), isForbidden(result), result);
  });
  const hidden = caseCounts!.failed - cases.filter(({ passed }) => !passed).length;
  const hidesForbidden = caseCounts!.forbidden > cases.filter(isForbidden).length;
  if (hidden > 0) tests.push(failing("not listed", [`${count(hidden, "more case")} failed.`], hidesForbidden));
  return tests;
}

export function caseName({ id, trial }: CaseResult, toolCalls: ToolCallsResult): string {
  return hasTrials(toolCalls) ? `${id}, trial ${trial}` : id;
}
