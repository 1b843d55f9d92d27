import { differences, known, mean, NOISE, standardDeviation, Z_95 } from "./basics.ts";
import {
  type BootstrapSettings,
  DEFAULT_BOOTSTRAP,
  gapRange,
  type Interval,
  percentileInterval,
  type Range,
  resampleMeans,
} from "./bootstrap.ts";
import { holm } from "./holm.ts";
import { powerOf } from "./power.ts";
import type { Pair, Power } from "./schema.ts";
import { signFlipTest } from "./sign_flip.ts";

/** One candidate's score on each item, NaN for none. All candidates list the same items in the same order. */
interface Series {
  name: string;
  values: Float64Array;
}

export interface PairedComparison {
  /** Best first; equal means keep the order given. */
  ranked: (Series & { interval: Interval })[];
  /** Every pair that has an item in common, the leader's first. */
  pairs: Pair[];
}

/**
 * A gap is significant when its interval excludes zero and its sign-flip test survives Holm's adjustment. Each
 * candidate has at least one score.
 */
export function comparePaired(
  candidates: readonly Series[],
  settings: BootstrapSettings,
  range: Range = [0, 1],
): PairedComparison {
  const scale = range[1] - range[0];
  const sorted = candidates.map((candidate) => ({ ...candidate, mean: mean(known(candidate.values)) }))
    .sort((a, b) => Math.abs(b.mean - a.mean) > NOISE ? b.mean - a.mean : 0);
  // The resampled gap of two complete series is the gap of their resampled means, which spares resampling each pair.
  const complete = sorted.map(({ values }) => values).filter((values) => !values.includes(NaN));
  const means = complete.length > 0 ? resampleMeans(complete, settings) : [];
  const resampled = new Map(complete.map((values, index) => [values, means[index]]));
  const intervalOf = (values: Float64Array, within: Range, means = resampleMeans([values], settings)[0]): Interval =>
    percentileInterval(values, means, settings.confidence, within);

  const compared = sorted.flatMap((a, position) =>
    sorted.slice(position + 1).flatMap((b) => {
      const gaps = known(differences(a.values, b.values));
      if (gaps.length === 0) return [];
      const [first, second] = [resampled.get(a.values), resampled.get(b.values)];
      const delta = intervalOf(gaps, gapRange(gaps, scale), first && second && differences(first, second));
      return { a: a.name, b: b.name, gaps, delta };
    })
  );
  const alpha = 1 - settings.confidence;
  // A sampled p is never below 1 / samples, and must be able to survive Holm's multiplication.
  const samples = Math.max(settings.samples, Math.min(1_000_000, Math.ceil(10 * compared.length / alpha)));
  const adjusted = holm(compared.map(({ gaps }) => signFlipTest(gaps, { seed: settings.seed, samples })));
  return {
    ranked: sorted.map(({ name, values }) => ({
      name,
      values,
      interval: intervalOf(known(values), range, resampled.get(values)),
    })),
    pairs: compared.map(({ a, b, gaps, delta }, index) => ({
      a,
      b,
      delta,
      pValue: adjusted[index],
      ...tally(gaps),
      significant: (delta.low > NOISE || delta.high < -NOISE) && adjusted[index] < alpha - NOISE,
      power: powerOf(gaps, alpha / 2 / compared.length, scale),
    })),
  };
}

function tally(gaps: Float64Array): Pick<Pair, "wins" | "ties" | "losses"> {
  const wins = gaps.filter((gap) => gap > NOISE).length;
  const losses = gaps.filter((gap) => gap < -NOISE).length;
  return { wins, ties: gaps.length - wins - losses, losses };
}

export const DROP_ALPHA = 0.05;

/** The one-sided sign-flip test of whether the differences are below zero, and what it could have shown. */
export function testDrop(gaps: Float64Array, scale: number): { pValue: number; power: Power } {
  const pValue = signFlipTest(gaps, { ...DEFAULT_BOOTSTRAP, alternative: "less" });
  const power = powerOf(gaps, DROP_ALPHA, scale);
  // More cases would not turn a rise into a drop.
  return { pValue, power: mean(gaps) < 0 ? power : { ...power, needed: null } };
}

/**
 * The upper end of a 95% interval for the mean of paired differences, each at most `scale` in size. One made-up win
 * and one made-up loss are added, as Bonett and Price do, because a few ties alone would give it no width.
 */
export function worstGap(gaps: Float64Array, scale: number): number {
  const padded = Float64Array.from([...gaps, scale, -scale]);
  return Math.min(scale, mean(gaps) + Z_95 * standardDeviation(padded) / Math.sqrt(padded.length));
}
