/** Writes a run as each tracer exports it. See messages.ts for what a run is. */
import { chatCall, chatReply } from "./messages.ts";

/** An agent's span, with a model span for each turn and the overlapping tool spans that follow it. */
function stepsOf({ question, turns }) {
  const steps = [...turns, []].flatMap((calls, turn) => {
    const start = 1 + turn * 20;
    const tools = calls.map((call, at) => ({ kind: "tool", start: start + 2 + at, end: start + 15, call }));
    return [{ kind: "model", start, end: start + 1, calls }, ...tools];
  });
  return [{ kind: "agent", start: 0, end: 999 }, ...steps].map((step, at) => ({
    ...step,
    id: `a${at}`,
    parent: at === 0 ? null : "a0",
    name: step.call?.tool ?? step.kind,
    failed: step.call?.error ?? false,
    question,
  }));
}

const START = Date.UTC(2026, 4, 1);
const iso = (time) => new Date(START + time).toISOString();
const nanoseconds = (time) => `${START + time}000000`;
const json = JSON.stringify;

function genAi({ kind, call, calls, question }) {
  if (kind === "agent") return { "gen_ai.operation.name": "invoke_agent" };
  if (kind === "tool") {
    return {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": call.tool,
      "gen_ai.tool.call.id": call.id,
      "gen_ai.tool.call.arguments": json(call.args),
    };
  }
  const parts = calls.map(({ id, tool, args }) => ({ type: "tool_call", id, name: tool, arguments: args }));
  return {
    "gen_ai.operation.name": "chat",
    "gen_ai.input.messages": json([{ role: "user", parts: [{ type: "text", content: question }] }]),
    "gen_ai.output.messages": json([{ role: "assistant", parts }]),
  };
}

function openInference({ kind, call, calls, question }) {
  const key = "openinference.span.kind";
  if (kind === "agent") return { [key]: "AGENT" };
  if (kind === "tool") return { [key]: "TOOL", "tool.name": call.tool, "input.value": json(call.args) };
  const requests = calls.map(chatCall).flatMap(({ id, function: called }, at) => {
    const prefix = `llm.output_messages.0.message.tool_calls.${at}.tool_call`;
    return [
      [`${prefix}.id`, id],
      ...Object.entries(called).map(([key, value]) => [`${prefix}.function.${key}`, value]),
    ];
  });
  return {
    [key]: "LLM",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.content": question,
    "llm.output_messages.0.message.role": "assistant",
    ...Object.fromEntries(requests),
  };
}

function vercel({ kind, call, calls, question }) {
  const key = "ai.operationId";
  if (kind === "agent") return { [key]: "ai.generateText" };
  if (kind === "tool") {
    const { id, tool, args } = call;
    return { [key]: "ai.toolCall", "ai.toolCall.name": tool, "ai.toolCall.id": id, "ai.toolCall.args": json(args) };
  }
  const requests = calls.map(({ id, tool, args }) => ({ toolCallId: id, toolName: tool, input: json(args) }));
  return {
    [key]: "ai.generateText.doGenerate",
    "ai.prompt.messages": json([{ role: "user", content: [{ type: "text", text: question }] }]),
    "ai.response.toolCalls": json(requests),
  };
}

function openLlmetry({ kind, call, calls, question }) {
  const key = "traceloop.span.kind";
  if (kind === "agent") return { [key]: "agent" };
  if (kind === "tool") {
    const input = json({ args: [], kwargs: call.args });
    return { [key]: "tool", "traceloop.entity.name": call.tool, "traceloop.entity.input": input };
  }
  const requests = calls.flatMap(({ id, tool, args }, at) =>
    Object.entries({ id, name: tool, arguments: json(args) })
      .map(([key, value]) => [`gen_ai.completion.0.tool_calls.${at}.${key}`, value])
  );
  return { "gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": question, ...Object.fromEntries(requests) };
}

/** For the tracers that keep each step's whole input and output. */
function inputOf({ kind, call, question }) {
  return kind === "model" ? { messages: [{ role: "user", content: question }] } : call?.args ?? {};
}

function outputOf({ calls }) {
  return calls ? chatReply(calls) : { output: "ok" };
}

const otlpSpan = (attributesOf) => (step) => ({
  traceId: "ab12",
  spanId: step.id,
  parentSpanId: step.parent ?? "",
  name: step.name,
  startTimeUnixNano: nanoseconds(step.start),
  endTimeUnixNano: nanoseconds(step.end),
  status: { code: step.failed ? 2 : 1 },
  attributes: Object.entries(attributesOf(step)).map(([key, stringValue]) => ({ key, value: { stringValue } })),
});

const otlp = (attributesOf) => (steps) => ({
  resourceSpans: [{ scopeSpans: [{ spans: steps.map(otlpSpan(attributesOf)) }] }],
});

const jaegerSpan = (step) => ({
  traceID: "ab12",
  spanID: step.id,
  operationName: step.name,
  references: step.parent ? [{ spanID: step.parent }] : [],
  startTime: (START + step.start) * 1000,
  duration: (step.end - step.start) * 1000,
  tags: Object.entries({ ...genAi(step), error: step.failed }).map(([key, value]) => ({ key, value })),
});

