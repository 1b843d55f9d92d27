import { type Block, type Document, heading } from "../../core/base/blocks.ts";
import type { Report } from "../../core/base/report.ts";
import { isPassing } from "../../core/base/verdict.ts";
import type { ModelSummary } from "../../core/results/runs/model_summary.ts";
import type { Summary } from "../../core/results/runs/summary.ts";
import { gateName } from "../../core/scores/gates/settings.ts";
import type { Result } from "../../core/suite/result.ts";
import { input } from "./inputs.ts";

/** As far as the step got. There can be both a report and problems, as when the judge is down. */
export interface Outcome {
  report?: Report;
  runsFile?: string;
  /** The paths of the reports. */
  written?: string[];
  problems: readonly string[];
}

/** The action's outputs, by name. */
export function outputsOf({ report, runsFile, written, problems }: Outcome): Record<string, string> {
  const data = (report?.data ?? {}) as Partial<Result> & Partial<Pick<Summary, "profiles">>;
  const { gates = [], baseline, profiles, cases, retrieval, comparison, toolCalls, regression } = data;
  const failedGates = [...gates, ...baseline?.gates ?? []].filter(({ passed }) => !passed).map(gateName);
  const status = report && problems.length === 0 ? report.verdict.status : "incomplete";
  const byTarget = Object.fromEntries(cases?.models.map(({ model, metrics }) => [model, metrics]) ?? []);
  const own = cases?.models.length === 1 ? cases.models[0].metrics : undefined;
  const metrics = profiles
    ? sweepMetrics(profiles)
    : (retrieval || cases) && { ...own ?? byTarget, ...retrieval?.metrics };
  const winners = new Set((profiles ?? [cases]).map((one) => one?.verdict?.winner));
  const outputs = {
    "status": status,
    "verdict": isPassing(status) ? "pass" : "fail",
    "failed-gates": [...new Set(failedGates)].join(","),
    "metrics": JSON.stringify(metrics),
    "mrr": retrieval?.metrics.mrr ?? own?.mrr,
    "tool-calls": toolCalls?.score ?? own?.tool_calls,
    "prompt-pass-rate": regression?.candidatePassRate,
    "prompt-regressions": regression?.regressions.join(","),
    "winner": comparison?.winner ?? (winners.size === 1 ? [...winners][0] : null),
    "runs-file": report && runsFile,
    "report-file": written?.find((path) => path === input("report-file")),
    "html-report": written?.find((path) => path === input("html-report")),
  };
  return Object.fromEntries(Object.entries(outputs).map(([name, value]) => [name, String(value ?? "")]));
}

function sweepMetrics(profiles: Summary["profiles"]): object {
  const metricsOf = (model: ModelSummary): object => ({
    score: model.score?.mean,
    pass_rate: model.pass_rate?.mean,
    tool_use_rate: model.tool_use_rate ?? undefined,
    tool_success_rate: model.tool_success_rate ?? undefined,
    context_recall: model.context_recall,
  });
  const byModel = (models: ModelSummary[]): object =>
    Object.fromEntries(models.map((one) => [one.model, metricsOf(one)]));
  return Object.fromEntries(profiles.map(({ name, models }) => [name, byModel(models)]));
}

/** The report for the job summary. With problems it never says PASS, whatever the checks gave. */
export function summaryOf({ report, problems }: Outcome): Document {
  const document = report?.document() ?? { title: "evalsmith", blocks: [] };
  if (problems.length === 0) return document;
  const isSaid = report?.verdict.status === "incomplete";
  const rest = document.blocks.filter((block) => isSaid || block.kind !== "verdict");
  const stamp: Block[] = isSaid
    ? []
    : [{ kind: "verdict", status: "incomplete", reason: "the run could not be completed." }];
  return { ...document, blocks: [...stamp, ...rest, heading("Errors"), { kind: "list", items: [...problems] }] };
}
