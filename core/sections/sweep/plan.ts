import type { Gate } from "../../suite/gates.ts";

/**
 * What a sweep set out to do. Every row carries it, so that any runs file can be reported on and resumed by itself.
 * The digests tell whether two rows were produced alike.
 */
export interface Plan {
  profiles: PlannedProfile[];
  models: { label: string; id: string; digest: string }[];
  repeats: number;
  /** The judge's model id, or null when answers are not judged. */
  judge: string | null;
  gates: Gate[];
  shard: Shard | null;
  /** The flags that narrowed the config, which a resume inherits. */
  selection: Selection;
  run_digest: string;
  tools_digest: string;
}

export interface PlannedProfile {
  name: string;
  questions: number;
  dimensions: string[];
  /** Whether any question has checks or expected calls. */
  checked: boolean;
  prompt_digest: string;
  questions_digest: string;
  rubric_digest: string;
}

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

export interface Selection {
  profiles?: string[];
  limit_models?: number;
  limit_questions?: number;
  repeats?: number;
  no_judge?: boolean;
}

/** The positions of a profile's questions in a shard. Questions are dealt out whole, so each shard compares models. */
export function questionsIn(
  profiles: readonly { questions: number }[],
  profile: number,
  shard: Shard | null,
): number[] {
  const before = profiles.slice(0, profile).reduce((sum, { questions }) => sum + questions, 0);
  return Array.from({ length: profiles[profile].questions }, (_, index) => index)
    .filter((index) => !shard || (before + index) % shard.count === shard.index - 1);
}
