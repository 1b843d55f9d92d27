import { quote } from "../../../base/error.ts";
import { isFilled, isRecord } from "../../../base/values.ts";
import { type Arguments, argumentsOf } from "../../call.ts";
import { type Fields, fieldsOf, idOf, isFailedStatus, isSavedValue, keywordOf } from "../fields.ts";
import type { CallLog } from "../log.ts";

/** Gives the fields of a call or result, if the part is one. Their names may be those of any SDK. */
type Finder = (part: Fields, type: string) => unknown;

/** How one SDK marks calls and results. Real logs mix SDKs, so every part is offered to each. */
interface Dialect {
  name: string;
  call: Finder;
  result?: Finder;
  /** Either side may lack the id, and then a result has only the tool's name to go by. */
  pairsByName?: boolean;
}

/** Responses is last, as it takes every type that ends in `_call`. */
export const DIALECTS: readonly Dialect[] = [
  {
    name: "OpenAI Chat",
    call(part) {
      const { custom, id } = part;
      if (isRecord(custom) && "input" in custom) return { id, name: custom.name, args: { input: custom.input } };
      const called = part.function;
      // A tool's definition has the same shape, but parameters in place of arguments.
      return isRecord(called) && ("arguments" in called || "id" in part) &&
        { id, name: called.name, args: called.arguments };
    },
  },
  {
    name: "Anthropic Messages",
    call: (part, type) => /^(?:server_|mcp_)?tool_use$/.test(type) && part,
    // The provider's own tools have no is_error: their content is an error object.
    result: (part, type) =>
      type.endsWith("tool_result") && "tool_use_id" in part &&
      { ...part, error: idOf(fieldsOf(part.content).type).endsWith("_error") },
  },
  {
    name: "pydantic-ai",
    pairsByName: true,
    call: (part, type) => part.part_kind && type.endsWith("tool-call") && part,
    // A retry with no tool's name is about the model's text.
    result: (part, type) =>
      (type.endsWith("tool-return") || type === "retry-prompt" && part.tool_name) &&
      { ...part, error: type === "retry-prompt" || (part.outcome ?? "success") !== "success" },
  },
  {
    name: "Inspect AI",
    call: (part) =>
      typeof part.function === "string" && "arguments" in part &&
      { ...part, name: part.function, invalid: part.parse_error },
  },
  {
    name: "Gemini",
    pairsByName: true,
    call(part) {
      const code = part.executableCode ?? part.executable_code;
      return isRecord(code) ? { name: "code_execution", args: code } : part.functionCall ?? part.function_call;
    },
    result(part) {
      const run = part.codeExecutionResult ?? part.code_execution_result;
      if (isRecord(run)) return { name: "code_execution", output: run.output, error: run.outcome !== "OUTCOME_OK" };
      const reply = part.functionResponse ?? part.function_response;
      return isRecord(reply) && { ...reply, output: reply.response, error: fieldsOf(reply.response).error };
    },
  },
  { name: "Bedrock Converse", call: (part) => part.toolUse, result: (part) => part.toolResult },
  {
    name: "Vercel AI SDK",
    call(part, type) {
      if (part.toolCallId === undefined) return part.toolInvocation;
      // A UI message's part holds its own result, and its type names the tool.
      return "state" in part ? { toolName: type.replace(/^tool-/, ""), ...part } : type === "tool-call" && part;
    },
    result: (part, type) =>
      part.toolCallId !== undefined && /^tool-(?:result|error|output-denied)$/.test(type) &&
      { ...part, error: type !== "tool-result" },
  },
  {
    name: "LangChain",
    call(part, type) {
      if (type === "") return typeof part.name === "string" && ("args" in part || "arguments" in part) && part;
      return /^(?:server_|invalid_)?tool_call$/.test(type) && { ...part, invalid: type === "invalid_tool_call" };
    },
    result: (part, type) => type === "server_tool_result" && part,
  },
  {
    // Gemini's Interactions API and OpenAI's Agents SDK write the same items.
    name: "OpenAI Responses",
    call: (part, type) =>
      type === "custom_tool_call" ? { ...part, arguments: { input: part.input } } : type.endsWith("_call") && part,
    result: (part, type) =>
      /_(?:call_output|result)$/.test(type) && (part.call_id ?? part.callId) !== undefined && part,
  },
];

/** A call or a result. */
export interface Part {
  dialect: Dialect;
  isCall: boolean;
  fields: Fields;
  id: unknown;
  tool: unknown;
  input: unknown;
}

export function typeOf(part: Fields): string {
  return idOf(part.type ?? part.part_kind);
}

/** The call or result in a block of a message, an entry of `tool_calls` or an item of the Responses API. */
export function partOf(written: Fields): Part | undefined {
  const type = typeOf(written);
  if (type === "text") return undefined;
  for (const dialect of DIALECTS) {
    const call = dialect.call(written, type);
    const fields = isRecord(call) ? call : dialect.result?.(written, type);
    if (!isRecord(fields)) continue;
    const id = fields.call_id ?? fields.callId ?? fields.toolCallId ?? fields.tool_call_id ?? fields.tool_use_id ??
      fields.toolUseId ?? fields.id;
    const tool = fields.name ?? fields.toolName ?? fields.tool_name;
    const input = fields.arguments ?? fields.input ?? fields.args ?? fields.rawInput;
    return { dialect, isCall: fields === call, fields, id, tool, input };
  }
}

