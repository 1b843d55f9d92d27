import { distance } from "fastest-levenshtein";

const simplified = (name: string): string => name.slice(0, 64).toLowerCase().replace(/[-_ ]/g, "");

export function nearest(given: string, choices: readonly string[]): string | undefined {
  const typed = simplified(given);
  let best: string | undefined;
  let bestDistance = typed.length < 4 ? 2 : 3;
  for (const choice of choices) {
    const gap = distance(typed, simplified(choice));
    if (gap < bestDistance) [best, bestDistance] = [choice, gap];
  }
  return best;
}

/** The remedy for an unknown name: the nearest choice, or else all of them. */
export function suggest(given: string, choices: readonly string[]): string {
  const choice = nearest(given, choices);
  return choice === undefined ? `Valid choices: ${choices.join(", ")}.` : `Did you mean "${choice}"?`;
}
