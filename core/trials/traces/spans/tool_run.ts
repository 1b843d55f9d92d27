import { isFilled, isRecord } from "../../../base/values.ts";
import { pythonLiteral } from "../../../input/python_literal.ts";
import { type Arguments, argumentsOf, jsonIn } from "../../call.ts";
import { hasErrorPrefix, isFailedResult } from "../../failure.ts";
import { decoded, fieldsOf, idOf, saysError } from "../fields.ts";
import { resultText } from "../log.ts";
import { type Convention, CONVENTIONS, firstOf, type Kinds } from "./conventions.ts";
import type { Span } from "./exporters.ts";

export interface ToolRun {
  tool: string;
  callId: string;
  args: Arguments;
  failed: boolean;
  result?: string;
  convention: string;
}

/** What tracers put before a tool's name in the name of its span. */
const DECORATION = /^(?:execute_tool|running\stool:|tools\/call)\s/;

export function toolRunOf(span: Span, kinds: Kinds, keepsResult: boolean): ToolRun | undefined {
  const { attributes } = span;
  const first = (keys: readonly string[]): unknown => firstOf(span, keys);
  const marked = conventionsOfTool(span, kinds);
  if (marked.length === 0) return undefined;
  const tool = (idOf(first(marked.flatMap(({ toolName }) => toolName ?? []))) || span.name).replace(DECORATION, "");
  const convention = marked.find(({ arguments: keys }) => first(keys)) ?? marked[0];
  const input = first(convention.arguments);
  const args = input === undefined ? {} : argumentsIn(input, convention, attributes.get("tool.parameters"));
  const result = decoded(first(marked.flatMap(({ output }) => output)));
  // LangChain's tools return a message, which names the call and may be an error that was caught.
  const returned = fieldsOf(fieldsOf(result).output ?? result);
  const message = fieldsOf(returned.kwargs ?? returned.data ?? returned);
  const callId = idOf(first([...marked.flatMap(({ callId }) => callId ?? []), "tool_call_id"]) ?? message.tool_call_id);
  const response = fieldsOf(decoded(attributes.get("gcp.vertex.agent.tool_response")));
  const text = result === undefined ? undefined : resultText(result);
  const failed = span.failed || saysError(attributes.get("langfuse.observation.level")) ||
    isFilled(response.error) || response.isError === true || returned.isError === true ||
    "tool_call_id" in message && saysError(message.status) || isFailedResult(text ?? "");
  const isKept = keepsResult || hasErrorPrefix(text ?? "");
  return { tool, callId, args, failed, result: isKept ? text : undefined, convention: convention.name };
}

function conventionsOfTool({ name, attributes }: Span, kinds: Kinds): Convention[] {
  const present = [...kinds.keys()];
  const marked = present.filter((convention) => kinds.get(convention) === convention.marker[1]);
  const [genAi] = CONVENTIONS;
  if (kinds.get(genAi)) return marked;
  // Early instrumentation named the tool, in an attribute or the span's name, and left out the marker.
  const untyped = present.filter((convention) => /^(?:span|unknown)$/.test(kinds.get(convention)!));
  if (attributes.has(genAi.toolName!) || DECORATION.test(name) && untyped.length === present.length) {
    return [genAi, ...marked, ...untyped];
  }
  if (kinds.values().some(Boolean)) return marked;
  return CONVENTIONS.filter(({ toolName, describesEverySpan, arguments: keys }) =>
    toolName && !describesEverySpan && attributes.get(toolName) && keys.some((key) => attributes.has(key))
  );
}

/** The tool that a span seems to have run, although its kind is missing or is not a tool's. */
export function suspectedTool({ name, attributes }: Span, kinds: Kinds): string | undefined {
  for (const convention of CONVENTIONS) {
    const { toolName, describesEverySpan } = convention;
    const named = toolName ? idOf(attributes.get(toolName)) : "";
    if (named && !describesEverySpan) return named;
    const lacksKind = (describesEverySpan || kinds.has(convention)) && !kinds.get(convention);
    if (lacksKind && convention.arguments.some((key) => attributes.has(key))) return named || name;
  }
}

function argumentsIn(input: unknown, { isFunctionInput }: Convention, parameters: unknown): Arguments {
  if (input === "__REDACTED__") return {};
  const value = typeof input === "string" ? jsonIn(input) ?? pythonLiteral(input) : input;
  if (!isRecord(value)) {
    // LangChain records the input of a tool that takes one string as that string.
    const isText = isFunctionInput && typeof input === "string" && !/^\s*[[{]/.test(input);
    return isText ? { args: { input } } : argumentsOf(input);
  }
  // LangChain may hand a tool the whole call.
  const call = Object.keys(value).length === 1 ? fieldsOf(value.input) : value;
  if (isFunctionInput && call.type === "tool_call" && "name" in call && "args" in call) return argumentsOf(call.args);
  const { args = [], kwargs } = value;
  if (!isFunctionInput || !isRecord(kwargs) || !Array.isArray(args)) return { args: value };
  if (args.length === 0) return { args: kwargs };
  const schema = fieldsOf(typeof parameters === "string" ? jsonIn(parameters) : parameters);
  const names = Object.keys(schema.type === "object" ? fieldsOf(schema.properties) : schema);
  if (names.length < args.length || names.includes("kwargs")) return { rawArgs: JSON.stringify(value) };
  return { args: { ...Object.fromEntries(args.map((arg, at) => [names[at], arg])), ...kwargs } };
}
