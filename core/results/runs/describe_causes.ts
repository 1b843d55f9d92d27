// The tables that say which tool and which question is at fault.

import { type Block, type Cell, deciding, figure, left, linked, right, table } from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import { percent, someOf } from "../../base/text.ts";
import type { Failure } from "./failures.ts";
import type { ProfileSummary } from "./summary.ts";
import type { ToolSummary } from "./tools.ts";

/** Above the most that providers take, so that unused tools, which come last, are listed. */
const MOST_TOOLS = 200;

const CAUSES = {
  never_returned: "the tools never returned it",
  had_it: "the model had it and still failed",
};

const TOOL_FIGURES = [
  { key: "calls", title: "calls" },
  { key: "errors", title: "errors" },
  { key: "server_errors", title: "server errors" },
  { key: "invalid_arguments", title: "invalid args" },
  { key: "p95_s", title: "p95 (s)", format: (seconds: number): string => seconds.toFixed(3) },
  { key: "largest_result", title: "largest result" },
  { key: "results_cut", title: "cut" },
  { key: "definition_size", title: "definition" },
] as const;

/** The tools of a profile, or of each model when they have different servers. */
export function toolLists(profile: ProfileSummary): { model?: string; tools: ToolSummary[]; total: number }[] {
  const apart = profile.models.filter(({ tools }) => tools);
  if (apart.length === 0) return [{ tools: profile.tools, total: totalOf(profile, "tools") }];
  return apart.map((one) => ({ model: one.model, tools: one.tools!, total: totalOf(one, "tools") }));
}

export function toolBlocks(profile: ProfileSummary): Block[] {
  return toolLists(profile).flatMap(({ tools, total, model }) => toolTable(profile, tools, total, model));
}

function toolTable(profile: ProfileSummary, tools: readonly ToolSummary[], total: number, model?: string): Block[] {
  const whose = model === undefined ? "" : ` of ${model}`;
  const nameCell = (tool: ToolSummary): Cell => {
    const text = toolName(tool, profile);
    return tool.errors > 0 ? linked({ text, tone: "bad" }, { failedTool: tool.name, variant: model }) : text;
  };
  return table(
    [
      left(`tool${whose}`),
      ...TOOL_FIGURES.map(({ key, title }) =>
        key === "calls" || key === "errors" ? deciding(right(title)) : right(title)
      ),
    ],
    tools,
    (tool) => [nameCell(tool), ...TOOL_FIGURES.map((one) => figure(tool[one.key], formatOf(one)))],
    { label: `Tools${whose}, with sizes in characters`, limit: MOST_TOOLS, total },
  );
}

function formatOf(column: typeof TOOL_FIGURES[number]): (value: number) => string {
  return "format" in column ? column.format : String;
}

function toolName({ name, calls, unknown }: ToolSummary, { models }: ProfileSummary): string {
  if (unknown) return `${name} (no such tool)`;
  // A task that did not finish may have called it.
  const isUnused = calls === 0 && models.every(({ answered, planned }) => answered === planned);
  return isUnused ? `${name} (unused)` : name;
}

/** A tool's row of the table, as one line. */
export function toolLine(tool: ToolSummary, profile: ProfileSummary): string {
  const figures = TOOL_FIGURES.flatMap((one) => {
    const value = tool[one.key];
    return value === null ? [] : `${one.title} ${formatOf(one)(value)}`;
  });
  return `${toolName(tool, profile)}: ${figures.join(", ")}`;
}

export function contextBlocks({ models }: ProfileSummary): Block[] {
  return table(
    [left("model"), deciding(right("context recall")), right(CAUSES.never_returned), right(CAUSES.had_it)],
    models.filter(({ failed_rows }) => failed_rows),
    ({ model, context_recall, failed_rows }) => {
      const { never_returned, no_call, had_it } = failed_rows!;
      return [
        linked(model, { variant: model, metric: "pass_rate" }),
        figure(context_recall, percent),
        figure(never_returned, (rows) => no_call > 0 ? `${rows} (${no_call} with no call)` : String(rows)),
        figure(had_it, String),
      ];
    },
    { label: "Failed answers, by what the tools returned", limit: Infinity },
  );
}

export function failureBlocks(profile: ProfileSummary): Block[] {
  const { failures, models, name } = profile;
  const hasRepeats = failures.some(({ repeats }) => repeats > 1);
  const hasBlame = failures.some(({ blame }) => blame);
  const isOneTarget = name === "cases" && models.length === 1;
  return table(
    [
      left(name === "cases" ? "failing case" : "failing question"),
      ...isOneTarget ? [] : [deciding(left("model"))],
      ...hasRepeats ? [right("failed")] : [],
      ...hasBlame ? [left("blame")] : [],
      deciding(left("why")),
    ],
    failures,
    (failure) => {
      const { qid, model, failed, repeats, reason, newly } = failure;
      return [
        linked({ text: newly ? `${qid} (newly)` : qid, tone: "bad" }, { id: qid, variant: model }),
        ...isOneTarget ? [] : [model],
        ...hasRepeats ? [{ text: `${failed}/${repeats}`, value: failed }] : [],
        ...hasBlame ? [blameText(failure) ?? "-"] : [],
        reason,
      ];
    },
    { label: "Failing questions", total: totalOf(profile, "failures") },
  );
}

function blameText({ blame, calls = [] }: Failure): string | undefined {
  return blame && calls.length > 0 ? `${blame} (called ${someOf([...new Set(calls)])})` : blame;
}

export function failureText(failure: Failure): string {
  const { failed, repeats, reason, newly, blame } = failure;
  return [
    reason,
    failed > 0 && repeats > 1 && `${failed} of ${repeats} repeats failed.`,
    newly && "It passed in the baseline.",
    blame && `Blame: ${blameText(failure)}.`,
  ].filter(Boolean).join("\n");
}

/** The blame comes first, as it says where to look. */
export function whyRowFailed({ failures }: ProfileSummary, id: string, variant?: string): string | undefined {
  const failure = failures.find(({ qid, model }) => qid === id && model === (variant ?? model));
  if (!failure) return undefined;
  const { failed, repeats, reason } = failure;
  const share = failed > 0 && repeats > 1 ? ` (${failed} of ${repeats} repeats)` : "";
  return `${failure.blame ? `Blame: ${blameText(failure)}. ` : ""}${reason}${share}`;
}
