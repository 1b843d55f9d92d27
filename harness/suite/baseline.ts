import { InputError } from "../../core/base/error.ts";
import { count } from "../../core/base/text.ts";
import type { RunContext } from "../../core/input/context.ts";
import { isAmong } from "../../core/report/write.ts";
import { snapshotOf } from "../../core/results/cases/evaluate.ts";
import { tableOfRows } from "../../core/results/cases/result.ts";
import type { RetrievalResult } from "../../core/results/retrieval/result.ts";
import { QUERY } from "../../core/results/retrieval/scores.ts";
import { retrieval } from "../../core/results/retrieval/section.ts";
import { toolChanges } from "../../core/results/runs/baseline/changes.ts";
import { changedToolsText } from "../../core/results/runs/baseline/describe.ts";
import { followUpsOf } from "../../core/results/runs/scores.ts";
import { type Sections, tablesOf } from "../../core/results/table.ts";
import { compareWithBaseline, suspectsIn, withoutBaseline } from "../../core/scores/baseline/compare.ts";
import { ACCEPT_CHANGES } from "../../core/scores/baseline/drop_gate.ts";
import { editsIn, pairCases, type Pairing, whyIncomparable } from "../../core/scores/baseline/pairing.ts";
import type { BaselineReason, BaselineResult } from "../../core/scores/baseline/result.ts";
import { type DropGate, gateName } from "../../core/scores/gates/settings.ts";
import type { ScoreTable } from "../../core/scores/table.ts";
import { readBaselineResult } from "../../core/suite/baseline_result.ts";
import { needsStoredResult } from "../../core/suite/conclude.ts";
import { gatedIn } from "../../core/suite/gates.ts";
import type { Suite } from "../../core/suite/suite.ts";
import type { Evaluation, SuiteBaseline } from "./section_run.ts";

export async function loadBaseline(suite: Suite, context: RunContext): Promise<SuiteBaseline> {
  const { baseline, failOnDrop, acceptChanges } = suite;
  const baselineRun = suite.retrieval?.baselineRun;
  const isCoveredByRun = ({ metric }: DropGate): boolean =>
    baselineRun !== undefined && retrieval.gateMetric(metric) !== undefined;
  const uncovered = failOnDrop.filter((gate) => !isCoveredByRun(gate));
  if (baseline === undefined && uncovered.length > 0) throw needsStoredResult(uncovered);
  const file = baseline === "none" ? undefined : baseline;
  const earlier: Sections = file ? await readBaselineResult(file, Object.keys(suite.cases?.targets ?? {})) : {};
  if (baselineRun) earlier.retrieval = await scoreBaselineRun(suite, context);
  const stored = tablesOf(earlier);
  const isWhole = earlier.cases && !earlier.cases.problem && !earlier.cases.omitted?.rows;
  const snapshot = isWhole ? snapshotOf(earlier.cases!) : undefined;
  const gates = file ? failOnDrop : failOnDrop.filter(isCoveredByRun);

  function pairingOf(after: ScoreTable): Pairing | undefined {
    const before = stored.find(({ name }) => name === after.name);
    if (!before || whyIncomparable(before, after, acceptChanges) || after.isUndecided) return undefined;
    return pairCases(before, after);
  }

  async function compare(
    sections: Sections,
    evaluations: ReadonlyMap<string, Evaluation>,
  ): Promise<BaselineResult | undefined> {
    const all = tablesOf(sections);
    if (!file && !baselineRun) return failOnDrop.length > 0 ? withoutBaseline(all, failOnDrop) : undefined;
    const now = file ? all : all.filter(({ name }) => name === retrieval.resultKey);
    const { cases } = sections;
    const followUps = followUpsOf(cases ? [tableOfRows(cases.plan, cases.rows)] : [], acceptChanges);
    for (const pairing of now.flatMap((after) => after.name !== "cases" && pairingOf(after) || [])) {
      const { name } = pairing.after;
      const { rescore, askAgain } = evaluations.get(name)!;
      const edits = editsIn(pairing);
      const rescored = edits.size > 0 ? await rescore?.(Reflect.get(earlier, name), edits) : undefined;
      followUps.asBaseline.push(...tablesOf({ [name]: rescored }));
      const fresh = gates.length > 0 ? await askAgain?.(suspectsIn(pairing, gates, followUps)) : undefined;
      followUps.askedAgain.push(...tablesOf({ [name]: fresh }));
    }
    const result = compareWithBaseline(stored, now, gates, (file ?? baselineRun!).name, followUps);
    if (snapshot && cases?.plan.models.some(({ tools }) => tools)) {
      const tools = toolChanges(snapshot, snapshotOf(cases)).filter(({ changes }) => changes[0] !== "more errors");
      if (tools.length > 0) result.reasons?.push({ kind: "caveat", text: changedToolsText(tools) });
    }
    if (!file && uncovered.length > 0) {
      result.notCompared.push(...withoutBaseline(all, uncovered).notCompared);
      result.reasons?.push({
        kind: "caveat",
        text: `the drop gate on ${uncovered.map(gateName).join(", ")} is skipped, having no baseline`,
      });
    }
    if (baselineRun) {
      result.reasons?.push(...removedQueries(earlier.retrieval!, sections.retrieval!, result, acceptChanges));
    }
    return result;
  }

  const hasVotes = stored.some(({ metrics }) => metrics.some(({ isPassRate, judge }) => isPassRate && judge));
  return { compare, cases: snapshot, hasVotes };
}

