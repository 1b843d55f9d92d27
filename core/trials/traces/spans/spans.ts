import { quote } from "../../../base/error.ts";
import { someOf } from "../../../base/text.ts";
import { bareName } from "../../../cases/calls/names.ts";
import type { Fields } from "../fields.ts";
import type { CallLog, TraceFormat } from "../log.ts";
import { CONVENTIONS } from "./conventions.ts";
import { holdsSpans, isBesideSpans, notASpan, spansIn } from "./exporters.ts";
import { inputOfSpan } from "./model_span.ts";
import { MISSING_PAGES, Pages } from "./pages.ts";
import { addRuns, repliesIn, requireStarts } from "./runs.ts";
import { byStart, type Summary, summaryOf } from "./summary.ts";
import { traceIdOf } from "./values.ts";

const NO_REPLY = "a model's reply is missing or cut, and no span records its calls. " +
  "Export whole inputs and outputs, or at least Langfuse's toolCallNames, and trace the tools.";

/** A cache, as many cases may share one file: without results, and with them. */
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

/** The trace with this id, or the only one. */
export function chosenTrace<Trace>(traces: Map<string, Trace>, traceId: string | undefined, log: CallLog): Trace {
  if (traceId === undefined && traces.size === 1) return [...traces.values()][0];
  const trace = traceId === undefined ? undefined : traces.get(traceId) ?? traces.get(traceIdOf(traceId));
  if (trace) return trace;
  const fault = traceId === undefined ? `it holds ${traces.size} traces` : `it has no trace ${quote(traceId)}`;
  throw log.refusal(
    `${fault}. Choose one with --trace-id, or traceId in a suite or case: ${someOf([...traces.keys()])}.`,
  );
}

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
  const unlisted = spans.find(({ hidesCalls }) => hidesCalls === "always");
  if (unlisted) throw log.refusal(NO_REPLY, unlisted.written);
  if (spans.some(({ run }) => run)) addRuns(spans, log);
  else addRequests(spans, log);
  const tools = new Set(log.calls.map(({ tool }) => bareName(tool)));
  for (const { suspect, textCalls = [], written } of spans) {
    log.noteTextCalls(textCalls, written);
    // A span of the wrong kind does no harm where another span shows that its tool was called.
    if (suspect === undefined || tools.has(bareName(suspect))) continue;
    throw log.refusal(
      `the span of ${quote(suspect)} may be a call, but its kind is not a tool's. Set its kind.`,
      written,
    );
  }
}

/** An exporter may write a span when it starts, and again when it ends or is retried. */
function withoutCopies(spans: readonly Summary[]): Summary[] {
  const progress = ({ start = 0n, end = 0n, run }: Summary): number =>
    Number(end > 0n) * 4 + Number(end > start) * 2 + Number(run?.failed ?? false);
  const byId = new Map<unknown, Summary>();
  for (const span of spans) {
    const earlier = byId.get(span.id || span);
    if (!earlier || progress(span) >= progress(earlier)) byId.set(span.id || span, span);
  }
  return [...byId.values()];
}

/** Where no tool was traced, the model's replies and the agent's output are the only record of the calls. */
function addRequests(spans: readonly Summary[], log: CallLog): void {
  const convention = CONVENTIONS.find((convention) => spans.some((span) => span.convention === convention));
  if (!convention) {
    throw log.refusal("these spans have no GenAI or OpenInference attributes. Turn on the agent's instrumentation.");
  }
  log.formats.add(convention.name);
  const asking = repliesIn(spans);
  const requested = asking.flatMap(({ requests }) => requests).length;
  // What wraps the model spans may be unreadable, so long as they can be read.
  const doubtful = spans.find(({ hidesCalls, kind, conversation }) =>
    hidesCalls && (kind === "model" || !conversation || requested === 0)
  );
  if (doubtful) throw log.refusal(NO_REPLY, doubtful.written);
  // The conversation also has the results.
  const conversation = spans.find(({ conversation }) => conversation?.length)?.conversation;
  if (conversation && conversation.length >= requested) return conversation.forEach((call) => log.addCopy(call));
  const models = spans.filter(({ kind }) => kind === "model");
  if (requested === 0 && convention.keepsWholeReply && models.length === 0) {
    throw log.refusal("the trace has no model or tool run, so calls may be missing. Export it with all of its runs.");
  }
  // Where replies are recorded, a model span without one has lost it, unless a span around or inside it has it.
  const answered = models.filter(({ isSilent }) => !isSilent);
  const ids = new Set(answered.map(({ id }) => id));
  const parents = new Set(answered.map(({ parent }) => parent));
  const silent = models.find(({ isSilent, id, parent }) => isSilent && !ids.has(parent) && !parents.has(id));
  if (silent && requested > 0) throw log.refusal(NO_REPLY, silent.written);
  requireStarts(asking, log);
  for (const { written, requests } of asking) {
    log.at = written;
    log.startTurn();
    for (const { tool, args } of requests!) log.add(tool, args);
  }
}
