// Which questions each model failed, and why.

import { someOf } from "../../base/text.ts";
import { gathered } from "../../base/values.ts";
import type { BaselineResult } from "../../scores/baseline/result.ts";
import { type GateResult, shortfall } from "../../scores/gates/apply.ts";
import { type DecidingGate, gateName, type GateTarget } from "../../scores/gates/settings.ts";
import { type CaseOutcome, isLeftToGate } from "../../scores/section.ts";
import { hasTag } from "../../scores/table.ts";
import { NOISE } from "../../stats/basics.ts";
import { isFinished } from "./row.ts";
import type { RowSummary } from "./row_summary.ts";
import { type RowMetric, rowMetric, type RowTable } from "./scores.ts";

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
  blame?: ReturnType<BlameOf>;
  cause?: "never_returned" | "had_it";
  calls?: string[];
}

export type BlameOf = (row: RowSummary) => "retrieval" | "generation" | "never searched" | undefined;

/** Used only when no tool returned a label in the whole run, and only to word the blame. */
const SOUNDS_LIKE_SEARCH = /search|retriev|find|quer|look|get|read|fetch|list|open/i;

/** Blames a failed row that had labels to find. A tool counts as a search if it returned a label in any of `rows`. */
export function blamer(rows: readonly RowSummary[]): BlameOf {
  const searchTools = new Set(gathered(rows, (row) => row.found_by));
  return ({ failure, context_recall, hasPassages, calls, definition }) => {
    if (failure === null || context_recall === null) return undefined;
    if (context_recall === 1) return "generation";
    const expected = definition?.expected_calls?.map(({ tool }) => tool);
    const searches = (tool: string): boolean =>
      searchTools.size > 0 ? searchTools.has(tool) : expected?.includes(tool) ?? SOUNDS_LIKE_SEARCH.test(tool);
    return hasPassages || calls.some(({ tool }) => searches(tool)) ? "retrieval" : "never searched";
  };
}

/** A failed gate, and how each question that pulled it down did so, by id. */
type Pull = [gate: GateTarget, how: Map<string, string>];

const shown = (value: number): number => Number(value.toFixed(4));

/** `gates` are the table's own. Newly failing questions come first, then those that fail the run. */
export function failuresIn(table: RowTable, gates: readonly GateResult[], baseline?: BaselineResult): Failure[] {
  const blameOf = blamer(table.rows);
  const failures = [...table.answers].flatMap(([model, answers]) => {
    // A comparison names the model only when there are several.
    const own = <Item extends { section?: string; variant?: string }>(items: Item[] = []): Item[] =>
      items.filter(({ section, variant = model }) => section === table.name && variant === model);
    const floors = gates.filter((gate) => gate.model === model && !gate.passed && !gate.error).map((gate): Pull => {
      const how = new Map<string, string>();
      table.column(model, gate.metric).forEach((value, at) => {
        const side = gate.isCeiling ? "above" : "below";
        if (shortfall(gate, value) > NOISE) {
          how.set(table.cases[at].id, `is ${shown(value)}, ${side} ${gate.threshold}`);
        }
      });
      return [gate, how];
    });
    const drops = own(baseline?.gates).filter((gate) => !gate.passed && !gate.error).map((gate): Pull => {
      const fallen = own(baseline!.fallen).filter(({ metric }) => metric === gate.metric);
      const move = gate.isRise ? "rose" : "fell";
      return [gate, new Map(fallen.map((one) => [one.id, `${move} from ${shown(one.before)} to ${shown(one.after)}`]))];
    });
    const newIds = new Set(own(baseline?.newlyFailing).map(({ id }) => id));
    const pulls = [...floors, ...drops];
    return answers.map((repeats) => failureOf(repeats, table, pulls, newIds, blameOf)).filter((one) =>
      one !== undefined
    );
  });
  const weight = ({ newly, fails }: Failure): number => (newly ? 2 : 0) + (fails.length > 0 ? 1 : 0);
  return failures.sort((a, b) => weight(b) - weight(a));
}

