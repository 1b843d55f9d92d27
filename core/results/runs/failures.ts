import { shortfall } from "../../scores/gates/apply.ts";
import { gateName } from "../../scores/gates/settings.ts";
import { hasTag } from "../../scores/table.ts";
import { NOISE } from "../../stats/basics.ts";
import type { SweepComparison } from "./baseline/compare.ts";
import type { SweepGate } from "./gates.ts";
import type { PlannedProfile } from "./plan.ts";
import type { RowSummary } from "./row_summary.ts";
import { type RowMetric, rowMetric, type RowTable, valueOver } from "./scores.ts";

const SHOWN_REASONS = 4;

/** A question that one model failed, or that pulled one of its failed gates down. */
export interface Failure {
  qid: string;
  model: string;
  /** The repeats that failed a check, gave no answer or made a forbidden call, of those answered. */
  failed: number;
  repeats: number;
  reason: string;
  /** The failed gates that it pulled down, and `forbid` if it made a forbidden call. */
  fails: string[];
  /** Present when it passed in the baseline. */
  newly?: true;
  tags?: string[];
  /** These three are present when a failed repeat had labels to find. `calls` are the tools that it called. */
  blame?: Blame;
  cause?: "never_returned" | "had_it";
  calls?: string[];
}

export type Blame = "retrieval" | "generation" | "never searched";

/** Used only when no tool returned a label in the whole run, and only to word the blame. */
const SOUNDS_LIKE_SEARCH = /search|retriev|find|quer|look|get|read|fetch|list|open/i;

/**
 * Blames a failed row on retrieval or generation. A tool counts as a search if it returned a label in any of `rows`.
 */
export function blamer(rows: readonly RowSummary[]): (row: RowSummary) => Blame | undefined {
  const searchTools = new Set(rows.flatMap(({ found_by = [] }) => found_by));
  return ({ failure, context_recall, hasPassages, calls, expectedTools }) => {
    if (failure === null || context_recall === null) return undefined;
    if (context_recall === 1) return "generation";
    const searches = (tool: string): boolean =>
      searchTools.size > 0 ? searchTools.has(tool) : expectedTools?.includes(tool) ?? SOUNDS_LIKE_SEARCH.test(tool);
    return hasPassages || calls.some(({ tool }) => searches(tool)) ? "retrieval" : "never searched";
  };
}

export interface Judgement {
  gates: readonly SweepGate[];
  comparison?: SweepComparison;
}

/** A failed gate of one model. `shortfall` says how a question's value pulls it down, if it does. */
interface FailedGate {
  name: string;
  tag: string | undefined;
  metric: RowMetric;
  shortfall(qid: string, value: number): string | undefined;
}

const shown = (value: number): string => String(Number(value.toFixed(4)));

/** Newly failing questions come first, then those that fail the sweep. */
export function failuresIn(
  profile: PlannedProfile,
  table: RowTable,
  blameOf: ReturnType<typeof blamer>,
  judgement: Judgement,
): Failure[] {
  const failures = [...table.answers].flatMap(([model, answers]) => {
    const gates = [...failedFloors(profile, model, judgement), ...failedDrops(profile, model, judgement)];
    const newly = judgement.comparison?.newlyFailing.filter((one) => isAbout(one, profile, model));
    const newIds = new Set(newly?.map(({ id }) => id));
    return answers.flatMap((repeats) => failureOf(repeats, gates, newIds, blameOf) ?? []);
  });
  const weight = ({ newly, fails }: Failure): number => (newly ? 2 : 0) + (fails.length > 0 ? 1 : 0);
  return failures.sort((a, b) => weight(b) - weight(a));
}

function failureOf(
  repeats: readonly RowSummary[],
  gates: readonly FailedGate[],
  newIds: ReadonlySet<string>,
  blameOf: ReturnType<typeof blamer>,
): Failure | undefined {
  if (repeats.length === 0) return undefined;
  const [{ qid, model, tags }] = repeats;
  const failed = repeats.filter(({ failure }) => failure !== null);
  const reasons = failed.map(({ failure }) => failure!);
  const fails = repeats.some((row) => row.forbidden_calls?.length) ? ["forbid"] : [];
  for (const { name, tag, metric, shortfall } of gates) {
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
  const blamed = failed.find((row) => row.context_recall !== 1 && blameOf(row)) ?? failed.find(blameOf);
  const blame = blamed && blameOf(blamed);
  return {
    qid,
    model,
    failed: failed.length,
    repeats: repeats.length,
    reason: [...new Set(reasons)].slice(0, SHOWN_REASONS).join("; "),
    fails: [...new Set(fails)],
    ...newIds.has(qid) && { newly: true },
    ...tags && { tags },
    ...blame &&
      {
        blame,
        cause: blame === "generation" ? "had_it" : "never_returned",
        calls: blamed.calls.map(({ tool }) => tool),
      },
  };
}

/** What the judge said of the worst repeat, if that was about this metric. */
function judgeReason(repeats: readonly RowSummary[], { name, read }: RowMetric): string | undefined {
  const [{ weakest }] = repeats.toSorted((a, b) => Number(read(a) ?? Infinity) - Number(read(b) ?? Infinity));
  return name === "score" || weakest?.dimension === name ? weakest?.reason : undefined;
}

/** A comparison names the model only when there are several. */
function isAbout(one: { section?: string; variant?: string }, profile: PlannedProfile, model: string): boolean {
  return one.section === profile.name && (one.variant ?? model) === model;
}

function failedFloors(profile: PlannedProfile, model: string, { gates }: Judgement): FailedGate[] {
  const failed = gates.filter((gate) => gate.profile === profile.name && gate.model === model && isMissed(gate));
  return failed.map((gate) => ({
    name: gateName(gate),
    tag: gate.tag,
    metric: rowMetric(gate.metric, profile.dimensions),
    shortfall: (_, value) =>
      shortfall(gate, value) > NOISE
        ? `is ${shown(value)}, ${gate.isCeiling ? "above" : "below"} ${gate.threshold}`
        : undefined,
  }));
}

function failedDrops(profile: PlannedProfile, model: string, { comparison }: Judgement): FailedGate[] {
  const failed = comparison?.gates.filter((gate) => isAbout(gate, profile, model) && isMissed(gate)) ?? [];
  return failed.map((gate) => {
    const fallen = comparison!.fallen!.filter((one) => isAbout(one, profile, model) && one.metric === gate.metric);
    const move = gate.isRise ? "rose" : "fell";
    const texts = new Map(
      fallen.map(({ id, before, after }) => [id, `${move} from ${shown(before)} to ${shown(after)}`]),
    );
    const metric = rowMetric(gate.metric, profile.dimensions);
    return { name: gateName(gate), tag: gate.tag, metric, shortfall: (qid) => texts.get(qid) };
  });
}

function isMissed({ passed, error }: { passed: boolean; error?: string }): boolean {
  return !passed && error === undefined;
}
