import { quote } from "../../../base/error.ts";
import { bareName } from "../../../cases/calls/names.ts";
import { isLike } from "../../../matching/json.ts";
import { chosenTrace } from "../choice.ts";
import { type Fields, idOf } from "../fields.ts";
import type { TraceFormat } from "../format.ts";
import type { CallLog } from "../log.ts";
import { TEXT_CALL_FAULT } from "../text_calls.ts";
import { CONVENTIONS } from "./conventions.ts";
import { holdsSpans, isBesideSpans, notASpan, spansIn } from "./exporters.ts";
import { inputOfSpan } from "./input.ts";
import { type Run, runsIn, withoutCopies } from "./nesting.ts";
import { MISSING_PAGES, Pages } from "./pages.ts";
import type { Request } from "./requests.ts";
import { NO_NAMES, NO_REPLY, type Summary, summaryOf } from "./summary.ts";
import { batchesOf, byStart, requestsAnswered, withArgumentName } from "./turns.ts";

/** Many cases may each choose one trace of the same file. Only some need the results. */
const tracesIn = [new WeakMap<Fields, Map<string, Summary[]>>(), new WeakMap<Fields, Map<string, Summary[]>>()];

export const spansFormat: TraceFormat = {
  names: CONVENTIONS.map(({ name }) => name),
  hasTraceIds: true,
  recognises: (items) => items.some(holdsSpans),
  read(items, log, traceId) {
    const traces = tracesIn[Number(log.keepsResults)].getOrInsertComputed(items[0], () => {
      const pages = new Pages();
      for (const item of items) pages.add(item);
      if (!pages.areComplete) throw log.refusal(MISSING_PAGES);
      return byTrace(items.flatMap((item) => summariesIn(item, log)));
    });
    log.at = undefined;
    readSpans(chosenTrace(traces, traceId, log), log);
  },
};

export function summariesIn(item: Fields, log: CallLog, keepsInputs = false): Summary[] {
  log.at = item;
  const spans = spansIn(item, log);
  if (spans.length === 0 && !isBesideSpans(item)) throw notASpan(item, log);
  return spans.map((span) => {
    const summary = summaryOf(span, log);
    if (keepsInputs && summary.kind !== "tool") summary.input = inputOfSpan(span);
    return summary;
  });
}

/** What the user asked, by the top span of a trace, or else the first that says. */
export function inputsOfTrace(trace: readonly Summary[]): string[] {
  const asking = trace.filter(({ input }) => input !== undefined).sort(byStart);
  const first = asking.find(({ parent }) => !parent) ?? asking[0];
  return first ? [first.input!] : [];
}

/** A span that names no trace is in that of its parent. */
export function byTrace(spans: readonly Summary[]): Map<string, Summary[]> {
  const orphans = Map.groupBy(spans.filter(({ traceId, parent }) => !traceId && parent), ({ parent }) => parent);
  const named = orphans.size > 0 ? spans.filter(({ traceId }) => traceId) : [];
  for (const { id, traceId } of named) {
    for (const child of orphans.get(id) ?? []) {
      child.traceId = traceId;
      named.push(child);
    }
    orphans.delete(id);
  }
  return Map.groupBy(spans, ({ traceId }) => traceId);
}

/** Reads the calls of one trace. */
export function readSpans(trace: readonly Summary[], log: CallLog): void {
  const spans = withoutCopies(trace);
  const ids = new Set(spans.map(({ id }) => id));
  if (spans.some(({ children }) => children?.some((id) => !ids.has(id)))) {
    throw log.refusal("the trace names child runs or observations that are not in the file. Export it with them.");
  }
  const unlisted = spans.find(({ doubt }) => doubt === NO_NAMES);
  log.at = unlisted?.written ?? log.at;
  if (unlisted) throw log.refusal(NO_NAMES);
  const runs = runsIn(spans);
  if (runs.length > 0) addRuns([...runs, ...withoutSpans(runs, spans)], spans, log);
  else addRequests(spans, log);
  refuseSuspects(spans, log);
}

/** A span of the wrong kind does no harm where another span shows that its tool was called. */
function refuseSuspects(spans: readonly Summary[], log: CallLog): void {
  const tools = new Set(log.calls.map(({ tool }) => bareName(tool)));
  const span = spans.find(({ suspect }) => suspect !== undefined && !tools.has(bareName(suspect)));
  if (!span) return;
  log.at = span.written;
  throw log.refusal(`the span of ${quote(span.suspect!)} may be a call, but its kind is not a tool's. Set its kind.`);
}

/**
 * Calls that a model asked for and no tool span shows. Nothing says that such a call ran, unless its provider ran it
 * or it gave the agent's output, so it counts as errored: `forbid` sees it, and it satisfies no expectation.
 */
