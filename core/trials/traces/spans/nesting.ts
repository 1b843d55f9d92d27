import { isLike } from "../../../matching/json.ts";
import { bareName } from "../../../cases/calls/names.ts";
import type { Summary } from "./summary.ts";
import type { ToolRun } from "./tool_run.ts";

export interface Run extends ToolRun {
  span: Summary;
}

/** An exporter may write a span when it starts, and again when it ends or is retried. */
export function withoutCopies(spans: readonly Summary[]): Summary[] {
  const progress = ({ start = 0n, end = 0n, run }: Summary): number =>
    Number(end > 0n) * 4 + Number(end > start) * 2 + Number(run?.failed ?? false);
  const byId = new Map<unknown, Summary>();
  for (const span of spans) {
    const earlier = byId.get(span.id || span);
    if (!earlier || progress(span) >= progress(earlier)) byId.set(span.id || span, span);
  }
  return [...byId.values()];
}

/** One run for each call. Layers of instrumentation, such as a framework and its MCP client, may each add a span. */
export function runsIn(spans: readonly Summary[]): Run[] {
  const runs = new Map<Summary, Run>();
  for (const span of spans) if (span.run) runs.set(span, { ...span.run, span });
  const toolAbove = toolFinder(spans);
  const modelParents = new Set(spans.filter(({ kind }) => kind === "model").map(({ parent }) => parent));
  const wrappers = new Map<Run, Run>();
  const taken = new Set<Run>();
  for (const run of runs.values()) {
    const outer = runs.get(toolAbove(run.span)!);
    if (!outer || outer === run || bareName(outer.tool) !== bareName(run.tool)) continue;
    const isSame = run.callId && outer.callId
      ? run.callId === outer.callId
      // A model beside the inner span makes it a sub-agent's own call.
      : !taken.has(outer) && !modelParents.has(run.span.parent) && mayBeSameArguments(outer, run);
    if (!isSame) continue;
    const top = topOf(outer, wrappers);
    if (top === run) continue;
    wrappers.set(run, top);
    taken.add(outer);
    top.failed ||= run.failed;
    top.callId ||= run.callId;
    top.result ??= run.result;
    if (!top.args.args && run.args.args) top.args = run.args;
    if (run.tool.length > top.tool.length) top.tool = run.tool;
  }
  return [...runs.values()].filter((run) => !wrappers.has(run));
}

function topOf(run: Run, wrappers: Map<Run, Run>): Run {
  let top = run;
  while (wrappers.has(top)) top = wrappers.get(top)!;
  return top;
}

function mayBeSameArguments({ args: outer }: Run, { args: inner }: Run): boolean {
  return !outer.args || !inner.args || isLike(outer.args, inner.args);
}

/** Transport layers between two spans of one call are few, and a damaged file may have a loop of parents. */
const MOST_LAYERS = 16;

/** Finds the tool span that a span lies under, with no agent or model between them. */
function toolFinder(spans: readonly Summary[]): (span: Summary) => Summary | undefined {
  const byId = new Map(spans.filter(({ id }) => id).map((span) => [span.id, span]));
  return (span) => {
    let above = byId.get(span.parent);
    for (let layer = 0; above?.kind === "other" && layer < MOST_LAYERS; layer++) above = byId.get(above.parent);
    return above?.kind === "tool" ? above : undefined;
  };
}
