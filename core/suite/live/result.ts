import * as z from "zod";
import { type Block, type Cell, figure, left, list, right, table } from "../../base/blocks.ts";
import { clip, count, dollars, someOf } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import { correctionNotes, type JudgedOutput } from "../../results/runs/reviews.ts";
import { known, percentile, sumIfKnown } from "../../stats/basics.ts";
import { interval } from "../../stats/schema.ts";
import type { Trial } from "../../trials/trial.ts";

const targetResult = z.object({
  /** As in `prompts.candidate`, or `judge`. */
  name: z.string(),
  description: z.string(),
  /** Answers asked for, and those of them that came from an earlier run's recording. */
  calls: z.number(),
  replayed: z.number(),
  /** Seconds for one answer, as first measured. Absent when none is known. */
  latency: z.object({ p50: z.number(), p95: z.number() }).optional(),
  /** What this run spent. Absent when that is unknown. */
  costUsd: z.number().optional(),
  outages: z.array(z.object({ reason: z.string(), cases: z.array(z.string()) })),
});

const judgedOutput = z.looseObject({}) as z.ZodType as z.ZodType<JudgedOutput>;
const correctedRate = interval.extend({ outputs: z.number(), reviews: z.number() });

/** Present in the result of a run that called or replayed anything. */
export const liveResult = z.object({
  targets: z.array(targetResult),
  /** Present when the judge failed its controls, or a replay could not test it. */
  judgeDoubt: z.object({ text: z.string(), stopsRun: z.boolean() }).optional(),
  /** Of `prompts` and `agent`, which keep no rows: what the page offers for review, and what reviews have corrected. */
  toReview: z.array(z.object({ id: z.string(), outputs: z.array(judgedOutput) })).optional(),
  corrected: z.array(z.object({ model: z.string(), corrected_pass_rate: correctedRate })).optional(),
});

export type LiveResult = z.infer<typeof liveResult>;
type TargetResult = z.infer<typeof targetResult>;

const REASON_LENGTH = 1200;

/** Counts what one target, or the judge, was asked. Each trial comes with its case's id. */
export function targetTally(
  name: string,
  description: string,
  trials: readonly (readonly [id: string, trial: Trial])[],
): TargetResult {
  const answered = trials.map(([, trial]) => trial).filter(({ status }) => status !== "infra_error");
  const seconds = known(new Float64Array(answered.map(({ latency_s }) => latency_s ?? NaN))).sort();
  const outages = Map.groupBy(
    trials.filter(([, { status }]) => status === "infra_error"),
    ([, { errors }]) => clip(errors.at(-1)!, REASON_LENGTH),
  );
  // An outage that never reached the target cost nothing.
  const paid = trials.map(([, trial]) => trial).filter((trial) =>
    trial.status !== "infra_error" || trial.n_iters || trial.has_unknown_spend
  );
  return {
    name,
    description,
    calls: trials.length,
    replayed: answered.filter(({ n_replayed }) => n_replayed).length,
    latency: seconds.length === 0 ? undefined : { p50: percentile(seconds, 0.5), p95: percentile(seconds, 0.95) },
    costUsd: sumIfKnown(paid.map((trial) => trial.has_unknown_spend ? null : trial.cost_usd ?? null)) ?? undefined,
    outages: [...outages].map(([reason, members]) => ({ reason, cases: [...new Set(members.map(([id]) => id))] })),
  };
}

export const TARGETS_TITLE = "Targets";

export function liveReasons({ targets, judgeDoubt, corrected = [] }: LiveResult): Reason[] {
  const total = (key: "calls" | "replayed"): number => targets.reduce((sum, target) => sum + target[key], 0);
  const replies = count(total("calls"), "reply", "replies");
  return [
    ...targets.filter(({ outages }) => outages.length > 0).map((target) => reason("problem", outageText(target))),
    ...judgeDoubt ? [reason(judgeDoubt.stopsRun ? "problem" : "caveat", judgeDoubt.text)] : [],
    ...correctionNotes({ models: corrected }).map((text) => reason("caveat", text)),
    ...total("replayed") > 0 ? [reason("caveat", `${total("replayed")} of ${replies} replayed from a recording`)] : [],
  ].map((one) => ({ ...one, section: "live" }));
}

export function liveBlocks({ targets }: LiveResult): Block[] {
  const seconds = (value: number): string => value < 1 ? `${(value * 1000).toFixed(1)} ms` : `${value.toFixed(2)} s`;
  const columns = [
    left("target"),
    ...["calls", "replayed", "unanswered", "latency p50", "latency p95", "cost"].map(right),
  ];
  return [
    ...table(columns, targets, (target) => [
      target.name,
      figure(target.calls, String),
      figure(target.replayed, String),
      { ...figure(unanswered(target).length, String), tone: target.outages.length > 0 ? "warning" : undefined },
      figure(target.latency?.p50, seconds),
      figure(target.latency?.p95, seconds),
      costCell(target),
    ], { label: "Calls" }),
    ...list(targets, ({ name, description }) => `${name} is ${description}`),
    ...list(targets.flatMap(outageLines), (line) => line, { tone: "warning" }),
  ];
}

export function outageLines({ name, outages }: TargetResult): string[] {
  return outages.map(({ reason, cases }) => `${name}: ${someOf(cases)}: ${reason}`);
}

/** A recording does not keep what its replies cost. */
function costCell({ costUsd, replayed }: TargetResult): Cell {
  const value = replayed > 0 ? null : costUsd ?? null;
  return { text: dollars(value), value };
}

function unanswered({ outages }: TargetResult): string[] {
  return [...new Set(outages.flatMap(({ cases }) => cases))];
}

function outageText(target: TargetResult): string {
  const ids = unanswered(target);
  const which = `${count(ids.length, "case")} (${someOf(ids, ids.length, 3)})`;
  const [{ reason, cases }] = target.outages;
  return `${target.name} gave no answer for ${which}${cases.length < ids.length ? `. For ${cases[0]}` : ""}: ${reason}`;
}
