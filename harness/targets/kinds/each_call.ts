import { asFailure, Breaker } from "../../control/outage.ts";
import type { Session } from "../session.ts";
import type { Answer, Call, Output } from "./kind.ts";

/** Makes the calls, a few at once, and gives up on a target that keeps failing. The answers are in the calls' order. */
export async function eachCall(
  calls: readonly Call[],
  session: Session,
  make: (call: Call) => Promise<Output>,
  { isModel = false } = {},
): Promise<Answer[]> {
  using progress = session.progress(calls.length, isModel);
  const breaker = new Breaker(() => {});
  const answerTo = async (call: Call): Promise<Answer> => {
    const stopped = session.stop.reason ?? breaker.stopped;
    if (stopped) {
      progress?.skip();
      return { id: call.id, error: stopped };
    }
    try {
      const output = await make(call);
      breaker.record(undefined);
      progress?.finish(true);
      return { id: call.id, ...output };
    } catch (error) {
      const failure = asFailure(error);
      breaker.record(failure);
      progress?.finish(false);
      return { id: call.id, error: failure.message };
    }
  };

  const answers = new Array<Answer>(calls.length);
  const faults: unknown[] = [];
  const waiting = calls.entries();
  const work = async (): Promise<void> => {
    for (const [index, call] of waiting) {
      if (faults.length > 0) return;
      answers[index] = await answerTo(call);
    }
  };
  // Calls in flight are paid for, so they are awaited even after a fault.
  const workers = Array.from({ length: session.run.concurrency }, () => work().catch((error) => faults.push(error)));
  await Promise.all(workers);
  if (faults.length > 0) throw faults[0];
  return answers;
}
