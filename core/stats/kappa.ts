import { known } from "./basics.ts";
import type { Interval } from "./bootstrap.ts";
import { correctedWilson } from "./wilson.ts";
/**
 * Cohen's kappa, with per-item values that average to it. Null votes are left out. The interval is the agreement
 * rate's, rescaled, so it has a width even when all agree. It is null if chance agreement is 1.
 */
export function kappaOf(
  labels: readonly string[],
  votes: readonly (string | null)[],
): { values: Float64Array; interval: Interval | null } {
  const agrees = Float64Array.from(votes, (vote, at) => vote === null ? NaN : Number(vote === labels[at]));
  const byLabel = Map.groupBy(labels.filter((_, at) => votes[at] !== null), String);
  const voted = known(agrees);
  const chance = votes.reduce((sum, vote) => sum + (byLabel.get(vote!)?.length ?? 0), 0) / voted.length ** 2;
  if (!(chance < 1)) return { values: agrees.fill(NaN), interval: null };
  const scaled = (share: number): number => (share - chance) / (1 - chance);
  const { mean, low, high } = correctedWilson(voted);
  return {
    values: agrees.map(scaled),
    interval: { mean: scaled(mean), low: Math.max(-1, scaled(low)), high: scaled(high) },
  };
}
