import { count, decimal, pText, range, someOf } from "../../base/text.ts";
import { bootstrapIntervals, DEFAULT_BOOTSTRAP } from "../../stats/bootstrap.ts";
import { type Pair, testPairs } from "../../stats/paired.ts";
import { dollars } from "./text.ts";

export interface Verdict {
  metric: "score" | "pass_rate";
  /** The model with the highest mean. */
  leader: string;
  /** The leader, if it is shown to beat every other model. */
  winner: string | null;
  /** Of the models with a known cost that no other is shown to beat. */
  cheapest_not_worse: string | null;
  /** Each on the questions scored for both. */
  pairs: (Pair & { questions: number })[];
  summary: string;
}

export interface Contender {
  model: string;
  costUsd: number | null;
  /** By question. Empty for a model with nothing scored. */
  values: Map<string, number>;
}

/** Takes two or more models, best first. */
export function verdictOf(metric: Verdict["metric"], ranked: readonly Contender[]): Verdict {
  const pairs = pairsOf(ranked);
  const beats = (a: string, b: string): boolean =>
    pairs.some((pair) =>
      pair.significant && (pair.delta.mean > 0 ? pair.a === a && pair.b === b : pair.a === b && pair.b === a)
    );
  const [{ model: leader }, ...rivals] = ranked;
  const unbeaten = rivals.find(({ model }) => !beats(leader, model));
  const rival = (unbeaten ?? rivals[0]).model;
  const pair = pairs.find(({ a, b }) => a === leader && b === rival);
  const evidence = pair &&
    `${decimal(pair.delta.mean)} (${range(pair.delta)}, p ${pText(pair.pValue)}) on ${
      count(pair.questions, "question")
    }`;
  const gap = evidence ? `the gap is ${evidence}.` : "no question is scored for both.";
  const outcome = !unbeaten
    ? `${leader} wins in ${metric}: it beats ${rival} by ${evidence}.`
    : beats(rival, leader)
    ? `${leader} has the higher mean in ${metric}, but ${rival} beats it where both are scored: ${gap}`
    : `We cannot tell whether ${leader} or ${rival} is better in ${metric}: ${gap}`;

  const notWorse = ranked.filter(({ model, values }) =>
    values.size > 0 && !ranked.some((other) => beats(other.model, model))
  );
  const [cheapest] = notWorse.filter(({ costUsd }) => costUsd !== null).sort((a, b) => a.costUsd! - b.costUsd!);
  const unpriced = notWorse.filter(({ costUsd }) => costUsd === null).map(({ model }) => model);
  const value = cheapest
    ? ` Cheapest not shown to be worse: ${cheapest.model}, at ${dollars(cheapest.costUsd)} a question` +
      (unpriced.length > 0 ? ` (the cost of ${someOf(unpriced)} is unknown).` : ".")
    : "";
  return {
    metric,
    leader,
    winner: unbeaten ? null : leader,
    cheapest_not_worse: cheapest?.model ?? null,
    pairs,
    summary: outcome + value,
  };
}

function pairsOf(ranked: readonly Contender[]): Verdict["pairs"] {
  const shared = ranked.flatMap((a, first) =>
    ranked.slice(first + 1).map((b) => {
      const both = [...a.values].filter(([qid]) => b.values.has(qid));
      return { a: a.model, b: b.model, gaps: Float64Array.from(both, ([qid, value]) => value - b.values.get(qid)!) };
    })
  ).filter(({ gaps }) => gaps.length > 0);
  const withIntervals = shared.map((pair) => ({ ...pair, delta: bootstrapIntervals([pair.gaps])[0] }));
  return testPairs(withIntervals, DEFAULT_BOOTSTRAP).map((pair, index) => ({
    ...pair,
    questions: shared[index].gaps.length,
  }));
}
