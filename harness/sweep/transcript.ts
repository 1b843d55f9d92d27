import { argumentsOf, type Call } from "../../core/sections/agent/call.ts";
import type { Message } from "../../core/sections/sweep/row.ts";

/** The messages that follow each of the user's questions. */
export function byTurn(transcript: readonly Message[] | null): Message[][] {
  const turns: Message[][] = [];
  let previous: Message | undefined;
  for (const message of transcript ?? []) {
    // The request for a final answer is the only user message that follows a tool's result.
    if (message.role === "user" && previous?.role !== "tool") turns.push([]);
    else turns.at(-1)?.push(message);
    previous = message;
  }
  return turns;
}

export function callsIn(transcript: readonly Message[]): Call[] {
  // Each call is followed by its result, in order. Ids repeat between turns.
  const errors = transcript.flatMap((message) => message.role === "tool" ? [message.is_error] : []);
  return transcript.filter((message) => message.role === "assistant")
    .flatMap(({ tool_calls = [] }, turn) => tool_calls.map(({ function: call }) => ({ call, turn })))
    .map(({ call, turn }, index) => ({ tool: call.name, ...argumentsOf(call.arguments), turn, error: errors[index] }));
}
