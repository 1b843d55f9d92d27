import { LlmError } from "../../../llm/failure.ts";
import { askForJson, fence, FENCE_RULE, type Reading } from "../../../llm/judging.ts";
import type { Complete } from "../../../llm/model.ts";
import { clip } from "../../../base/text.ts";
import type { Vote } from "../result.ts";

const INSTRUCTIONS = "You compare two answers, A and B, to the same input. Decide which is more correct and more " +
  `helpful. Neither order nor length is a merit. ${FENCE_RULE} Reply with only a JSON object, the reason first: ` +
  '{"reason": "one or two sentences", "winner": "A" or "B" or "tie"}';

const WINNERS = ["A", "B", "tie"];
const REPLY = {
  type: "object",
  properties: { reason: { type: "string" }, winner: { type: "string", enum: WINNERS } },
  required: ["reason", "winner"],
  additionalProperties: false,
};

export interface Contest {
  input?: string;
  baseline: string;
  candidate: string;
}

type SideName = "baseline" | "candidate";

/** Asks in both orders, as models favour a position. Throws `LlmError` when the endpoint is at fault. */
export async function voteOn(contest: Contest, complete: Complete, signal: AbortSignal): Promise<Vote> {
  const [first, swapped] = await Promise.all([
    ask(contest, ["baseline", "candidate"], complete, signal),
    ask(contest, ["candidate", "baseline"], complete, signal),
  ]);
  const unjudged = [first, swapped].find(({ vote }) => vote === "unjudged");
  if (unjudged) return unjudged;
  if (first.vote === swapped.vote) return first;
  return { vote: "tie", reason: `The two orders disagree (${first.vote}, then ${swapped.vote}). ${first.reason}` };
}

async function ask(contest: Contest, [a, b]: SideName[], complete: Complete, signal: AbortSignal): Promise<Vote> {
  const material = [fence("input", contest.input ?? "(not recorded)"), fence("A", contest[a]), fence("B", contest[b])];
  const turns = [{ role: "system", text: INSTRUCTIONS }, { role: "user", text: material.join("\n\n") }] as const;
  const read = ({ winner, reason }: Record<string, unknown>): Reading<Vote> => {
    const index = WINNERS.findIndex((name) =>
      typeof winner === "string" && name.toLowerCase() === winner.toLowerCase()
    );
    if (index < 0) return { problem: 'winner must be "A", "B" or "tie"' };
    const why = typeof reason === "string" ? clip(reason.trim(), 1000) : "";
    return { value: { vote: ([a, b, "tie"] as const)[index], reason: `${why} (A is the ${a}.)`.trim() } };
  };
  try {
    const { value, problem } = await askForJson(complete, { turns, temperature: 0, jsonSchema: REPLY, signal }, read);
    return value ?? { vote: "unjudged", reason: `The judge's reply was unreadable: ${problem}.` };
  } catch (error) {
    // Outputs too long for the model say nothing about the endpoint.
    if (error instanceof LlmError && error.kind === "model") return { vote: "unjudged", reason: error.message };
    throw error;
  }
}
