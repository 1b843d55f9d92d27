import * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import { validateValue } from "../../core/input/validate.ts";
import { MOST } from "../../core/llm/settings.ts";
import { shardOf } from "../../core/results/runs/plan.ts";
import { type GateSettings, parseSettings } from "../../core/scores/gates/settings.ts";
import type { SweepOptions } from "./sweep.ts";

export interface SweepFlags
  extends Omit<SweepOptions, "selection" | "shard" | keyof GateSettings>, GateSettings<string> {
  profile?: string[];
  limitModels?: number;
  limitQuestions?: number;
  repeats?: number;
  judge: boolean;
  shard?: string;
}

export function optionsOf(flags: SweepFlags): SweepOptions {
  const whole = (flag: string, value: number | undefined, most = Number.MAX_SAFE_INTEGER): number | undefined =>
    validateValue(z.int().min(1).max(most).optional(), value, flag);
  if ((flags.reuse || flags.offline) && flags.recording === undefined) {
    throw new InputError(`--${flags.offline ? "offline" : "reuse"} needs a recording. Add --recording DIR.`);
  }
  return {
    ...flags,
    concurrency: whole("--concurrency", flags.concurrency, MOST.concurrency),
    maxCost: validateValue(z.number().positive().optional(), flags.maxCost, "--max-cost"),
    selection: {
      profiles: flags.profile,
      limit_models: whole("--limit-models", flags.limitModels),
      limit_questions: whole("--limit-questions", flags.limitQuestions),
      repeats: whole("--repeats", flags.repeats, MOST.repeats),
      no_judge: flags.judge ? undefined : true,
    },
    shard: flags.shard === undefined ? undefined : shardOf(flags.shard),
    ...parseSettings(flags) as Required<GateSettings>,
  };
}
