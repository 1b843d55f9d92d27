import { quote } from "../../../base/error.ts";
import { someOf } from "../../../base/text.ts";
import { isFilled } from "../../../base/values.ts";
import { bareName } from "../../../cases/calls/names.ts";
import { type Fields, fieldsOf } from "../fields.ts";
import type { CallLog, TraceFormat } from "../log.ts";
import { KEEP_REPLIES } from "./attributes.ts";
import { holdsSpans, isBesideSpans, notASpan, spansIn, traceIdOf } from "./exporters.ts";
import { addRuns, repliesIn, requireStarts } from "./runs.ts";
import { byStart, type Summary, summaryOf } from "./summary.ts";

const NO_REPLY = "a model's reply is missing or cut, and no span records its calls. " +
  "Export whole inputs and outputs, or at least Langfuse's toolCallNames, and trace the tools.";

/** A cache, as many cases may share one file: without results, and with them. */
const tracesIn = [false, true].map(() => new WeakMap<Fields, Map<string, Summary[]>>());

export const spansFormat: TraceFormat = {
  name: "spans",
  hasTraceIds: true,
  recognises: (items) => items.some(holdsSpans),
  read(items, log, traceId) {
    const traces = tracesIn[log.keeps.results ? 1 : 0].getOrInsertComputed(items[0], () => {
      const file = new SpanFile();
      for (const item of items) file.add(item, log);
      return file.traces(log);
    });
    readSpans(chosenTrace(traces, traceId, log), log);
  },
};

export function withId<Trace>(traces: Map<string, Trace>, id: string): Trace | undefined {
  return traces.get(id) ?? traces.get(traceIdOf(id));
}

/** The trace with this id, or the only one. */
export function chosenTrace<Trace>(traces: Map<string, Trace>, traceId: string | undefined, log: CallLog): Trace {
  if (traceId === undefined && traces.size === 1) return [...traces.values()][0];
  const trace = traceId && withId(traces, traceId);
  if (trace) return trace;
  const fault = traceId === undefined ? `it holds ${traces.size} traces` : `it has no trace ${quote(traceId)}`;
  throw log.refusal(
    `${fault}. Choose one with --trace-id, or traceId in a suite or case: ${someOf([...traces.keys()])}.`,
  );
}

/** Gathers the spans of a file. Its items may be pages of a reply from the Langfuse, LangSmith or Phoenix API. */
export class SpanFile {
  readonly spans: Summary[] = [];
  readonly #pages: { total: number; isLast: boolean }[] = [];

  add(item: Fields, log: CallLog): Summary[] {
    log.at = item;
    const spans = spansIn(item, log).map((span) => summaryOf(span, log));
    if (spans.length === 0 && !isBesideSpans(item)) throw notASpan(item, log);
    for (const span of spans) this.spans.push(span);
    if (Array.isArray(item.data ?? item.runs)) {
      const { cursor, totalPages, total_pages } = fieldsOf(item.meta);
      const isLast = !isFilled(cursor ?? item.next_cursor ?? fieldsOf(item.cursors).next);
      this.#pages.push({ total: Number(totalPages ?? total_pages), isLast });
    }
    return spans;
  }

  traces(log: CallLog): Map<string, Summary[]> {
    const pages = this.#pages;
    log.at = undefined;
    if (pages.length > 0 && (!pages.some(({ isLast }) => isLast) || pages.some(({ total }) => total > pages.length))) {
      throw log.refusal("the API's reply has more pages, so calls may be missing. Save every page, one on each line.");
    }
    // A span that names no trace is in that of its parent.
    const orphans = Map.groupBy(this.spans.filter(({ traceId, parent }) => !traceId && parent), ({ parent }) => parent);
    const named = this.spans.filter(({ traceId }) => traceId);
    for (const { id, traceId } of named) {
      for (const child of orphans.get(id) ?? []) named.push(Object.assign(child, { traceId }));
      orphans.delete(id);
    }
    return Map.groupBy(this.spans, ({ traceId }) => traceId);
  }
}

