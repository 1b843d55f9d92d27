import { type Block, type Cell, deciding, figure, left, list, note, right, table } from "../../../base/blocks.ts";
import { totalOf } from "../../../base/omitted.ts";
import type { TestCase } from "../../../base/report.ts";
import { dollars, someOf } from "../../../base/text.ts";
import { type Reason, reason } from "../../../base/verdict.ts";
import { baselineBlocks, baselineTests } from "../../../scores/baseline/describe.ts";
import type { BeforeAndAfter, ToolChange, UsageChange } from "./changes.ts";
import type { SweepComparison } from "./compare.ts";

const whole = (amount: number): string => amount.toFixed(0);

const MEASURES = [
  { key: "cost_usd", title: "cost/question", format: dollars },
  { key: "latency_s", title: "mean latency (s)", format: (seconds: number): string => seconds.toFixed(2) },
  { key: "in_tokens", title: "tokens in", format: whole },
  { key: "out_tokens", title: "tokens out", format: whole },
] as const;

export function comparisonBlocks(comparison: SweepComparison): Block[] {
  const { file, tools, usage, setup, reasons = [] } = comparison;
  const unmade = reasons.filter(({ kind }) => file === null && kind === "caveat");
  return [
    ...file === null ? [] : [note(`The baseline is ${file}.`)],
    ...unmade.map(({ text }) => note(`Not compared: ${text}.`, "warning")),
    ...table(
      [left("changed tool"), deciding(left("change")), right("calls"), right("errors")],
      tools,
      (tool) => [
        toolName(tool),
        { text: tool.changes.join(", "), tone: "warning" },
        changeCell(tool.calls, whole),
        changeCell(tool.errors, whole),
      ],
      { label: "Tools that changed", total: totalOf(comparison, "tools") },
    ),
    ...list(setup, (text) => `Since the baseline, ${text}.`, { tone: "warning" }),
    ...baselineBlocks(comparison, String, { section: "profile", scored: "Questions" }),
    ...table(
      [left("model"), left("profile"), ...MEASURES.map(({ title }) => right(title))],
      usage,
      (one) => [one.model, one.profile, ...MEASURES.map(({ key, format }) => changeCell(one[key], format, true))],
      { label: "Change in cost and latency", limit: Infinity },
    ),
  ];
}

function toolName({ name, models }: ToolChange): string {
  return models ? `${name} for ${someOf(models)}` : name;
}

function changeCell(change: BeforeAndAfter | null, format: (value: number) => string, withShare = false): Cell {
  if (!change) return figure(null);
  return { text: changeText(change, format, withShare), value: change.after - change.before };
}

function changeText({ before, after }: BeforeAndAfter, format: (value: number) => string, withShare: boolean): string {
  const text = `${format(before)} to ${format(after)}`;
  if (!withShare || before === 0 || format(before) === format(after)) return text;
  return `${text} (${after > before ? "+" : "-"}${whole(100 * Math.abs(after / before - 1))}%)`;
}

function toolText(tool: ToolChange): string {
  return `${toolName(tool)} (${tool.changes.join(", ")})`;
}

/** The verdict names the questions that newly fail and the tools that changed, as the first places to look. */
export function causeReasons(comparison: SweepComparison | undefined): Reason[] {
  const { newlyFailing = [], tools = [] } = comparison ?? {};
  const profiles = new Set(newlyFailing.map(({ section }) => section));
  const ids = [...new Set(newlyFailing.map(({ id }) => id))];
  const evidence = profiles.size === 1 ? { section: newlyFailing[0].section, cases: ids } : {};
  // More errors are no change to a tool, and are worth naming only beside a loss.
  const changed = tools.filter(({ changes }) => ids.length > 0 || changes[0] !== "more errors");
  return [
    ...ids.length > 0 ? [reason("caveat", `newly failing: ${someOf(ids)}`, evidence)] : [],
    ...changed.length > 0 ? [reason("caveat", changedToolsText(changed))] : [],
  ];
}

export function changedToolsText(tools: readonly ToolChange[]): string {
  return `tools changed since the baseline: ${someOf(tools.map(toolText))}`;
}

export function comparisonTests(comparison: SweepComparison): TestCase[] {
  const { tools, setup, usage } = comparison;
  return [
    ...baselineTests(comparison),
    ...[
      { name: "tools and set-up", output: [...tools.map(toolText), ...setup].join("\n") },
      { name: "cost and latency", output: usage.map(usageText).join("\n") },
    ].filter(({ output }) => output),
  ];
}

function usageText(usage: UsageChange): string {
  const parts = MEASURES.flatMap(({ key, title, format }) => {
    const change = usage[key];
    return change ? `${title} ${changeText(change, format, true)}` : [];
  });
  return `${usage.model} on ${usage.profile}: ${parts.join(", ")}`;
}
