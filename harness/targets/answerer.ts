import { joinTurns, outage } from "../../core/trials/exchanges.ts";
import { type OutputLine, trialOf } from "../../core/trials/output_line.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { asFailure, type Failure } from "../run/outage.ts";
import type { Progress } from "../run/progress.ts";
import { type Answer, withoutSecrets } from "../run/secrets.ts";
import type { Session } from "../run/session.ts";
import type { Task } from "../run/work.ts";

/** Takes a task's answer, and the failure that ended it, if one did. */
export type Keep = (answer: Answer, failure?: Failure) => void;

/** A target that is ready to be asked, one task at a time or all at once. An outage is an answer, and is not thrown. */
export interface Answerer {
  /** Keeps nothing if the run stopped before the task began. */
  answer?(task: Task, keep: Keep): Promise<void>;
  /** Gives each task's samples. */
  answerAll?(tasks: readonly Task[], progress: Progress | undefined): Promise<Answer[][]>;
  close?(): Promise<void>;
}

export interface Asking {
  id: string;
  input: unknown;
  /** The earlier turns of its conversation. */
  history: { input: unknown; output: string | null }[];
  /** New for each trial, and the same across its turns. */
  session?: string;
}

export interface Preparation {
  /** The suite file and the target's name, for messages. */
  where: string;
  /** Every message that it will be sent. */
  askings: Pick<Asking, "id" | "input">[];
  session: Session;
}

/** Something that gives an output line for each message. `ask` throws `Outage` or `LlmError` when it gives none. */
export interface LineService {
  ask(asking: Asking): Promise<OutputLine>;
  close?(): Promise<void>;
}

export function turnByTurn({ ask, close }: LineService, { environment: { redact } }: Session): Answerer {
  async function answer(task: Task, keep: Keep): Promise<void> {
    const session = crypto.randomUUID();
    const parts: Trial[] = [];
    let failure: Failure | undefined;
    while (true) {
      const asking = nextAsking(task, parts);
      if (!asking) break;
      try {
        parts.push(trialOfLine(task, await ask({ ...asking, session })));
      } catch (error) {
        failure = asFailure(error);
        failure.message = redact(failure.message);
        parts.push(outage(failure.message));
      }
    }
    keep(withoutSecrets(wholeTrial(task, parts), redact), failure);
  }
  return { answer, close };
}

/** The message that follows the turns answered so far. There is none after the last, or after one with no answer. */
export function nextAsking({ asked }: Task, parts: readonly Trial[]): Asking | undefined {
  const turns = asked.turns ?? [asked];
  if (parts.length === turns.length || parts.some(({ status }) => status !== "ok")) return undefined;
  const history = parts.map(({ answer }, index) => ({ input: turns[index].input, output: answer }));
  return { id: asked.id, input: turns[parts.length].input, history };
}

export function trialOfLine({ asked, profile }: Task, line: OutputLine): Trial {
  const trial = trialOf(line, asked, profile.reading);
  if (profile.reading?.keepsLine) trial.given = line;
  return trial;
}

export function wholeTrial({ asked }: Task, parts: readonly Trial[]): Trial {
  return asked.turns ? joinTurns(asked.turns, parts) : parts[0];
}
