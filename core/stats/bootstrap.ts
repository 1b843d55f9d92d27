import { mean, NOISE, percentile } from "./basics.ts";
import { Random } from "./random.ts";

export interface BootstrapSettings {
  samples: number;
  seed: number;
  confidence: number;
}

export interface Interval {
  mean: number;
  low: number;
  high: number;
}

/** The least and the most that a value could be. */
export type Range = readonly [least: number, most: number];

export const DEFAULT_BOOTSTRAP: BootstrapSettings = { samples: 1000, seed: 42, confidence: 0.95 };

/** Each series' mean in each resample. All series share the draws, which is what pairs them. */
export function resampleMeans(series: readonly Float64Array[], { samples, seed }: BootstrapSettings): Float64Array[] {
  const size = series[0].length;
  const random = new Random(seed);
  const draws = new Uint32Array(size);
  const means = series.map(() => new Float64Array(samples));
  for (let sample = 0; sample < samples; sample++) {
    random.fill(draws);
    toIndices(draws);
    for (let index = 0; index < series.length; index++) means[index][sample] = sumAt(series[index], draws) / size;
  }
  return means;
}

/**
 * The percentile interval of the values' mean. Equal values would give it no width, so it then allows for the share of
 * others, anywhere in `range`, that a sample of this size could have missed.
 */
export function percentileInterval(
  values: Float64Array,
  means: Float64Array,
  confidence: number,
  range: Range,
): Interval {
  const sorted = means.toSorted();
  const tail = (1 - confidence) / 2;
  const centre = mean(values);
  const [low, high] = [percentile(sorted, tail), percentile(sorted, 1 - tail)];
  if (high - low > NOISE) return { mean: centre, low, high };
  const unseen = 1 - tail ** (1 / values.length);
  return { mean: centre, low: centre + unseen * (range[0] - centre), high: centre + unseen * (range[1] - centre) };
}

/** As in the sign-flip test, an unseen gap is as large as those that were seen. After only ties, it may be `scale`. */
export function gapRange(gaps: Float64Array, scale: number): Range {
  const seen = Math.abs(mean(gaps));
  return seen > NOISE ? [-seen, seen] : [-scale, scale];
}

/** The interval of each series' mean. None is empty, and those of one length share the draws. */
export function bootstrapIntervals(
  series: readonly Float64Array[],
  ranges: readonly Range[],
  settings = DEFAULT_BOOTSTRAP,
): Interval[] {
  const resampled = new Map<Float64Array, Float64Array>();
  for (const group of Map.groupBy(series, ({ length }) => length).values()) {
    resampleMeans(group, settings).forEach((means, index) => resampled.set(group[index], means));
  }
  return series.map((values, at) =>
    percentileInterval(values, resampled.get(values)!, settings.confidence, ranges[at])
  );
}

function toIndices(words: Uint32Array): void {
  // Exactly floor(word / 2^32 x n): scaling by a power of two loses nothing.
  const scale = words.length / 2 ** 32;
  for (let index = 0; index < words.length; index++) words[index] = words[index] * scale;
}

function sumAt(values: Float64Array, indices: Uint32Array): number {
  // Four running sums, because one would make each addition wait for the last.
  let a = 0;
  let b = 0;
  let c = 0;
  let d = 0;
  let at = 0;
  for (; at + 3 < indices.length; at += 4) {
    a += values[indices[at]];
    b += values[indices[at + 1]];
    c += values[indices[at + 2]];
    d += values[indices[at + 3]];
  }
  for (; at < indices.length; at++) a += values[indices[at]];
  return a + b + (c + d);
}
