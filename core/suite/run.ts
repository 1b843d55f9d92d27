import { allOrProblems, InputError } from "../base/error.ts";
import { isPassing } from "../base/verdict.ts";
import type { RunContext } from "../input/context.ts";
import {
  applyGate,
  type GateResult,
  requireOneSpelling,
  tablesFor,
  tagsIn,
  withWeakest,
} from "../scores/gates/apply.ts";
import type { Gate } from "../scores/gates/settings.ts";
import type { Section } from "../scores/section.ts";
import { slicesOf } from "../scores/slices.ts";
import type { ScoreTable } from "../scores/table.ts";
import { SECTIONS, type Sections, tablesOf } from "../sections/table.ts";
import type { Comparer } from "./baseline.ts";
import { gatedIn, gateMetric } from "./gates.ts";
import type { LiveResult } from "./live/result.ts";
import { describeTarget, type NamedTarget, targetsIn } from "./live/targets.ts";
import { FORMAT_VERSION, type Result } from "./result.ts";
import type { Suite } from "./suite.ts";
import { suiteVerdict } from "./verdict.ts";

type Evaluate = (section: Section, job: unknown, gatedMetrics: readonly string[]) => Promise<unknown>;

/** What calls a suite's targets. Nothing in core can, so neither can the MCP server. */
export interface Harness extends AsyncDisposable {
  /** Finds every fault that can be found before a call. */
  prepare(): Promise<void>;
  /** Scores a section that has targets. Gives nothing when there is nothing to score. */
  evaluate: Evaluate;
  result(): LiveResult | undefined;
}

export function notRun(targets: readonly NamedTarget[]): InputError {
  return new InputError(
    targets.map(({ name, target }) =>
      `${name} would run ${describeTarget(target)}. Only "evalsmith run --live" (in the action, live: true) does that.`
    ),
  );
}

/** The one runner behind every interface. Each section's code loads only if the suite has it. */
export async function runSuite(suite: Suite, context: RunContext = {}, harness?: Harness): Promise<Result> {
  const targets = targetsIn(suite);
  if (targets.length > 0 && !harness) throw notRun(targets);
  context = { ...context, pastReads: [] };
  let compareWithBaseline: Comparer | undefined;
  // Before the work, so that a missing baseline costs nothing.
  if (suite.baseline || suite.failOnDrop.length > 0 || suite.retrieval?.baselineRun) {
    const { loadBaseline } = await import("./baseline.ts");
    compareWithBaseline = await loadBaseline(suite, context);
  }
  const evaluateAll = (sections: readonly Section[], evaluate: Evaluate): Promise<[string, unknown][]> =>
    allOrProblems(sections.map((section) => async (): Promise<[string, unknown]> => [
      section.resultKey,
      await evaluate(section, Reflect.get(suite, section.key), gatedIn(suite, section)),
    ]));
  const present = SECTIONS.filter(({ key }) => Reflect.get(suite, key));
  const isLive = ({ key }: Section): boolean => targets.some(({ section }) => section === key);
  // Files first, so that a fault in one costs no call.
  const parts = await evaluateAll(
    present.filter((section) => !isLive(section)),
    (section, job, gated) => section.evaluate(job, context, gated),
  );
  if (harness) {
    await harness.prepare();
    parts.push(...await evaluateAll(present.filter(isLive), harness.evaluate));
  }

  const sections = Object.fromEntries(parts.filter(([, part]) => part !== undefined));
  const live = harness?.result();
  const down = new Set(live?.targets.filter(({ outages }) => outages.length > 0).map(({ name }) => name));
  const hadOutage = (key: string): boolean => targets.some(({ section, name }) => section === key && down.has(name));
  // A gate on the cases that happened to be answered would mean nothing.
  const unanswered = present.filter(({ key, resultKey }) => !(resultKey in sections) || hadOutage(key));
  const gates = suite.gates.filter(({ metric }) => !unanswered.includes(gateMetric(metric).section));
  return conclude(suite.name, sections, gates, unanswered.length > 0 ? undefined : compareWithBaseline, live);
}

/** Applies the gates to scored sections, slices them, and gives the verdict. */
export function conclude(
  name: string,
  sections: Sections,
  gates: readonly Gate[],
  compareWithBaseline?: Comparer,
  live?: LiveResult,
): Result {
  const tables = tablesOf(sections);
  const baseline = compareWithBaseline?.(tables);
  const allGates = [...gates, ...baseline?.gates ?? []];
  for (const gate of allGates) requireOneSpelling(gate, tagsIn(tablesFor(gate, tables)));
  const evidence = {
    ...sections,
    ...live && { live },
    baseline,
    gates: gates.flatMap((gate) => tablesFor(gate, tables).map((table) => resultOf(gate, table))),
    slices: tables.flatMap((table) => slicesOf(table, allGates)),
  };
  const { status } = suiteVerdict(evidence);
  return { formatVersion: FORMAT_VERSION, passed: isPassing(status), status, name, ...evidence };
}

function resultOf(gate: Gate, table: ScoreTable): GateResult {
  const [variant] = table.variants;
  return withWeakest(applyGate(gate, table, variant), table, variant);
}