function withoutSpans(runs: readonly Run[], spans: readonly Summary[]): Run[] {
  const ids = new Set(runs.map(({ callId }) => callId));
  const tools = new Set(runs.map(({ tool }) => bareName(tool)));
  const { convention } = runs[0];
  const asking = replies(spans);
  if (asking.length === 0) {
    return spans.flatMap((span) =>
      (span.conversation ?? []).filter(({ tool }) => !tools.has(bareName(tool)))
        .map((call) => ({ span, tool: call.tool, callId: "", args: call, failed: true, convention }))
    );
  }
  const lastReplies = new Set(new Map(asking.toSorted(byStart).map((span) => [span.parent, span])).values());
  const outputs = new Map(spans.map(({ id, finalResult }) => [id, finalResult]));
  // pydantic-ai gives its output tool no span. An earlier call of it was refused, and asked for again.
  const isOutput = ({ tool, args }: Request, span: Summary): boolean =>
    lastReplies.has(span) &&
    (/^final_result(?:_|$)/.test(idOf(tool)) || args.args !== undefined && isLike(args.args, outputs.get(span.parent)));
  return asking.flatMap((span) =>
    span.requests.filter(({ id, tool }) => idOf(tool) && !(id && ids.has(id)) && !tools.has(bareName(idOf(tool))))
      .map((request) => {
        const failed = !request.isProviderRun && !isOutput(request, span);
        return { span, tool: idOf(request.tool), callId: request.id, args: request.args, failed, convention };
      })
  );
}

/** The model spans that ask for calls. A span around one repeats its reply, and is left out. */
function replies(spans: readonly Summary[]): Summary[] {
  const asking = spans.filter(({ requests }) => requests.length > 0);
  const outer = new Set(asking.map(({ parent }) => parent));
  return asking.filter(({ id }) => !id || !outer.has(id));
}

/** Where replies are recorded, a model span without one has lost it, unless a span around or inside it has it. */
function refuseMissingReplies(spans: readonly Summary[], asking: readonly Summary[], log: CallLog): void {
  if (asking.length === 0) return;
  const answered = spans.filter(({ kind, isSilent }) => kind === "model" && !isSilent);
  const ids = new Set(answered.map(({ id }) => id));
  const parents = new Set(answered.map(({ parent }) => parent));
  const silent = spans.find(({ isSilent, id, parent }) => isSilent && !ids.has(parent) && !parents.has(id));
  if (!silent) return;
  log.at = silent.written;
  throw log.refusal(NO_REPLY);
}

function requireStarts(spans: readonly Summary[], log: CallLog): void {
  const untimed = spans.length > 1 && spans.find(({ start }) => start === undefined);
  if (!untimed) return;
  log.at = untimed.written;
  throw log.refusal("a span has no start time that can be read, so the order of calls is unknown. Export it with one.");
}

/** Runs share a turn when one reply asked for both, or when they overlap in time under one parent. */
function addRuns(unordered: readonly Run[], spans: readonly Summary[], log: CallLog): void {
  requireStarts(unordered.map(({ span }) => span), log);
  const runs = unordered.toSorted((a, b) => byStart(a.span, b.span));
  const asked = requestsAnswered(runs, spans);
  const batches = batchesOf(spans);
  const groupOf = (run: Run): Summary | undefined => batches.get(run.span) ?? asked.get(run)?.reply;
  let last: Run | undefined;
  let turnEnd = 0n;
  for (const run of runs) {
    const { span } = run;
    const end = span.end ?? 0n;
    // A coarse clock gives quick tools one start time, and then only the replies can tell their turns apart.
    const isTied = span.start === last?.span.start && !groupOf(run);
    const overlaps = last?.span.parent === span.parent && (span.start! < turnEnd || isTied);
    const joins = overlaps || last && groupOf(run) && groupOf(run) === groupOf(last);
    if (!joins) log.startTurn();
    // Every run of a turn must overlap every other, so the earliest end counts.
    if (!joins || end < turnEnd) turnEnd = end;
    log.at = span.written;
    log.settle(log.add(run.tool, withArgumentName(run, asked.get(run))), run.failed, run.result);
    log.formats.add(run.convention);
    last = run;
  }
}

/** Where no tool was traced, the model's replies and the agent's output are the only record of the calls. */
function addRequests(spans: readonly Summary[], log: CallLog): void {
  const convention = CONVENTIONS.find((convention) => spans.some((span) => span.convention === convention));
  if (!convention) {
    throw log.refusal("these spans have no GenAI or OpenInference attributes. Turn on the agent's instrumentation.");
  }
  log.formats.add(convention.name);
  const asking = replies(spans);
  const conversation = spans.find(({ conversation }) => conversation?.length)?.conversation ?? [];
  const requested = asking.reduce((sum, { requests }) => sum + requests.length, 0);
  // What wraps the model spans may be unreadable, so long as they can be read.
  const doubtful = spans.find(({ doubt, kind, conversation }) =>
    doubt && (doubt === TEXT_CALL_FAULT || kind === "model" || !conversation || requested === 0)
  );
  if (doubtful) {
    log.at = doubtful.written;
    throw log.refusal(doubtful.doubt!);
  }
  // The conversation also has the results.
  if (conversation.length > 0 && conversation.length >= requested) {
    for (const call of conversation) log.addCopy(call);
    return;
  }
  if (requested === 0 && convention.keepsWholeReply && !spans.some(({ kind }) => kind === "model")) {
    throw log.refusal("the trace has no model or tool run, so calls may be missing. Export it with all of its runs.");
  }
  refuseMissingReplies(spans, asking, log);
  requireStarts(asking, log);
  for (const { written, requests } of asking.sort(byStart)) {
    log.at = written;
    log.startTurn();
    for (const { tool, args } of requests) log.add(tool, args);
  }
}
