import {
  type Block,
  type CaseNote,
  type Cell,
  deciding,
  type Document,
  figure,
  heading,
  leadOf,
  left,
  linked,
  right,
  status,
  table,
  verdictBlock,
} from "../base/blocks.ts";
import { amountText, decimalBeside } from "../base/text.ts";
import { fixedGatesLast, type Reason, sentenceOf } from "../base/verdict.ts";
import { subjectName } from "./baseline/columns.ts";
import { changeBlocks, dropChange, dropRule, linkTo } from "./baseline/describe.ts";
import type { BaselineResult } from "./baseline/result.ts";
import type { GateResult } from "./gates/apply.ts";
import { subjectOf } from "./gates/describe.ts";
import { gateName } from "./gates/settings.ts";
import { type Contents, isCase } from "./section.ts";

/** Up to three lines each, so that a failure fits on one screen. */
const SHOWN_CASES = 4;

export function briefOf(contents: Contents): Pick<Document, "blocks" | "hint"> {
  const { verdict, causes = [] } = contents;
  const faults = verdict.reasons.filter(({ kind }) => kind === "failure" || kind === "problem");
  const shown = caseNotes(faults, contents);
  const named = new Set(faults.flatMap(({ cases = [] }) => cases));
  const total = Math.max(named.size, ...faults.map((fault) => fault.total ?? 0));
  const isListed = (one: Reason): boolean => shown.some(({ id }) => one.cases?.includes(id));
  return {
    blocks: [
      verdictBlock(verdict, (one) => isListed(one) ? one.text : sentenceOf(one)),
      ...shown.length > 0 ? [{ kind: "cases", items: shown, more: total - shown.length } as const] : [],
      ...faults.length > 0 ? causes : scoreBlocks(contents),
    ],
    hint: `Every table: --verbose.${shown.length > 0 ? ` One case: --explain ${shellWord(shown[0].id)}` : ""}`,
  };
}

/** The first cases at fault, and why. */
function caseNotes(faults: readonly Reason[], { parts, baseline }: Contents): CaseNote[] {
  const falls = baseline?.fallen ?? baseline?.losses ?? [];
  const notes = new Map<string, CaseNote>();
  for (const { section, metric, variant, cases = [] } of faults.toSorted(fixedGatesLast)) {
    const part = parts.find(({ key }) => key === section);
    for (const id of cases.slice(0, SHOWN_CASES)) {
      const { input, why: ownWhy } = part?.caseOf?.(id, variant) ?? {};
      const fall = falls.find((one) => isCase(one, id, variant) && one.metric === metric);
      const move = fall && `${metric} went from ${amountText(fall.before)} to ${amountText(fall.after)}`;
      const why = fall?.why ?? ownWhy ?? move;
      if (why) notes.getOrInsert(id, { id, question: input, why });
    }
  }
  return [...notes.values()].slice(0, SHOWN_CASES);
}

/** The gates that held, or with none the scores that were asked for. */
function scoreBlocks({ parts, gates, baseline }: Contents): Block[] {
  const gateRows = gateTable(gates, baseline, 8);
  const scored = parts.filter(({ key }) => key !== "live");
  const scores = scored.flatMap((part) => {
    const own = gateRows.length > 0 ? part.decision?.() ?? [] : leadOf(part.describe());
    return own.length > 0 && scored.length > 1 ? [heading(part.title), ...own] : own;
  });
  return [...gateRows, ...scores, ...baseline && gateRows.length === 0 ? changeBlocks(baseline, true) : []];
}

/** Every gate, with those that have not passed first. */
export function gateTable(gates: readonly GateResult[], baseline?: BaselineResult, limit = Infinity): Block[] {
  const fixed = gates.map((gate) => {
    const { actual, threshold, isCeiling, profile: section, metric, tag, model: variant } = gate;
    const name = linked(subjectOf(gate) + gateName(gate), { section, metric, tag, variant });
    const value = figure(actual, isCeiling ? amountText : (value) => decimalBeside(value, threshold));
    return { gate, cells: [name, value, `at ${isCeiling ? "most" : "least"} ${threshold}`] };
  });
  const drops = (baseline?.gates ?? []).map((gate) => {
    const name = linked(subjectName(gate), linkTo(gate));
    return { gate, cells: [name, { text: dropChange(gate), value: gate.change }, dropRule(gate)] };
  });
  const all = [...fixed, ...drops].sort((a, b) => Number(a.gate.passed) - Number(b.gate.passed));
  const outcome = all.every(({ gate }) => gate.passed) ? [] : [deciding(left("status"))];
  return table(
    [left("gate"), deciding(right("value")), left("rule"), ...outcome],
    all,
    ({ gate, cells }) => [
      ...cells,
      ...outcome.map((): Cell => gate.error ? { text: "undecided", tone: "warning" } : status(gate.passed)),
    ],
    { label: "Gates", limit },
  );
}

/** An id may be a whole question, and the hint may be pasted into a shell. */
function shellWord(id: string): string {
  return /^\w[\w./@-]*$/.test(id) ? id : id.length > 50 ? "ID" : `'${id.replaceAll("'", "'\\''")}'`;
}
