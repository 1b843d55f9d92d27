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
} from "../base/blocks.ts";
import { amountText, decimalBeside, shortName } from "../base/text.ts";
import { byCause, fixedGatesLast, type Reason, sentenceOf, type Verdict } from "../base/verdict.ts";
import { subjectName } from "./baseline/columns.ts";
import { changeBlocks, dropChange, dropRule, linkTo } from "./baseline/describe.ts";
import type { BaselineResult } from "./baseline/result.ts";
import type { GateResult } from "./gates/apply.ts";
import { subjectOf } from "./gates/describe.ts";
import { gateName } from "./gates/settings.ts";
import { type Contents, isCase } from "./section.ts";

/** Up to three lines each, so that a failure fits on one screen. */
const SHOWN_CASES = 4;
const SHOWN_REASONS = 5;
/** A caveat may explain the faults, so they never crowd out the first ones. */
const KEPT_CAVEATS = 2;
/** How many other models a short verdict names after the worst. */
const SHOWN_OTHERS = 3;

export function briefOf(contents: Contents): Pick<Document, "blocks" | "hint"> {
  const { verdict, causes = [] } = contents;
  const faults = verdict.reasons.filter(({ kind }) => kind === "failure" || kind === "problem");
  const { items, more } = caseNotes(faults, contents);
  const isListed = (one: Reason): boolean => items.some(({ id }) => one.cases?.includes(id));
  const explain = items.slice(0, 1).map(({ id }) => `--explain ${shellWord(id)}`);
  return {
    blocks: [
      verdictBlock(verdict, (one) => isListed(one) ? one.text : sentenceOf(one)),
      ...items.length > 0 ? [{ kind: "cases", items, more } as const] : [],
      ...faults.length > 0 ? causes : scoreBlocks(contents),
    ],
    hint: (command) =>
      command
        ? [`Every table: ${command} --verbose`, ...explain.map((flag) => `One case: ${command} ${flag}`)]
        : [["Every table: --verbose.", ...explain].join(" One case: ")],
  };
}

/** Each cause and caveat has its own line. What went well shares one. */
function verdictBlock({ status, reasons }: Verdict, lineOf: (reason: Reason) => string): Block {
  const linesOf = (kinds: Reason["kind"][], limit = Infinity): string[] => {
    const lines = byCause(reasons.filter(({ kind }) => kinds.includes(kind))).map(([worst, ...others]) => {
      const named = others.slice(0, limit).map(({ also }) => also).join(", ");
      const rest = others.length > limit ? ` and ${others.length - limit} more` : "";
      return lineOf(worst) + (named && `; also ${named}${rest}`);
    });
    return [...new Set(lines)];
  };
  const well = linesOf(["success", "remark", "ungated"]).join("; ");
  const caveats = linesOf(["caveat"]);
  const mainLines = (limit?: number): string[] => well ? [well] : linesOf(["problem", "failure"], limit);
  const sentences = (lines: string[]): string[] => lines.map((line) => `${line}.`);
  const [reason, ...more] = sentences([...mainLines(), ...caveats]);
  return { kind: "verdict", status, reason, more, brief: sentences(firstLines(mainLines(SHOWN_OTHERS), caveats)) };
}

function firstLines(main: string[], caveats: string[]): string[] {
  const left = main.length + caveats.length - SHOWN_REASONS;
  if (left <= 1) return [...main, ...caveats];
  const kept = caveats.slice(0, Math.max(KEPT_CAVEATS, SHOWN_REASONS - main.length));
  return [...main.slice(0, SHOWN_REASONS - kept.length), ...kept, `and ${left} more`];
}

/** The first cases at fault, and why. A case that is not listed counts once for each target that failed it. */
function caseNotes(faults: readonly Reason[], { parts, baseline }: Contents): { items: CaseNote[]; more: number } {
  const falls = baseline?.fallen ?? baseline?.losses ?? [];
  const notes = new Map<string, CaseNote>();
  const tallies = new Map<string, { named: Set<string>; listed: Set<string>; total: number }>();
  for (const { section, metric, variant, cases = [], total = 0 } of faults.toSorted(fixedGatesLast)) {
    if (cases.length === 0) continue;
    const part = parts.find(({ key }) => key === section);
    const variants = variant === undefined ? [] : part?.variants?.() ?? [];
    const target = variants.length > 1 ? shortName(variant!, variants) : undefined;
    const tally = tallies.getOrInsert(JSON.stringify([section, target]), {
      named: new Set(),
      listed: new Set(),
      total,
    });
    tally.total = Math.max(tally.total, total);
    for (const [rank, id] of cases.entries()) {
      tally.named.add(id);
      const mayShow = rank < SHOWN_CASES || notes.values().some((note) => note.id === id);
      if (!mayShow || tally.listed.has(id)) continue;
      const { input, why: ownWhy } = part?.caseOf?.(id, variant) ?? {};
      const fall = falls.find((one) =>
        isCase(one, id, variant) && one.metric === metric && (one.section ?? section) === section
      );
      const move = fall && `${metric} went from ${amountText(fall.before)} to ${amountText(fall.after)}`;
      const why = fall?.why ?? ownWhy ?? move;
      const key = JSON.stringify([id, input, why]);
      if (!why || (notes.size === SHOWN_CASES && !notes.has(key))) continue;
      const note = notes.getOrInsert(key, { id, question: input, why });
      if (target) note.targets = [...new Set(note.targets).add(target)];
      tally.listed.add(id);
    }
  }
  const unlisted = tallies.values().map(({ named, listed, total }) => Math.max(named.size, total) - listed.size);
  return { items: [...notes.values()], more: unlisted.reduce((sum, count) => sum + count, 0) };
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
