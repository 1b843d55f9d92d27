import { bareName } from "../../../cases/calls/names.ts";
import { isLike } from "../../../matching/json.ts";
import { idOf } from "../fields.ts";
import type { CallLog, LoggedCall } from "../log.ts";
import { byStart, type Summary } from "./summary.ts";

interface Run extends LoggedCall {
  span: Summary;
}

/** Adds the calls of a trace that has tool spans, in order of their start. */
export function addRuns(spans: readonly Summary[], log: CallLog): void {
  const traced = tracedRuns(spans);
  const replies = repliesIn(spans);
  const runs = [...traced, ...untracedRuns(traced, replies, spans)].sort((a, b) => byStart(a.span, b.span));
  requireStarts(runs.map(({ span }) => span), log);
  const asked = repliesAnswered(runs, replies);
  const batches = batchesOf(spans);
  const groupOf = (run: Run): Summary | undefined => batches.get(run.span) ?? asked.get(run);
  let last: Run | undefined;
  let turn = 0;
  let turnEnd = 0n;
  for (const run of runs) {
    const { start, end = 0n, parent, written } = run.span;
    // A coarse clock gives quick tools one start time, and then only the replies can tell their turns apart.
    const isTied = start === last?.span.start && !groupOf(run);
    // Runs share a turn when they overlap in time under one parent, or when one reply asked for both.
    const overlaps = last?.span.parent === parent && (start! < turnEnd || isTied);
    const joins = overlaps || last && groupOf(run) && groupOf(run) === groupOf(last);
    if (!joins) turn++;
    // Every run of a turn must overlap every other, so the earliest end counts.
    if (!joins || end < turnEnd) turnEnd = end;
    log.at = written;
    log.addCopy({ ...run, args: namedArguments(run, asked.get(run)) }, turn);
    last = run;
  }
}

export function requireStarts(spans: readonly Summary[], log: CallLog): void {
  const untimed = spans.length > 1 && spans.find(({ start }) => start === undefined);
  if (untimed) throw log.refusal("a span has no start time to order its calls. Export it with one.", untimed.written);
}

/** Transport layers between two spans of one call are few, and a damaged file may have a loop of parents. */
const MOST_LAYERS = 16;

/** One run for each call. Layers of instrumentation, such as a framework and its MCP client, may each add a span. */
function tracedRuns(spans: readonly Summary[]): Run[] {
  const runs = new Map<Summary | undefined, Run>();
  for (const span of spans) if (span.run) runs.set(span, { ...span.run, span });
  const byId = new Map(spans.filter(({ id }) => id).map((span) => [span.id, span]));
  const modelParents = new Set(spans.filter(({ kind }) => kind === "model").map(({ parent }) => parent));
  const wrappers = new Map<Run, Run>();
  const taken = new Set<Run>();
  for (const run of runs.values()) {
    let above = byId.get(run.span.parent);
    for (let layer = 0; above?.kind === "other" && layer < MOST_LAYERS; layer++) above = byId.get(above.parent);
    const outer = runs.get(above);
    if (!outer || bareName(outer.tool) !== bareName(run.tool)) continue;
    const mayBeAlike = !outer.args || !run.args || isLike(outer.args, run.args);
    const isSame = run.id && outer.id
      ? run.id === outer.id
      // A model beside the inner span makes it a sub-agent's own call.
      : !taken.has(outer) && !modelParents.has(run.span.parent) && mayBeAlike;
    let top = outer;
    while (wrappers.has(top)) top = wrappers.get(top)!;
    if (!isSame || top === run) continue;
    wrappers.set(run, top);
    taken.add(outer);
    top.error ||= run.error;
    top.id ||= run.id;
    top.result ??= run.result;
    if (!top.args && run.args) Object.assign(top, { args: run.args, rawArgs: undefined });
    if (run.tool.length > top.tool.length) top.tool = run.tool;
  }
  return [...runs.values()].filter((run) => !wrappers.has(run));
}

/**
 * Calls that a model asked for and no tool span shows. Nothing says that such a call ran, unless its provider ran it
 * or it gave the agent's output, so it counts as errored: `forbid` sees it, and it satisfies no expectation.
 */
