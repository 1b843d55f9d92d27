import {
  type Block,
  type Cell,
  deciding,
  figure,
  gapCells,
  lead,
  left,
  linked,
  list,
  note,
  type Plot,
  right,
  table,
  under,
} from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import { dollars, fixedText, percent, pText, range } from "../../base/text.ts";
import { sliceBlocks } from "../../scores/slices.ts";
import type { Interval } from "../../stats/bootstrap.ts";
import type { Pair } from "../../stats/schema.ts";
import type { ModelSummary } from "./model_summary.ts";
import { rowMetric } from "./scores.ts";
import type { ProfileSummary, Summary } from "./summary.ts";
import type { ToolSummary } from "./tools.ts";

/** The page says the decision in its headline, and keeps the test behind it one step below. */
const STATISTICS = "Statistics";

/** Above the most that providers take, so that unused tools, which come last, are listed. */
const MOST_TOOLS = 200;

const CAUSES = ["the tools never returned it", "the model had it and still failed"];

export function profileBlocks(profile: ProfileSummary, { slices }: Summary): Block[] {
  const { name, metric, models, verdict, warnings } = profile;
  return [
    ...lead(under(STATISTICS, verdict ? [note(verdict.summary, verdict.winner === null ? "warning" : "good")] : [])),
    ...metric === null ? [note("No answer was judged or checked, so the models are not ranked.", "warning")] : [],
    ...lead(leaderboardTable(profile)),
    ...dimensionTable(profile),
    ...table(
      [
        left("model"),
        ...["tool use", "tool success", "latency p50 (s)"].map((title) => deciding(right(title))),
        ...["latency p95 (s)", "tokens in", "tokens out"].map(right),
      ],
      models,
      (model) => [
        model.model,
        figure(model.tool_use_rate, percent),
        figure(model.tool_success_rate, percent),
        ...[model.latency_p50_s, model.latency_p95_s].map((seconds) => figure(seconds, (value) => fixedText(value, 2))),
        ...[model.in_tokens, model.out_tokens].map((tokens) => figure(tokens, (amount) => amount.toFixed(0))),
      ],
      { label: "Tool use, latency and tokens per question", limit: Infinity },
    ),
    ...toolBlocks(profile),
    ...contextBlocks(profile),
    ...sliceBlocks(slices, name, (sliced) => rowMetric(sliced, profile.dimensions).range),
    ...under(STATISTICS, pairTable(verdict?.pairs)),
    ...lead(list(warnings, String, { limit: Infinity, tone: "warning" })),
  ];
}

export function leaderboardTable({ name, metric, models, verdict }: ProfileSummary): Block[] {
  const metrics = (["score", "pass_rate"] as const).filter((one) => models.some((model) => model[one]));
  const counted = metric === "score" ? "judged" : "answered";
  const hasCost = models.some(({ cost_usd }) => cost_usd !== null);
  const nameCell = ({ model }: ModelSummary): Cell => {
    if (model === verdict?.winner) return { text: `${model} (winner)`, tone: "good" };
    return model === verdict?.cheapest_not_worse ? `${model} (cheaper, and close)` : model;
  };
  return table(
    [
      left("model"),
      ...metrics.map((one) => ({ ...right(`${one.replace("_", " ")} [95% interval]`), decides: one === metric })),
      ...hasCost ? [deciding(right("cost/question"))] : [],
      right(counted),
    ],
    models,
    (model) => [
      linked(nameCell(model), { variant: model.model }),
      ...metrics.map((one) =>
        intervalCell(model[one], { kind: "bar", scale: rowMetric(one).range, interval: model[one]! })
      ),
      ...hasCost ? [{ text: dollars(model.cost_usd), value: model.cost_usd }] : [],
      { text: `${model[counted]}/${model.planned}`, value: model[counted] },
    ],
    { label: `Leaderboard of ${name}`, limit: Infinity },
  );
}

function dimensionTable({ metric, dimensions, models }: ProfileSummary): Block[] {
  const plot = { kind: "heat", scale: rowMetric("score").range } as const;
  return table(
    [left("model"), ...dimensions.map(right)],
    metric === "score" ? models : [],
    (model) => [
      model.model,
      ...dimensions.map((name) =>
        linked(intervalCell(model.dimensions[name], plot), { variant: model.model, metric: name })
      ),
    ],
    { label: "By dimension", limit: Infinity },
  );
}

function pairTable(pairs: readonly Pair[] = []): Block[] {
  const gapCell = gapCells(pairs.map(({ delta }) => delta));
  return table(
    [
      left("pair"),
      deciding(right("gap")),
      ...["95% interval", "p (Holm)", "wins/ties/losses"].map(right),
      deciding(left("verdict")),
    ],
    // The summary already gives a single pair's figures.
    pairs.length > 1 ? pairs : [],
    (pair) => [
      linked(`${pair.a} vs ${pair.b}`, { variant: pair.a, against: pair.b }),
      gapCell(pair.delta),
      range(pair.delta),
      figure(pair.pValue, pText),
      `${pair.wins}/${pair.ties}/${pair.losses}`,
      pair.significant ? { text: "significant", tone: "good" } : { text: "cannot tell", tone: "warning" },
    ],
    { label: "Pairs" },
  );
}

function intervalCell(interval: Interval | null, plot: Plot): Cell {
  if (!interval) return figure(null);
  const [mean, low, high] = [interval.mean, interval.low, interval.high].map((value) => value.toFixed(2));
  return { text: `${mean} [${low}, ${high}]`, value: interval.mean, plot };
}

/** One table, or one for each model when they have different servers. */
export function toolBlocks(profile: ProfileSummary): Block[] {
  const apart = profile.models.filter(({ tools }) => tools);
  // A task that did not finish may have called any tool.
  const isFinished = profile.models.every(({ answered, planned }) => answered === planned);
  return (apart.length > 0 ? apart : [undefined]).flatMap((one) => {
    const whose = one ? ` of ${one.model}` : "";
    const nameCell = ({ name, calls, errors, unknown }: ToolSummary): Cell => {
      const text = unknown ? `${name} (no such tool)` : calls === 0 && isFinished ? `${name} (unused)` : name;
      return errors > 0 ? linked({ text, tone: "bad" }, { failedTool: name, variant: one?.model }) : text;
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
  });
}

function contextBlocks({ models }: ProfileSummary): Block[] {
  return table(
    [left("model"), deciding(right("context recall")), ...CAUSES.map(right)],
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
