import { type DropGate, gateName, type GateTarget, merged } from "../gates/settings.ts";
import { metricIn, type ScoreTable } from "../table.ts";
import { type Column, type FollowUps, judgeChange, pairColumn, type Pairing } from "./pairing.ts";
import type { Subject } from "./result.ts";

/**
 * Every metric and variant that both sides have, and each gated tag. `tables` are all of today's. Each text of
 * `notCompared` follows "Not compared: ".
 */
export function columnsOf(
  pairing: Pairing,
  gates: readonly DropGate[],
  tables: readonly ScoreTable[],
  followUps: FollowUps,
): { columns: Column[]; notCompared: string[] } {
  const { before, after } = pairing;
  const isGated = (name: string): boolean => gates.some(({ metric }) => metric === name);
  const tagged = after.takesNoGates ? [] : gates.filter(({ metric, tag }) => tag && metricIn(after, metric));
  const targets = merged<GateTarget>([], [
    ...after.metrics.filter(({ name, isMinor }) => !isMinor || isGated(name)).map(({ name }) => ({ metric: name })),
    ...tagged.map(({ metric, tag }) => ({ metric, tag })),
  ]);
  const columns: Column[] = [];
  const lacking: string[] = [];
  // A gated metric is kept, so that its gate can say why it is undecided.
  const rejudged = targets.filter(({ metric }) =>
    !followUps.acceptChanges && !isGated(metric) && judgeChange(pairing, metric)
  );
  for (const variant of after.variants) {
    for (const target of targets.filter((one) => !rejudged.includes(one))) {
      const subject = subjectOf(after, variant, target, tables);
      if (before.variants.includes(variant) && metricIn(before, target.metric)) {
        columns.push(pairColumn(pairing, variant, target, followUps, subject));
      } else {
        lacking.push(subjectName(subject));
      }
    }
  }
  const dropped = before.variants.filter((variant) => !after.variants.includes(variant));
  const notCompared: string[] = [];
  if (pairing.matches.length === 0) {
    notCompared.push(`${after.name}, which has no ${after.noun[0]} with the same id or input in both.`);
  } else if (
    columns.some(({ revived }) => revived.length > 0) && columns.every(({ unchanged }) => unchanged.length === 0)
  ) {
    notCompared.push(`${after.name}, for whose ${after.noun[1]} the baseline has no results.`);
  } else if (lacking.length > 0) {
    notCompared.push(`${lacking.join(", ")}, which the baseline lacks.`);
  }
  if (rejudged.length > 0) notCompared.push(`what the judge decided on ${after.name}, as the judge or rubric differs.`);
  if (dropped.length > 0) notCompared.push(`${dropped.join(", ")} in ${after.name}, which only the baseline has.`);
  return { columns, notCompared };
}

export function subjectName(subject: Subject): string {
  return subject.label ?? gateName(subject);
}

/** Names the variant where the table has several, and the table where another measures the same. */
export function subjectOf(
  table: ScoreTable,
  variant: string,
  target: GateTarget,
  tables: readonly ScoreTable[],
): Subject {
  const { metric, tag } = target;
  const subject: Subject = { section: table.name, metric, ...tag !== undefined && { tag } };
  let label = gateName(target);
  if (table.variants.length > 1) {
    subject.variant = variant;
    label += ` of ${variant}`;
  }
  // Stored comparisons of configs have always had the label as their metric.
  if (table.takesNoGates) return { ...subject, metric: label };
  if (tables.some((other) => other !== table && !other.takesNoGates && metricIn(other, metric))) {
    label += ` on ${table.name}`;
  }
  return label === gateName(target) ? subject : { ...subject, label };
}
