import PQueue from "p-queue";
import { InputError } from "../../../base/error.ts";
import { LlmError, MissingReply } from "../../../llm/failure.ts";
import type { Complete, ModelContext } from "../../../llm/model.ts";
import { isJudgeAllowed, type JudgeChoice } from "../job.ts";
import type { PromptCase, RegressionResult, Side, Vote } from "../result.ts";
import { connectJudge, type Judge, outageText } from "./connect.ts";
import { voteOn } from "./vote.ts";

const SAME_OUTPUT: Vote = { vote: "tie", reason: "The outputs are the same." };
const NO_OUTPUT: Vote = { vote: "unjudged", reason: "One side has no output." };
const NOT_REACHED: Vote = { vote: "unjudged", reason: "The judge could not be reached." };
const NOT_ASKED: Vote = { vote: "unjudged", reason: "The judge was not asked." };

/** The result with the judge's votes beside the checks. An outage ends the judging and sets `judgeError`. */
export async function withVotes(
  result: RegressionResult,
  choice: JudgeChoice,
  context: ModelContext,
): Promise<RegressionResult> {
  let judge: Judge;
  try {
    judge = connectJudge(await clientFor(choice, context), context.judgeConcurrency);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...result, judgeError: error.message };
  }
  const stop = new AbortController();
  const requests = new PQueue({ concurrency: judge.concurrency });
  const complete: Complete = (request) => requests.add(() => judge.complete(request));
  let judgeError: string | undefined;
  const voteFor = async (one: PromptCase): Promise<Vote> => {
    const baseline = firstOutput(one.baseline);
    const candidate = firstOutput(one.candidate);
    if (baseline === undefined || candidate === undefined) return NO_OUTPUT;
    if (baseline === candidate) return SAME_OUTPUT;
    if (stop.signal.aborted) return NOT_REACHED;
    try {
      return await voteOn({ input: one.input, baseline, candidate }, complete, stop.signal);
    } catch (error) {
      // Votes are advice, so one that may not be asked for is reported and does not stop a merge.
      if (error instanceof MissingReply) return NOT_ASKED;
      if (error instanceof LlmError) judgeError ??= outageText(judge, error);
      else if (!stop.signal.aborted) throw error;
      stop.abort();
      return NOT_REACHED;
    }
  };
  // Each case makes two requests.
  const votes = await new PQueue({ concurrency: Math.ceil(judge.concurrency / 2) }).addAll(
    result.perCase.map((one) => () => voteFor(one)),
  );
  const tally = { model: judge.model, baseline: 0, candidate: 0, tie: 0, unjudged: 0 };
  for (const { vote } of votes) tally[vote]++;
  const perCase = result.perCase.map((one, index) => ({ ...one, judge: votes[index] }));
  const notAsked = votes.filter((vote) => vote === NOT_ASKED).length;
  return { ...result, perCase, judge: { ...tally, ...notAsked > 0 && { notAsked } }, judgeError };
}

/** None, for the direct one, where a flag or an argument allows it. A suite file gets only what the run offers. */
async function clientFor(choice: JudgeChoice, { judgeClient }: ModelContext): Promise<Complete | undefined> {
  if (isJudgeAllowed(choice)) return undefined;
  return await judgeClient?.() ?? (() => Promise.reject(new MissingReply("the judge was not allowed.")));
}

/** Not `output`, which of several samples is a failing one. */
function firstOutput({ samples, output }: Side): string | undefined {
  return samples?.find((sample) => sample.output !== "")?.output ?? output;
}