function failureOf(
  repeats: RowSummary[],
  { profile }: RowTable,
  pulls: Pull[],
  newIds: Set<string>,
  blameOf: BlameOf,
): Failure | undefined {
  const failed = repeats.filter(({ failure }) => failure !== null);
  if (repeats.length === 0 || (failed.length === 0 && pulls.length === 0)) return undefined;
  const [{ qid, model, tags }] = repeats;
  const reasons = failed.map(({ failure }) => failure!);
  const fails = repeats.some((row) => row.forbidden_calls?.length) ? ["forbid"] : [];
  for (const [gate, how] of pulls) {
    if (!how.has(qid) || !hasTag({ tags }, gate.tag)) continue;
    fails.push(gateName(gate));
    const metric = rowMetric(gate.metric, profile.dimensions);
    const why = metric.isJudged && judgeReason(repeats, metric);
    // The failed checks say more than their rate does.
    if (!metric.isPassRate) reasons.push(`${metric.name} ${how.get(qid)}${why ? ` (${why})` : ""}`);
  }
  if (reasons.length === 0) return undefined;
  const blamed = failed.find((row) => row.context_recall !== 1 && blameOf(row)) ?? failed.find(blameOf);
  return {
    qid,
    model,
    failed: failed.length,
    repeats: repeats.length,
    reason: [...new Set(reasons)].slice(0, SHOWN_REASONS).join("; "),
    fails: [...new Set(fails)],
    ...newIds.has(qid) && { newly: true },
    ...tags && { tags },
    ...blamed && {
      blame: blameOf(blamed),
      cause: blamed.context_recall === 1 ? "had_it" : "never_returned",
      calls: blamed.calls.map(({ tool }) => tool),
    },
  };
}

/** What the judge said of the worst repeat, if that was about this metric. */
function judgeReason(repeats: readonly RowSummary[], { name, read }: RowMetric): string | undefined {
  const [{ weakest }] = repeats.toSorted((a, b) => Number(read(a) ?? Infinity) - Number(read(b) ?? Infinity));
  return name === "score" || weakest?.dimension === name ? weakest?.reason : undefined;
}

/** With one target, these fail a suite. */
export function ungatedFailures(failures: readonly Failure[], gates: readonly DecidingGate[]): string[] {
  return failures.filter((one) => one.failed > 0 && !isLeftToGate(gates, /^pass_rate$/, one)).map(({ qid }) => qid);
}

/** One for each question and model: those in `failures` first, as they are ordered by weight. */
export function rowOutcomes(
  failures: readonly Failure[],
  rows: readonly RowSummary[],
  namesModel: boolean,
): CaseOutcome[] {
  const keyOf = ({ qid, model }: Pick<Failure, "qid" | "model">): string => JSON.stringify([qid, model]);
  const failing = new Map(failures.map((failure) => [keyOf(failure), failure]));
  const answers = Map.groupBy(rows, keyOf);
  return [...new Set([...failing.keys(), ...answers.keys()])].map((key) => {
    const repeats = answers.get(key) ?? [];
    const { qid, model } = failing.get(key) ?? repeats[0];
    const variant = namesModel ? model : undefined;
    return { id: qid, variant, input: repeats[0]?.question, ...stateOf(repeats, failing.get(key)) };
  });
}

function stateOf(repeats: readonly RowSummary[], failure: Failure | undefined): Omit<CaseOutcome, "id"> {
  const unfinished = repeats.find((row) => !isFinished(row));
  if (unfinished) return { state: "undecided", why: unfinished.problem ?? "the run stopped" };
  if (failure) return { state: "failed", why: failureText(failure), failsRun: failure.fails.length > 0 };
  if (repeats.some(({ passed, score, metrics }) => passed !== null || score !== null || metrics)) {
    return { state: "passed" };
  }
  return { state: "unchecked", why: "The answer was neither checked nor judged." };
}

/** The blame comes first, as it says where to look. */
function failureText({ blame, calls = [], failed, repeats, reason }: Failure): string {
  const called = calls.length > 0 ? ` (called ${someOf([...new Set(calls)])})` : "";
  const share = failed > 0 && repeats > 1 ? ` (${failed} of ${repeats} repeats)` : "";
  return `${blame ? `Blame: ${blame}${called}. ` : ""}${reason}${share}`;
}
