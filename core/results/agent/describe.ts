import {
  type Block,
  type Cell,
  deciding,
  figure,
  lead,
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
import { clip, decimal, percent, range } from "../../base/text.ts";
import { callLines, failureLines, stepLines } from "../../scorers/calls/findings.ts";
import type { CaseOutcome } from "../../scores/section.ts";
import type { ToolCallsResult } from "./result.ts";
import { callTrials, isForbidden, tallyOf, trialsById } from "./scores.ts";

const SHOWN_K = 10;

export function toolCallBlocks(toolCalls: ToolCallsResult): Block[] {
  const { summary, passed, score, caseCounts, passRate, passRateInterval: interval, passHatK: chances = {} } =
    toolCalls;
  const verdict = note(summary, passed ? "good" : "bad");
  if (!caseCounts) {
    return [...lead([verdict, note(`Score (tool_calls): ${decimal(score)}`)]), ...traceBlocks(toolCalls)];
  }
  const overTrials = caseCounts.ids < totalOf(toolCalls, "cases") ? Object.entries(chances).slice(0, SHOWN_K) : [];
  const rows: Cell[][] = [
    [linked("tool_calls", { metric: "tool_calls" }), figure(score), ""],
    [linked("tool_pass_rate", { metric: "tool_pass_rate" }), figure(passRate), interval ? range(interval) : ""],
    ...overTrials.map(([k, value]) => [`pass^${k}`, figure(value), ""]),
  ];
  const columns = [left("Metric"), deciding(right("Value")), left(`${percent(interval?.confidence ?? 0.95)} interval`)];
  return [verdict, ...table(columns, rows, (row) => row, { label: "Tool-call metrics" })];
}

/** One for each id, worst first. */
export function callOutcomes(toolCalls: ToolCallsResult): CaseOutcome[] {
  const worstFirst = callTrials(toolCalls)
    .toSorted((a, b) => Number(isForbidden(b)) - Number(isForbidden(a)) || Number(a.passed) - Number(b.passed));
  return trialsById(worstFirst).map((trials) => {
    const [worst] = trials;
    const { id } = worst;
    if (worst.passed) return { id, state: "passed" };
    const lines = failureLines(worst, worst.settings ?? toolCalls.settings);
    const more = lines.length > SHOWN_ROWS ? ` And ${lines.length - SHOWN_ROWS} more.` : "";
    const { passes } = tallyOf(trials);
    const share = trials.length > 1 ? ` (${trials.length - passes} of ${trials.length} trials)` : "";
    return { id, input: worst.input, state: "failed", why: lines.slice(0, SHOWN_ROWS).join(" ") + more + share };
  });
}

function traceBlocks(toolCalls: ToolCallsResult): Block[] {
  const { steps, settings } = toolCalls;
  const total = totalOf(toolCalls, "steps");
  const failed = steps.filter(({ passed }) => !passed);
  const rows = total > SHOWN_ROWS ? [...failed, ...steps.filter(({ passed }) => passed)] : steps;
  const columns = [right("Step"), deciding(left("Expected")), right("Call"), deciding(left("Result"))];
  const calls = callLines(toolCalls, settings);
  return [
    ...table(columns, rows, ({ index, expected, matchedIndex, passed }): Cell[] => {
      const call = matchedIndex === null ? "-" : String(matchedIndex + 1);
      return [String(index + 1), clip(expected.tool, 60), call, status(passed)];
    }, { total }),
    ...list(failed.flatMap(stepLines), String),
    ...list(calls, String, { total: calls.length + (toolCalls.omitted?.unexpected ?? 0) }),
  ];
}
