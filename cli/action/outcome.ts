import { type Block, type Document, heading } from "../../core/base/blocks.ts";
import { isPassing } from "../../core/base/verdict.ts";
import type { ModelSummary } from "../../core/results/runs/model_summary.ts";
import type { Summary } from "../../core/results/runs/summary.ts";
import { gateName } from "../../core/scores/gates/settings.ts";
import type { Result } from "../../core/suite/result.ts";
import type { Output } from "../output.ts";
import { input } from "./inputs.ts";

/** What the step produced. It can have both a report and problems, as when the judge is down. */
type Outcome = Partial<Output> & Pick<Output, "problems">;

export function outputsOf({ report, runsFile, written, problems }: Outcome): Record<string, string> {
  const data = (report?.data ?? {}) as Partial<Result> & Partial<Pick<Summary, "profiles">>;
  const { gates = [], baseline, profiles, cases, retrieval, comparison, toolCalls, regression } = data;
  const failedGates = [...gates, ...baseline?.gates ?? []].filter(({ passed }) => !passed).map(gateName);
  const status = report && problems.length === 0 ? report.verdict.status : "incomplete";
  const own = cases?.models.length === 1 ? cases.models[0].metrics : undefined;
  const metrics = profiles
    ? Object.fromEntries(profiles.map(({ name, models }) => [name, byModel(models)]))
    : (retrieval || cases) && { ...own ?? byModel(cases?.models), ...retrieval?.metrics };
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

function byModel(models: ModelSummary[] = []): object {
  return Object.fromEntries(models.map(({ model, metrics }) => [model, metrics]));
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