/** Adds a part's call or result to the log, and says whether it had one. */
export function readPart(written: Fields, log: CallLog): boolean {
  const type = typeOf(written);
  if (type === "step-start" || type === "start-step") log.startTurn();
  const part = partOf(written);
  if (!part) {
    refuseUnknownPart(written, type, log);
    return false;
  }
  const { dialect, fields, id, tool } = part;
  if (part.isCall) addCall(part, type, log);
  else if (!fields.preliminary) {
    const key = dialect.pairsByName && !(id && log.awaits(id)) ? `name ${idOf(tool)}` : id;
    log.result(key, isFlagged(fields), fields.output ?? fields.result ?? fields.content);
  }
  return true;
}

/** OpenAI's own tools are named by their type, as in `web_search_call`. */
const BUILT_IN = /^(?!function_call$|mcp_call$|.*tool_call$)(.*)_call$/;

/** The fields of such a call that are not its input. */
const NOT_INPUT = ["id", "call_id", "type", "status", "outputs", "output", "results", "result", "error", "signature"];

function addCall({ dialect, fields, id, tool, input }: Part, type: string, log: CallLog): void {
  if (fields.willContinue || fields.will_continue || isFilled(fields.partialArgs ?? fields.partial_args)) {
    throw log.refusal("a fragment of a streamed Gemini call. Save the chat history instead.");
  }
  const builtIn = type.endsWith("_call") ? BUILT_IN.exec(type)?.[1] : undefined;
  const args = builtIn && !("arguments" in fields) ? builtInInput(fields) : argumentsOf(input);
  const call = log.add(builtIn ?? tool, args, id);
  if (dialect.pairsByName) log.awaitResult(`name ${call.tool}`, call);
  log.settle(call, isFlagged(fields), fields.output ?? fields.result);
  log.formats.add(dialect.name);
  // The provider ran it within the response, so what follows was decided after its result.
  const isProviderRun = dialect === DIALECTS.at(-1) && type !== "function_call" && !(fields.call_id ?? fields.callId);
  if (isProviderRun) log.startTurn();
}

function builtInInput(item: Fields): Arguments {
  if (isRecord(item.action)) return { args: item.action };
  const input = Object.entries(item).filter(([key, value]) => value !== null && !NOT_INPUT.includes(key));
  return input.length > 0 ? { args: Object.fromEntries(input) } : {};
}

/** The states of a Vercel part whose call worked, or whose result is not recorded. */
const WORKING_STATE = /^(?:|call|result|(?:in|out)put-available)$/;

/** Whether a call or result has any SDK's flag for a failure. */
export function isFlagged(fields: Fields): boolean {
  if (fields.is_error || fields.isError || fields.invalid || isFilled(fields.error)) return true;
  if (fields.success === false || fields.toolCallId && !WORKING_STATE.test(keywordOf(fields.state))) return true;
  // The status of these is about the model's writing, and some servers never update it.
  const isWritten = /^(?:function_call in_progress|image_generation_call generating)$/;
  if (isFailedStatus(fields.status) && !isWritten.test(`${idOf(fields.type)} ${idOf(fields.status)}`)) return true;
  // A tool that came from an MCP server reports its failure inside an ordinary result.
  const { type, isError, value } = fieldsOf(fields.output ?? fields.result);
  return isError === true || /^error-|-denied$/.test(keywordOf(type)) ||
    type === "json" && fieldsOf(value).isError === true;
}

const ABOUT_CALLS = /tool|function|(?:^|[^a-z])call/i;

/** Text, and types that mention tools and are no call: listings, approvals, and fragments that a whole call follows. */
const NOT_A_CALL =
  /^text$|approval|list_tools|reference|search_output|^tool-(?:input-(?:start|delta|end)|call-.*)$|_chunk$/;

function refuseUnknownPart(part: Fields, type: string, log: CallLog): void {
  if (NOT_A_CALL.test(type)) return;
  const hasCallShape = typeof (part.name ?? part.tool ?? part.toolName ?? part.tool_name) === "string" &&
    (part.args ?? part.arguments ?? part.input) !== undefined;
  if (ABOUT_CALLS.test(type) || hasCallShape) {
    throw log.unknownCall(type ? `the type ${quote(type, 40)}` : "this entry");
  }
  refuseCallFields(part, log);
}

const CALL_FIELD = /^(?:tool|function)s?_?(?:call(?:s|ed|_?chunks)?|use[sd]?|invocations?|requests?)$/i;

/** For a message or part in which no call was found. */
export function refuseCallFields(fields: Fields, log: CallLog): void {
  for (const key in fields) {
    if (!CALL_FIELD.test(key)) continue;
    // Some tracers also have a field that counts the calls, or one that says `auto`.
    const value = fields[key];
    const mayHoldCalls = typeof value === "object" ? isFilled(value) : isSavedValue(value) && /\w/.test(value);
    if (mayHoldCalls) throw log.unknownCall(`the field ${quote(key)}`, fields);
  }
}
