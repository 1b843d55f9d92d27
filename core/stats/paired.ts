import { differences, mean, NOISE } from "./basics.ts";
import { type BootstrapSettings, type Interval, percentileInterval, resampleMeans } from "./bootstrap.ts";
import { holm } from "./holm.ts";
import { signFlipTest } from "./sign_flip.ts";

/** One candidate's score on each item. All candidates list the same items in the same order. */
export interface Series {
  name: string;
  values: Float64Array;
}

/** Candidate `a` minus the lower-ranked `b`. */
export interface Pair {
  a: string;
  b: string;
  delta: Interval;
  /** Holm-adjusted over all pairs. */
  pValue: number;
  significant: boolean;
  wins: number;
  ties: number;
  losses: number;
}

export interface PairedComparison<Candidate extends Series> {
  /** Best first; equal means keep the order given. */
  ranked: (Candidate & { interval: Interval })[];
  /** Every pair, the winner against the runner-up first. */
  pairs: Pair[];
}

export function comparePaired<Candidate extends Series>(
  candidates: readonly Candidate[],
  settings: BootstrapSettings,
): PairedComparison<Candidate> {
  const sorted = candidates.map((candidate) => ({ candidate, mean: mean(candidate.values) }))
    .sort((a, b) => Math.abs(b.mean - a.mean) > NOISE ? b.mean - a.mean : 0);
  const resampled = resampleMeans(sorted.map(({ candidate }) => candidate.values), settings);
  const ranked = sorted.map(({ candidate, mean }, index) => ({
    ...candidate,
    interval: percentileInterval(mean, resampled[index], settings.confidence),
  }));

  const gaps = ranked.flatMap((a, first) =>
    ranked.slice(first + 1).map((b, offset): PairGaps => {
      const gaps = differences(a.values, b.values);
      const resampledGaps = differences(resampled[first], resampled[first + 1 + offset]);
      return { a: a.name, b: b.name, gaps, delta: percentileInterval(mean(gaps), resampledGaps, settings.confidence) };
    })
  );
  return { ranked, pairs: testPairs(gaps, settings) };
}

export interface PairGaps extends Pick<Pair, "a" | "b" | "delta"> {
  /** `a` minus `b` on each item that both have. */
  gaps: Float64Array;
}

/** A gap is significant when its interval excludes zero and its sign-flip test survives Holm's adjustment. */
export function testPairs(pairs: readonly PairGaps[], settings: BootstrapSettings): Pair[] {
  const alpha = 1 - settings.confidence;
  // A sampled p is never below 1 / samples, and must be able to survive Holm's multiplication.
  const samples = Math.max(settings.samples, Math.min(1_000_000, Math.ceil(10 * pairs.length / alpha)));
  const adjusted = holm(pairs.map(({ gaps }) => signFlipTest(gaps, { seed: settings.seed, samples })));
  return pairs.map(({ a, b, gaps, delta }, index) => ({
    a,
    b,
    delta,
    pValue: adjusted[index],
    ...tally(gaps),
    significant: (delta.low > NOISE || delta.high < -NOISE) && adjusted[index] < alpha - NOISE,
  }));
}

export function tally(gaps: Float64Array): Pick<Pair, "wins" | "ties" | "losses"> {
  let wins = 0, losses = 0;
  for (const gap of gaps) {
    if (gap > NOISE) wins++;
    else if (gap < -NOISE) losses++;
  }
  return { wins, ties: gaps.length - wins - losses, losses };
}
