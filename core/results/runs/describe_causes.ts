// The tables that say which tool and which question is at fault.

import { type Block, type Cell, deciding, figure, left, linked, right, table } from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import { fixedText, percent, someOf } from "../../base/text.ts";
import type { CaseOutcome } from "../../scores/section.ts";
import type { Failure } from "./failures.ts";
import type { ModelSummary } from "./model_summary.ts";
import { isFinished } from "./row.ts";
import type { RowSummary } from "./row_summary.ts";
import type { ProfileSummary } from "./summary.ts";
import type { ToolSummary } from "./tools.ts";

/** Above the most that providers take, so that unused tools, which come last, are listed. */
const MOST_TOOLS = 200;

const CAUSES = {
  never_returned: "the tools never returned it",
  had_it: "the model had it and still failed",
};

/** One table, or one for each model when they have different servers. */
export function toolBlocks(profile: ProfileSummary): Block[] {
  const apart = profile.models.filter(({ tools }) => tools);
  return apart.length === 0 ? toolTable(profile) : apart.flatMap((one) => toolTable(profile, one));
}

function toolTable(profile: ProfileSummary, one?: ModelSummary): Block[] {
  const whose = one ? ` of ${one.model}` : "";
  const nameCell = (tool: ToolSummary): Cell => {
    const text = toolName(tool, profile);
    return tool.errors > 0 ? linked({ text, tone: "bad" }, { failedTool: tool.name, variant: one?.model }) : text;
  };
  const whole = (amount: number | null): Cell => figure(amount, String);
  return table(
    [
      left(`tool${whose}`),
      ...["calls", "errors"].map(right).map(deciding),
      ...["server errors", "invalid args", "p95 (s)", "largest result", "cut", "definition"].map(right),
    ],
    one?.tools ?? profile.tools,
    (tool) => [
      nameCell(tool),
      ...[tool.calls, tool.errors, tool.server_errors, tool.invalid_arguments].map(whole),
      figure(tool.p95_s, fixedText),
      ...[tool.largest_result, tool.results_cut, tool.definition_size].map(whole),
    ],
    { label: `Tools${whose}, with sizes in characters`, limit: MOST_TOOLS, total: totalOf(one ?? profile, "tools") },
  );
}

function toolName({ name, calls, unknown }: ToolSummary, { models }: ProfileSummary): string {
  if (unknown) return `${name} (no such tool)`;
  // A task that did not finish may have called it.
  const isUnused = calls === 0 && models.every(({ answered, planned }) => answered === planned);
  return isUnused ? `${name} (unused)` : name;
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

/** One for each question and model: those in `failures` first, as they are ordered by weight. */
export function rowOutcomes(
  failures: readonly Failure[],
  rows: readonly RowSummary[],
  namesModel: boolean,
): CaseOutcome[] {
  const keyOf = ({ qid, model }: Pick<Failure, "qid" | "model">): string => JSON.stringify([qid, model]);
  const failing = new Map(failures.map((failure) => [keyOf(failure), failure]));
  const answers = Map.groupBy(rows, keyOf);
  return [...new Set([...failing.keys(), ...answers.keys()])].map((key) => {
    const repeats = answers.get(key) ?? [];
    const { qid, model } = failing.get(key) ?? repeats[0];
    const variant = namesModel ? model : undefined;
    return { id: qid, variant, input: repeats[0]?.question, ...stateOf(repeats, failing.get(key)) };
  });
}

function stateOf(repeats: readonly RowSummary[], failure: Failure | undefined): Omit<CaseOutcome, "id"> {
  const unfinished = repeats.find((row) => !isFinished(row));
  if (unfinished) return { state: "undecided", why: unfinished.problem ?? "the run stopped" };
  if (failure) return { state: "failed", why: failureText(failure), failsRun: failure.fails.length > 0 };
  if (repeats.some(({ passed, score, metrics }) => passed !== null || score !== null || metrics)) {
    return { state: "passed" };
  }
  return { state: "unchecked", why: "The answer was neither checked nor judged." };
}

/** The blame comes first, as it says where to look. */
function failureText({ blame, calls = [], failed, repeats, reason }: Failure): string {
  const called = calls.length > 0 ? ` (called ${someOf([...new Set(calls)])})` : "";
  const share = failed > 0 && repeats > 1 ? ` (${failed} of ${repeats} repeats)` : "";
  return `${blame ? `Blame: ${blame}${called}. ` : ""}${reason}${share}`;
}
