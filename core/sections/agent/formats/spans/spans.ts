import { quote } from "../../../../base/error.ts";
import { someOf } from "../../../../base/text.ts";
import { bareName } from "../../names.ts";
import { type Fields, idOf } from "../fields.ts";
import type { TraceFormat } from "../format.ts";
import type { CallLog } from "../log.ts";
import { CONVENTIONS, type ToolRun, toolRunOf } from "./conventions.ts";
import { endedInCalls, type Request, requestsOf } from "./requests.ts";
import { holdsSpans, type Span, spansIn, traceIdOf } from "./span.ts";

/** Many cases may each choose one trace of the same file. */
const tracesIn = new WeakMap<Fields, Map<string, Span[]>>();

export const spansFormat: TraceFormat = {
  names: CONVENTIONS.map(({ name }) => name),
  hasTraceIds: true,
  recognises: (items) => items.some(holdsSpans),
  read(items, log, traceId) {
    if (!tracesIn.has(items[0])) tracesIn.set(items[0], Map.groupBy(allSpans(items, log), (span) => span.traceId));
    log.at = undefined;
    const trace = chosen(tracesIn.get(items[0])!, traceId, log);
    // An exporter that retries writes a span twice.
    const spans = [...new Map(trace.map((span) => [span.id || span, span])).values()];
    const runs = withoutWrappers(spans.flatMap((span) => toolRunOf(span) ?? []));
    if (runs.length > 0) addRuns([...runs, ...withoutSpans(runs, spans)], spans, log);
    else addRequests(spans, log);
  },
};

function allSpans(items: readonly Fields[], log: CallLog): Span[] {
  return items.flatMap((item) => {
    log.at = item;
    const spans = spansIn(item);
    if (spans.length > 0 || "resourceSpans" in item || "resourceLogs" in item || "resourceMetrics" in item) {
      return spans;
    }
    throw log.refusal("not a span, unlike the others here. Remove it, or check the file.");
  });
}

function chosen(traces: Map<string, Span[]>, traceId: string | undefined, log: CallLog): Span[] {
  const spans = traceId !== undefined ? traces.get(traceIdOf(traceId)) : traces.size === 1 && [...traces.values()][0];
  if (spans) return spans;
  const fault = traceId === undefined ? `it holds ${traces.size} traces` : `it has no trace ${quote(traceId)}`;
  throw log.refusal(
    `${fault}. Choose one with --trace-id, or traceId in a suite or case: ${someOf([...traces.keys()])}.`,
  );
}

/** Two layers of instrumentation may each wrap one run in a span. */
function withoutWrappers(runs: readonly ToolRun[]): ToolRun[] {
  const byId = new Map(runs.map((run) => [run.span.id, run]));
  return runs.filter((run) => {
    const outer = run.span.parent ? byId.get(run.span.parent) : undefined;
    const isSame = outer && outer !== run && outer.tool === run.tool && run.callId !== "" &&
      outer.callId === run.callId;
    if (isSame && run.failed) outer.failed = true;
    return !isSame;
  });
}

/**
 * Calls that a model asked for and no tool span shows. Nothing says that such a call ran, unless its provider ran it,
 * so it counts as errored: `forbid` sees it, and it satisfies no expectation.
 */
function withoutSpans(runs: readonly ToolRun[], spans: readonly Span[]): ToolRun[] {
  const ids = new Set(runs.map(({ callId }) => callId)), tools = new Set(runs.map(({ tool }) => bareName(tool)));
  return replies(spans).flatMap(({ span, requests }) =>
    requests.filter(({ id, tool }) => idOf(tool) && !(id && ids.has(id)) && !tools.has(bareName(idOf(tool))))
      .map(({ tool, id, args, isProviderRun }) => {
        return { span, tool: idOf(tool), callId: id, args, failed: !isProviderRun, convention: runs[0].convention };
      })
  );
}

/** The model spans that ask for calls. A span around one repeats its reply, and is left out. */
function replies(spans: readonly Span[]): { span: Span; requests: Request[] }[] {
  const asking = spans.map((span) => ({ span, requests: requestsOf(span) })).filter(({ requests }) => requests.length);
  const outer = new Set(asking.map(({ span }) => span.parent));
  return asking.filter(({ span }) => !outer.has(span.id));
}

function byStart<Item extends { span: Span }>(items: readonly Item[], log: CallLog): Item[] {
  const untimed = items.length > 1 && items.find(({ span }) => span.start === undefined);
  if (!untimed) return items.toSorted((a, b) => Number(a.span.start! - b.span.start!));
  log.at = untimed.span.written;
  throw log.refusal("a span has no start time that can be read, so the order of calls is unknown. Export it with one.");
}

/** Runs share a turn when one reply asked for both, or when they overlap in time under one parent. */
function addRuns(runs: readonly ToolRun[], spans: readonly Span[], log: CallLog): void {
  const askedIn = new Map<string, Span | undefined>();
  // A span that the tools ran under is an agent's, and may list the calls of many replies.
  const toolParents = new Set(runs.map(({ span }) => span.parent));
  for (const span of spans) {
    if (toolParents.has(span.id)) continue;
    for (const { id } of requestsOf(span)) askedIn.set(id, id === "" || askedIn.has(id) ? undefined : span);
  }
  let last: ToolRun | undefined;
  let turnEnd = 0n;
  for (const run of byStart(runs, log)) {
    const { span, callId } = run, end = span.end ?? 0n;
    const overlaps = last?.span.parent === span.parent && span.start! < turnEnd;
    const joins = overlaps || askedIn.get(callId) && askedIn.get(callId) === askedIn.get(last?.callId ?? "");
    if (!joins) log.startTurn();
    // Every run of a turn must overlap every other, so the earliest end counts.
    if (!joins || end < turnEnd) turnEnd = end;
    log.at = span.written;
    log.add(run.tool, run.args).error = run.failed;
    log.formats.add(run.convention);
    last = run;
  }
}

/** Where only the model's client was instrumented, its replies are the only record of the calls. */
function addRequests(spans: readonly Span[], log: CallLog): void {
  const keys = [...new Set(spans.flatMap(({ attributes }) => [...attributes.keys()]))];
  const convention = CONVENTIONS.find(({ prefix }) => keys.some((key) => key.startsWith(prefix)));
  if (!convention) {
    throw log.refusal("these spans have no GenAI or OpenInference attributes. Turn on the agent's instrumentation.");
  }
  log.formats.add(convention.name);
  const silent = spans.find((span) => endedInCalls(span) && requestsOf(span).length === 0);
  if (silent) {
    log.at = silent.written;
    throw log.refusal(
      "the model called tools, but no span records which. Trace the tools, or capture whole messages.",
    );
  }
  for (const { span, requests } of byStart(replies(spans), log)) {
    log.at = span.written;
    log.startTurn();
    for (const { tool, args } of requests) log.add(tool, args);
  }
}
