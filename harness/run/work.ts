import type * as z from "zod";
import { type Case, judgedCheck } from "../../core/cases/case.ts";
import type { Caller, JudgeSettings } from "../../core/llm/settings.ts";
import { type Slot, type TaskId, taskKey } from "../../core/results/runs/row.ts";
import type { Grading } from "../../core/scorers/grade.ts";
import type { dimension } from "../../core/scorers/judge/dimensions.ts";
import type { TargetKinds } from "../../core/suite/live/target_schema.ts";
import type { ServerSettings } from "../../core/suite/servers.ts";
import type { LineReading } from "../../core/trials/output_line.ts";
import type { Trial } from "../../core/trials/trial.ts";

interface Named {
  /** Names it in results. */
  label: string;
  /** A model's id, or what any other target runs. */
  id: string;
  /** Of everything that affects its answers, except its server's tools. */
  digest: string;
}

export interface Model extends Named, Caller {
  kind: "model";
  /** Sent as it is, in place of the profile's. */
  system_prompt?: string;
  /** Texts with placeholders. `promptFile` names the first in messages. */
  templates?: { prompt: string; system?: string; context?: string; promptFile?: string };
  mcp?: ServerSettings;
  /** It uses the server that a sweep's models share. */
  sharesServer?: boolean;
  /** Present when its own settings reach another server than that. */
  serverDigest?: string;
}

/** Answers that were given before the run. */
export interface Stored extends Named {
  kind: "file";
  trialsOf(asked: Case): Trial[];
}

export type Service = {
  [Kind in "command" | "http" | "tool"]: Named & { kind: Kind; written: TargetKinds[Kind] };
}["command" | "http" | "tool"];
export type Target = Model | Stored | Service;

/** A set of cases, and what is scored on all of them. */
export interface Profile extends Grading {
  name: string;
  file: string;
  cases: Case[];
  system_prompt?: string;
  dimensions?: z.output<typeof dimension>[];
  forbid?: string[];
  /** The commands of `scorers`. */
  commands?: Record<string, TargetKinds["command"]>;
  reading?: LineReading;
}

export interface Work {
  profiles: Profile[];
  targets: Target[];
  judge?: JudgeSettings;
}

export interface Task extends Slot {
  profile: Profile;
  target: Target;
  /** Set when it is answered, unless a runs file keeps it. */
  trial?: Trial;
}

/** Case by case across the targets, so that a run stopped at any point still compares them fairly. */
export function tasksOf(
  profile: Profile,
  targets: readonly Target[],
  { repeats = 1, positions = profile.cases.keys() as Iterable<number> } = {},
): Task[] {
  const tasks: Task[] = [];
  for (const index of positions) {
    for (let repeat = 1; repeat <= repeats; repeat++) {
      for (const target of targets) {
        tasks.push({ profile, target, asked: profile.cases[index], index, repeat, trial: undefined });
      }
    }
  }
  return tasks;
}

export function idOfTask({ profile, target, asked, repeat }: Task): TaskId {
  return { profile: profile.name, model: target.label, qid: asked.id, repeat };
}

export function keyOfTask(task: Task): string {
  return taskKey(idOfTask(task));
}

export function dimensionNames({ dimensions = [] }: Pick<Profile, "dimensions">): string[] {
  return dimensions.map(({ name }) => name);
}

/** A judge has nothing to do without dimensions or checks that need a model. */
export function needsJudge({ dimensions, cases }: Profile): boolean {
  return Boolean(dimensions?.length) || cases.some(judgedCheck);
}

export function requireInput({ question }: Case): string | undefined {
  return question.trim() ? undefined : 'a target has nothing to ask. Give the case an "input" or a "question".';
}

/** What would run, for reports. */
export function description({ kind, id }: Target): string {
  return kind === "model" ? `the model ${id}` : id;
}

/** Where a run keeps its trials. */
export interface Store {
  get(task: Task): Trial | undefined;
  /** Replaces any earlier one. */
  put(task: Task, trial: Trial): void;
}

/** Takes the items in order, `concurrency` at a time, until `isOver`. A worker that throws ends, and the others still finish. */
export async function inParallel<Item>(
  queue: IteratorObject<Item>,
  concurrency: number,
  isOver: () => unknown,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const worker = async (): Promise<void> => {
    for (const item of queue) {
      if (isOver()) return;
      await work(item);
    }
  };
  const ended = await Promise.allSettled(Array.from({ length: concurrency }, worker));
  for (const end of ended) if (end.status === "rejected") throw end.reason;
}
