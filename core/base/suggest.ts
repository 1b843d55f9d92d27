import { distance } from "fastest-levenshtein";
import { InputError, quote } from "./error.ts";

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

/** `usages` are the valid names as help lists them, such as `mrr[@k]`. */
export function unknownMetric(text: string, usages: readonly string[]): InputError {
  const [name, cutoff] = text.trim().toLowerCase().split("@");
  const near = nearest(name, usages.map((usage) => usage.replace(/\[?@k\]?$/, "")));
  const remedy = near
    ? `Did you mean ${quote(cutoff ? `${near}@${cutoff}` : near)}?`
    : `Valid choices: ${usages.join(", ")}.`;
  return new InputError(`unknown metric ${quote(text)}. ${remedy}`);
}
