import {
  type Block,
  type Cell,
  deciding,
  figure,
  left,
  list,
  note,
  right,
  SHOWN_ROWS,
  table,
} from "../../../base/blocks.ts";
import { totalOf } from "../../../base/omitted.ts";
import { clip, count, dollars, fixedText, percent, someOf } from "../../../base/text.ts";
import { type Reason, reason } from "../../../base/verdict.ts";
import { baselineBlocks } from "../../../scores/baseline/describe.ts";
import { type BeforeAndAfter, errorRate, type ToolChange } from "./changes.ts";
import type { SweepComparison } from "./compare.ts";

const whole = (amount: number): string => amount.toFixed(0);

const MEASURES = [
  { key: "cost_usd", title: "cost/question", format: dollars },
  { key: "latency_s", title: "mean latency (s)", format: (seconds: number): string => fixedText(seconds, 2) },
  { key: "in_tokens", title: "tokens in", format: whole },
  { key: "out_tokens", title: "tokens out", format: whole },
] as const;

export function comparisonBlocks(comparison: SweepComparison): Block[] {
  const { file, tools, usage, setup, reasons = [] } = comparison;
  const unmade = reasons.filter(({ kind }) => file === null && kind === "caveat");
  const measures = MEASURES.filter(({ key }) => usage.some((one) => one[key]));
  return [
    ...file === null ? [] : [note(`The baseline is ${file}.`)],
    ...unmade.map(({ text }) => note(`Not compared: ${text}.`, "warning")),
    ...table(
      [left("changed tool"), deciding(left("change")), right("calls"), right("errors")],
      tools,
      (tool) => [
        toolName(tool),
        { text: changesText(tool), tone: "warning" },
        changeCell(tool.calls, whole),
        changeCell(tool.errors, whole),
      ],
      { label: "Tools that changed", total: totalOf(comparison, "tools") },
    ),
    ...wordingBlocks(comparison, SHOWN_ROWS),
    ...list(setup, (text) => `Since the baseline, ${text}.`, { tone: "warning" }),
    ...baselineBlocks(comparison),
    ...table(
      [left("model"), left("profile"), ...measures.map(({ title }) => right(title))],
      usage,
      (one) => [one.model, one.profile, ...measures.map(({ key, format }) => changeCell(one[key], format, true))],
      { label: "Change in cost and latency", limit: Infinity },
    ),
  ];
}

function toolName({ name, models }: ToolChange): string {
  return models ? `${name} for ${someOf(models)}` : name;
}

function changeCell(change: BeforeAndAfter | null, format: (value: number) => string, withShare = false): Cell {
  if (!change) return figure(null);
  const { before, after } = change;
  const hasShare = withShare && before !== 0 && format(before) !== format(after);
  const share = hasShare ? ` (${after > before ? "+" : "-"}${whole(100 * Math.abs(after / before - 1))}%)` : "";
  return { text: `${format(before)} to ${format(after)}${share}`, value: after - before };
}

function changesText(tool: ToolChange): string {
  const rose = `error rate ${percent(errorRate(tool, "before"))} to ${percent(errorRate(tool, "after"))}`;
  return tool.changes.map((change) => change === "more errors" ? rose : change).join(", ");
}

/** The old and new wording of the first tools that changed, from just before where they part. */
export function wordingBlocks({ tools }: SweepComparison, limit = 2): Block[] {
  const lines = tools.flatMap(({ wordings }) => wordings).slice(0, limit).flatMap(({ of, before, after }) => {
    let same = 0;
    while (same < before.length && before[same] === after[same]) same++;
    const start = same < 40 ? 0 : same - 20;
    const shown = (text: string): string => (start > 0 ? "…" : "") + clip(text.slice(start), 70);
    return [`${of} was: ${shown(before)}`, `${of} now: ${shown(after)}`];
  });
  return list(lines, String, { limit: Infinity });
}

/** The verdict names the questions that newly fail and the tools that changed, as the first places to look. */
export function causeReasons(comparison: SweepComparison | undefined): Reason[] {
  const { newlyFailing = [], tools = [] } = comparison ?? {};
  const profiles = new Set(newlyFailing.map(({ section }) => section));
  const ids = [...new Set(newlyFailing.map(({ id }) => id))];
  const evidence = { section: profiles.size === 1 ? newlyFailing[0].section : undefined, cases: ids };
  // A higher error rate alone is named only when some case newly fails.
  const changed = tools.filter(({ changes }) => ids.length > 0 || changes[0] !== "more errors");
  // A drop gate that failed names them itself.
  const isNamed = comparison?.gates.some(({ passed }) => !passed);
  return [
    ...ids.length > 0 && !isNamed
      ? [reason("caveat", count(ids.length, "case newly fails", "cases newly fail"), evidence)]
      : [],
    ...changed.length > 0 ? [reason("caveat", changedToolsText(changed))] : [],
  ];
}

export function changedToolsText(tools: readonly ToolChange[]): string {
  return `tools changed since the baseline: ${someOf(tools.map((tool) => `${toolName(tool)} (${changesText(tool)})`))}`;
}
