import { mean } from "../../../stats/basics.ts";
import { DEFAULT_BOOTSTRAP, type Interval, percentileInterval, resampleMeans } from "../../../stats/bootstrap.ts";
import { seedAfter } from "../../../stats/random.ts";

/** About as many as a browser adds up within one frame. */
const VALUES_PER_SLICE = 8_000_000;

/** What `bootstrapIntervals` gives, worked out in slices between which the browser can draw and answer a click. */
export async function slicedIntervals(
  series: readonly Float64Array[],
  signal: AbortSignal,
): Promise<Interval[] | undefined> {
  const { samples, seed, confidence } = DEFAULT_BOOTSTRAP;
  const size = series[0].length;
  const perSlice = Math.ceil(VALUES_PER_SLICE / (size * series.length));
  const means = series.map(() => new Float64Array(samples));
  for (let done = 0; done < samples; done += perSlice) {
    await new Promise((resolve) => setTimeout(resolve));
    if (signal.aborted) return undefined;
    const slice = { samples: Math.min(perSlice, samples - done), seed: seedAfter(seed, done * size), confidence };
    resampleMeans(series, slice).forEach((part, index) => means[index].set(part, done));
  }
  return series.map((values, index) => percentileInterval(mean(values), means[index], confidence));
}
