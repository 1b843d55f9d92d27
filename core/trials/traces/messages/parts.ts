import { quote } from "../../../base/error.ts";
import { isFilled, isRecord } from "../../../base/values.ts";
import { type Arguments, argumentsOf } from "../../call.ts";
import { type Fields, fieldsOf, idOf, isFailedStatus, isSavedValue, keywordOf } from "../fields.ts";
import type { CallLog } from "../log.ts";

/** A call or a result. */
interface Part {
  isCall: boolean;
  /** Their names may be those of any SDK. */
  fields: Fields;
  id: unknown;
  tool: unknown;
  /** With Gemini and pydantic-ai either side may lack the id, and then a result has only the tool's name to go by. */
  pairsByName: boolean;
}

export function typeOf(part: Fields): string {
  return idOf(part.type ?? part.part_kind);
}

/** The call or result in a block of a message, an entry of `tool_calls` or an item of the Responses API. */
export function partOf(written: Fields): Part | undefined {
  const type = typeOf(written);
  if (type === "text") return undefined;
  const call = callIn(written, type);
  const fields = isRecord(call) ? call : resultIn(written, type);
  if (!isRecord(fields)) return undefined;
  const id = fields.call_id ?? fields.callId ?? fields.toolCallId ?? fields.tool_call_id ?? fields.tool_use_id ??
    fields.toolUseId ?? fields.id;
  const tool = fields.name ?? fields.toolName ?? fields.tool_name;
  const pairsByName = !id || Boolean(
    written.part_kind ?? written.functionCall ?? written.function_call ??
      written.functionResponse ?? written.function_response,
  );
  return { isCall: fields === call, fields, id, tool, pairsByName };
}

/** Real logs mix SDKs, so a part is tried as each one's. */
function callIn(part: Fields, type: string): unknown {
  const { id, custom, function: called } = part;
  // OpenAI Chat. A tool's definition has the same shape, but parameters in place of arguments.
  if (isRecord(called) && ("arguments" in called || "id" in part)) {
    return { id, name: called.name, args: called.arguments };
  }
  if (isRecord(custom) && "input" in custom) return { id, name: custom.name, args: { input: custom.input } };
  if (type === "custom_tool_call") return { ...part, arguments: { input: part.input } };
  // Inspect AI.
  if (typeof called === "string" && "arguments" in part) return { ...part, name: called };
  // A part of a Vercel UI message holds its own result, and its type names the tool.
  if (part.toolCallId !== undefined && "state" in part) return { toolName: type.replace(/^tool-/, ""), ...part };
  if (/^(?:server_|mcp_)?tool_use$|_call$/.test(type)) return part;
  if (type.endsWith("tool-call") && (part.part_kind ?? part.toolCallId) !== undefined) return part;
  // Gemini runs code as a tool with no name.
  const code = part.executableCode ?? part.executable_code;
  if (isRecord(code)) return { name: "code_execution", args: code };
  const isBare = type === "" && typeof part.name === "string" && ("args" in part || "arguments" in part);
  return part.functionCall ?? part.function_call ?? part.toolUse ?? part.toolInvocation ?? (isBare && part);
}

function resultIn(part: Fields, type: string): unknown {
  // pydantic-ai. A retry with no tool's name is about the model's text.
  if (type.endsWith("tool-return") || type === "retry-prompt" && part.tool_name) {
    return { ...part, status: part.outcome, error: type === "retry-prompt" };
  }
  if (part.toolCallId !== undefined && /^tool-(?:result|error|output-denied)$/.test(type)) {
    return { ...part, error: type !== "tool-result" };
  }
  // Anthropic's own tools have no is_error: their content is an error object.
  if (type.endsWith("tool_result") && "tool_use_id" in part) {
    return { ...part, error: idOf(fieldsOf(part.content).type).endsWith("_error") };
  }
  const hasCallId = (part.call_id ?? part.callId) !== undefined;
  if (type === "server_tool_result" || hasCallId && /_(?:call_output|result)$/.test(type)) return part;
  const run = part.codeExecutionResult ?? part.code_execution_result;
  if (isRecord(run)) return { name: "code_execution", output: run.output, error: run.outcome !== "OUTCOME_OK" };
  const reply = part.functionResponse ?? part.function_response;
  return isRecord(reply)
    ? { ...reply, output: reply.response, error: fieldsOf(reply.response).error }
    : part.toolResult;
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
  const { fields, id, tool, pairsByName } = part;
  if (part.isCall) addCall(part, type, log);
  else if (!fields.preliminary) {
    const key = pairsByName && tool && !(id && log.awaits(id)) ? `name ${idOf(tool)}` : id;
    log.result(key, isFlagged(fields), fields.output ?? fields.result ?? fields.content);
  }
  return true;
}

/** OpenAI's own tools are named by their type, as in `web_search_call`. */
const BUILT_IN = /^(?!function_call$|mcp_call$|.*tool_call$)(\w*)_call$/;

/** The fields of such a call that are not its input. */
const NOT_INPUT = ["id", "call_id", "type", "status", "outputs", "output", "results", "result", "error", "signature"];

function addCall({ fields, id, tool, pairsByName }: Part, type: string, log: CallLog): void {
  if (fields.willContinue || fields.will_continue || isFilled(fields.partialArgs ?? fields.partial_args)) {
    throw log.refusal("a fragment of a streamed Gemini call. Save the chat history instead.");
  }
  const builtIn = BUILT_IN.exec(type)?.[1];
  const input = fields.arguments ?? fields.input ?? fields.args ?? fields.rawInput;
  const args = builtIn && !("arguments" in fields) ? builtInInput(fields) : argumentsOf(input);
  const call = log.add(builtIn ?? tool, args, id);
  if (pairsByName) log.awaitResult(`name ${call.tool}`, call);
  log.settle(call, isFlagged(fields), fields.output ?? fields.result);
  // The provider ran it within the response, so what follows was decided after its result.
  if ((builtIn || type === "mcp_call" || type === "hosted_tool_call") && !(fields.call_id ?? fields.callId)) {
    log.startTurn();
  }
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
  if (fields.is_error || fields.isError || fields.success === false || isFilled(fields.error)) return true;
  if (fields.parse_error || fields.type === "invalid_tool_call") return true;
  const { status, state } = fields;
  if (typeof state === "string" && !WORKING_STATE.test(keywordOf(state)) && isFailedStatus(state)) return true;
  // Where the client runs a call, this status is about the model's writing, and some servers never update it.
  const isWritten = status === "in_progress" && typeOf(fields).endsWith("_call") &&
    (fields.call_id ?? fields.callId ?? fields.type === "function_call");
  if (isFailedStatus(status) && !isWritten && status !== "generating") return true;
  // A tool that came from an MCP server reports its failure inside an ordinary result.
  const { type, isError, value } = fieldsOf(fields.output ?? fields.result);
  return isError === true || /^(?:error-(?:text|json)|execution-denied)$/.test(keywordOf(type)) ||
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
