import { InputError } from "../../base/error.ts";
import { globTest } from "../../cases/calls/names.ts";
import { type Case, demandsIn } from "../../cases/case.ts";
import type { Call } from "../call.ts";
import { type Fields, fieldsOf } from "./fields.ts";
import type { CallLog, TextCall } from "./log.ts";
import { authorOf } from "./messages/shapes.ts";

/** The ways in which models write a call into their text. Each needs the call's syntax, so that prose is none. */
const TEXT_CALLS = [
  /<(?:tool_call|function_call|tool_use)>\s*(?:```\w*\s*)?(?:[{[]|<\w|[\w.-]+\s*(?:[({]|<arg_key>))/,
  /<function=[\w.-]+>|<invoke name="|\[TOOL_CALLS\] ?(?:\[|[\w.-]+[[{])|<\|python_tag\|>[{\w]/,
  /\bAction(?: \d+)?\**:[^\n]{1,200}\n[\s*]{0,20}Action(?: \d+)? Input(?: \d+)?\**:/,
  /\bAction: ?[\w.-]{1,200},? Action Input:/,
  /\bAction:\s*(?:```\w*\s*)?\{\s*"action": ?"(?!Final Answer)/,
  // Llama and Qwen reply with the bare JSON of a call when the server does not parse it.
  /^\s*(?:```\w*\s*)?(?:\[\s*)?\{\s*(?:"type": ?"function",\s*)?"name": ?"[\w.-]+",\s*"(?:arguments|parameters)": ?["{]/,
];

export const TEXT_CALL_FAULT = "the model wrote a tool call into its text, where it cannot be checked. " +
  "Log the calls that your agent parsed, as in [{tool, args}].";

export function holdsTextCall(text: unknown): text is string {
  return typeof text === "string" && TEXT_CALLS.some((pattern) => pattern.test(text));
}

/** Prompts show the same syntax as an example, so only what the model said counts. */
export function refuseTextCalls(message: Fields, log: CallLog): void {
  if (!/^(?:assistant|model|ai|AIMessage(?:Chunk)?|response)$/i.test(authorOf(message))) return;
  for (const text of [message.text, message.parts ?? message.content].flat().map(textOf).filter(holdsTextCall)) {
    const fault = log.refusal(TEXT_CALL_FAULT);
    if (!log.textCalls) throw fault;
    log.textCalls.push({ text, fault });
  }
}

/** Such a text may be an answer. It matters if it names a tool that is forbidden or missing, or if none may be called. */
export function textCallFault(
  { calls, textCalls = [] }: { calls: readonly Call[]; textCalls?: readonly TextCall[] },
  asked: Case | undefined,
): InputError | undefined {
  if (!asked || textCalls.length === 0) return textCalls[0]?.fault;
  const demands = demandsIn(asked).flatMap(({ calls }) => calls ?? []);
  const allowsNone = demands.some(({ expectations, settings: { extra, maxCalls } }) =>
    maxCalls === 0 || (extra === "fail" && expectations.length === 0)
  );
  const expected = demands.flatMap(({ expectations }) => expectations.map(({ written }) => written.tool));
  const missing = expected.filter((tool) => !calls.some((call) => globTest([tool])(call.tool)));
  const matters = globTest([...demands.flatMap(({ settings }) => settings.forbid), ...missing]);
  return textCalls.find(({ text }) => allowsNone || text.match(/[\w.-]+/g)?.some(matters))?.fault;
}

function textOf(part: unknown): unknown {
  if (typeof part === "string") return part;
  const { text, content, part_kind, type, thought } = fieldsOf(part);
  if (thought || type === "reasoning" || part_kind === "thinking") return undefined;
  return text ?? content;
}
