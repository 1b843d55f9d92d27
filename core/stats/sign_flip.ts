import { NOISE } from "./basics.ts";
import { Random } from "./random.ts";

/** Up to this many differences, every assignment of signs is tried. */
const EXACT_UP_TO = 20;
const FEWEST_SAMPLES = 10_000;
/** Signs are applied a byte at a time, from a table of the 256 signed sums of eight differences. */
const GROUP = 8;
/** How many random words are drawn at once. The tables they index then stay in the processor's cache. */
const BATCH = 1024;

interface SignFlipOptions {
  seed: number;
  samples: number;
  /** `less` asks whether the differences are below zero. */
  alternative?: "two-sided" | "less";
}

/** The p-value of a paired sign-flip test on the differences' sum. */
export function signFlipTest(differences: Float64Array, { seed, samples, alternative }: SignFlipOptions): number {
  const moved = differences.filter((difference) => Math.abs(difference) > NOISE);
  const observed = moved.reduce((sum, difference) => sum + difference, 0);
  const isExact = moved.length <= EXACT_UP_TO;
  const sums = isExact ? allSignedSums(moved) : randomSignedSums(moved, Math.max(samples, FEWEST_SAMPLES), seed);
  // Equal sums differ in their last bits when they are added in another order.
  const tolerance = NOISE * moved.reduce((sum, difference) => sum + Math.abs(difference), 0);
  let extreme = 0;
  for (const sum of sums) {
    if (alternative === "less" ? sum <= observed + tolerance : Math.abs(sum) >= Math.abs(observed) - tolerance) {
      extreme++;
    }
  }
  return isExact ? extreme / sums.length : (extreme + 1) / (sums.length + 1);
}

function allSignedSums(values: Float64Array, sums = new Float64Array(2 ** values.length)): Float64Array {
  sums[0] = 0;
  let filled = 1;
  for (const value of values) {
    for (let index = 0; index < filled; index++) {
      sums[filled + index] = sums[index] - value;
      sums[index] += value;
    }
    filled *= 2;
  }
  return sums;
}

function randomSignedSums(values: Float64Array, samples: number, seed: number): Float64Array {
  const random = new Random(seed);
  const padded = new Float64Array(Math.ceil(values.length / 32) * 32);
  padded.set(values);
  const sums = new Float64Array(samples);
  const tables = new Float64Array(4 * 256);
  const words = new Uint32Array(BATCH);
  for (let first = 0; first < padded.length; first += 32) {
    for (let byte = 0; byte < 4; byte++) {
      const from = first + byte * GROUP;
      allSignedSums(padded.subarray(from, from + GROUP), tables.subarray(byte * 256));
    }
    for (let sample = 0; sample < samples; sample += BATCH) {
      random.fill(words);
      addSignedSums(sums.subarray(sample, sample + BATCH), tables, words);
    }
  }
  return sums;
}

function addSignedSums(sums: Float64Array, tables: Float64Array, words: Uint32Array): void {
  for (let index = 0; index < sums.length; index++) {
    const word = words[index];
    sums[index] += tables[word & 255] + tables[256 + (word >>> 8 & 255)] +
      (tables[512 + (word >>> 16 & 255)] + tables[768 + (word >>> 24)]);
  }
}
