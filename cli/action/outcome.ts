import { type Block, type Document, heading } from "../../core/base/blocks.ts";
import type { Report } from "../../core/base/report.ts";
import { isPassing } from "../../core/base/verdict.ts";
import { gateName, type GateTarget } from "../../core/scores/gates/settings.ts";
import type { Result } from "../../core/suite/result.ts";
import type { Inputs } from "./inputs.ts";

/** The outputs that depend on what was run. */
const VALUES = [
  "metrics",
  "mrr",
  "tool-calls",
  "prompt-pass-rate",
  "prompt-regressions",
  "winner",
  "runs-file",
] as const;

/** As far as the step got. There can be both a report and problems, as when the judge is down. */
export interface Outcome {
  inputs?: Inputs;
  report?: Report;
  gates?: (GateTarget & { passed: boolean })[];
  values?: Partial<Record<typeof VALUES[number], string | number | null>>;
  /** The paths of the reports. */
  written?: string[];
  problems: readonly string[];
}

export function suiteValues({ cases, retrieval, comparison, toolCalls, regression }: Result): Outcome["values"] {
  const byTarget = Object.fromEntries(cases?.models.map(({ model, metrics }) => [model, metrics]) ?? []);
  const own = cases?.models.length === 1 ? cases.models[0].metrics : undefined;
  return {
    "metrics": (retrieval || cases) && JSON.stringify({ ...own ?? byTarget, ...retrieval?.metrics }),
    "mrr": retrieval?.metrics.mrr ?? own?.mrr,
    "tool-calls": toolCalls?.score ?? own?.tool_calls,
    "prompt-pass-rate": regression?.candidatePassRate,
    "prompt-regressions": regression?.regressions.join(","),
    "winner": comparison?.winner ?? cases?.verdict?.winner,
  };
}

/** The action's outputs, by name. */
export function outputsOf({ inputs, report, gates = [], values, written, problems }: Outcome): Record<string, string> {
  const failedGates = gates.filter(({ passed }) => !passed).map(gateName);
  const status = report && problems.length === 0 ? report.verdict.status : "incomplete";
  const outputs = {
    "status": status,
    "verdict": isPassing(status) ? "pass" : "fail",
    "failed-gates": [...new Set(failedGates)].join(","),
    ...Object.fromEntries(VALUES.map((name) => [name, values?.[name]])),
    "report-file": written?.find((path) => path === inputs?.reportFile),
    "html-report": written?.find((path) => path === inputs?.htmlReport),
  };
  return Object.fromEntries(Object.entries(outputs).map(([name, value]) => [name, String(value ?? "")]));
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
