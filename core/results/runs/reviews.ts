// The sample of a run's outputs that people review, and what their labels say of the judge's pass rate.
import { decimal, range } from "../../base/text.ts";
import type { Interval } from "../../stats/bootstrap.ts";
import { digestOf } from "../../stats/digest.ts";
import { correctedRate } from "../../stats/ppi.ts";
import type { KeptRow, TaskId } from "./row.ts";

/** A model's pass rate over the `outputs` that can be reviewed, corrected by people's labels on a sample of them. */
export interface CorrectedRate extends Interval {
  outputs: number;
  reviews: number;
}

/** Below this, a few outputs that happen to match older reviews could pass for a sample. */
const FEWEST_REVIEWS = 10;

export function reviewId({ profile, model, qid }: TaskId): string {
  return `${profile}/${model}/${qid}`;
}

/** The repeats of a case are not independent, so only the first is drawn. */
export function isReviewable({ definition, repeat, turns, checks, passed }: KeptRow): boolean {
  return definition !== undefined && repeat === 1 && !turns && passed !== null &&
    checks.some(({ by_judge }) => by_judge);
}

/** A shuffle that depends on the ids alone, so any first part of it is a random sample that can be recognised later. */
export function inReviewOrder<Item extends TaskId>(rows: readonly Item[]): Item[] {
  return rows.map((row) => ({ row, place: digestOf(reviewId(row)) }))
    .sort((a, b) => a.place < b.place ? -1 : 1).map(({ row }) => row);
}

/** Gives nothing unless the reviewed rows are the first of the review order. Outputs that people chose are no sample. */
export function correctedPassRate(
  rows: readonly (TaskId & Pick<KeptRow, "passed" | "reviewed_pass"> & { isReviewable: boolean })[],
): CorrectedRate | undefined {
  const judged = rows.filter(({ isReviewable }) => isReviewable);
  const reviews = judged.filter(({ reviewed_pass }) => reviewed_pass !== undefined).length;
  if (reviews < FEWEST_REVIEWS) return undefined;
  const ordered = inReviewOrder(judged);
  const labels = ordered.slice(0, reviews).map(({ reviewed_pass }) => Number(reviewed_pass));
  if (labels.includes(NaN)) return undefined;
  const votes = ordered.map(({ passed }) => Number(passed));
  return { ...correctedRate(labels, votes.slice(0, reviews), votes.slice(reviews)), outputs: judged.length, reviews };
}

export function correctionNotes(
  { models }: { models: { model: string; corrected_pass_rate?: CorrectedRate }[] },
): string[] {
  return models.flatMap(({ model, corrected_pass_rate: rate }) =>
    rate
      ? `corrected by ${rate.reviews} reviews, the pass rate of ${model}'s ${rate.outputs} judged outputs is ` +
        `${decimal(rate.mean)} (${range(rate)})`
      : []
  );
}
