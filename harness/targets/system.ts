import { rmSync } from "node:fs";
import { InputError, quote } from "../../core/base/error.ts";
import { count, someOf } from "../../core/base/text.ts";
import type { Source } from "../../core/input/source.ts";
import { writeAtomically } from "../../core/report/write.ts";
import type { Target } from "../../core/suite/live/target_schema.ts";
import { describeTarget, kindOf } from "../../core/suite/live/targets.ts";
import type { Answer, Ask, Question, TargetKind } from "./kinds/kind.ts";
import { TARGET_KINDS } from "./kinds/table.ts";
import { savedPaths } from "./saved.ts";
import type { Session } from "./session.ts";
import { Tally } from "./tally.ts";

export interface Round {
  samples?: number;
  /** The number of the first sample. Fresh samples need numbers that no earlier round had. */
  firstSample?: number;
  /** Turns answers that the section cannot use into outages. */
  vet?(answers: Answer[]): Answer[];
}

/** A target that has been checked against its questions, and can be asked. */
export class System {
  static async prepare(
    name: string,
    target: Target,
    questions: readonly Question[],
    session: Session,
  ): Promise<System> {
    const where = `${session.source.name}: ${name}`;
    const kind = await TARGET_KINDS[kindOf(target)]() as TargetKind<Target>;
    const ask = await kind(target, { where, questions, session });
    const description = session.environment.redact(describeTarget(target));
    if (session.context.onlyValidates) {
      session.context.onRead?.(name, `${count(questions.length, "input")} for ${description}, not run`);
    }
    return new System(new Tally(name, description, "model" in target), ask, session);
  }

  private constructor(readonly tally: Tally, readonly call: Ask, readonly session: Session) {}

  async ask(questions: readonly Question[], { samples = 1, firstSample = 1, vet }: Round = {}): Promise<Answer[]> {
    const { tally, session } = this;
    const asked = new Map<string, number>();
    const calls = questions.flatMap(({ id, input }) => {
      const earlier = asked.get(id) ?? 0;
      asked.set(id, earlier + samples);
      return Array.from({ length: samples }, (_, index) => ({ id, input, sample: firstSample + earlier + index }));
    });
    if (session.options.live) {
      session.display.note(`${tally.name}: ${count(calls.length, "call")} to ${tally.description}`);
    }
    const given = (await tally.paying(session, () => this.call(calls))).map((answer) =>
      "output" in answer && answer.output === null ? { id: answer.id, error: "the output is null" } : answer
    );
    const answers = vet?.(given) ?? given;
    for (const answer of answers) tally.add(answer);
    return answers;
  }

  /** Records as an ordinary JSONL source, which `--save` also writes. */
  async sourceOf(records: readonly object[], isWhole: boolean, suffix = ""): Promise<Source> {
    const { name } = this.tally;
    const text = records.map((record) => `${JSON.stringify(record)}\n`).join("");
    const folder = this.session.options.save;
    if (folder !== undefined) {
      const [whole, partial] = savedPaths(folder, name + suffix);
      // A later step must find neither a part of this run, nor the whole of an earlier one, under the usual name.
      await writeAtomically(isWhole ? whole : partial, text);
      rmSync(isWhole ? partial : whole, { force: true });
    }
    return { kind: "text", name: `${name}${suffix}.jsonl`, text };
  }
}

/** Throws for cases that have nothing to ask. */
export function requireInputs(questions: readonly Question[], file: Source, remedy: string): void {
  const isBlank = (input: unknown): boolean => (input ?? "") === "" || (typeof input === "string" && !input.trim());
  const lacking = questions.filter(({ input }) => isBlank(input)).map(({ id }) => quote(id));
  if (lacking.length > 0) {
    throw new InputError(`${file.name}: a target has nothing to ask for ${someOf(lacking)}. ${remedy}`);
  }
}

/** The first reason of each id that had an outage. */
export function outagesIn(answers: readonly Answer[]): Map<string, string> {
  return new Map(answers.toReversed().flatMap((answer) => "error" in answer ? [[answer.id, answer.error]] : []));
}
