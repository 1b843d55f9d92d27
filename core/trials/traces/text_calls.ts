import type { InputError } from "../../base/error.ts";
import { globTest } from "../../cases/calls/names.ts";
import { type Case, demandsIn } from "../../cases/case.ts";
import type { Call } from "../call.ts";
import { fieldsOf } from "./fields.ts";
import type { TextCall } from "./log.ts";
import { typeOf } from "./messages/parts.ts";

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

const TEXT_CALL = new RegExp(TEXT_CALLS.map(({ source }) => source).join("|"));

/** Each text in a reply that looks like a call, from where the call starts. The model's reasoning does not count. */
export function textCallsIn(reply: unknown): string[] {
  if (typeof reply === "string") {
    const start = reply.search(TEXT_CALL);
    return start < 0 ? [] : [reply.slice(start)];
  }
  if (typeof reply !== "object" || reply === null) return [];
  const part = fieldsOf(reply);
  const isReasoning = part.thought || /^(?:reasoning|thinking)$/.test(typeOf(part));
  return isReasoning ? [] : Object.values(reply).flatMap(textCallsIn);
}

/**
 * Text that looks like a call may be only an answer. It is an error if it names a forbidden or expected tool that the
 * trace never calls, if no call is allowed, or if there is no case.
 */
export function textCallFault(
  { calls, textCalls }: { calls: readonly Call[]; textCalls: readonly TextCall[] },
  asked: Case | undefined,
): InputError | undefined {
  if (!asked || textCalls.length === 0) return textCalls[0]?.fault;
  const demands = demandsIn(asked).flatMap(({ calls }) => calls ?? []);
  const allowsNone = demands.some(({ expected, settings: { extra, maxCalls } }) =>
    maxCalls === 0 || (extra === "fail" && expected.length === 0)
  );
  const expected = demands.flatMap(({ expected }) => expected.map(({ tool }) => tool));
  const missing = expected.filter((tool) => !calls.some((call) => globTest([tool])(call.tool)));
  const matters = globTest([...demands.flatMap(({ settings }) => settings.forbid), ...missing]);
  const isUnseen = (word: string): boolean => matters(word) && !calls.some(({ tool }) => tool === word);
  return textCalls.find(({ text }) => allowsNone || text.match(/[\w.-]+/g)?.some(isUnseen))?.fault;
}
