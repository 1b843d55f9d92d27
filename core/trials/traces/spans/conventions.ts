// The attributes by which each tracer describes a span. Of each list, the first that is filled counts.

export interface Convention {
  name: string;
  /** The attribute that gives a span's kind. Its first word shows that the convention is in use. */
  kind: string;
  /** Whether a model span's output is the reply as its SDK gave it. */
  keepsWholeReply?: boolean;
}

export const GEN_AI: Convention = { name: "OpenTelemetry GenAI spans", kind: "gen_ai.operation.name" };
export const OPEN_INFERENCE: Convention = { name: "OpenInference spans", kind: "openinference.span.kind" };
export const LANGSMITH: Convention = { name: "LangSmith runs", kind: "langsmith.span.kind", keepsWholeReply: true };
export const MLFLOW: Convention = { name: "MLflow traces", kind: "mlflow.spanType", keepsWholeReply: true };
export const AGENTS: Convention = { name: "openai-agents spans", kind: "openai_agents.type", keepsWholeReply: true };
export const LANGFUSE: Convention = {
  name: "Langfuse observations",
  kind: "langfuse.observation.type",
  keepsWholeReply: true,
};

export const CONVENTIONS: readonly Convention[] = [
  GEN_AI,
  OPEN_INFERENCE,
  { name: "Vercel AI SDK spans", kind: "ai.operationId" },
  { name: "OpenLLMetry spans", kind: "traceloop.span.kind" },
  LANGSMITH,
  LANGFUSE,
  MLFLOW,
  AGENTS,
];

export const TOOL_NAME = ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"];
export const CALL_ID = ["gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id", "tool_call_id"];

/** The arguments as the model sent them. */
export const ARGUMENTS = [
  ...["gen_ai.tool.call.arguments", "gen_ai.tool.args", "gcp.vertex.agent.tool_call_args", "tool_arguments"],
  ...["ai.toolCall.args", "ai.toolCall.input"],
];

/** These tracers give every span a kind, so an input without one is suspect. */
export const TYPED_INPUT = ["traceloop.entity.input", "mlflow.spanInputs"];

/** The input of a Python function. `own.input` and `own.output` stand for fields beside the attributes. */
export const INPUT = ["input.value", ...TYPED_INPUT, "own.input", "langfuse.observation.input", "gen_ai.prompt"];
export const OUTPUT = ["own.output", "langfuse.observation.output", "mlflow.spanOutputs", "gen_ai.completion"];

export const RESULT = [
  ...["gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response", "output.value"],
  ...["ai.toolCall.result", "ai.toolCall.output", "traceloop.entity.output", ...OUTPUT],
];

export function firstOf({ attributes }: { attributes: Map<string, unknown> }, keys: readonly string[]): unknown {
  for (const key of keys) if (attributes.get(key)) return attributes.get(key);
}
