import { keywordOf } from "../fields.ts";
import type { Span } from "./exporters.ts";

/** The attributes by which one family of instrumentation describes a tool's run. */
export interface Convention {
  name: string;
  /** The start of the attribute names that show it to be in use. */
  prefix: string;
  /** The attribute and value that mark a tool span. */
  marker: [key: string, value: string];
  /** Without one, the span has the name of the tool. */
  toolName?: string;
  callId?: readonly string[];
  arguments: readonly string[];
  output: readonly string[];
  /** Whether its tracer gives every span a kind, and a name, whatever it ran. */
  describesEverySpan?: boolean;
  /** Whether a model span's output is the reply as its SDK gave it. */
  keepsWholeReply?: boolean;
  /** Whether `arguments` hold the input of a Python function, and not the arguments as the model sent them. */
  isFunctionInput?: boolean;
}

export const CONVENTIONS: readonly Convention[] = [
  {
    name: "OpenTelemetry GenAI spans",
    prefix: "gen_ai.",
    marker: ["gen_ai.operation.name", "execute_tool"],
    toolName: "gen_ai.tool.name",
    callId: ["gen_ai.tool.call.id"],
    arguments: ["gen_ai.tool.call.arguments", "gen_ai.tool.args", "gcp.vertex.agent.tool_call_args", "tool_arguments"],
    output: ["gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response"],
  },
  {
    name: "OpenInference spans",
    prefix: "openinference.",
    marker: ["openinference.span.kind", "tool"],
    toolName: "tool.name",
    callId: ["tool.id", "tool_call.id"],
    arguments: ["input.value"],
    output: ["output.value"],
    isFunctionInput: true,
  },
  {
    name: "Vercel AI SDK spans",
    prefix: "ai.",
    marker: ["ai.operationId", "ai.toolcall"],
    toolName: "ai.toolCall.name",
    callId: ["ai.toolCall.id"],
    arguments: ["ai.toolCall.args", "ai.toolCall.input"],
    output: ["ai.toolCall.result", "ai.toolCall.output"],
  },
  {
    name: "OpenLLMetry spans",
    prefix: "traceloop.",
    marker: ["traceloop.span.kind", "tool"],
    toolName: "traceloop.entity.name",
    arguments: ["traceloop.entity.input"],
    output: ["traceloop.entity.output"],
    describesEverySpan: true,
    isFunctionInput: true,
  },
  {
    name: "LangSmith runs",
    prefix: "langsmith.",
    marker: ["langsmith.span.kind", "tool"],
    arguments: ["langsmith.inputs", "gen_ai.prompt"],
    output: ["langsmith.outputs", "gen_ai.completion"],
    isFunctionInput: true,
    keepsWholeReply: true,
  },
  {
    name: "Langfuse observations",
    prefix: "langfuse.",
    marker: ["langfuse.observation.type", "tool"],
    arguments: ["langfuse.observation.input"],
    output: ["langfuse.observation.output"],
    isFunctionInput: true,
    keepsWholeReply: true,
  },
  {
    name: "MLflow traces",
    prefix: "mlflow.",
    marker: ["mlflow.spanType", "tool"],
    arguments: ["mlflow.spanInputs"],
    output: ["mlflow.spanOutputs"],
    describesEverySpan: true,
    isFunctionInput: true,
    keepsWholeReply: true,
  },
  {
    name: "openai-agents spans",
    prefix: "openai_agents.",
    marker: ["openai_agents.type", "function"],
    arguments: ["openai_agents.input"],
    output: ["openai_agents.output"],
    keepsWholeReply: true,
  },
];

/** What each convention that describes a span calls it, in lower case. */
export type Kinds = Map<Convention, string>;

export function kindsOf({ attributes }: Span): Kinds {
  const present = CONVENTIONS.filter(({ marker: [key] }) => attributes.has(key));
  return new Map(present.map((convention) => [convention, keywordOf(attributes.get(convention.marker[0]))]));
}

/** The value of the first of these attributes that is filled. */
export function firstOf({ attributes }: Span, keys: readonly string[] = []): unknown {
  return keys.map((key) => attributes.get(key)).find(Boolean);
}
