import PQueue from "p-queue";
import { InputError } from "../../../base/error.ts";
import { LlmError } from "../../../llm/failure.ts";
import type { Complete } from "../../../llm/model.ts";
import type { PromptCase, RegressionResult, Side, Vote } from "../result.ts";
import { connectJudge, type Judge, outageText } from "./connect.ts";
import { voteOn } from "./vote.ts";

/** Each makes two requests at once. */
const CASES_AT_ONCE = 4;

const NO_OUTPUT: Vote = { vote: "unjudged", reason: "One side has no output." };
const NOT_REACHED: Vote = { vote: "unjudged", reason: "The judge could not be reached." };

/** The result with the judge's votes beside the checks. An outage ends the judging and sets `judgeError`. */
export async function withVotes(result: RegressionResult, client?: Complete): Promise<RegressionResult> {
  let judge: Judge;
  try {
    judge = connectJudge(client);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...result, judgeError: error.message };
  }
  const stop = new AbortController();
  let judgeError: string | undefined;
  const voteFor = async (one: PromptCase): Promise<Vote> => {
    const baseline = firstOutput(one.baseline), candidate = firstOutput(one.candidate);
    if (baseline === undefined || candidate === undefined) return NO_OUTPUT;
    if (stop.signal.aborted) return NOT_REACHED;
    try {
      return await voteOn({ input: one.input, baseline, candidate }, judge.complete, stop.signal);
    } catch (error) {
      if (error instanceof LlmError) judgeError ??= outageText(judge, error);
      else if (!stop.signal.aborted) throw error;
      stop.abort();
      return NOT_REACHED;
    }
  };
  const votes = await new PQueue({ concurrency: CASES_AT_ONCE }).addAll(
    result.perCase.map((one) => () => voteFor(one)),
  );
  const tally = { model: judge.model, baseline: 0, candidate: 0, tie: 0, unjudged: 0 };
  for (const { vote } of votes) tally[vote]++;
  const perCase = result.perCase.map((one, index) => ({ ...one, judge: votes[index] }));
  return { ...result, perCase, judge: tally, judgeError };
}

/** Not `output`, which of several samples is a failing one. */
function firstOutput({ samples, output }: Side): string | undefined {
  return samples?.find((sample) => sample.output !== "")?.output ?? output;
}
