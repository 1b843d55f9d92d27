import { InputError } from "../../../base/error.ts";
import { LlmError } from "../../../llm/failure.ts";
import { connectJudge, outageText } from "./connect.ts";
import { voteOn } from "./vote.ts";

const EASY = { input: "What is 2 + 2?", baseline: "5", candidate: "4" };

/** Has the judge vote on one easy case, and says how that went. Throws an `InputError` if it cannot vote. */
export async function probeJudge(): Promise<string> {
  const judge = connectJudge();
  const stop = new AbortController();
  try {
    const { vote, reason } = await voteOn(EASY, judge.complete, stop.signal);
    const name = `${judge.model} at ${judge.address}`;
    if (vote === "unjudged") throw new InputError(`the judge ${name} gave no vote. ${reason} Try another model.`);
    return `${name} ${vote === "candidate" ? "chose the right answer" : "votes, but missed the right answer"} to 2 + 2`;
  } catch (error) {
    throw error instanceof LlmError ? new InputError(outageText(judge, error)) : error;
  } finally {
    stop.abort();
  }
}
