import type { Session } from "../session.ts";

export interface Question {
  id: string;
  input: unknown;
}

/** One asking of a question. Samples count from 1. */
export interface Call extends Question {
  sample: number;
}

export interface Output {
  output: unknown;
  context?: unknown;
  seconds: number;
  replayed?: boolean;
}

export type Answer = { id: string } & (Output | { error: string });

/** Gives at least one answer for each call. An outage is an answer with an `error`, and is not thrown. */
export type Ask = (calls: readonly Call[]) => Promise<Answer[]>;

export interface Preparation {
  /** The suite file and the target's name, for messages. */
  where: string;
  questions: readonly Question[];
  session: Session;
}

/** Checks a target against its questions, starting and sending nothing. Throws `InputError`. */
export type TargetKind<Target> = (target: Target, preparation: Preparation) => Ask | Promise<Ask>;
