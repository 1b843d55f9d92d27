import { NOISE } from "../../stats/basics.ts";
import { metricIn, type ScoreTable } from "../table.ts";
import type { Column, Pair } from "./pairing.ts";
import type { BaselineResult, DropGateResult, Fallen, Loss } from "./result.ts";

export const LISTED_LOSSES = 10;
/** In each column, this many of the fallen cases keep the baseline's answer. */
const KEPT_ANSWERS = 100;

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

/** What got worse in one table: on the gates that failed, or else on the drop gates, or else on the headline. */
export function lossesOf(
  table: ScoreTable,
  columns: readonly Column[],
  gated: readonly GatedColumn[],
): Pick<Required<BaselineResult>, "losses" | "caseLosses" | "fallen"> {
  const failed = gated.filter(({ gate }) => !gate.passed);
  const watched = (failed.length > 0 ? failed : gated.filter(({ gate }) => !gate.isRise)).map(({ column }) => column);
  const blamed = new Set(failed.flatMap(({ gate }) => gate.lost?.ids ?? []));
  const worst: Loss[] = [];
  const fallen = new Map<string, Fallen>();
  const answered = new Set<string>();
  for (const column of watched.length > 0 ? new Set(watched) : headlineColumns(table, columns)) {
    const { pairing, variant, subject, target: { metric }, unchanged, edited } = column;
    const sign = metricIn(table, metric)!.isBudget ? -1 : 1;
    const worse = [...unchanged, ...edited.filter(({ id }) => blamed.has(id))]
      .filter(({ before, after }) => sign * (before - after) > NOISE)
      .sort((a, b) => sign * byLoss(a, b));
    for (const [rank, { id, before, after, positions }] of worse.entries()) {
      const key = JSON.stringify([variant, id]);
      const fall = { section: table.name, variant: subject.variant, metric, id, before, after };
      const one = fallen.getOrInsert(key + metric, fall);
      if (rank >= KEPT_ANSWERS) continue;
      const was = pairing.before.evidence?.(variant, positions!.before);
      const now = pairing.after.evidence?.(variant, positions!.after);
      const why = was && now && table.whatFell?.(was, now);
      if (why) one.why = why;
      if (!answered.has(key)) one.was = (pairing.before.answerOf?.(variant, positions!.before) ?? was) as Fallen["was"];
      answered.add(key);
      if (rank >= LISTED_LOSSES || sign < 0) continue;
      const evidence = was || now ? { evidence: { before: was, after: now } } : {};
      worst.push({ ...subject, id, before, after, ...evidence, ...why && { why } });
    }
  }
  const listed = failed.length > 0 ? worst : worst.sort(byLoss).slice(0, LISTED_LOSSES);
  const passesOrFails = metricIn(table, table.headline)?.isPassRate;
  return {
    losses: passesOrFails ? [] : listed,
    caseLosses: passesOrFails && failed.length > 0 ? listed : [],
    fallen: [...fallen.values()],
  };
}

/** One for each variant. A baseline that lacks the headline metric is shown on the first that it has. */
function headlineColumns({ headline }: ScoreTable, columns: readonly Column[]): Column[] {
  const whole = columns.filter(({ target }) => target.tag === undefined);
  const metric = whole.some(({ target }) => target.metric === headline) ? headline : whole[0]?.target.metric;
  return whole.filter(({ target }) => target.metric === metric);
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
