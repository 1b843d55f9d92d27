import { LlmError } from "../../core/llm/failure.ts";
import type { Complete } from "../../core/llm/model.ts";
import { provider } from "../../core/llm/settings.ts";
import { connectJudge, judgeSettings } from "../../core/sections/prompts/judge/connect.ts";
import { Outage } from "../control/outage.ts";
import type { Session } from "./session.ts";
import { Tally } from "./tally.ts";

/** Not among the suite's providers, so a recording knows the judge by its model alone: a replay needs no address. */
const PROVIDER = "EVALSMITH_JUDGE";

/** The judge of the checks that need a model, through the recording and the cost cap. */
export async function recordedJudge(session: Session): Promise<{ complete: Complete; tally: Tally }> {
  const { model, baseUrl } = judgeSettings();
  const providers = { [PROVIDER]: provider.parse({ base_url: new URL(baseUrl).origin }) };
  const caller = { id: model, provider: PROVIDER, params: {} };
  const client = (await session.model(caller, providers, () => connectJudge().complete))(1);
  const tally = new Tally("judge", `the model ${model}`, true);

  // Votes overlap, so each is charged what has been spent since the last one ended.
  let inFlight = 0;
  let seen = { spent: 0, unknown: 0 };
  const spend = (): typeof seen => ({ spent: session.costCap.spent, unknown: session.unknownCosts });
  const complete: Complete = async (request) => {
    if (inFlight++ === 0) seen = spend();
    try {
      const reply = await client(request);
      tally.add({ id: "", output: reply.text, seconds: reply.seconds, replayed: reply.replayed });
      return reply;
    } catch (error) {
      throw error instanceof Outage ? new LlmError(error.message, "provider") : error;
    } finally {
      const now = spend();
      tally.charge(now.spent - seen.spent, now.unknown === seen.unknown);
      seen = now;
      inFlight--;
    }
  };
  return { complete, tally };
}
