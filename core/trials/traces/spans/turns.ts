import { digestOf } from "../../../stats/digest.ts";
import { idOf } from "../fields.ts";
import type { Run } from "./nesting.ts";
import type { Request } from "./requests.ts";
import type { Summary } from "./summary.ts";

interface Asked {
  request: Request;
  reply: Summary;
}

/** For each run, given in order of their start, the request that it answers: by id, or else by its arguments. */
export function requestsAnswered(runs: readonly Run[], spans: readonly Summary[]): Map<Run, Asked> {
  // A span that the tools ran under is an agent's, and may list the calls of many replies.
  const toolParents = new Set(runs.map(({ span }) => span.parent));
  const asked = spans.filter(({ id, requests }) => requests.length > 0 && !toolParents.has(id)).sort(byStart)
    .flatMap((reply) => reply.requests.map((request): Asked => ({ request, reply })));
  const byId = Map.groupBy(asked, ({ request }) => request.id);
  const byArguments = new Map<string, Asked[]>();
  const answered = new Map<Run, Asked>();
  let next = 0;
  for (const run of runs) {
    const sameId = run.callId ? byId.get(run.callId) : undefined;
    if (sameId?.length === 1) {
      answered.set(run, sameId[0]);
      continue;
    }
    for (; next < asked.length && byStart(asked[next].reply, run.span) <= 0; next++) {
      for (const key of keysOf(asked[next].request)) byArguments.getOrInsert(key, []).push(asked[next]);
    }
    const latest = byArguments.get(digestOf([run.tool, run.args.args ?? null]))?.pop();
    if (latest) answered.set(run, latest);
  }
  return answered;
}

function keysOf({ tool, args: { args = {} } }: Request): string[] {
  const values = Object.values(args);
  const forms = values.length === 1 && !("input" in args) ? [args, { input: idOf(values[0]) }] : [args];
  return forms.map((form) => digestOf([idOf(tool), form]));
}

/** LangChain records a lone argument without its name, which the model's request has. */
export function withArgumentName(run: Run, asked: Asked | undefined): Run["args"] {
  const own = run.args.args ?? {};
  const requested = Object.values(asked?.request.args.args ?? {});
  const isUnnamed = Object.keys(own).length === 1 && typeof own.input === "string";
  return isUnnamed && requested.length === 1 && idOf(requested[0]) === own.input ? asked!.request.args : run.args;
}

/** For each tool span that ADK ran with others, the span that it wrote after them all. */
export function batchesOf(spans: readonly Summary[]): Map<Summary, Summary> {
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

export function byStart({ start: first = 0n }: Summary, { start: second = 0n }: Summary): number {
  return first < second ? -1 : Number(first > second);
}
