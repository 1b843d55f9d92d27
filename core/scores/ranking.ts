import { count, decimal, pText, range } from "../base/text.ts";
import { differences, known } from "../stats/basics.ts";
import { DEFAULT_BOOTSTRAP } from "../stats/bootstrap.ts";
import { comparePaired, type PairedComparison, worstGap } from "../stats/paired.ts";
import type { Pair } from "../stats/schema.ts";
import { powerSentence } from "./power.ts";
import { metricIn, type ScoreTable } from "./table.ts";

interface Ranking extends PairedComparison {
  /** The variant with the highest mean. */
  leader: string;
  /** The leader, if it is shown to beat every other. */
  winner: string | null;
  summary: string;
}

/** Ranks the variants that have a score, and tests each pair. Gives nothing when fewer than two have one. */
export function rankVariants(
  table: ScoreTable,
  metric: string,
  settings = DEFAULT_BOOTSTRAP,
): Ranking | undefined {
  const scored = table.variants.map((name) => ({ name, values: table.column(name, metric) }))
    .filter(({ values }) => known(values).length > 0);
  if (scored.length < 2) return undefined;
  const { ranked, pairs } = comparePaired(scored, settings, metricIn(table, metric)!.range);
  const [leader, ...rivals] = ranked.map(({ name }) => name);
  const against = (rival: string): Pair | undefined => pairs.find(({ a, b }) => a === leader && b === rival);
  const unbeaten = rivals.find((rival) => !(against(rival)?.significant && against(rival)!.delta.mean > 0));
  const rival = unbeaten ?? rivals[0];
  const pair = against(rival);
  const tied = pairs.filter((one) => one.a === leader && isTie(one) && pair && sizeOf(one) === sizeOf(pair));
  const summary = pair
    ? pairSentence(pair, metric, table.noun, tied)
    : `We cannot tell whether ${leader} or ${rival} is better in ${metric}: no ${table.noun[0]} is scored for both.`;
  const lead = rival === rivals[0] ? "" : `${pairSentence(against(rivals[0])!, metric, table.noun)} `;
  return { ranked, pairs, leader, winner: unbeaten === undefined ? leader : null, summary: lead + summary };
}

/** A variant that costs less than the leader, and the furthest below the leader that the data allows it to be. */
interface Cheaper {
  name: string;
  cost: number;
  worstGap: number;
}

/** What is spent, and how to say it. An unknown cost is NaN. */
export interface Costs {
  noun: string;
  of(variant: string): number;
  /** What a variant costs beside the leader, as in "it costs $1 a question against $2". */
  text(cost: number, leaders: number): string;
  /** Given when there are gates. */
  meetsGates?(variant: string): boolean;
}

/** The cheapest variant that is shown to be within `margin` of the leader, and a sentence unless none is cheaper. */
export function recommend(
  { leader, pairs, ranked: [best, ...others] }: Ranking,
  costs: Costs,
  margin: number,
  scale: number,
): { choice?: Cheaper; sentence?: string } {
  const { noun, meetsGates } = costs;
  const cheaper = others.filter(({ name }) => costs.of(name) < costs.of(leader))
    .map(({ name, values }) => ({ name, gaps: known(differences(best.values, values)) }))
    .filter(({ gaps }) => gaps.length > 0)
    .map(({ name, gaps }) => ({ name, cost: costs.of(name), worstGap: worstGap(gaps, scale) }))
    .sort((a, b) => a.cost - b.cost);
  const choice = cheaper.find(({ name, worstGap }) => worstGap <= margin && (meetsGates?.(name) ?? true));
  const tied = [leader, ...pairs.filter((pair) => pair.a === leader && isTie(pair)).map(({ b }) => b)];
  const [cheapest, next] = tied.filter((name) => meetsGates?.(name) ?? true).sort((a, b) => costs.of(a) - costs.of(b));
  if (!choice && next !== undefined && costs.of(cheapest) < costs.of(next)) {
    return {
      sentence: `Of those that tie, ${cheapest} is the cheapest: ${costs.text(costs.of(cheapest), costs.of(next))}.`,
    };
  }
  if (cheaper.length === 0) return {};
  const within = `shown to be within ${margin} of ${leader}`;
  if (!choice) return { sentence: `No cheaper ${noun} is ${within}${meetsGates ? " and meets the gates" : ""}.` };
  const price = costs.text(choice.cost, costs.of(leader));
  const behind = `at worst ${decimal(Math.max(0, choice.worstGap))} behind (95%)`;
  return { choice, sentence: `${choice.name} is the cheapest ${noun} ${within}: ${price}, and is ${behind}.` };
}

export function sizeOf({ wins, ties, losses }: Pair): number {
  return wins + ties + losses;
}

function isTie({ wins, losses }: Pair): boolean {
  return wins + losses === 0;
}

/** If the pair is a tie, `tied` has it and the leader's other ties. */
function pairSentence(pair: Pair, metric: string, noun: ScoreTable["noun"], tied = [pair]): string {
  const { a, b, delta, pValue, significant, power } = pair;
  if (isTie(pair)) {
    const names = [a, ...tied.map(({ b }) => b)];
    return `${names.slice(0, -1).join(", ")} and ${names.at(-1)} tie in ${metric} on ${count(sizeOf(pair), ...noun)}.`;
  }
  const evidence = `${decimal(delta.mean)} (${range(delta)}, p ${pText(pValue)}) on ${count(sizeOf(pair), ...noun)}`;
  if (significant && delta.mean > 0) return `${a} beats ${b} in ${metric} by ${evidence}.`;
  if (significant) {
    return `${a} has the higher mean in ${metric}, but ${b} beats it where both are scored: the gap is ${evidence}.`;
  }
  const doubt = `We cannot tell whether ${a} or ${b} is better in ${metric}: the gap is ${evidence}.`;
  return power ? `${doubt} ${powerSentence(power, sizeOf(pair), noun)}` : doubt;
}
