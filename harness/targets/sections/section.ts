import type { ModelContext } from "../../../core/llm/model.ts";
import type { Target } from "../../../core/suite/live/target_schema.ts";
import type { Question } from "../kinds/kind.ts";
import type { System } from "../system.ts";

export interface Services {
  context: ModelContext;
  prepare(target: Target, questions: readonly Question[]): Promise<System>;
}

/** Asks the targets and scores what they gave. Gives nothing when outages left nothing to score. */
export type Evaluation = (gatedMetrics: readonly string[]) => Promise<unknown>;

/** Reads a section's files and prepares its targets, calling none. */
export type LiveSection<Job> = (job: Job, services: Services) => Promise<Evaluation>;