const flatSpan = (attributesOf) => (step) => ({
  name: step.name,
  context: { trace_id: "0xab12", span_id: step.id },
  parent_id: step.parent,
  start_time: iso(step.start),
  end_time: iso(step.end),
  status: { status_code: step.failed ? "ERROR" : "OK" },
  attributes: attributesOf(step),
});

const mlflow = (step) => ({
  "mlflow.spanType": json({ agent: "AGENT", model: "CHAT_MODEL", tool: "TOOL" }[step.kind]),
  "mlflow.spanInputs": json(inputOf(step)),
  "mlflow.spanOutputs": json(outputOf(step)),
});

const langSmithRun = (step) => ({
  id: step.id,
  trace_id: "a0",
  parent_run_id: step.parent,
  name: step.name,
  run_type: { agent: "chain", model: "llm", tool: "tool" }[step.kind],
  start_time: iso(step.start),
  end_time: iso(step.end),
  error: step.failed ? "no" : null,
  inputs: inputOf(step),
  outputs: outputOf(step),
});

function langSmithTree(steps) {
  const child_runs = steps.filter(({ parent }) => parent).map(langSmithRun);
  return { ...langSmithRun(steps.find(({ parent }) => !parent)), child_runs };
}

const observation = (step) => ({
  id: step.id,
  traceId: "t",
  parentObservationId: step.parent,
  name: step.name,
  type: { agent: "AGENT", model: "GENERATION", tool: "TOOL" }[step.kind],
  startTime: iso(step.start),
  endTime: iso(step.end),
  level: step.failed ? "ERROR" : "DEFAULT",
  input: inputOf(step),
  output: outputOf(step),
});

function agentsSpan(step) {
  const span_data = {
    agent: { type: "agent", name: "agent" },
    model: { type: "generation", input: inputOf(step).messages, output: [outputOf(step)] },
    tool: { type: "function", name: step.name, input: json(inputOf(step)) },
  }[step.kind];
  const times = { started_at: iso(step.start), ended_at: iso(step.end) };
  const error = step.failed ? { message: "no" } : null;
  return { object: "trace.span", id: step.id, trace_id: "t", parent_id: step.parent, ...times, span_data, error };
}

function phoenixRow(step) {
  const { "openinference.span.kind": span_kind, ...attributes } = openInference(step);
  return {
    name: step.name,
    span_kind,
    parent_id: step.parent,
    start_time: START + step.start,
    end_time: START + step.end,
    status_code: step.failed ? "ERROR" : "OK",
    "context.span_id": step.id,
    "context.trace_id": "ab12",
    ...Object.fromEntries(Object.entries(attributes).map(([key, value]) => [`attributes.${key}`, value])),
  };
}

function phoenixColumns(steps) {
  const rows = steps.map(phoenixRow);
  const column = (name) => Object.fromEntries(rows.map((row) => [row["context.span_id"], row[name] ?? null]));
  return Object.fromEntries([...new Set(rows.flatMap(Object.keys))].map((name) => [name, column(name)]));
}

const EXPORTERS = {
  "GenAI in OTLP": otlp(genAi),
  "GenAI in Jaeger": (steps) => ({ data: [{ traceID: "ab12", spans: steps.map(jaegerSpan) }] }),
  "GenAI spans": (steps) => steps.map(flatSpan(genAi)),
  "OpenInference in OTLP": otlp(openInference),
  "Vercel spans": otlp(vercel),
  "OpenLLMetry": otlp(openLlmetry),
  "MLflow": (steps) => ({ info: {}, data: { spans: steps.map(flatSpan(mlflow)) } }),
  "LangSmith runs": (steps) => steps.map(langSmithRun),
  "LangSmith tree": langSmithTree,
  "Langfuse observations": (steps) => ({ data: steps.map(observation), meta: {} }),
  "Langfuse trace": (steps) => ({ id: "t", htmlPath: "/t", timestamp: iso(0), observations: steps.map(observation) }),
  "openai-agents spans": (steps) => steps.map(agentsSpan),
  "Phoenix rows": (steps) => steps.map(phoenixRow),
  "Phoenix columns": phoenixColumns,
};

/** An agent may trace its tools, its model or both. */
const TRACED = {
  "": { kinds: ["agent", "model", "tool"] },
  ", tools only": { kinds: ["agent", "tool"], lacks: ["question", "empty runs"] },
  ", model only": { kinds: ["agent", "model"], lacks: ["errors"] },
};

/** `reorder` takes the spans in order of their start, and gives them as they are to be written. */
export const SPAN_WRITERS = Object.fromEntries(
  Object.entries(EXPORTERS).flatMap(([name, exported]) =>
    Object.entries(TRACED).map(([suffix, { kinds, lacks }]) => {
      const write = (run, reorder = (steps) => steps) =>
        exported(reorder(stepsOf(run).filter(({ kind }) => kinds.includes(kind))));
      return [name + suffix, { write, lacks }];
    })
  ),
);