/** Reads the calls of one trace. */
export function readSpans(trace: readonly Summary[], log: CallLog): CallLog {
  const spans = withoutCopies(trace);
  const ids = new Set(spans.map(({ id }) => id));
  if (spans.some(({ children }) => children?.some((id) => !ids.has(id)))) {
    throw log.refusal("the trace names child runs or observations that are not in the file. Export it with them.");
  }
  const unlisted = spans.find(({ doubt }) => doubt === "always");
  if (unlisted) throw log.refusal(NO_REPLY, unlisted.written);
  if (spans.some(({ run }) => run)) addRuns(spans, log);
  else addRequests(spans, log);
  // What the user asked is in the top span, or else in the first that says.
  const asking = spans.filter(({ input }) => input !== undefined).sort(byStart);
  log.messages = { role: "user", content: (asking.find(({ parent }) => !parent) ?? asking[0])?.input };
  const tools = new Set(log.calls.map(({ tool }) => bareName(tool)));
  for (const { suspect, textCalls = [], written } of spans) {
    log.noteTextCalls(textCalls, written);
    // A span of the wrong kind does no harm where another span shows that its tool was called.
    if (suspect === undefined || tools.has(bareName(suspect))) continue;
    throw log.refusal(`the span of ${quote(suspect)} may be a call. Set its kind to tool.`, written);
  }
  return log;
}

/** An exporter may write a span when it starts, and again when it ends or is retried. */
function withoutCopies(spans: readonly Summary[]): Summary[] {
  const progress = ({ start = 0n, end = 0n, run }: Summary): number =>
    Number(end > 0n) * 4 + Number(end > start) * 2 + Number(run?.error ?? false);
  const byId = new Map<unknown, Summary>();
  for (const span of spans) {
    const earlier = byId.get(span.id || span);
    if (!earlier || progress(span) >= progress(earlier)) byId.set(span.id || span, span);
  }
  return [...byId.values()];
}

/** Where no tool was traced, the model's replies and the agent's output are the only record of the calls. */
function addRequests(spans: readonly Summary[], log: CallLog): void {
  const conventions = spans.flatMap(({ convention }) => convention ?? []);
  if (conventions.length === 0) {
    throw log.refusal("these spans have no GenAI or OpenInference attributes. Turn on the agent's instrumentation.");
  }
  const asking = repliesIn(spans);
  const requested = asking.flatMap(({ requests }) => requests).length;
  // What wraps the model spans may be unreadable, so long as they can be read.
  const doubtful = spans.find(({ doubt, kind, conversation }) =>
    doubt === "alone" ? kind === "model" || !conversation || requested === 0 : doubt === "unnamed" && requested === 0
  );
  if (doubtful) throw log.refusal(NO_REPLY, doubtful.written);
  // The conversation also has the results.
  const conversation = spans.find(({ conversation }) => conversation?.length)?.conversation;
  if (conversation && conversation.length >= requested) return conversation.forEach((call) => log.addCopy(call));
  const models = spans.filter(({ kind }) => kind === "model");
  if (requested === 0 && models.length === 0 && conventions.every((key) => KEEP_REPLIES.includes(key))) {
    throw log.refusal("the trace has no model or tool run, so calls may be missing. Export it with all of its runs.");
  }
  // Where replies are recorded, a model span without one has lost it, unless a span around or inside it has it.
  const answered = models.filter(({ doubt }) => doubt !== "silent");
  const ids = new Set(answered.map(({ id }) => id));
  const parents = new Set(answered.map(({ parent }) => parent));
  const silent = models.find(({ doubt, id, parent }) => doubt === "silent" && !ids.has(parent) && !parents.has(id));
  if (silent && requested > 0) throw log.refusal(NO_REPLY, silent.written);
  requireStarts(asking, log);
  for (const span of asking) {
    log.at = span.written;
    for (const call of span.requests!) log.addCopy(call, span);
  }
}
