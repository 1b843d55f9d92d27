import { gateName } from "../../scores/gates/settings.ts";
import { hasTag } from "../../scores/table.ts";
import { NOISE } from "../../stats/basics.ts";
import type { SweepComparison } from "./baseline/compare.ts";
import { type Baseline, modelIn, profileIn, valuesIn } from "./baseline/snapshot.ts";
import type { SweepGate } from "./gates.ts";
import type { Plan, PlannedProfile } from "./plan.ts";
import type { RowSummary } from "./row_summary.ts";
import { answersOf, type SweepMetric, sweepMetric, valueOver } from "./scores.ts";

const SHOWN_REASONS = 4;

/** A question that one model failed, or that pulled one of its failed gates down. */
export interface Failure {
  qid: string;
  model: string;
  /** The repeats that failed a check, gave no answer or made a forbidden call, of those answered. */
  failed: number;
  repeats: number;
  reason: string;
  /** What fails the sweep through it: the names of failed gates, and `forbid`. */
  fails: string[];
  /** Present when it passed in the baseline. */
  newly?: true;
  /** Present when a failed repeat had snippets to find. */
  cause?: Cause;
}

export type Cause = "never_returned" | "had_it";

/** Whether a failed row's tools gave the model every snippet. */
export function causeOf({ failure, context_recall }: RowSummary): Cause | undefined {
  if (failure === null || context_recall === null) return undefined;
  return context_recall < 1 ? "never_returned" : "had_it";
}

export interface Judgement {
  gates: readonly SweepGate[];
  baseline: Baseline | undefined;
  comparison: SweepComparison | undefined;
}

/** A failed gate of one model. `shortfall` says how a question's value pulls it down, if it does. */
interface Blame {
  name: string;
  tag: string | undefined;
  metric: SweepMetric;
  shortfall(qid: string, value: number): string | undefined;
}

const shown = (value: number): string => String(Number(value.toFixed(4)));

/** `rows` are one profile's, in plan order. Newly failing questions come first, then those that fail the sweep. */
export function failuresIn(
  plan: Plan,
  profile: PlannedProfile,
  rows: readonly RowSummary[],
  judgement: Judgement,
): Failure[] {
  const failures = [...answersOf(plan, rows)].flatMap(([model, answers]) => {
    const blames = [...fixedBlames(profile, model, judgement), ...dropBlames(profile, model, judgement)];
    const newly = judgement.comparison?.newlyFailing.filter((one) => isAbout(one, profile, model));
    const newIds = new Set(newly?.map(({ id }) => id));
    return answers.flatMap((repeats) => failureOf(repeats, blames, newIds) ?? []);
  });
  const weight = ({ newly, fails }: Failure): number => (newly ? 2 : 0) + (fails.length > 0 ? 1 : 0);
  return failures.sort((a, b) => weight(b) - weight(a));
}

function failureOf(
  repeats: readonly RowSummary[],
  blames: readonly Blame[],
  newIds: ReadonlySet<string>,
): Failure | undefined {
  if (repeats.length === 0) return undefined;
  const [{ qid, model }] = repeats;
  const failed = repeats.filter(({ failure }) => failure !== null);
  const reasons = failed.map(({ failure }) => failure!);
  const fails = repeats.some((row) => row.forbidden_calls?.length) ? ["forbid"] : [];
  for (const { name, tag, metric, shortfall } of blames) {
    const value = valueOver(repeats, metric);
    const text = hasTag(repeats[0], tag) ? shortfall(qid, value) : undefined;
    if (text === undefined) continue;
    fails.push(name);
    // The failed checks say more than their rate does.
    if (metric.isPassRate) continue;
    const why = metric.isJudged ? judgeReason(repeats, metric) : undefined;
    reasons.push(`${metric.name} ${text}${why ? ` (${why})` : ""}`);
  }
  if (reasons.length === 0) return undefined;
  const causes = failed.flatMap((row) => causeOf(row) ?? []);
  return {
    qid,
    model,
    failed: failed.length,
    repeats: repeats.length,
    reason: [...new Set(reasons)].slice(0, SHOWN_REASONS).join("; "),
    fails: [...new Set(fails)],
    ...newIds.has(qid) && { newly: true },
    ...causes.length > 0 && { cause: causes.includes("never_returned") ? "never_returned" : "had_it" },
  };
}

/** What the judge said of the worst repeat, if that was about this metric. */
function judgeReason(repeats: readonly RowSummary[], { name, read }: SweepMetric): string | undefined {
  const [{ weakest }] = repeats.toSorted((a, b) => Number(read(a) ?? Infinity) - Number(read(b) ?? Infinity));
  return name === "score" || weakest?.dimension === name ? weakest?.reason : undefined;
}

/** A comparison names the model only when there are several. */
function isAbout(one: { section?: string; variant?: string }, profile: PlannedProfile, model: string): boolean {
  return one.section === profile.name && (one.variant ?? model) === model;
}

function fixedBlames(profile: PlannedProfile, model: string, { gates }: Judgement): Blame[] {
  const failed = gates.filter((gate) => gate.profile === profile.name && gate.model === model && isMissed(gate));
  return failed.map((gate) => ({
    name: gateName(gate),
    tag: gate.tag,
    metric: sweepMetric(gate.metric, profile.dimensions),
    shortfall: (_, value) => value < gate.threshold - NOISE ? `is ${shown(value)}, below ${gate.threshold}` : undefined,
  }));
}

function dropBlames(profile: PlannedProfile, model: string, { baseline, comparison }: Judgement): Blame[] {
  const stored = typeof baseline === "object" ? profileIn(baseline, profile.name) : undefined;
  const failed = comparison?.gates.filter((gate) => isAbout(gate, profile, model) && isMissed(gate)) ?? [];
  return failed.map((gate) => {
    const values = valuesIn(modelIn(stored, model)?.metrics, gate.metric);
    const earlier = new Map(stored!.questions.map(({ id }, position) => [id, values?.[position] ?? NaN]));
    return {
      name: gateName(gate),
      tag: gate.tag,
      metric: sweepMetric(gate.metric, profile.dimensions),
      shortfall(qid, value): string | undefined {
        const before = earlier.get(qid) ?? NaN;
        return before - value > NOISE ? `fell from ${shown(before)} to ${shown(value)}` : undefined;
      },
    };
  });
}

function isMissed({ passed, error }: { passed: boolean; error?: string }): boolean {
  return !passed && error === undefined;
}
