import PQueue from "p-queue";
import { InputError, quote } from "../../../base/error.ts";
import { count, someOf } from "../../../base/text.ts";
import { answerOf } from "../../../base/thinking.ts";
import { LlmError } from "../../../llm/failure.ts";
import type { ModelContext } from "../../../llm/model.ts";
import type { Criterion, Ruling } from "../checks/check.ts";
import { whyMissing } from "../checks/list.ts";
import type { GoldenCase } from "../golden.ts";
import type { Output, Outputs } from "../outputs.ts";
import type { ModelChecks } from "../result.ts";
import { connectJudge, type Judge, outageText } from "./connect.ts";
import { type Material, ruleOn } from "./ruling.ts";

const NOT_REACHED: Ruling = { problem: "the judge could not be reached" };

/** One check on one output. */
export interface Matter {
  criterion: Criterion;
  material: Material;
  output: Output;
}

/** The model checks to decide on one side. Throws if an output lacks the context that they need. */
export function mattersIn(cases: readonly GoldenCase[], outputs: Outputs, name: string): Matter[] {
  const matters: Matter[] = [];
  const withoutContext = new Set<string>();
  for (const { id, input, checks } of cases) {
    for (const output of outputs.get(id) ?? []) {
      if (whyMissing(output.text, checks)) continue;
      const material = { input, context: output.context, output: answerOf(output.text!)! };
      for (const { criterion } of checks) {
        if (criterion) matters.push({ criterion, material, output });
        if (criterion?.kind === "grounded" && !output.context) withoutContext.add(quote(id));
      }
    }
  }
  if (withoutContext.size === 0) return matters;
  throw new InputError(
    `${name}: no context for the grounded check of ${count(withoutContext.size, "case")} (${
      someOf([...withoutContext])
    }). Write records of {id, output, context}, with the passages that the model was given. Where it was given ` +
      'none, say so, as in "context": "Nothing was found."',
  );
}

/** The judge for model checks. Nothing asks it unless the user has said so. */
export async function judgeForChecks(isAllowed: boolean, context: ModelContext, goldenName: string): Promise<Judge> {
  if (context.judgeClient) return connectJudge(await context.judgeClient(), context.judgeConcurrency);
  if (isAllowed) return connectJudge();
  throw new InputError(
    `${goldenName}: the checks rubric and grounded need a judge model. ` +
      "Set judge.enabled to true in this call's arguments: a suite file alone cannot call it.",
  );
}

/** Gives each matter's output its ruling. An outage ends the asking, and leaves the rest undecided. */
export async function addRulings(matters: readonly Matter[], judge: Judge): Promise<ModelChecks> {
  const tally: ModelChecks = { model: judge.model, votes: 0 };
  let fault: unknown;
  const ask = async ({ criterion, material }: Matter): Promise<Ruling> => {
    if (fault) return NOT_REACHED;
    try {
      const ruling = await ruleOn(criterion, material, judge.complete, 0);
      if (ruling.value) tally.votes++;
      return ruling;
    } catch (error) {
      fault ??= error;
      return NOT_REACHED;
    }
  };
  // Equal outputs get one ruling, so the judge's own noise cannot make a regression of an unchanged answer.
  const alike = Map.groupBy(matters, ({ criterion, material }) => JSON.stringify([criterion, material]));
  await new PQueue({ concurrency: judge.concurrency }).addAll([...alike.values()].map((group) => async () => {
    const ruling = await ask(group[0]);
    for (const { output, criterion } of group) (output.rulings ??= new Map()).set(criterion, ruling);
  }));
  if (fault instanceof LlmError) return { ...tally, error: outageText(judge, fault) };
  if (fault) throw fault;
  return tally;
}
