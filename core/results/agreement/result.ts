import * as z from "zod";
import type { Ballot, Example } from "../../scorers/judge/examples.ts";
import { type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import { known } from "../../stats/basics.ts";
import type { Interval } from "../../stats/bootstrap.ts";
import { digestOf } from "../../stats/digest.ts";
import { kappaOf } from "../../stats/kappa.ts";
import { interval } from "../../stats/schema.ts";
import { correctedWilson } from "../../stats/wilson.ts";
import { leaderboardOf } from "../runs/leaderboard.ts";
import { tooManyUnjudged } from "../runs/scores.ts";

const figures = {
  /** Of what people failed, the share that it fails. Of pairs: where they chose the second. */
  caught: interval.nullable(),
  /** Of what people passed, the share that it passes. Of pairs: where they chose the first. */
  accepted: interval.nullable(),
  kappa: interval.nullable(),
  /** The share of pairs whose winner followed the order. */
  followsOrder: interval.optional(),
  /** Replies that could not be used. They are in no figure. */
  unjudged: z.number(),
  /** For one row. Null when it is unknown, as in a replay. */
  cost_usd: z.number().min(0).nullable(),
};

const vote = z.string().nullable();

/** The figures at the top are those of the first of `judges`, which has the highest kappa. */
export const agreementResult = z.object({
  ...figures,
  measured: z.string(),
  judges: z.array(z.object({ model: z.string(), ...figures })).min(1),
  ranking: z.looseObject({ summary: z.string() }).optional(),
  /** Why some rows have no vote. */
  problem: z.string().optional(),
  disagreements: z.array(z.object({
    id: z.string(),
    model: z.string(),
    label: z.string(),
    vote,
    reason: z.string(),
    input: z.string().optional(),
    output: z.string(),
  })),
  /** `votes` are in the order of `judges`. */
  rows: z.array(z.object({ id: z.string(), digest: z.string(), label: z.string(), votes: z.array(vote) })),
  omitted: z.record(z.string(), z.number()).optional(),
});

export type AgreementResult = z.infer<typeof agreementResult>;

export const AGREEMENT_METRICS = ["caught", "accepted", "kappa"] as const;
type Metric = typeof AGREEMENT_METRICS[number];

/** One judge's ballots, in the order of the examples. One that was not asked for is `undefined`. */
export interface Poll {
  model: string;
  ballots: readonly (Ballot | undefined)[];
  cost: number | null;
  problem?: string;
}

export function agreementOf(measured: string, examples: readonly Example[], polls: readonly Poll[]): AgreementResult {
  const labels = examples.map(({ label }) => label);
  const ranked = polls.map(({ model, ballots, cost }) => {
    const votes = ballots.map((ballot) => ballot?.vote ?? null);
    const share = (values: Float64Array): Interval | null =>
      known(values).length > 0 ? correctedWilson(known(values)) : null;
    const isOrder = Float64Array.from(votes, (vote) => vote === null ? NaN : Number(vote === "order"));
    const own = {
      caught: share(columnOf("caught", labels, votes)),
      accepted: share(columnOf("accepted", labels, votes)),
      kappa: kappaOf(labels, votes).interval,
      followsOrder: examples[0].rival === undefined ? undefined : share(isOrder) ?? undefined,
      unjudged: votes.length - known(isOrder).length,
      cost_usd: cost === null ? null : cost / votes.length,
    };
    return { model, ballots, votes, own };
  }).sort((a, b) => (b.own.kappa?.mean ?? -2) - (a.own.kappa?.mean ?? -2));
  const result: AgreementResult = {
    measured,
    ...ranked[0].own,
    judges: ranked.map(({ model, own }) => ({ model, ...own })),
    problem: polls.find(({ problem }) => problem)?.problem,
    disagreements: ranked.flatMap(({ model, ballots }) =>
      examples.flatMap(({ id, label, input, output }, at) =>
        ballots[at] && ballots[at].vote !== label ? { id, model, label, ...ballots[at], input, output } : []
      )
    ),
    rows: examples.map(({ id, label, output, rival }, at) => ({
      id,
      digest: digestOf([label, output, rival ?? null]),
      label,
      votes: ranked.map(({ votes }) => votes[at]),
    })),
  };
  if (polls.length === 1 || result.problem) return result;
  const table = { name: "agreement", ...agreementScores(result) };
  // Leave out a judge that voted on too few rows for its kappa to count.
  table.variants = table.variants.filter((model) => !table.doubt!(model, { metric: "kappa" }));
  const ranking = leaderboardOf(table, result.judges, [], 0.1);
  return ranking ? { ...result, ranking: { ...ranking } } : result;
}

function columnOf(metric: Metric, labels: readonly string[], votes: readonly (string | null)[]): Float64Array {
  if (metric === "kappa") return kappaOf(labels, votes).values;
  const counts = (label: string): boolean => (label === "pass" || label === "1") === (metric === "accepted");
  return Float64Array.from(
    votes,
    (vote, at) => vote !== null && counts(labels[at]) ? Number(vote === labels[at]) : NaN,
  );
}

export function agreementScores(result: AgreementResult): Omit<ScoreTable, "name"> {
  const { judges, rows, measured } = result;
  const variants = judges.map(({ model }) => model);
  const labels = rows.map(({ label }) => label);
  const votesOf = (model: string): (string | null)[] => rows.map(({ votes }) => votes[variants.indexOf(model)]);
  return {
    noun: ["row", "rows"],
    metrics: AGREEMENT_METRICS.map((name) => ({ name, range: name === "kappa" ? [-1, 1] : UNIT_RANGE })),
    headline: "kappa",
    cases: rows,
    variants,
    column: (model, metric) => columnOf(metric as Metric, labels, votesOf(model)),
    stated: (model, metric) => judges[variants.indexOf(model)][metric as Metric]?.mean,
    doubt(model, { metric }): string | undefined {
      // The rows without a vote may be all the hard ones of one label.
      const votes = votesOf(model);
      const own = columnOf(metric as Metric, labels, labels);
      const counted = votes.filter((_, at) => !Number.isNaN(own[at]));
      return tooManyUnjudged(counted.filter((vote) => vote === null).length, counted.length);
    },
    isCut: Boolean(result.omitted?.rows),
    isUndecided: result.problem !== undefined,
    settings: { measured },
  };
}
