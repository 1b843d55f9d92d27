import { allOrProblems, InputError, quote } from "../../core/base/error.ts";
import { count, someOf } from "../../core/base/text.ts";
import type { Case } from "../../core/cases/case.ts";
import type { RunContext } from "../../core/input/context.ts";
import type { Source } from "../../core/input/source.ts";
import { lacksContext, NO_CONTEXT } from "../../core/scorers/grade.ts";
import { isTarget } from "../../core/suite/live/targets.ts";
import { joinTurns } from "../../core/trials/exchanges.ts";
import type { OutputLine } from "../../core/trials/output_line.ts";
import { OUTPUT_FORMS, type Outputs, readOutputs } from "../../core/trials/outputs_file.ts";
import type { Trial } from "../../core/trials/trial.ts";
import type { Stored } from "../run/work.ts";

/** Reads the cases and each source that is a file of outputs, and throws their problems together. */
export async function readWithOutputs(
  sources: Record<string, Source>,
  read: () => Promise<Case[]>,
  context: RunContext,
): Promise<{ cases: Case[]; files: Map<string, Outputs> }> {
  const files = new Map<string, Outputs>();
  const steps = Object.entries(sources).filter(([, source]) => !isTarget(source))
    .map(([name, source]) => async () => files.set(name, await readOutputs(source, context)));
  const [, cases] = await allOrProblems([() => allOrProblems(steps), read]);
  return { cases, files };
}

/** A target whose answers are the lines of a file. With `turns`, an id's lines are its turns, and otherwise its samples. */
export function fileTarget(
  label: string,
  source: Source,
  outputs: Outputs,
  cases: readonly Case[],
  read: (line: OutputLine, asked: Case) => Trial,
): Stored {
  const verified = cases.find(({ verify }) => verify);
  if (verified) {
    throw new InputError(`${source.name}: the verify of ${quote(verified.id)} needs a model's MCP server. Remove it.`);
  }
  const trials = new Map<Case, Trial[]>();
  const withoutContext: string[] = [];
  for (const asked of cases) {
    const own = (outputs.get(asked.id) ?? [{ error: `${source.name} has no line for it` }]).map((line) =>
      read(line, asked)
    );
    if (own.some((trial) => !trial.trace && lacksContext(asked, trial))) withoutContext.push(quote(asked.id));
    if (asked.turns && outputs.has(asked.id) && own.length !== asked.turns.length) {
      throw new InputError(
        `${source.name}: ${quote(asked.id)} has ${count(asked.turns.length, "turn")}. Give a line for each, in order.`,
      );
    }
    trials.set(asked, asked.turns ? [joinTurns(asked.turns, own)] : own);
  }
  if (withoutContext.length > 0) throw new InputError(`${source.name}: ${someOf(withoutContext)}: ${NO_CONTEXT}`);
  if (!cases.some(({ id }) => outputs.has(id))) {
    throw new InputError(
      `${source.name}: shares no id with the cases, whose first is ${quote(cases[0].id)}. ${OUTPUT_FORMS}`,
    );
  }
  return { kind: "file", label, id: `the file ${source.name}`, digest: "", trialsOf: (asked) => trials.get(asked)! };
}
