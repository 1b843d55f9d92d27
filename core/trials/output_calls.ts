// Only an output line's trace is checked, so a forbidden call that is anywhere else in the line would vanish.
import { asText, isFilled, isRecord } from "../base/values.ts";
import type { Data } from "../input/data.ts";
import { parseJsonOrLines } from "../input/json.ts";
import { unpacked } from "../input/lists.ts";
import { unlessRefused } from "../input/parsed.ts";
import { valueAt } from "../input/path.ts";
import type { Call } from "./call.ts";
import { type Trace, uncheckedTraceOf } from "./trace.ts";
import type { CallLog, TextCall } from "./traces/log.ts";
import { userTexts } from "./traces/messages/message.ts";
import { textCallsIn } from "./traces/text_calls.ts";
import { holdsSavedCall } from "./traces/unknown_calls.ts";

/** The value that a text spells as JSON or JSONL, or `undefined`. */
export function parsedReply(text: string): unknown {
  return unlessRefused(() => parseJsonOrLines(text, "the reply").value);
}

/** A field of a line, which may be JSON text. */
export function fieldData(name: string, given: unknown): Data {
  const value = typeof given === "string" ? parsedReply(given) : given;
  return { source: { kind: "value", name, value }, format: "json", value, placeOf: () => name };
}

/** An output that is a whole conversation holds calls and tool results too, which are not the answer. */
export function transcriptIn(output: unknown, text: string, keepsResults = false): Trace | undefined {
  if (!/^\s*[[{]/.test(text) || !/"(?:assistant|ai|AIMessage|model|response)"\s*[,}\]]/.test(text)) return undefined;
  return unlessRefused(() => uncheckedTraceOf(fieldData("the output", output), undefined, keepsResults));
}

/** What LangChain's AgentExecutor returns: the answer, beside its calls and their results. */
export function executorRunIn(output: unknown): { answer: unknown; steps: unknown } | undefined {
  const value = typeof output === "string" && /["']intermediate_?steps["']/i.test(output) ? unpacked(output) : output;
  if (!isRecord(value) || !("output" in value)) return undefined;
  const steps = value.intermediate_steps ?? value.intermediateSteps;
  return steps === undefined ? undefined : { answer: value.output, steps };
}

/**
 * Throws if the line lists a call that is not among its trace's `calls`, and gives the texts in its output that look
 * like calls. The transcript of one turn may repeat the turns before it.
 */
export function checkBesideTrace(
  line: Record<string, unknown>,
  calls: readonly Call[],
  log: CallLog,
  isTurn = false,
): TextCall[] {
  if ((line.output ?? line.tool_calls ?? line.toolCalls) === undefined) return [];
  const output = isTurn ? lastTurnOf(line.output) : line.output;
  const text = asText(output) ?? "";
  const transcript = transcriptIn(output, text);
  const lists = {
    tool_calls: line.tool_calls ?? line.toolCalls,
    output: transcript?.calls ?? executorRunIn(output)?.steps,
  };
  for (const [name, list] of Object.entries(lists)) {
    if (hasOtherCall(list, calls)) {
      throw log.refusal(`"${name}" lists a call that is not in the trace. Give every call in "trace".`);
    }
  }
  if (transcript) return transcript.textCalls;
  log.noteTextCalls(holdsSavedCall(text) ? [text] : textCallsIn(output));
  return log.textCalls;
}

function lastTurnOf(output: unknown): unknown {
  const value = unpacked(output);
  const messages = isRecord(value) ? value.messages : value;
  const start = Array.isArray(messages) ? messages.findLastIndex((message) => userTexts(message).length > 0) : -1;
  return start < 0 ? output : (messages as unknown[]).slice(start);
}

/** The last three are of an AgentExecutor's step. */
const TOOL_PATHS = ["tool", "name", "toolName", "function.name", "[0].tool", "[0].kwargs.tool", "action.tool"];

function hasOtherCall(list: unknown, calls: readonly Call[]): boolean {
  if (list === undefined) return false;
  const left = calls.map(({ tool }) => tool);
  for (const listed of [unpacked(list)].flat()) {
    if (!isFilled(listed) || typeof listed === "number") continue;
    // Python's default=str leaves an action as its repr.
    const inRepr = Array.isArray(listed) && /\btool='([^']+)'/.exec(asText(listed[0]) ?? "")?.[1];
    const names = [listed, inRepr, ...TOOL_PATHS.map((path) => valueAt(listed, path))];
    const at = left.findIndex((tool) => names.includes(tool));
    if (at < 0) return true;
    left.splice(at, 1);
  }
  return false;
}
