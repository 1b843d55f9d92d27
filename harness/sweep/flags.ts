import * as z from "zod";
import { InputError, quote } from "../../core/base/error.ts";
import { validateValue } from "../../core/input/validate.ts";
import { MOST } from "../../core/llm/settings.ts";
import { parseSetting } from "../../core/scores/gates/settings.ts";
import type { Shard } from "../../core/sections/sweep/plan.ts";
import type { SweepOptions } from "./sweep.ts";

export interface SweepFlags extends Omit<SweepOptions, "selection" | "shard" | "failUnder" | "failOnDrop"> {
  profile?: string[];
  limitModels?: number;
  limitQuestions?: number;
  repeats?: number;
  judge: boolean;
  shard?: string;
  failUnder?: string[];
  failOnDrop?: string[];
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
    failUnder: (flags.failUnder ?? []).map(parseSetting),
    failOnDrop: (flags.failOnDrop ?? []).map(parseSetting),
  };
}

/** 0/n is another name for n/n, so that a job index which counts from 0 covers every shard as well. */
function shardOf(text: string): Shard {
  const [index, count] = /^(\d{1,7})\/(\d{1,7})$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
  if (count === 0 || index > count) {
    throw new InputError(`--shard ${quote(text)}: write i/n with i from 1 to n, as in 2/4.`);
  }
  return { index: index || count, count };
}

/** The command that was typed, made to finish `file`. */
export function resumeCommand(args: readonly string[], file: string): string {
  const isFileFlag = (arg = ""): boolean => /^--(?:resume|rejudge)$/.test(arg);
  const kept = args.filter((arg, index) => !isFileFlag(arg.split("=")[0]) && !isFileFlag(args[index - 1]));
  const quoted = (arg: string): string => {
    if (Deno.build.os === "windows") return /^[\w./\\:=-]+$/.test(arg) ? arg : `"${arg.replaceAll('"', '""')}"`;
    return /^[\w./:=,@-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", `'\\''`)}'`;
  };
  return ["evalsmith", ...kept, "--resume", file].map(quoted).join(" ");
}
