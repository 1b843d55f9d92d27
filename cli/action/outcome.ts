import type { Report } from "../../core/base/report.ts";
import type { Block, Document } from "../../core/base/blocks.ts";
import { isPassing, verdictSentence } from "../../core/base/verdict.ts";
import { gateName } from "../../core/scores/gates/settings.ts";
import type { Result } from "../../core/suite/result.ts";

/** As far as the step got. There can be both a result and problems, as when the judge is down. */
export interface Outcome {
  result?: Result;
  report?: Report;
  written?: { reportFile?: string; htmlReport?: string };
  problems: readonly string[];
}

/** The action's outputs, by name. */
export function outputsOf({ result, written, problems }: Outcome): Record<string, string> {
  const { retrieval, comparison, toolCalls, regression, baseline, gates = [] } = result ?? {} as Partial<Result>;
  const failedGates = [...gates, ...baseline?.gates ?? []].filter(({ passed }) => !passed).map(gateName);
  const status = result && problems.length === 0 ? result.status : "incomplete";
  const values = {
    "status": status,
    "verdict": isPassing(status) ? "pass" : "fail",
    "failed-gates": [...new Set(failedGates)].join(","),
    "metrics": retrieval && JSON.stringify(retrieval.metrics),
    "mrr": retrieval?.metrics.mrr,
    "tool-calls": toolCalls?.score,
    "prompt-pass-rate": regression?.candidatePassRate,
    "prompt-regressions": regression?.regressions.join(","),
    "winner": comparison?.winner,
    "report-file": written?.reportFile,
    "html-report": written?.htmlReport,
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value ?? "")]));
}

/** The report for the job summary. With problems it never says PASS, whatever the checks gave. */
export function summaryOf({ report, problems }: Outcome): Document {
  const { title, blocks } = report?.document() ?? { title: "evalsmith", blocks: [] };
  if (problems.length === 0) return { title, blocks };
  const verdict = report?.verdict;
  const reason = verdict?.status === "incomplete" ? verdictSentence(verdict) : "the run could not be completed.";
  const errors: Block[] = [
    { kind: "heading", text: "Errors" },
    { kind: "list", items: [...problems] },
    { kind: "verdict", status: "incomplete", reason },
  ];
  return { title, blocks: [...blocks.filter((block) => block.kind !== "verdict"), ...errors] };
}
