import { LlmError } from "../../llm/failure.ts";
import type { Complete } from "../../llm/types.ts";
import { askJudge, choiceIn, fence, objectSchema, type Reading, reasonIn } from "./asking.ts";

const WINNERS = ["A", "B", "tie"] as const;

const BRIEF = {
  task: [
    "You compare two answers, A and B, to the same input. Decide which is more correct and more helpful. " +
    "Neither order nor length is a merit.",
  ],
  form: '{"reason": "<one or two sentences>", "winner": "A" or "B" or "tie"}',
  schema: objectSchema({ reason: { type: "string" }, winner: { type: "string", enum: WINNERS } }),
  temperature: 0,
};

export interface Vote {
  /** `order`: the judge chose the same position both times, whichever answer stood there. */
  vote: "baseline" | "candidate" | "tie" | "order" | "unjudged";
  reason: string;
}

export interface Contest {
  input?: string;
  baseline: string;
  candidate: string;
}

type SideName = "baseline" | "candidate";

/** Asks in both orders, as models favour a position. Throws `LlmError` when the endpoint is at fault. */
export async function voteOn(contest: Contest, complete: Complete, signal?: AbortSignal): Promise<Vote> {
  const [first, swapped] = await Promise.all([
    ask(contest, ["baseline", "candidate"], complete, signal),
    ask(contest, ["candidate", "baseline"], complete, signal),
  ]);
  const unjudged = [first, swapped].find(({ vote }) => vote === "unjudged");
  if (unjudged) return unjudged;
  if (first.vote === swapped.vote) return first;
  const vote = first.vote === "tie" || swapped.vote === "tie" ? "tie" : "order";
  return { vote, reason: `The two orders disagree (${first.vote}, then ${swapped.vote}). ${first.reason}` };
}

async function ask(contest: Contest, [a, b]: SideName[], complete: Complete, signal?: AbortSignal): Promise<Vote> {
  const material = [fence("input", contest.input ?? "(not recorded)"), fence("A", contest[a]), fence("B", contest[b])];
  const read = (json: Record<string, unknown>): Reading<Vote> => {
    const winner = choiceIn(json.winner, WINNERS);
    if (!winner) return { problem: 'winner must be "A", "B" or "tie"' };
    const vote = ({ A: a, B: b, tie: "tie" } as const)[winner];
    return { value: { vote, reason: `${reasonIn(json, 1000)} (A is the ${a}.)`.trim() } };
  };
  try {
    const { value, problem } = await askJudge(complete, { ...BRIEF, material, signal }, read);
    return value ?? { vote: "unjudged", reason: `The judge's reply was unreadable: ${problem}.` };
  } catch (error) {
    // Outputs too long for the model say nothing about the endpoint.
    if (error instanceof LlmError && error.kind === "model") return { vote: "unjudged", reason: error.message };
    throw error;
  }
}
