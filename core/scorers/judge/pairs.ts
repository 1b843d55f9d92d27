import type { Complete } from "../../llm/types.ts";
import { askJudge, choiceIn, fence, reasonIn } from "./asking.ts";

const WINNERS = ["A", "B", "tie"] as const;

const PROMPT = {
  task: [
    "You compare two answers, A and B, to the same input. Decide which is more correct and more helpful. " +
    "Neither order nor length is a merit.",
  ],
  form: '{"reason": "<one or two sentences>", "winner": "A" or "B" or "tie"}',
  fields: { reason: { type: "string" }, winner: { type: "string", enum: WINNERS } },
  temperature: 0,
};

type Side = "baseline" | "candidate";

export interface Vote {
  /** `order`: the judge chose the same position both times, whichever answer stood there. */
  vote: Side | "tie" | "order" | "unjudged";
  reason: string;
}

export type Contest = Record<Side, string> & { input?: string };

/** Asks in both orders, as models favour a position. */
export async function voteOn(contest: Contest, complete: Complete): Promise<Vote> {
  const ask = async (a: Side, b: Side): Promise<Vote> => {
    const material = [
      fence("input", contest.input ?? "(not recorded)"),
      fence("A", contest[a]),
      fence("B", contest[b]),
    ];
    const { value, problem } = await askJudge<Vote>(complete, { ...PROMPT, material }, (json) => {
      const winner = choiceIn(json.winner, WINNERS);
      if (!winner) return { problem: 'winner must be "A", "B" or "tie"' };
      const vote = ({ A: a, B: b, tie: "tie" } as const)[winner];
      return { value: { vote, reason: `${reasonIn(json, 1000)} (A is the ${a}.)`.trim() } };
    });
    return value ?? { vote: "unjudged", reason: problem };
  };
  const first = await ask("baseline", "candidate");
  if (first.vote === "unjudged") return first;
  const swapped = await ask("candidate", "baseline");
  if (swapped.vote === "unjudged") return swapped;
  if (first.vote === swapped.vote) return first;
  const vote = first.vote === "tie" || swapped.vote === "tie" ? "tie" : "order";
  return { vote, reason: `The two orders disagree (${first.vote}, then ${swapped.vote}). ${first.reason}` };
}
