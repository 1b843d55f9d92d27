import { gathered } from "../../base/values.ts";
import { known, percentile } from "../../stats/basics.ts";
import type { KnownCall } from "./call_records.ts";
import type { Plan, PlannedTool } from "./plan.ts";
import type { RowSummary } from "./row_summary.ts";

/** How one tool fared. A figure is null when there is no call to take it from, or the rows do not record it. */
export interface ToolSummary {
  name: string;
  calls: number;
  /** Every call that did not succeed, whatever the cause. */
  errors: number;
  server_errors: number | null;
  invalid_arguments: number | null;
  p95_s: number | null;
  /** In characters, before any cut. */
  largest_result: number | null;
  results_cut: number | null;
  /** In characters. */
  definition_size: number | null;
  /** Present when a model made the name up. */
  unknown?: true;
}

/** What a model was offered, or `undefined` for a sweep from before that was stored. */
export function toolsOffered(plan: Plan, model: string): PlannedTool[] | undefined {
  return plan.models.find(({ label }) => label === model)?.tools ?? plan.tools;
}

/** The tools that were called or offered to these models: those with most errors first, and unused ones last. */
export function summariseTools(plan: Plan, models: readonly string[], rows: readonly RowSummary[]): ToolSummary[] {
  const answered = rows.filter(({ status }) => status !== "infra_error");
  const calls = Map.groupBy(gathered(answered, (row) => row.calls), ({ tool }) => tool);
  const offered = Map.groupBy(models.flatMap((model) => toolsOffered(plan, model) ?? []), ({ name }) => name);
  return [...new Set([...offered.keys(), ...calls.keys()])]
    .map((name) => summariseTool(name, calls.get(name) ?? [], offered.get(name) ?? []))
    .sort((a, b) => b.errors - a.errors || b.calls - a.calls);
}

function summariseTool(name: string, calls: readonly KnownCall[], definitions: readonly PlannedTool[]): ToolSummary {
  const having = (outcome: KnownCall["outcome"]): number => calls.filter((call) => call.outcome === outcome).length;
  const isBlameKnown = having("error") === 0;
  const isUnknown = definitions.length === 0 && having("unknown_tool") === calls.length;
  // Only these are sure to have reached the server.
  const sent = calls.filter(({ outcome }) => outcome !== "unknown_tool" && outcome !== "invalid_arguments");
  const seconds = known(new Float64Array(sent.map((call) => call.seconds ?? NaN))).sort();
  return {
    name,
    calls: calls.length,
    errors: calls.length - having("ok"),
    server_errors: isBlameKnown ? having("server_error") : null,
    invalid_arguments: isBlameKnown ? having("invalid_arguments") : null,
    p95_s: percentile(seconds, 0.95) ?? null,
    largest_result: isUnknown ? null : largest(calls.map(({ size }) => size).filter((size) => size !== undefined)),
    results_cut: calls.some(({ cut }) => cut === undefined) ? null : calls.filter(({ cut }) => cut).length,
    definition_size: largest(definitions.map(({ size }) => size)),
    ...isUnknown && { unknown: true },
  };
}

function largest(values: readonly number[]): number | null {
  return values.length === 0 ? null : values.reduce((a, b) => Math.max(a, b));
}