function untracedRuns(runs: readonly Run[], replies: readonly Summary[], spans: readonly Summary[]): Run[] {
  const ids = new Set(runs.map(({ id }) => id));
  const tools = new Set(runs.map(({ tool }) => bareName(tool)));
  const lastReplies = new Map(replies.map((span) => [span.parent, span]));
  const outputs = new Map(spans.map(({ id, finalResult }) => [id, finalResult]));
  // pydantic-ai gives its output tool no span. An earlier call of it was refused, and asked for again.
  const isOutput = ({ tool, args }: LoggedCall, span: Summary): boolean =>
    lastReplies.get(span.parent) === span &&
    (/^final_result(?:_|$)/.test(tool) || args !== undefined && isLike(args, outputs.get(span.parent)));
  return (replies.length > 0 ? replies : spans).flatMap((span) =>
    (span.requests ?? span.conversation ?? [])
      .filter(({ id, tool }) => tool && !(id && ids.has(id)) && !tools.has(bareName(tool)))
      .map((call) => ({ ...call, span, error: call.error || !call.isProviderRun && !isOutput(call, span) }))
  );
}

/** The model spans that ask for calls, in order. A span around one repeats its reply, and is left out. */
export function repliesIn(spans: readonly Summary[]): Summary[] {
  const asking = spans.filter(({ requests }) => requests);
  const outer = new Set(asking.map(({ parent }) => parent));
  return asking.filter(({ id }) => !id || !outer.has(id)).sort(byStart);
}

/** For each run, given in order of their start, the reply that asked for it: by id, or else the latest for its tool. */
function repliesAnswered(runs: readonly Run[], replies: readonly Summary[]): Map<Run, Summary | undefined> {
  // A span that the tools ran under is an agent's, and may list the calls of many replies.
  const toolParents = new Set(runs.map(({ span }) => span.parent));
  const asked = replies.filter(({ id }) => !toolParents.has(id))
    .flatMap((reply) => reply.requests!.map(({ id, tool }) => ({ id, tool, reply })));
  const byId = Map.groupBy(asked, ({ id }) => id);
  const waiting = new Map<unknown, Summary[]>();
  let next = 0;
  return new Map(runs.map((run) => {
    for (; next < asked.length && byStart(asked[next].reply, run.span) <= 0; next++) {
      waiting.getOrInsert(asked[next].tool, []).push(asked[next].reply);
    }
    const latest = waiting.get(run.tool)?.pop();
    const sameId = run.id ? byId.get(run.id) : undefined;
    return [run, sameId?.length === 1 ? sameId[0].reply : latest];
  }));
}

/** LangChain records a lone argument without its name, which the model's request has. */
function namedArguments({ tool, args }: Run, reply: Summary | undefined): Run["args"] {
  if (typeof args?.input !== "string" || Object.keys(args).length > 1) return args;
  const isSame = (request: LoggedCall): boolean => {
    const values = Object.values(request.args ?? {});
    return request.tool === tool && values.length === 1 && idOf(values[0]) === args.input;
  };
  return reply?.requests?.find(isSame)?.args ?? args;
}

/** For each tool span that ADK ran with others, the span that it wrote after them all. */
function batchesOf(spans: readonly Summary[]): Map<Summary, Summary> {
  const batches = new Map<Summary, Summary>();
  if (!spans.some(({ kind }) => kind === "batch")) return batches;
  const models = new Set(spans.filter(({ kind }) => kind === "model").flatMap(({ id, parent }) => [id, parent]));
  for (const [parent, siblings] of Map.groupBy(spans, ({ parent }) => parent)) {
    // Only a model span, above or beside them, shows where the turn began.
    if (!models.has(parent)) continue;
    let batch: Summary | undefined;
    for (const span of siblings.sort(byStart).reverse()) {
      if (span.kind !== "tool") batch = span.kind === "batch" ? span : undefined;
      else if (batch) batches.set(span, batch);
    }
  }
  return batches;
}
