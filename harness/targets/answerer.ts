import { joinTurns, outage } from "../../core/trials/exchanges.ts";
import { type OutputLine, trialOf } from "../../core/trials/output_line.ts";
import type { Trial } from "../../core/trials/trial.ts";
import type { Progress } from "../run/progress.ts";
import { type Answer, withoutSecrets } from "../run/secrets.ts";
import type { Session } from "../run/session.ts";
import { asFailure, type Failure } from "../run/stop.ts";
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
  /** The earlier turns of a conversation. */
  history?: { input: unknown; output: string | null }[];
}

export interface Preparation {
  /** The suite file and the target's name, for messages. */
  where: string;
  /** Every message that it will be sent. */
  askings: Asking[];
  session: Session;
}

/** Asks every task's first turn, then the next of those that were answered. `ask` and the result give samples. */
export async function inTurns(
  tasks: readonly Task[],
  ask: (askings: Asking[], tasks: Task[], turn: number) => Promise<Trial[][]>,
): Promise<Trial[][]> {
  const talks = tasks.map((task) => ({ task, turns: task.asked.turns, parts: [] as Trial[] }));
  for (let turn = 0, open = talks; open.length > 0; turn++) {
    const askings = open.map(({ task: { asked }, turns, parts }) => ({
      id: asked.id,
      input: (turns?.[turn] ?? asked).input,
      history: turns && parts.map(({ answer }, index) => ({ input: turns[index].input, output: answer })),
    }));
    const samples = await ask(askings, open.map(({ task }) => task), turn);
    open.forEach((talk, index) => talk.parts = talk.turns ? [...talk.parts, samples[index][0]] : samples[index]);
    open = open.filter(({ turns, parts }) => turns?.[turn + 1] && parts[turn].status === "ok");
  }
  return talks.map(({ turns, parts }) => turns ? [joinTurns(turns, parts)] : parts);
}

/** For a service that is asked one message at a time. `ask` throws `Outage` or `LlmError` when it gets no line. */
export function oneByOne(ask: (values: Asking) => Promise<OutputLine>, { environment: { redact } }: Session): Answerer {
  async function answer(task: Task, keep: Keep): Promise<void> {
    const session = crypto.randomUUID();
    let failure: Failure | undefined;
    const [[trial]] = await inTurns([task], async ([{ history = [], ...asking }]) => {
      const values = { ...asking, history, session };
      try {
        return [[trialOfLine(task, await ask(values))]];
      } catch (error) {
        failure = asFailure(error);
        failure.message = redact(failure.message);
        return [[outage(failure.message)]];
      }
    });
    keep(withoutSecrets(trial, redact), failure);
  }
  return { answer };
}

export function trialOfLine({ asked, profile }: Task, line: OutputLine): Trial {
  const trial = trialOf(line, asked, profile.reading);
  if (profile.reading?.keepsLine) trial.given = line;
  return trial;
}
