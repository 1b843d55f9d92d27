import { percentile } from "../../stats/basics.ts";
import type { KnownCall } from "./call_records.ts";
import type { Plan, PlannedTool } from "./plan.ts";
import type { RowSummary } from "./row_summary.ts";

/** How one tool fared. Sizes are in characters. A figure is null with no call, or if the rows do not record it. */
export type ToolSummary = ReturnType<typeof summariseTool>;

/** What a model was offered, or `undefined` for a sweep from before that was stored. */
export function toolsOffered(plan: Plan, model: string): PlannedTool[] | undefined {
  return plan.models.find(({ label }) => label === model)?.tools ?? plan.tools;
}

/** The tools that were called or offered to these models: those with most errors first, and unused ones last. */
export function summariseTools(plan: Plan, models: readonly string[], rows: readonly RowSummary[]): ToolSummary[] {
  const answered = rows.filter(({ status }) => status !== "infra_error");
  const calls = Map.groupBy(answered.flatMap((row) => row.calls), ({ tool }) => tool);
  const offered = Map.groupBy(models.flatMap((model) => toolsOffered(plan, model) ?? []), ({ name }) => name);
  return [...new Set([...offered.keys(), ...calls.keys()])]
    .map((name) => summariseTool(name, calls.get(name) ?? [], offered.get(name) ?? []))
    .sort((a, b) => b.errors - a.errors || b.calls - a.calls);
}

function summariseTool(name: string, calls: readonly KnownCall[], definitions: readonly PlannedTool[]) {
  const having = (outcome: KnownCall["outcome"]): number => calls.filter((call) => call.outcome === outcome).length;
  const isBlameKnown = having("error") === 0;
  // A model made the name up.
  const isUnknown = definitions.length === 0 && having("unknown_tool") === calls.length;
  // Only these are sure to have reached the server.
  const sent = calls.filter(({ outcome }) => outcome !== "unknown_tool" && outcome !== "invalid_arguments");
  const seconds = Float64Array.from(sent.flatMap((call) => call.seconds ?? [])).sort();
  return {
    name,
    calls: calls.length,
    errors: calls.length - having("ok"),
    server_errors: isBlameKnown ? having("server_error") : null,
    invalid_arguments: isBlameKnown ? having("invalid_arguments") : null,
    p95_s: percentile(seconds, 0.95) ?? null,
    largest_result: isUnknown ? null : largest(calls.flatMap((call) => call.size ?? [])),
    results_cut: calls.some(({ cut }) => cut === undefined) ? null : calls.filter(({ cut }) => cut).length,
    definition_size: largest(definitions.map(({ size }) => size)),
    ...isUnknown && { unknown: true },
  };
}

function largest(values: readonly number[]): number | null {
  return values.length === 0 ? null : values.reduce((a, b) => Math.max(a, b));
}
