import { isRecord } from "../../../../base/values.ts";
import { type Arguments, argumentsOf, jsonIn } from "../../call.ts";
import { fieldsOf, idOf } from "../fields.ts";
import { pythonLiteral } from "./python_repr.ts";
import type { Span } from "./span.ts";

/** The attributes by which one family of instrumentation describes a tool's run. */
export interface Convention {
  name: string;
  /** The start of the attribute names that show it to be in use. */
  prefix: string;
  /** The attribute and value that mark a tool span. */
  marker: [key: string, value: string];
  toolName: string;
  callId: readonly string[];
  arguments: readonly string[];
  /** Whether those hold the input of a Python function, and not the arguments as the model sent them. */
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
  },
  {
    name: "OpenInference spans",
    prefix: "openinference.",
    marker: ["openinference.span.kind", "tool"],
    toolName: "tool.name",
    callId: ["tool.id", "tool_call.id"],
    arguments: ["input.value"],
    isFunctionInput: true,
  },
  {
    name: "Vercel AI SDK spans",
    prefix: "ai.",
    marker: ["ai.operationId", "ai.toolcall"],
    toolName: "ai.toolCall.name",
    callId: ["ai.toolCall.id"],
    arguments: ["ai.toolCall.args", "ai.toolCall.input"],
  },
  {
    name: "OpenLLMetry spans",
    prefix: "traceloop.",
    marker: ["traceloop.span.kind", "tool"],
    toolName: "traceloop.entity.name",
    callId: [],
    arguments: ["traceloop.entity.input"],
    isFunctionInput: true,
  },
];

export interface ToolRun {
  span: Span;
  tool: string;
  callId: string;
  args: Arguments;
  failed: boolean;
  convention: string;
}

export function toolRunOf(span: Span): ToolRun | undefined {
  const { attributes } = span;
  const first = (keys: readonly string[]): unknown => keys.map((key) => attributes.get(key)).find((value) => value);
  const isNamedOnly = span.name.startsWith("execute_tool ") &&
    !CONVENTIONS.some(({ marker: [key] }) => attributes.has(key));
  const marked = CONVENTIONS.filter(({ marker: [key, value], toolName }) =>
    // Early instrumentation named the tool, in an attribute or the span's name, and left out the marker.
    attributes.has(key)
      ? idOf(attributes.get(key)).toLowerCase() === value
      : key.startsWith("gen_ai.") && (attributes.has(toolName) || isNamedOnly)
  );
  if (marked.length === 0) return undefined;
  const tool = idOf(first(marked.map(({ toolName }) => toolName))) || span.name.replace(/^execute_tool /, "");
  // Google's ADK adds one such span for the calls of a turn together.
  if (tool.startsWith("(merged")) return undefined;
  const convention = marked.find(({ arguments: keys }) => first(keys)) ?? marked[0];
  const input = first(convention.arguments);
  const args = input === undefined ? {} : argumentsIn(input, convention, attributes.get("tool.parameters"));
  const callId = idOf(first(marked.flatMap(({ callId }) => callId)));
  return { span, tool, callId, args, failed: span.failed, convention: convention.name };
}

function argumentsIn(input: unknown, { isFunctionInput }: Convention, parameters: unknown): Arguments {
  if (input === "__REDACTED__") return {};
  const value = typeof input === "string" ? jsonIn(input) ?? pythonLiteral(input) : input;
  if (!isRecord(value)) {
    // LangChain records the input of a tool that takes one string as that string.
    const isText = isFunctionInput && typeof input === "string" && !/^\s*[[{]/.test(input);
    return isText ? { args: { input } } : argumentsOf(input);
  }
  const { args = [], kwargs } = value;
  if (!isFunctionInput || !isRecord(kwargs) || !Array.isArray(args)) return { args: value };
  if (args.length === 0) return { args: kwargs };
  const schema = fieldsOf(typeof parameters === "string" ? jsonIn(parameters) : parameters);
  const names = Object.keys(schema.type === "object" ? fieldsOf(schema.properties) : schema);
  if (names.length < args.length || names.includes("kwargs")) return { rawArgs: JSON.stringify(value) };
  return { args: { ...Object.fromEntries(args.map((arg, at) => [names[at], arg])), ...kwargs } };
}
