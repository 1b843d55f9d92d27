import { NOISE } from "../../stats/basics.ts";
import { metricIn, type ScoreTable } from "../table.ts";
import type { Column, Pair } from "./pairing.ts";
import type { BaselineResult, DropGateResult, Fallen, Loss } from "./result.ts";

export const LISTED_LOSSES = 10;
/** In each column, this many of the fallen cases keep the baseline's answer. */
const KEPT_ANSWERS = 100;

/** A drop gate, and the column that it was applied to. */
export interface GatedColumn {
  column: Column;
  gate: DropGateResult;
}

/** Worst first. */
export function losingPairs(pairs: readonly Pair[]): Pair[] {
  return pairs.filter(({ before, after }) => before - after > NOISE).sort(byLoss);
}

function byLoss(a: Pick<Pair, "before" | "after">, b: Pick<Pair, "before" | "after">): number {
  return (b.before - b.after) - (a.before - a.after);
}

/** What lost most in one table: on each gate that has not passed, or else on those that have, or else on its headline. */
export function lossesOf(
  table: ScoreTable,
  columns: readonly Column[],
  gated: readonly GatedColumn[],
): Pick<Required<BaselineResult>, "losses" | "caseLosses"> {
  // Two gates can share a column.
  const failed = new Map(gated.filter(({ gate }) => !gate.passed).map(({ column, gate }) => [column, gate]));
  const onFailedGates = [...failed].flatMap(([column, { lost }]) => {
    const ids = new Set(lost?.ids);
    return worstOf(column, [...column.unchanged, ...column.edited].filter(({ id }) => ids.has(id)));
  });
  if (metricIn(table, table.headline)?.isPassRate) return { losses: [], caseLosses: onFailedGates };
  if (failed.size > 0) return { losses: onFailedGates, caseLosses: [] };

  const drops = gated.filter(({ gate }) => !gate.isRise);
  const watched = drops.length > 0 ? [...new Set(drops.map(({ column }) => column))] : headlineColumns(table, columns);
  const losses = watched.flatMap((column) => worstOf(column, column.unchanged));
  return { losses: losses.sort(byLoss).slice(0, LISTED_LOSSES), caseLosses: [] };
}

/** Every case that got worse: on the gates that failed, or else on the drop gates, or else on the headline. */
export function fallenIn(table: ScoreTable, columns: readonly Column[], gated: readonly GatedColumn[]): Fallen[] {
  const failed = gated.filter(({ gate }) => !gate.passed);
  const watched = (failed.length > 0 ? failed : gated.filter(({ gate }) => !gate.isRise)).map(({ column }) => column);
  const fallen = new Map<string, Fallen>();
  const answered = new Set<string>();
  for (const column of watched.length > 0 ? watched : headlineColumns(table, columns)) {
    const { pairing, variant, subject, target: { metric }, unchanged } = column;
    const sign = metricIn(table, metric)!.isBudget ? -1 : 1;
    const worse = unchanged.filter(({ before, after }) => sign * (before - after) > NOISE);
    for (const [rank, { id, before, after, positions }] of worse.sort((a, b) => sign * byLoss(a, b)).entries()) {
      const key = JSON.stringify([variant, id]);
      const one = fallen.getOrInsert(key + metric, {
        section: table.name,
        variant: subject.variant,
        metric,
        id,
        before,
        after,
      });
      if (rank >= KEPT_ANSWERS || answered.has(key)) continue;
      answered.add(key);
      const was = pairing.before.evidence?.(variant, positions!.before);
      const now = was && pairing.after.evidence?.(variant, positions!.after);
      one.was = (pairing.before.answerOf?.(variant, positions!.before) ?? was) as Fallen["was"];
      one.why = was && now && pairing.after.whatFell?.(was, now) || undefined;
    }
  }
  return [...fallen.values()];
}

/** One for each variant. A baseline that lacks the headline metric is shown on the first that it has. */
function headlineColumns({ headline }: ScoreTable, columns: readonly Column[]): Column[] {
  const whole = columns.filter(({ target }) => target.tag === undefined);
  const metric = whole.some(({ target }) => target.metric === headline) ? headline : whole[0]?.target.metric;
  return whole.filter(({ target }) => target.metric === metric);
}

function worstOf({ pairing, variant, subject }: Column, pairs: readonly Pair[]): Loss[] {
  return losingPairs(pairs).slice(0, LISTED_LOSSES).map(({ id, before, after, positions }) => {
    const evidence = {
      before: pairing.before.evidence?.(variant, positions!.before),
      after: pairing.after.evidence?.(variant, positions!.after),
    };
    const why = evidence.before && evidence.after && pairing.after.whatFell?.(evidence.before, evidence.after);
    return { ...subject, id, before, after, ...(evidence.before || evidence.after) && { evidence }, ...why && { why } };
  });
}

/** The cases that passed every time and no longer do, and those that went from mostly passing to mostly failing. */
export function newlyFailing(columns: readonly Column[]): BaselineResult["newlyFailing"] {
  const passRates = columns.filter(({ pairing, target }) =>
    target.tag === undefined && metricIn(pairing.after, target.metric)!.isPassRate
  );
  return passRates.flatMap(({ pairing, subject: { variant }, unchanged }) =>
    unchanged
      .filter(({ before, after, again = after }) => (before === 1 && again < 1) || (before > 0.5 && again < 0.5))
      .map(({ id }) => ({ section: pairing.after.name, id, ...variant !== undefined && { variant } }))
  );
}
