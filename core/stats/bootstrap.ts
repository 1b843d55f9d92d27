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

export function percentileInterval(observed: number, resampled: Float64Array, confidence: number): Interval {
  const sorted = resampled.toSorted();
  const tail = (1 - confidence) / 2;
  return { mean: observed, low: percentile(sorted, tail), high: percentile(sorted, 1 - tail) };
}

/** The percentile bootstrap interval of each series' mean. None is empty, and those of one length share the draws. */
export function bootstrapIntervals(series: readonly Float64Array[], settings = DEFAULT_BOOTSTRAP): Interval[] {
  const resampled = new Map<Float64Array, Float64Array>();
  for (const group of Map.groupBy(series, ({ length }) => length).values()) {
    resampleMeans(group, settings).forEach((means, index) => resampled.set(group[index], means));
  }
  return series.map((values) => percentileInterval(mean(values), resampled.get(values)!, settings.confidence));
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

/**
 * Equal values give a bootstrap no width. This allows for the share of others, anywhere from `least` to `most`, that
 * so many draws could have missed.
 */
export function withWidth(interval: Interval, size: number, [least, most]: readonly [number, number]): Interval {
  const { mean, low, high } = interval;
  if (high - low > NOISE) return interval;
  const unseen = 1 - 0.025 ** (1 / size);
  return { mean, low: mean - unseen * (mean - least), high: mean + unseen * (most - mean) };
}
