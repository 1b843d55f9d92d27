import { type Block, type Cell, figure, left, list, right, table } from "../../base/blocks.ts";
import { count, dollars, someOf } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import { correctionNotes } from "../../results/runs/reviews.ts";
import type { LiveResult, TargetResult } from "./result.ts";

export const TARGETS_TITLE = "Targets";

export function liveReasons({ targets, judgeDoubt, corrected = [] }: LiveResult): Reason[] {
  const outages = targets.flatMap((target) => {
    const text = outageText(target);
    return text ? [reason("problem", text, { section: "live" })] : [];
  });
  if (judgeDoubt) {
    outages.push(reason(judgeDoubt.stopsRun ? "problem" : "caveat", judgeDoubt.text, { section: "live" }));
  }
  outages.push(...correctionNotes({ models: corrected }).map((text) => reason("caveat", text, { section: "live" })));
  const total = (key: "calls" | "replayed"): number => targets.reduce((sum, target) => sum + target[key], 0);
  if (total("replayed") === 0) return outages;
  const replies = count(total("calls"), "reply", "replies");
  return [
    ...outages,
    reason("caveat", `${total("replayed")} of ${replies} replayed from a recording`, { section: "live" }),
  ];
}

export function liveBlocks({ targets }: LiveResult): Block[] {
  const seconds = (value: number): string => value < 1 ? `${(value * 1000).toFixed(1)} ms` : `${value.toFixed(2)} s`;
  const columns = [
    left("target"),
    ...["calls", "replayed", "unanswered", "latency p50", "latency p95", "cost"].map(right),
  ];
  const outages = targets.flatMap(({ name, outages }) =>
    outages.map(({ reason, cases }) => `${name}: ${someOf(cases)}: ${reason}`)
  );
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
    ...list(outages, (line) => line, { tone: "warning" }),
  ];
}

/** A recording does not keep what its replies cost. */
function costCell({ costUsd, replayed }: TargetResult): Cell {
  const value = replayed > 0 ? null : costUsd ?? null;
  return { text: dollars(value), value };
}

function unanswered({ outages }: TargetResult): string[] {
  return [...new Set(outages.flatMap(({ cases }) => cases))];
}

function outageText(target: TargetResult): string | undefined {
  if (target.outages.length === 0) return undefined;
  const ids = unanswered(target);
  const which = `${count(ids.length, "case")} (${someOf(ids, ids.length, 3)})`;
  return `${target.name} gave no answer for ${which}: ${target.outages[0].reason}`;
}
