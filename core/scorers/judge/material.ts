import { answerOf } from "../../base/thinking.ts";
import { contextOf, exchangeOf, turnsOf } from "../../trials/exchanges.ts";
import type { Trial } from "../../trials/trial.ts";

/** What the judge, or a person who reviews it, sees. */
export interface Material {
  input?: string;
  context?: readonly string[];
  /** Without its reasoning block. */
  output: string;
}

/** One turn's answer, by default the last, with the conversation and the context up to it. */
export function materialOf(question: string, trial: Trial, turn = Infinity): Material & { context: string[] } {
  const exchanges = (trial.turns ? turnsOf(trial) : [exchangeOf(trial)]).slice(0, turn + 1);
  const said = exchanges.flatMap(({ answer }, at) => [trial.turns?.[at].question ?? question, finalAnswer(answer)]);
  const output = said.pop()!;
  const history = said.map((text, index) => `${index % 2 ? "Assistant" : "User"}: ${text}`).join("\n\n");
  return { input: said.length > 1 ? history : said[0] || undefined, context: exchanges.flatMap(contextOf), output };
}

export function finalAnswer(answer: Trial["answer"]): string {
  return answerOf(answer ?? "") ?? "";
}