/** Main's run on today's labels. */
async function scoreBaselineRun(suite: Suite, context: RunContext): Promise<RetrievalResult> {
  const job = suite.retrieval!;
  const run = job.baselineRun!;
  if (run.kind === "file" && job.run.kind === "file" && isAmong(run.path, [job.run.path])) {
    throw new InputError(`${run.name}: the run is its own baseline run, so nothing could drop. Give main's run.`);
  }
  // Today's run reports the files that the two share.
  const onRead = (name: string, description: string): void => {
    if (name === run.name || name === job.baselineCorpus?.name) context.onRead?.(name, description);
  };
  const corpus = job.baselineCorpus ?? job.corpus;
  const { evaluateRetrieval } = await import("../../core/results/retrieval/evaluate.ts");
  // Main's corpus may lack a snippet that today's has, which is no fault for `doctor` to find.
  const own = { ...context, onRead, onlyValidates: false };
  const result = await evaluateRetrieval({ ...job, run, corpus }, gatedIn(suite, retrieval), own);
  // Main was never asked a query that is new in the labels. As a zero, it would show a gain and hide a drop.
  const unasked = new Set(result.missingFromRun);
  return { ...result, perQuery: result.perQuery.filter(({ queryId }) => !unasked.has(queryId)) };
}

/**
 * If main's run has more unlabelled queries than today's, the extra ones were deleted or reworded. They have no score,
 * so they count at their worst.
 */
function removedQueries(
  main: RetrievalResult,
  today: RetrievalResult,
  { gates }: BaselineResult,
  isAccepted = false,
): BaselineReason[] {
  const removed = (main.facts?.queriesOnlyInRun ?? 0) - (today.facts?.queriesOnlyInRun ?? 0);
  if (removed <= 0) return [];
  const total = count(main.perQuery.length + removed, ...QUERY);
  const text = `today's labels and run lack ${removed} of the ${total} in main's run`;
  const own = gates.filter(({ section }) => section === retrieval.resultKey);
  const couldFail = own.some(({ tolerance = 0, change, paired = 0 }) =>
    (removed - change * paired) / (paired + removed) > tolerance
  );
  const isInDoubt = !isAccepted && couldFail && own.every(({ passed }) => passed);
  return [{
    kind: isInDoubt ? "problem" : "caveat",
    text: isInDoubt ? `${text}. ${ACCEPT_CHANGES}` : text,
    section: retrieval.resultKey,
  }];
}
