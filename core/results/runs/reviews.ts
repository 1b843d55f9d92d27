// The sample of a run's outputs that people review, and what their labels say of the judge's pass rate.
import { decimal, range } from "../../base/text.ts";
import type { Check } from "../../cases/checks/list.ts";
import { materialOf } from "../../scorers/judge/material.ts";
import type { Interval } from "../../stats/bootstrap.ts";
import { shuffled } from "../../stats/digest.ts";
import { correctedRate } from "../../stats/ppi.ts";
import type { Trial } from "../../trials/trial.ts";
import type { KeptRow, TaskId } from "./row.ts";

/** A model's pass rate over the `outputs` that can be reviewed, corrected by people's labels on a sample of them. */
export interface CorrectedRate extends Interval {
  outputs: number;
  reviews: number;
}

/** An output that the judge voted on. With a `label`, it is a line of a reviews file. */
export type JudgedOutput<Of = Check> = ReturnType<typeof materialOf> & { id: string; checks: Of[]; failure?: string };

export type JudgedRow = TaskId & Trial & Pick<KeptRow, "question" | "definition">;

interface Reviews {
  toReview?: ReturnType<typeof toReview>[];
  corrected?: { model: string; corrected_pass_rate: CorrectedRate }[];
}

const MOST_KEPT = 300;

/** Below this, a few outputs that happen to match older reviews could pass for a sample. */
const FEWEST_REVIEWS = 10;

export function reviewId({ profile, model, qid }: TaskId): string {
  return `${profile}/${model}/${qid}`;
}

/** The repeats of a case are not independent, so only the first is drawn. */
export function isReviewable({ definition, repeat, turns = [], checks, passed }: JudgedRow): boolean {
  return definition !== undefined && repeat === 1 && typeof passed === "boolean" &&
    [{ checks }, ...turns].some(({ checks }) => checks?.some(({ by_judge, passed }) => by_judge && passed !== null));
}

/** Each turn that the judge voted on, then the whole. `demands` has the checks, as written or compiled. */
export function judgedOutputs<Of>(
  row: JudgedRow,
  demands: { checks?: readonly Of[]; turns?: readonly { checks?: readonly Of[] }[] },
): JudgedOutput<Of>[] {
  return [...row.turns?.keys() ?? [], undefined].flatMap((turn) => {
    const [results, own] = turn === undefined
      ? [row.checks!, demands]
      : [row.turns![turn].checks, demands.turns![turn]];
    const checks = own.checks?.filter((_, index) => results[index]?.by_judge) ?? [];
    if (checks.length === 0) return [];
    const id = reviewId(row) + (turn === undefined ? "" : `/turn ${turn + 1}`);
    const failure = results.find(({ by_judge, passed }) => by_judge && !passed)?.reason;
    return { id, ...materialOf(row.question, row, turn), checks, failure };
  });
}

export function toReview(row: JudgedRow): { id: string; outputs: JudgedOutput[] } {
  return { id: reviewId(row), outputs: judgedOutputs(row, row.definition!) };
}

/** What a result keeps for the sections that have no rows: the start of the review order, and the corrected rates. */
export function reviewsOf(all: readonly JudgedRow[]): Reviews {
  const rows = all.filter(isReviewable);
  if (rows.length === 0) return {};
  const corrected = [...Map.groupBy(rows, ({ model }) => model)].flatMap(([model, own]) => {
    const rate = correctedPassRate(own.map((row) => ({ ...row, isReviewable: true })));
    return rate ? { model, corrected_pass_rate: rate } : [];
  });
  return { toReview: shuffled(rows, reviewId).slice(0, MOST_KEPT).map(toReview), corrected };
}

/** Gives nothing unless the reviewed rows are the first of the review order. Outputs that people chose are no sample. */
export function correctedPassRate(
  rows: readonly (TaskId & Pick<Trial, "passed" | "reviewed_pass"> & { isReviewable: boolean })[],
): CorrectedRate | undefined {
  const judged = rows.filter(({ isReviewable }) => isReviewable);
  const reviews = judged.filter(({ reviewed_pass }) => reviewed_pass !== undefined).length;
  if (reviews < FEWEST_REVIEWS) return undefined;
  const ordered = shuffled(judged, reviewId);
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
