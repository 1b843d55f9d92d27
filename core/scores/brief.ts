import {
  type Block,
  type CaseNote,
  type Document,
  figure,
  heading,
  left,
  right,
  table,
  verdictBlock,
} from "../base/blocks.ts";
import { amountText, decimal } from "../base/text.ts";
import { type Reason, sentenceOf, type Verdict } from "../base/verdict.ts";
import { subjectName } from "./baseline/columns.ts";
import { changeBlocks, dropChange, dropRule } from "./baseline/describe.ts";
import type { BaselineResult } from "./baseline/result.ts";
import type { GateResult } from "./gates/apply.ts";
import { subjectOf } from "./gates/describe.ts";
import { gateName } from "./gates/settings.ts";

/** Up to three lines each, so that a failure fits on one screen. */
const SHOWN_CASES = 4;

export interface Briefing {
  verdict: Verdict;
  /** Why one of a reason's cases is at fault. */
  caseOf(id: string, reason: Reason): Omit<CaseNote, "id"> | undefined;
  /** What changed beside the scores, and may explain a fault. */
  causes?: Block[];
  gates: readonly GateResult[];
  baseline?: BaselineResult;
  /** Each section's lead blocks. A `decision` is shown beside gates too, as no gate says which variant is best. */
  leads: { title: string; blocks: Block[]; decision?: Block[] }[];
}

export function briefOf(briefing: Briefing): Pick<Document, "blocks" | "hint"> {
  const { verdict, caseOf, causes = [], gates, baseline, leads } = briefing;
  const faults = verdict.reasons.filter(({ kind }) => kind === "failure" || kind === "problem");
  // What this change broke comes before what a fixed gate finds weak, which may always have been so.
  const fell = new Set(baseline?.gates.flatMap(({ lost }) => lost?.ids ?? []));
  const hasFallen = ({ cases = [] }: Reason): number => Number(cases.every((id) => fell.has(id)));
  const notes = faults.toSorted((a, b) => hasFallen(b) - hasFallen(a)).flatMap((fault) =>
    (fault.cases ?? []).slice(0, SHOWN_CASES).map((id): CaseNote => {
      const { question, why } = caseOf(id, fault) ?? {};
      const loss = baseline?.losses.find((one) => one.id === id && one.metric === fault.metric);
      const fall = baseline?.fallen?.find((one) => one.id === id && one.metric === fault.metric);
      const move = fall && `${fall.metric} went from ${amountText(fall.before)} to ${amountText(fall.after)}`;
      return { id, question, why: loss?.why ?? why ?? move };
    })
  );
  const explained = [...Map.groupBy(notes.filter(({ why }) => why), ({ id }) => id).values()].map(([first]) => first);
  const shown = explained.slice(0, SHOWN_CASES);
  const named = new Set(faults.flatMap(({ cases = [] }) => cases));
  const total = Math.max(named.size, ...faults.map((fault) => fault.total ?? 0));
  const isListed = (one: Reason): boolean => shown.some(({ id }) => one.cases?.includes(id));

  const gateRows = gatesTable(gates, baseline);
  const scores = leads.flatMap(({ title, blocks, decision = [] }) => {
    const own = gateRows.length > 0 ? decision : blocks;
    return own.length > 0 && leads.length > 1 ? [heading(title), ...own] : own;
  });
  const change = baseline && gateRows.length === 0 ? changeBlocks(baseline, true) : [];
  return {
    blocks: [
      verdictBlock(verdict, (one) => isListed(one) ? one.text : sentenceOf(one)),
      ...shown.length > 0 ? [{ kind: "cases", items: shown, more: total - shown.length } as const] : [],
      ...faults.length > 0 ? causes : [...gateRows, ...scores, ...change],
    ],
    hint: `Every table: --verbose.${shown.length > 0 ? ` One case: --explain ${shellWord(shown[0].id)}` : ""}`,
  };
}

/** One row for each gate that held. */
function gatesTable(gates: readonly GateResult[], baseline: BaselineResult | undefined): Block[] {
  const rows = [
    ...gates.map((gate) => [
      subjectOf(gate) + gateName(gate),
      figure(gate.actual, gate.isCeiling ? amountText : decimal),
      `at ${gate.isCeiling ? "most" : "least"} ${gate.threshold}`,
    ]),
    ...(baseline?.gates ?? []).map((gate) => [subjectName(gate), dropChange(gate), dropRule(gate)]),
  ];
  return table([left("gate"), right("value"), left("rule")], rows, (row) => row, { limit: 8 });
}

/** An id may be a whole question, and the hint may be pasted into a shell. */
function shellWord(id: string): string {
  return /^\w[\w./@-]*$/.test(id) ? id : id.length > 50 ? "ID" : `'${id.replaceAll("'", "'\\''")}'`;
}
